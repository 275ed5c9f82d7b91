"""Text to tokens, with the ways in which people write one thing made the same. Each token keeps its place.

>>> [token.text for token in tokens(Source("λ·x² ≤ ∞", "the claim"))]
['lambda', '*', 'x', '**', '2', '<=', 'oo', '']
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from mfproofs.language.input_limits import LITERAL
from mfproofs.language.source import Place, Source

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi chi "
    "psi omega"
)
_SMALL_LETTERS = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _SMALL_GREEK.split(), strict=True))
GREEK = _SMALL_LETTERS | {letter.upper(): name.capitalize() for letter, name in _SMALL_LETTERS.items()}
"""The name of each Greek letter."""

_SPELLED_OUT = str.maketrans(GREEK | {"ς": "sigma", "ℓ": "ell", "∆": "Delta"})
_KEYWORDS = frozenset({"and", "or", "not", "in", "if", "else", "for", "oo"})
_WORDS = {"inf": "oo", "infty": "oo", "infinity": "oo", "∞": "oo", "ℤ": "integers", "ℝ": "reals"}
_OPERATORS = frozenset("** == != <= >= < > = + - * / @ ( ) [ ] { } , : .".split())  # noqa: SIM905
_VARIANTS = {
    "**": ["^"],
    "<=": ["≤", "⩽", "≦"],
    ">=": ["≥", "⩾", "≧"],
    "!=": ["≠"],
    "-": ["−", "–", "‐", "‑"],
    "*": ["×", "·", "⋅", "∗", "∙"],
    "/": ["÷", "∕", "⁄"],
    ",": [";"],
    "in": ["∈"],
    "not in": ["∉"],
    "and": ["∧"],
    "or": ["∨"],
    "not": ["¬"],
}
_SYNONYMS = {variant: plain for plain, variants in _VARIANTS.items() for variant in variants}
_MENDS = {
    ("&", "&&"): "write `and`.",
    ("||",): "write `or`, or `norm(x)` for a norm.",
    ("|",): "write `abs(x)` for an absolute value, and `or` between statements.",
    ("‖", "∥"): "write `norm(x)` for a norm.",
    ("!",): "write `factorial(n)` for a factorial, and `not` before a statement.",
    ("~",): "write `not` before a statement. The law of a random variable goes in `random`.",
    ("\\", "$"): "this looks like LaTeX. Write `a/b` for `\\frac{a}{b}`, `log(x)` for `\\log x`, `<=` for `\\le`.",
    ("//",): "write `floor(a/b)` for a whole quotient.",
    ("%",): "write `a - b*floor(a/b)` for a remainder, and `5/100` for a percentage.",
    ("=<",): "write `<=`.",
    ("=>", "->", "==>", "⇒", "⟹", "→"): "write `>=` for at least. Put a premise in `assume`, or write `not a or b`.",
    ("<>", "=/=", "!=="): "write `!=`.",
    ("===", "≡"): "write `==`.",
    (":=",): "a definition goes in `let`.",
    ("≈", "<<", ">>", "≪", "≫"): "this has no exact meaning. State a bound, or an order: `f == h + O(g, (n, oo))`.",
    ("'", "′", "’"): "write `diff(f, x)` for a derivative, and `A.T` for a transpose.",
    ("ᵀ", "⊤"): "write `A.T` for a transpose.",
    ("∂", "∇"): "write `diff(f, x)` for a derivative.",
    ("⊥", "⫫"): "write `independent(X, Y)`.",
    ("√",): "write `sqrt(x)`.",
    ("∑",): "write `sum(x[i] for i in range(n))`.",
    ("∏",): "write `prod(x[i] for i in range(n))`.",
    ("∀",): "write `all(x[i] > 0 for i in range(n))`. A free name already stands for every value.",
    ("∃",): "write `any(f <= C*g for C in reals)`, with the loop after the statement.",
    ("∝",): "write `f == const(x)*g`, listing the names on which the factor does not depend.",
    ("⊂", "⊆"): "write `S in subsets(range(n))`, or `all(i in T for i in S)`.",
    ("∪", "∩", "∖"): "say which members are meant, as in `for i in S if i not in T`.",
    ("±", "∓"): "state the two signs as two claims.",
    ("...", "…"): "write the terms as `sum(x[i] for i in range(n))`.",
}
_MEND_FOR = {sign: mend for signs, mend in _MENDS.items() for sign in signs}
_LONG_SIGNS = sorted((sign for sign in (*_OPERATORS, *_MEND_FOR) if len(sign) > 1), key=len, reverse=True)
_BEFORE_A_CONDITION = re.compile(r"\b(?:E|P|Pr|Var|Cov)\s*[(\[][^|]*[\w)\]]\s*$")
"""A bar that opens an absolute value follows an operator, and one that conditions follows an operand."""

_CALLED = re.compile(r"[ \t]*\(")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NO_LETTER = _RAISED + "ⁿⁱᵀ¼-¾⅐-⅞"
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    rf"""(?P<space>(?:[\s\u200b\u2060\ufeff]|\\\r?\n|\#.*)+)
    |(?P<number>(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+−]?[0-9]+)?)
    |(?P<name>[^\W\d{_NO_LETTER}](?:[^\W{_NO_LETTER}]|[\u0300-\u036f])*|∞)
    |(?P<power>⁻?(?:[{_RAISED}]+|[ⁿⁱ]))
    |(?P<fraction>[¼-¾⅐-⅞])
    |(?P<string>["'“”‘’][-+−]{{1,2}}["'“”‘’])
    |(?P<sign>{"|".join(map(re.escape, _LONG_SIGNS))}|.)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """`kind` is "number", "name", "string" or "end", or else the operator, the keyword or "oo" itself."""

    kind: str
    text: str
    place: Place


def tokens(source: Source) -> list[Token]:
    """The tokens of a text, with an "end" token after them. A closing comma or full stop is dropped."""
    found: list[Token] = []
    for match in _TOKEN.finditer(source.text):
        if match.lastgroup != "space":
            found.extend(_spell(str(match.lastgroup), match.group(), Place(source, *match.span())))
        if match.group() == "inf" and _CALLED.match(source.text, match.end()):
            found[-1] = Token("name", "inf", found[-1].place)
    if found and found[-1].kind in (",", "."):
        found.pop()
    end = found[-1].place.end if found else 0
    return [*found, Token("end", "", Place(source, end, end))]


def _spell(kind: str, typed: str, place: Place) -> Iterator[Token]:
    if len(typed) > LITERAL:
        raise place.error(f"a number or a name may have at most {LITERAL:,} characters.")
    match kind:
        case "number":
            yield Token(kind, typed.replace("_", "").replace("−", "-").removesuffix("."), place)
        case "string":
            yield Token(kind, typed[1:-1].replace("−", "-"), place)
        case "name":
            name = _name(typed, place)
            yield Token(name if name in _KEYWORDS else kind, name, place)
        case "sign":
            sign = _sign(typed, place)
            yield Token(sign, sign, place)
        case _:
            plain = unicodedata.normalize("NFKC", typed)
            written_out = Source(f"**{plain}" if kind == "power" else f"({plain})", place.source.label)
            yield from (token._replace(place=place) for token in tokens(written_out)[:-1])


def _name(typed: str, place: Place) -> str:
    name = _WORDS.get(typed, typed)
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_SPELLED_OUT)).translate(_SPELLED_OUT)
    if not name.isidentifier() or name.startswith("_"):
        raise place.error("a name begins with a letter, and goes on with letters, digits and underscores.")
    return name


def _sign(typed: str, place: Place) -> str:
    if typed in _SYNONYMS:
        return _SYNONYMS[typed]
    if typed in "|∣" and _BEFORE_A_CONDITION.search(place.source.text, max(place.start - LITERAL, 0), place.start):
        raise place.error(f"`{typed}` is not part of the language: write a condition as in `E(X, given=Y)`.")
    if typed in _MEND_FOR:
        raise place.error(f"`{typed}` is not part of the language: {_MEND_FOR[typed]}")
    if typed in '"“”‘`':
        raise place.error('quotation marks are used only for the side of a limit, "+" or "-".')
    if (plain := unicodedata.normalize("NFKC", typed)) in _OPERATORS:
        return plain
    raise place.error(f"the character `{typed}` ({unicodedata.name(typed, 'unnamed').lower()}) has no meaning here.")
