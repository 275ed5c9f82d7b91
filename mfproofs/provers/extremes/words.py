"""What a reader is told of the rules for quantifiers and extremes."""

from collections.abc import Callable
from typing import cast

from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.quantifiers import Values
from mfproofs.language.text import to_text
from mfproofs.terms.analysis import Exists, Extreme, Optimiser
from mfproofs.terms.entries import indices_of
from mfproofs.terms.tree import Binder, Expr, Index, Lambda, Not, Sym, eq

_BEYOND = {"sup": "above", "max": "above", "argmax": "above", "inf": "below", "min": "below", "argmin": "below"}


def _listed(binder: Binder, values: Values) -> str:
    def one(name: Sym, value: Expr) -> str:
        if not isinstance(value, Lambda):
            return to_text(eq(name, value)).replace("==", "=", 1)
        entry = Index(name, indices_of(value.variables))
        return to_text(eq(entry, value.body)).replace("==", "=", 1)

    return ", ".join(one(binding.index, value) for binding, value in zip(binder.bindings, values, strict=False))


def _term(existence: Exists) -> Extreme | Optimiser:
    return cast(Extreme | Optimiser, existence.term)


def _extremum(_: Goal, existence: Exists) -> tuple[str, str]:
    term = _term(existence)
    if term.kind in ("sup", "inf"):
        return "extreme", f"No value is {_BEYOND[term.kind]} {to_text(term)}."
    return "extreme", f"Name a point that attains {to_text(term)}: no value is {_BEYOND[term.kind]} that there."


def _attainment(_: Goal, existence: Exists, point: Values, exists: bool) -> tuple[str, str]:
    term = _term(existence)
    alone = ", and no other point attains it" if isinstance(term, Optimiser) and not exists else ""
    return "extreme", f"No value of {to_text(term.body)} is {_BEYOND[term.kind]} that at {_listed(term, point)}{alone}."


def _least_bound(_: Goal, existence: Exists, bound: Expr, exists: bool) -> tuple[str, str]:
    term = _term(existence)
    return "extreme", f"No value is {_BEYOND[term.kind]} {to_text(bound)}, so neither is {to_text(term)}."


def _in_the_limit(_: Goal, t: Sym, function: Expr, bound: Expr, **__: object) -> tuple[str, str]:
    return "limit", f"{to_text(function <= bound)} for all large {to_text(t)}, and so in the limit."


WORDS: dict[str, tuple[str, str] | Callable[..., tuple[str, str]]] = {
    "specialisation": lambda _, fact, values: ("instance", f"Use {to_text(fact)} at {_listed(fact, values)}."),
    "witness": lambda goal, values: (
        "witness",
        f"Take {_listed(cast(Binder, cast(Not, goal.claim).operand), values)}.",
    ),
    "choice": lambda _, fact: ("witness", f"Name a value for which {to_text(fact)} holds."),
    "extremum": _extremum,
    "attainment": _attainment,
    "least_bound": _least_bound,
    "finite_domain": ("extreme", "The domain is finite and has a point, so the extreme is attained."),
    "bound_in_the_limit": _in_the_limit,
}
