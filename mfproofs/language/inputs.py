"""Whatever a caller passed, as parsed text. A value of the wrong type is refused with what was expected."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from math import isfinite
from numbers import Rational

from mfproofs.errors import ClaimError
from mfproofs.language.ceilings import LENGTH, LITERAL
from mfproofs.language.definitions import Definition, Lets, parse_definition
from mfproofs.language.grammar import Syntax, parse, parse_several
from mfproofs.language.source import Source, printable, shortened


@dataclass(frozen=True)
class Inputs:
    claim: Syntax
    assumptions: tuple[Syntax, ...]
    lets: Lets
    random: tuple[Definition, ...]

    @property
    def roots(self) -> list[Syntax]:
        definitions = (*self.lets.by_key.values(), *self.random)
        return [self.claim, *self.assumptions, *(part for entry in definitions for part in (entry.head, entry.body))]


def parse_inputs(claim: object, assume: object, let: object, random: object) -> Inputs:
    sources = _Sources()
    syntax = parse(sources.of(claim, "the claim"))
    pieces = _pieces(assume)
    labels = (f"assumption {k + 1}" if len(pieces) > 1 else "the assumption" for k in range(len(pieces)))
    assumptions = [part for source in map(sources.of, pieces, labels) for part in parse_several(source)]
    lets = Lets(_definitions(let, "let", '{"t": "log(p/q)"}', sources))
    variables = _definitions(random, "random", '{"X": "Normal(m, var=v)"}', sources)
    return Inputs(syntax, tuple(assumptions), lets, variables)


def _pieces(assume: object) -> list[object]:
    if assume is None:
        return []
    if isinstance(assume, (str, bytes, Mapping)) or not isinstance(assume, Iterable):
        return [assume]
    pieces = list(islice(assume, LENGTH + 1))
    return sorted(pieces, key=str) if isinstance(assume, (set, frozenset)) else pieces


def _definitions(entries: object, role: str, example: str, sources: "_Sources") -> tuple[Definition, ...]:
    if entries is None or (isinstance(entries, (list, tuple)) and not entries):
        return ()
    if not isinstance(entries, Mapping):
        raise ClaimError(f"`{role}` is a dict such as {example}, not {_kind(entries)}.")
    keys = (sources.of(key, f"a key of `{role}`") for key in entries)
    return tuple(
        parse_definition(key, sources.of(body, f"{role} `{shortened(key.text)}`"))
        for key, body in zip(keys, entries.values(), strict=True)
    )


class _Sources:
    """Turns each piece of input into text, and keeps count of the length of them all."""

    def __init__(self) -> None:
        self._length = 0

    def of(self, piece: object, label: str) -> Source:
        text = piece if isinstance(piece, str) else self._written(piece, label)
        self._length += len(text) or 1
        if self._length > LENGTH:
            raise ClaimError(f"With {label}, the input has more than {LENGTH:,} characters, which is the limit.")
        return Source(text, label)

    def _written(self, piece: object, label: str) -> str:
        if isinstance(piece, bool):
            raise ClaimError(f"In {label}: Python has already evaluated this to {piece}. Pass it as text, in quotes.")
        if isinstance(piece, float) and isfinite(piece):
            return repr(float(piece))
        if isinstance(piece, Rational):
            value = Fraction(int(piece.numerator), int(piece.denominator))
            if max(abs(value.numerator), value.denominator) >= 10**LITERAL:
                raise ClaimError(f"In {label}: a number may have at most {LITERAL:,} digits.")
            return str(value)
        raise ClaimError(f"In {label}: text or a SymPy expression is needed, not {_kind(piece)}.")


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type `{printable(type(value).__name__)}`"
