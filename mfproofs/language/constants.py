"""Finds the `const(...)` in one side of an equation, as a term or as a factor."""

from typing import Literal, NamedTuple

from mfproofs.language.grammar import Syntax

FORMS = "write `f == g + const(x)` or `f == const(x)*g`, listing the names on which the constant does not depend."
IN_A_BOUND = "`const` belongs in an equation. A bound is `any(all(f <= g + C for x in reals) for C in reals)`."


class Constant(NamedTuple):
    """A call of `const`, how it stands in its side, and what is left of the side without it."""

    call: Syntax
    op: Literal["+", "*"]
    rest: Syntax


def constant_in(side: Syntax) -> Constant | None:
    terms = side.parts if side.kind == "sum" else (side,)
    for term in terms:
        if _is_constant(call := term.parts[0] if term.kind in ("minus", "negative") else term):
            return Constant(call, "+", _without(term, terms, "sum", side))
    return _as_factor(side)


def _as_factor(side: Syntax) -> Constant | None:
    """A positive constant may as well divide."""
    if _is_constant(side):
        return Constant(side, "*", Syntax("number", side.place, text="1"))
    for place, part in enumerate(side.parts if side.kind in ("product", "/", "negative", "@") else ()):
        if side.kind == "product" and _is_constant(part):
            return Constant(part, "*", _without(part, side.parts, "product", side))
        if found := _as_factor(part):
            parts = (*side.parts[:place], found.rest, *side.parts[place + 1 :])
            return found._replace(rest=Syntax(side.kind, side.place, parts))
    return None


def _is_constant(syntax: Syntax) -> bool:
    return syntax.kind == "call" and syntax.text == "const"


def _without(dropped: Syntax, parts: tuple[Syntax, ...], kind: str, whole: Syntax) -> Syntax:
    others = [part for part in parts if part is not dropped]
    if not others:
        return Syntax("number", whole.place, text="0")
    return Syntax(kind, whole.place, others) if others[1:] else others[0]
