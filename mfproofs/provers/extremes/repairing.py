"""Edits for claims with `const` or explicit extremes, which are tested at the samples of an equivalent problem."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.language.text import to_text
from mfproofs.refutation.repairs.sites import Edit, quote
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms import substitution
from mfproofs.terms.analysis import Extreme
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.entries import free_in
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Add, Expr, Rel, Sym, add

_NAMES_OF_CONSTANTS = ("C", "c", "const", "constant", "cst")


class Filter(Protocol):
    @property
    def has_samples(self) -> bool: ...

    def passes(self, edit: Edit) -> bool: ...


class Translated:
    """Tests an edit as `translate` gives it. One that is `trusted` has no translation, and goes straight to a proof."""

    def __init__(self, samples: Filter, translate: Callable[[Edit], Edit], trusted: list[Edit]) -> None:
        self._samples, self._translate, self._trusted = samples, translate, trusted

    @property
    def has_samples(self) -> bool:
        return self._samples.has_samples

    def passes(self, edit: Edit) -> bool:
        return edit in self._trusted or self._samples.passes(self._translate(edit))


def of_forms(problem: Problem) -> Iterator[Edit]:
    """A supremum for a maximum, fewer names in a `const`, and a `const` for a plain `+ C`."""
    claim = problem.claim
    for term in (node for node in claim.walk() if isinstance(node, Extreme) and node.kind in ("max", "min")):
        bound = Extreme("sup" if term.kind == "max" else "inf", term.variables, term.body)
        yield Edit(1.5, f"`{term.kind}` should be `{bound.kind}`", substitution.replace(claim, {term: bound}))
    if isinstance(claim, UpToConstant):
        for name in claim.varying if claim.varying[1:] else ():
            others = tuple(other for other in claim.varying if other is not name)
            yield Edit(
                1.5, f"the constant depends on {quote(name)}", UpToConstant(claim.op, claim.left, claim.right, others)
            )
    elif isinstance(claim, Rel) and claim.op == "==" and isinstance(claim.right, Add):
        for lone in claim.right.terms:
            rest = add(other for other in claim.right.terms if other is not lone)
            if isinstance(lone, Sym) and lone.name in _NAMES_OF_CONSTANTS:
                yield from _with_const(problem, claim.left, rest, lone)


def _with_const(problem: Problem, left: Expr, right: Expr, constant: Sym) -> Iterator[Edit]:
    """The names to list are those that cancel."""
    if constant.name not in free_in(left, right, *problem.assumptions):
        with suppress(Unsupported):
            difference = scope_of(lowered_facts(problem)).normal(bare(lowered(left - right, problem)))
            kept = free_in(*problem.inferred).union(difference.free, problem.unknowns, problem.random)
            if varying := tuple(map(Sym, sorted(free_in(left, right) - kept))):
                listed = ", ".join(map(to_text, varying))
                why = f"`{constant.name}` stands for every number: a constant is `const({listed})`"
                yield Edit(0.5, why, UpToConstant("+", left, right, varying))
