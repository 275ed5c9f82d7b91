"""The use of a theorem: a lemma that has its own proof, or a statement of the theories. One rule serves both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.existence import still_to_show
from mfproofs.kernel.algebra.lowering import assumed, lowered
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.consequences import Consequence, instantiated
from mfproofs.kernel.contexts import SilentContext
from mfproofs.kernel.goals import Dependency, Goal, Inapplicable, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import relation_of
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import ANALYTIC
from mfproofs.terms.entries import free_in, indices_of, shape_of, symmetry, written_out
from mfproofs.terms.problem import Shape
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import fresh, replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    TRUE,
    ZERO,
    Array,
    Call,
    Diff,
    Expr,
    Fold,
    If,
    Index,
    Lambda,
    Loop,
    MatrixOp,
    Member,
    Moment,
    Named,
    Rel,
    Simplifies,
    all_of,
    conjuncts,
    for_all,
    implies,
)
from mfproofs.terms.unrolling import term_at
from mfproofs.theories.functions import function_named
from mfproofs.theories.library import Theorem

_SILENT = SilentContext()


@dataclass(frozen=True)
class Instance(Consequence):
    """A theorem at some values: its conclusion holds where its hypotheses do.

    A number takes a number. An array or a function takes an `Array` or a `Lambda`, of which only the body counts: the
    theorem holds for the function that is the body where that is defined, and 0 elsewhere. A name with no value means
    what it does in the goal. An array of just the shape that the theorem declares must be defined all over it.
    """

    theorem: Theorem
    values: tuple[tuple[str, Expr | Array | Lambda], ...]

    def statement(self, context: Context) -> Expr:
        return implies(*self.parts(context))

    def parts(self, context: Context) -> tuple[Expr, Expr]:
        """A statement that is defined everywhere, and one that is defined and holds where the first does."""
        context.relies_on(Dependency(self.theorem.kind, self.theorem.name))
        asked = _SILENT if _asks_nothing(self.theorem) else context.of(self.theorem.problem.inferred)
        return _instantiated(*_lowered(self.theorem, asked), self)


@dataclass(frozen=True)
class Concluded(Consequence):
    """The conclusion of an instance whose hypotheses are granted."""

    instance: Instance

    def statement(self, context: Context) -> Expr:
        return all_of(concluded(self.instance, context))


@lru_cache(maxsize=1 << 9)
def _asks_nothing(theorem: Theorem) -> bool:
    """Whether a theorem is lowered in the same way in every context, so that once will do."""
    return all_of((theorem.problem.claim, *theorem.problem.hypotheses)).kinds.isdisjoint((Named, Diff, Moment))


@lru_cache(maxsize=1 << 9)
def _lowered(theorem: Theorem, context: Context) -> tuple[Expr, Expr]:
    problem = theorem.problem
    require(all(map(is_pointwise, (problem.claim, *problem.hypotheses))), "a theorem about a limit")
    # An instance may vary with the outcome, which a claim that fails on a null set does not survive.
    require(
        not problem.has_outcomes or (problem.random.keys() <= problem.unknowns and not problem.is_random(problem.claim))
    )
    hypotheses = lowered(all_of(problem.hypotheses), problem, context)
    parts = conjuncts(bare(hypotheses))
    implied = {symmetry(part.element) for part in parts if isinstance(part, Member) and isinstance(part.element, Array)}
    needs = all_of((conditions(hypotheses), *(part for part in parts if part not in implied)))
    # What the theorem's own proof took to exist must be shown to exist where it is used.
    if not problem.claim.free.isdisjoint(problem.unknowns):
        of_claim = conditions(lowered(problem.claim, problem, context))
        needs = all_of((needs, of_claim)) if still_to_show(of_claim, problem) is not of_claim else needs
    return needs, assumed(problem.claim, problem, context)


@lru_cache(maxsize=1 << 13)
def _instantiated(needs: Expr, conclusion: Expr, chosen: Instance) -> tuple[Expr, Expr]:
    values, shapes = dict(chosen.values), chosen.theorem.problem.shapes
    whole = [value for name, value in values.items() if _is_whole(value, shapes.get(name, ()), values)]
    of_functions = len(whole) < len(values)
    # The conditions of an integral do not show those of an array under it.
    partial = {name for name, v in values.items() if v not in whole and conditions(v.children[-1]) is not TRUE}
    require(conclusion.kinds.isdisjoint(ANALYTIC) or partial <= chosen.theorem.problem.unknowns)
    parts = [all_of(map(conditions, whole))]
    for statement in (needs, conclusion):
        instance = instantiated(statement, values)
        # What the theorem's own terms need is part of the theorem. What remains is what the functions' bodies need.
        own = conjuncts(instantiated(conditions(statement), values)) if of_functions else ()
        parts += [*(part for part in conjuncts(conditions(instance)) if of_functions and part not in own), instance]
    return all_of(parts[:-1]), parts[-1]


def _is_whole(value: Expr, declared: Shape, values: Mapping[str, Expr]) -> bool:
    """Whether the theorem reads a value only where that value's own conditions speak for it."""
    shape = tuple(substitute(size, values) for size in declared)
    return shape_of(value) == shape if isinstance(value, Array) else not isinstance(value, Lambda)


