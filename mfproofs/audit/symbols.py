r"""What a paper says of its names: the symbol by which each is shown, and what it means.

>>> symbols_of({"p": "a probability", "a_plus": (r"\alpha_+", "the excess")})[1]
Symbol(name='a_plus', latex='\\alpha_+', meaning='the excess')
"""

from collections.abc import Mapping
from typing import TypeAlias

from mfproofs.errors import ClaimError
from mfproofs.printing.latex_symbols import is_symbol
from mfproofs.records import Symbol

Meanings: TypeAlias = Mapping[str, str | tuple[str, str]]


def symbols_of(meanings: Meanings) -> tuple[Symbol, ...]:
    if not isinstance(meanings, Mapping):
        raise ClaimError('symbols= takes a mapping, such as {"p": "the chance of an edge"}')
    return tuple(_symbol(name, told) for name, told in meanings.items())


def _symbol(name: str, told: object) -> Symbol:
    match told:
        case str(meaning):
            return Symbol(name, "", meaning)
        case (str(latex), str(meaning)) if is_symbol(latex := latex.strip("$ ")):
            return Symbol(name, latex, meaning)
    raise ClaimError(
        f"the symbol {name!r} takes its meaning, or a pair of its LaTeX and its meaning. That LaTeX may have letters, "
        r"scripts, accents and fonts, as in r'\hat{\alpha}_+'"
    )
