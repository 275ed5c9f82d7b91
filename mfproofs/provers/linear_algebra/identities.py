"""Equations between products of matrices, and claims about blocks."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.axes import apart
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.kernel.rules.whole_matrices import gap_of
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.side_conditions.matrices.arithmetic import inverted
from mfproofs.side_conditions.matrices.structure import has_quotients
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words import equations
from mfproofs.side_conditions.words.alphabet import Matrix
from mfproofs.side_conditions.words.reading import WordReader
from mfproofs.side_conditions.words.relations import is_array_equation
from mfproofs.terms.tree import Expr, Fold, MatrixOp, Mul, Rel, Sym, eq, ne


def by_words(goal: Goal, search: Search) -> Iterator[Reduction]:
    is_an_entry = len(search.path) > 1 and is_array_equation(search.path[-2].claim) and isinstance(goal.claim, Rel)
    if not is_an_entry and is_pointwise(goal.claim) and equations.has_products(goal.claim, goal.facts):
        reason = equations.by_words(goal.claim, scope_of(goal.facts))
        if reason:
            yield rules.matrix_algebra(goal, *reason().arguments)
        elif is_array_equation(goal.claim) and (scale := next(_scales_in_inverses(goal), None)):
            yield rules.cases(goal, (ne(scale, 0), eq(scale, 0)))


def _scales_in_inverses(goal: Goal) -> Iterator[Expr]:
    """The numbers such as `g` in `inv(eye(n) - g*P)`, by which the algebra would divide if they could not be 0."""
    scope, inverses = scope_of(goal.facts), (node for node in goal.claim.walk() if isinstance(node, MatrixOp))
    for product in (node for inverse in inverses for node in inverse.walk() if isinstance(node, Mul)):
        scales = (each for each in product.factors if isinstance(each, Sym) and each.name in goal.free)
        yield from (scale for scale in scales if not (scope.holds(ne(scale, 0)) or scope.holds(eq(scale, 0))))


def by_common_factor(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Where an inverse of a Kronecker product stands first on both sides, what follows it is equal."""
    claim = goal.claim
    if MatrixOp in claim.kinds and is_array_equation(claim) and is_pointwise(claim) and has_quotients(claim):
        reader = WordReader(scope_of(goal.facts), [claim])
        gap = reader.read(gap_of(claim))
        first, *others = {word[:1] for word in gap.terms} or {()}
        letter = reader.letters[first[0]] if first and not others else None
        if letter and letter.columns and inverted(letter.entry):
            rest = reader.array(Matrix({word[1:]: c for word, c in gap.terms.items()}, letter.columns, gap.columns))
            step = rules.cut(goal, Fold("all", rest.loops, eq(rest.body, 0)))
            if reason := equations.by_words(claim, scope_of(step.premises[-1].facts)):
                yield chained(step, rules.matrix_algebra(step.premises[-1], *reason().arguments))


def by_blocks(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Take each sum and each `all` block by block."""
    has_sums = Fold in goal.claim.kinds and is_pointwise(goal.claim)
    if has_sums and apart(goal.claim, scope_of(goal.facts)) is not goal.claim:
        yield rules.blockwise(goal)
