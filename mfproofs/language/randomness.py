"""Refuses input in which a random variable would not mean what it seems to."""

from mfproofs.language.relations import is_statement
from mfproofs.language.source import TreeError
from mfproofs.terms.probability import Conditional, Dependence
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Fold, ForAll, Index, Moment, Named, Not, Rel, Sym, conjuncts


def refuse_misread(root: Expr, problem: Problem) -> None:
    """Checks the claim, an assumption or a parameter of a law."""
    if not is_statement(root):
        _refuse_unaveraged(root, root, problem)
    _refuse_random_witness(root, problem)
    if problem.random and root in problem.assumptions:
        _refuse_random_step(root, problem)


def _refuse_unaveraged(node: Expr, around: Expr, problem: Problem) -> None:
    """Refuses a random tree where a number is needed, pointing at the smallest form around a variable."""
    if not problem.is_random(node):
        return
    if isinstance(node, Conditional):
        raise TreeError("a moment given a variable is itself random. Here it can only stand inside `E(...)`.", node)
    if isinstance(node, Sym):
        moments = "`E(...)`, `Var(...)`, `Cov(...)`, `P(...)` or `entropy(...)`"
        raise TreeError(f"`{node.name}` is random, so here it can only stand inside {moments}.", around)
    for child in (node.body,) if isinstance(node, Named) else node.children:
        _refuse_unaveraged(child, around if isinstance(node, Index) else node, problem)


def _refuse_random_witness(statement: Expr, problem: Problem, is_denied: bool = False) -> None:
    """`any(X <= C for C in reals)` holds at every outcome, each with a `C` of its own."""
    if isinstance(statement, Rel) or not problem.is_random(statement):
        return
    if isinstance(statement, ForAll) and is_denied:
        name = statement.variables[0].index.name
        raise TreeError(
            f"this statement is random, so `{name}` could be chosen for each outcome. For one value that serves "
            f"almost surely, write `P(...) == 1` inside the `any`, or make `{name}` a free name.",
            statement,
        )
    for child in statement.children:
        _refuse_random_witness(child, problem, is_denied != isinstance(statement, Not))


def _refuse_random_step(assumption: Expr, problem: Problem) -> None:
    """`x[t + 1] == x[t] - g[t]`, where only `g` is random, says that `g` is constant."""
    for part in conjuncts(assumption):
        if isinstance(part, (Fold, ForAll)):
            _refuse_random_step(part.body, problem)
        elif isinstance(part, Rel) and part.op == "==":
            for plain, other in (part.children, part.children[::-1]):
                if not problem.is_random(plain) and _draws(other, problem) and (name := _stepped(plain, part, problem)):
                    shape = ", ".join(size.name for size in problem.shapes.get(name, ()) if isinstance(size, Sym))
                    law = f"any({shape})" if shape else "any"
                    raise TreeError(
                        f"`{name}` is not random, so this would make its random step a constant. "
                        f'Declare it in `random` instead, as in `"{name}[t]": "{law}"`.',
                        part,
                    )


def _draws(node: Expr, problem: Problem) -> bool:
    """Whether a variable stands in the tree outside all moments, conditional ones too."""
    if isinstance(node, (Moment, Conditional, Dependence)) or not problem.is_random(node):
        return False
    return isinstance(node, Sym) or any(_draws(child, problem) for child in node.children)


def _stepped(side: Expr, equation: Rel, problem: Problem) -> str:
    """A plain array that one side reads, and that the equation reads at another first index too."""
    entries = [node for node in equation.walk() if isinstance(node, Index) and type(node.base) is Sym]
    for name in sorted(side.free - problem.random.keys()):
        if len({entry.indices[0] for entry in entries if entry.base is Sym(name)}) > 1 and Fold not in side.kinds:
            return name
    return ""
