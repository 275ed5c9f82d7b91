"""Decides a claim from instances of theorems, with each sum and each function of a matrix as a plain number."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count

from mfproofs.budgets import remaining
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.consequences import Granted
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.theorems import concluded, instantiation
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.alphabet import tree_of
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    Add,
    And,
    Array,
    Call,
    Const,
    Div,
    Expr,
    If,
    MatrixOp,
    Member,
    Mul,
    Neg,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    eq,
)

Lemmas = dict[Expr, Reason]
"""Statements, each with its reason. A reason is followed up only if the statement is needed."""

Candidate = tuple[str, Mapping[str, Expr]]
"""The name of a statement, and its values."""

_SCALAR = (Num, Const, Sym, Add, Neg, Mul, Div, Pow, Call, If, Rel, And, Or)
_MOST_WORK = 60_000


def conclusions(candidates: Iterable[Candidate], scope: Scope) -> Lemmas:
    """Those of the statements whose hypotheses are granted."""
    lemmas: Lemmas = {}
    for name, values in candidates:
        with suppress(Inapplicable):
            instance = matrix_instance(name, **values)
            lemmas |= dict.fromkeys(concluded(instance, scope), by(instantiation, instance))
    return lemmas


def opaque_parts(tree: Expr) -> Iterator[Expr]:
    """The largest parts that are no arithmetic on numbers."""
    if isinstance(tree, Pow) and not isinstance(tree.exponent, Num):
        yield tree
    elif isinstance(tree, _SCALAR) or (isinstance(tree, Member) and tree.space in ("integers", "range")):
        yield from (part for child in tree.children for part in opaque_parts(child))
    else:
        yield tree


def about_numbers(facts: Iterable[Expr]) -> list[Expr]:
    """The facts that compare numbers, or say that one is whole."""
    return [f for f in facts if isinstance(f, Rel) or (isinstance(f, Member) and f.space in ("integers", "range"))]


def sums_in(trees: Iterable[Expr], algebra: Algebra) -> dict[Expr, Poly]:
    """The sums and entries of some statements, as polynomials in words."""
    parts = (part for tree in trees for part in opaque_parts(tree) if not isinstance(part, MatrixOp))
    return {part: algebra.number_of(part) for part in parts}


def simplest_forms(sums: Mapping[Expr, Poly], algebra: Algebra) -> Lemmas:
    lemmas: Lemmas = {}
    for part, number in sums.items():
        form, uses = algebra.simplified(number)
        if (tree := tree_of(form)) is not part:
            lemmas[eq(part, tree)] = algebra.reason(Array((), part - tree), uses)
    return lemmas


def named(goal: Goal, statements: Iterable[Expr]) -> tuple[Goal, dict[Expr, Expr]]:
    """The claim given the statements, with a name for each opaque part, and what each of those statements became."""
    statements = list(dict.fromkeys(statements))
    parts = dict.fromkeys(part for tree in (goal.claim, *statements) for part in opaque_parts(tree))
    names = dict(zip(parts, (Sym(f"t{k}") for k in count(1) if f"t{k}" not in goal.free), strict=False))
    facts = {replace(statement, names): statement for statement in statements}
    return Goal(replace(goal.claim, names), tuple(facts)), facts | {name: part for part, name in names.items()}


def by_solver(goal: Goal, lemmas: Lemmas) -> Reduction | None:
    """If z3 derives the claim, from those lemmas alone that it needed."""
    general, originals = named(goal, (*about_numbers(goal.facts), *lemmas))
    scope = scope_of(general.facts)
    reason = scope.entailment(general.claim, min(_MOST_WORK, remaining() / 3), linked=False)
    if not reason:
        return None
    told = (each for argument in reason().arguments if isinstance(argument, (list, tuple)) for each in argument)
    needed = {originals.get(each.condition if isinstance(each, Granted) else each) for each in told}
    step = given(goal, {statement: why for statement, why in lemmas.items() if statement in needed})
    return chained(step, rules.by_z3(step.premises[-1], 4 * _MOST_WORK))


def given(goal: Goal, lemmas: Mapping[Expr, Reason]) -> Reduction:
    """The claim as one about numbers, of which the lemmas are facts."""
    scope = scope_of(goal.facts)
    for statement, reason in lemmas.items():
        plan = reason()
        require(not plan.rule(goal.asking(statement), scope, *plan.arguments))
        scope.reasons.setdefault(statement, reason)
    general, originals = named(goal, (*about_numbers(goal.facts), *lemmas))
    return rules.special_case(goal, general, {name.name: part for name, part in originals.items() if type(name) is Sym})
