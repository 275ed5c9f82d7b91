"""From an exact model to a refutation: that it meets every assumption, and where and how the claim fails in it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.language.existence import MAY_NOT_EXIST
from mfproofs.refutation.confirmation import refute
from mfproofs.refutation.models.description import Description
from mfproofs.refutation.models.interpretation import is_defined
from mfproofs.refutation.models.outcomes import OUTCOME
from mfproofs.refutation.models.settling import Settling
from mfproofs.refutation.record import Refutation
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    And,
    Binding,
    Chain,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    Moment,
    Not,
    Num,
    Or,
    Rel,
    eq,
    for_all,
    lift,
)


def refutation_in(settling: Settling, stated: Expr) -> Refutation | None:
    """`stated` is the claim before its outer quantifiers were given values."""
    model = settling.model
    truth = settling.evaluated(model.claim)
    if truth is Truth.HOLDS or not settling.meets_hypotheses():
        return None
    if truth is Truth.UNKNOWN and not settling.is_disproved(model.claim):
        return None
    if not _has_its_terms(settling, stated, truth):
        return None
    description = Description(settling)
    link, values, outcome = _failure(settling)
    where = "" if outcome is None else f" at outcome {description.places[outcome] + 1}"
    how = "is undefined" if truth is Truth.UNDEFINED else "is false"
    by = "a proof" if truth is Truth.UNKNOWN else "exact arithmetic and rigorous enclosures"
    note = f"The assumptions hold in this model, and the claim {how}{where}, by {by}."
    shown = description.model(outcome)
    return Refutation(description.numbers() | shown.values, link, values, "counterexample", note, shown)


def _has_its_terms(settling: Settling, stated: Expr, truth: Truth) -> bool:
    """Whether all that the claim takes to exist does. That is so if it is defined, at all values of its quantifiers."""
    model = settling.model
    if stated.kinds.isdisjoint(MAY_NOT_EXIST):
        return True
    if truth is not Truth.UNDEFINED and (stated is model.problem.claim or settling.is_defined(model.statement(stated))):
        return True
    bound = {node.index.name for node in stated.walk() if isinstance(node, Binding)}
    terms = (node for node in stated.walk() if isinstance(node, MAY_NOT_EXIST))
    return all(term.free.isdisjoint(bound) and _truth(is_defined(term), settling) is Truth.HOLDS for term in terms)


def _truth(typed: Expr, settling: Settling) -> Truth:
    return settling.evaluated(settling.model.statement(typed))


def _failure(settling: Settling) -> tuple[Expr, tuple[str, ...], int | None]:
    """The smallest part of the typed claim that is seen to fail, its sides, and the outcome if it is random."""
    model = settling.model
    link = _smallest(model.problem.claim, settling)
    if model.explicit.is_random(model.of(link)):
        link = eq(Moment("E", (If(link, ONE, ZERO),)), 1)
    tree = model.of(link)
    for outcome in range(model.forms.outcomes.count) if OUTCOME.name in tree.free else (None,):
        with suppress(Unsupported):
            there = model.pointwise(substitute(tree, {OUTCOME.name: lift(outcome or 0)}))
            if found := refute(replace(model.at_a_point, claim=there), settling.point):
                return _at_entry(link, there, found.link), found.values if isinstance(link, Rel) else (), outcome
    return link, (), None


def _at_entry(typed: Expr, tree: Expr, failing: Expr) -> Expr:
    """A relation between arrays, at the entry at which its interpretation fails."""
    if not (isinstance(typed, Rel) and isinstance(failing, Rel)):
        return typed
    sides = (
        Index(side, entry.indices) if isinstance(entry, Index) and entry is not whole else side
        for side, whole, entry in zip(typed.children, tree.children, failing.children, strict=True)
    )
    return Rel(typed.op, *sides)


def _smallest(claim: Expr, settling: Settling) -> Expr:
    for part in _parts(claim, settling):
        if _truth(part, settling) in (Truth.FAILS, Truth.UNDEFINED):
            return _smallest(part, settling)
    return claim


def _parts(claim: Expr, settling: Settling) -> Iterator[Expr]:
    """Statements that a claim implies in a model."""
    match claim:
        case And(parts) | Chain(parts):
            yield from parts
        case Or((*guards, last)) if _truth(Not(Or(tuple(guards))), settling) is Truth.HOLDS:
            yield last
        case Fold("all", (Loop(index, start, stop, where), *inner), body):
            first, end = (settling.written(settling.model.of(bound)) for bound in (start, stop))
            if isinstance(first, Num) and isinstance(end, Num):
                for value in ({index.name: lift(value)} for value in range(int(first.value), int(end.value))):
                    if _truth(substitute(where, value), settling) is Truth.HOLDS:
                        yield substitute(for_all(inner, body), value)
