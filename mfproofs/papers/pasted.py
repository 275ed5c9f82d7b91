r"""The arguments of `prove` and `derive`, any of which may be LaTeX that was pasted from a paper.

>>> from mfproofs.language.text import to_text
>>> to_text(read_any(r"a^2 + b^2 &\ge 2 \abs{ab} \\ &\ge 2ab").claim)
'a**2 + b**2 >= 2*abs(a*b) >= 2*a*b'
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from mfproofs.documents import is_latex
from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.terms.problem import Problem

_LOST_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:heta|au|imes|ext|ilde|op|frac)\b|\r(?:ight|ho|angle)\b|\nabla\b")


def read_any(claim: Any, assume: Any = (), let: Any = None, random: Any = None, *, statement: bool = True) -> Problem:
    """The problem in the claim language or, if it is not in that and shows signs of LaTeX, in LaTeX."""
    if isinstance(assume, Iterable) and not isinstance(assume, str | bytes | Mapping):
        assume = list(assume)
    try:
        return read(claim, assume, let, random, statement=statement)
    except ClaimError:
        assumptions = assume if isinstance(assume, list) else [assume] if assume else []
        definitions = dict(let) if isinstance(let, Mapping) else {}
        pieces = [claim, *assumptions, *definitions, *definitions.values()]
        if any(isinstance(piece, str) and _LOST_BACKSLASH.search(piece) for piece in pieces):
            raise ClaimError(r'Python has read a backslash as an escape. Put LaTeX in a raw string: r"\beta"') from None
        if not any(map(is_latex, pieces)):
            raise
    # The reader of LaTeX takes a while to load, and most claims do not need it.
    from mfproofs.papers.translation import translate

    problem = translate(claim, assumptions, definitions, statement)
    return read(problem.claim, problem.assume, problem.let, {**problem.random, **(random or {})}, statement=statement)
