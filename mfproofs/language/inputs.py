"""Whatever a caller passed, as parsed text. A value of the wrong type is refused with what was expected."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice
from math import isfinite
from numbers import Rational
from typing import Any

from mfproofs.errors import ClaimError
from mfproofs.language.definitions import Definition, Environment, Lets, define
from mfproofs.language.grammar import Syntax, parse, parse_several
from mfproofs.language.input_limits import LENGTH, LITERAL
from mfproofs.language.source import Source, printable


@dataclass(frozen=True)
class Inputs:
    claim: Syntax
    assumptions: tuple[Syntax, ...]
    lets: Lets
    random: tuple[Definition, ...]
    typed: dict[str, Any]

    @property
    def roots(self) -> list[Syntax]:
        definitions = (*self.lets.by_key.values(), *self.random)
        return [self.claim, *self.assumptions, *(part for entry in definitions for part in (entry.head, entry.body))]


def parse_inputs(claim: object, assume: object, let: object, random: object, label: str) -> Inputs:
    """`label` is what messages call `claim`."""
    if "sympy" in sys.modules and isinstance(claim, sys.modules["sympy"].logic.boolalg.BooleanAtom):
        raise ClaimError(f"SymPy has already evaluated {label} to {claim}. Build it with `evaluate=False`, or as text.")
    parser = _InputParser()
    syntax = parse(parser.source(claim, label))
    pieces = _pieces(assume)
    labels = (f"assumption {number}" if pieces[1:] else "the assumption" for number in count(1))
    sources = list(map(parser.source, pieces, labels))
    assumptions = [assumption for source in sources for assumption in parse_several(source)]
    lets = Lets(parser.definitions(let, "let", '{"t": "log(p/q)"}'))
    variables = parser.definitions(random, "random", '{"X": "Normal(m, var=v)"}')
    used = frozenset().union(*(root.free for root in (syntax, *assumptions, *(entry.body for entry in variables))))
    carried = parser.carried(used | lets.brought_in(used, Environment()))
    typed = {
        "claim": _text(syntax),
        "assume": [*map(_text, carried), *(source.text for source in sources)],
        "let": {_text(entry.head): _text(entry.body) for entry in lets.by_key.values()},
        "random": {_text(entry.head): _text(entry.body) for entry in variables},
    }
    return Inputs(syntax, (*carried, *assumptions), lets, variables, typed)


def _text(syntax: Syntax) -> str:
    """The whole piece of input of which this is the syntax."""
    return syntax.place.source.text


def _pieces(assume: object) -> list[object]:
    if assume is None:
        return []
    if isinstance(assume, (str, bytes)) or not isinstance(assume, (Sequence, Set, ValuesView, Iterator)):
        return [assume]
    pieces = list(islice(assume, LENGTH + 1))
    return sorted(pieces, key=str) if isinstance(assume, (set, frozenset)) else pieces


class _InputParser:
    """Turns each piece of input into text, and keeps their total length and the assumptions of SymPy's symbols."""

    def __init__(self) -> None:
        self._length = 0
        self._carried: dict[str, tuple[str, ...]] = {}

    def source(self, piece: object, label: str, parameters: Collection[str] = ()) -> Source:
        if isinstance(piece, str):
            text = piece
        elif "sympy" in sys.modules and isinstance(piece, sys.modules["sympy"].Basic):
            text = self._translated(piece, label, parameters)
        else:
            text = _number(piece, label)
        self._length += len(text) or 1
        if self._length > LENGTH:
            raise ClaimError(f"With {label}, the input has more than {LENGTH:,} characters, which is the limit.")
        return Source(text, label)

    def definitions(self, entries: object, role: str, example: str) -> tuple[Definition, ...]:
        if entries is None or (isinstance(entries, (list, tuple)) and not entries):
            return ()
        if not isinstance(entries, Mapping):
            raise ClaimError(f"`{role}` is a dict such as {example}, not {_kind(entries)}.")
        found = []
        for key, body in entries.items():
            # A key's symbols are its parameters and its own name, so it says nothing of the free names.
            head = parse(_InputParser().source(key, f"a key of `{role}`"))
            self._length += len(head.place.source.text)
            found.append(define(head, parse(self.source(body, f"{role} `{head.place.text}`", head.free))))
        return tuple(found)

    def carried(self, names: Collection[str]) -> list[Syntax]:
        """The assumptions that the symbols with these names carry, and those of the sizes that they mention."""
        found: list[Syntax] = []
        wanted = set(names)
        for name in reversed(self._carried):
            if name in wanted:
                facts = [parse(Source(text, f"the SymPy symbol `{name}`")) for text in self._carried[name]]
                wanted.update(*(fact.free for fact in facts))
                found = facts + found
        return found

    def _translated(self, expr: object, label: str, parameters: Collection[str]) -> str:
        from mfproofs.language.from_sympy import translate

        text, carried = translate(expr, label)
        for name, facts in carried.items():
            if name not in parameters and self._carried.setdefault(name, facts) != facts:
                raise ClaimError(f"In {label}: `{name}` is a symbol with other assumptions elsewhere. Use one symbol.")
        return text


def _number(piece: object, label: str) -> str:
    if isinstance(piece, bool):
        mend = "Pass it as text, or for SymPy write `Eq(a, b)` in place of `a == b`."
        raise ClaimError(f"In {label}: Python has already evaluated this to {piece}. {mend}")
    if isinstance(piece, float) and isfinite(piece):
        return repr(float(piece))
    if isinstance(piece, Rational):
        value = Fraction(int(piece.numerator), int(piece.denominator))
        if max(abs(value.numerator), value.denominator) >= 10**LITERAL:
            raise ClaimError(f"In {label}: a number may have at most {LITERAL:,} digits.")
        return str(value)
    raise ClaimError(f"In {label}: text, a number or a SymPy expression is needed, not {_kind(piece)}.")


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type `{printable(type(value).__name__)}`"