def cite_functions(term: Expr, context: Context) -> None:
    """Records that a step relies on the entries of the functions in a term."""
    for name in {node.name for node in term.walk() if isinstance(node, Call)}:
        context.relies_on(Dependency("axiom", function_named(name).title))


@rule
def theorem(goal: Goal, context: Context, instance: Instance, loops: tuple[Loop, ...] = ()) -> Premises:
    """The hypotheses of an instance, the claim given its conclusion ⊢ the claim. The values may run over `loops`."""
    needs, conclusion = (for_all(loops, part) for part in instance.parts(context))
    require(is_pointwise(goal.claim))
    require(have_one_rank((needs, conclusion, goal.claim, *goal.facts)), "a name has another sort here")
    parts = conjuncts(all_of((conditions(for_all(loops, FALSE)), needs)))
    known = conjuncts(conditions(goal.claim))
    unsettled = all_of(part for part in parts if part not in known and not context.holds(part))
    return *(() if unsettled is TRUE else (goal.asking(unsettled, *known),)), goal.asking(goal.claim, conclusion)


@rule
def consequence(goal: Goal, context: Context, consequences: Sequence[Consequence]) -> Premises:
    """The claim given some consequences of the facts ⊢ the claim."""
    statements = [each.statement(context) for each in consequences]
    require(is_pointwise(goal.claim) and have_one_rank((*statements, goal.claim, *goal.facts)))
    return (goal.asking(goal.claim, *statements),)


@rule
def rewriting(goal: Goal, context: Context, instance: Instance) -> Premises:
    """⊢ Simplifies(term, form), where the instance equates the term with the form, and its hypotheses are granted."""
    match goal.claim:
        case Simplifies(term, form) if is_pointwise(term) and form is rewritten_by(term, instance, context):
            return ()
    raise Inapplicable


@rule
def instantiation(goal: Goal, context: Context, instance: Instance) -> Premises:
    """⊢ a part of the conclusion of an instance whose hypotheses are granted."""
    require(goal.claim in concluded(instance, context, goal.claim))
    return ()


@rule
def equations(goal: Goal, context: Context, instances: Sequence[Instance]) -> Premises:
    """The goal, with right sides for left sides in the normal forms of its claim and inequalities ⊢ the goal."""
    changes = dict(pair for instance in instances for pair in _sides(concluded(instance, context, goal.claim)))

    def changed(relation: Rel) -> Rel:
        form = context.normal(relation.left - relation.right).tree
        new = written_out(replace(form, changes))
        return relation if new is form else Rel(relation.op, context.normal(new).tree, ZERO)

    facts = (fact for fact in context.facts if isinstance(fact, Rel) and fact.op != "==" and MatrixOp in fact.kinds)
    return (goal.asking(changed(relation_of(goal)), *map(changed, facts)),)


def concluded(instance: Instance, context: Context, term: Expr = TRUE) -> tuple[Expr, ...]:
    """The parts of an instance's conclusion if its hypotheses are granted, or are conditions of the term. Else none."""
    needs, conclusion = instance.parts(context)
    is_met = all(part in conjuncts(conditions(term)) or context.holds(part) for part in conjuncts(needs))
    return conjuncts(conclusion) if is_met and have_one_rank((term, needs, conclusion, *context.facts)) else ()


def rewritten_by(term: Expr, instance: Instance, context: Context) -> Expr | None:
    """The right side of an equation that the instance gives wherever the term is defined, if its left is the term."""
    for left, right in _sides(concluded(instance, context, term)):
        if left.free | right.free <= term.free | context.names and _are_alike(term, left, context):
            return right
    return None


def _sides(statements: Sequence[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """The sides of the equations. One about each entry of an inverse is about the whole, which off its range stays."""
    for statement in statements:
        match statement:
            case Rel("==", left, right):
                yield left, right
            case Fold("all", loops, Rel("==", Index(MatrixOp("inv") as inverse, indices) as entry, right)):
                require(indices == indices_of(loops) and inverse.free.isdisjoint(free_in(*indices)))
                yield inverse, Array(loops, If(in_range(loops, {}), right, entry))


def _are_alike(one: Expr, other: Expr, context: Context) -> bool:
    """True only if two terms are one function of equal arguments, or sums of equal terms over one range."""
    match one, other:
        case Call(name, args), Call(same, others) if name == same:
            return all(a is b or not context.normal(a - b) for a, b in zip(args, others, strict=True))
        case Fold("sum", (loop,)) as first, Fold("sum", (twin,)) as second:
            k = fresh("k", context.names | one.free | other.free)
            inside = context.under([Loop(k, loop.start, loop.stop, TRUE)])
            has_one_range = context.is_zero(loop.start - twin.start) and context.is_zero(loop.stop - twin.stop)
            return has_one_range and inside.is_zero(term_at(first, k) - term_at(second, k))
    return one is other
