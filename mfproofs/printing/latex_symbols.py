"""The LaTeX of names, numbers and signs. A name yields only letters, digits and macros from these tables."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate

from mfproofs.language.tokenizer import GREEK

RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
FOLDS = {kind: rf"\{kind}\limits" for kind in ("sum", "prod", "max", "min", "sup", "inf")} | {
    kind: rf"\operatorname*{{{kind}}}" for kind in ("argmin", "argmax")
}
MOMENTS = {"E": r"\mathbb{E}", "Var": r"\mathrm{Var}", "Cov": r"\mathrm{Cov}", "entropy": r"\mathbb{H}"}
ENCLOSED = {
    "abs": ("|", "|"),
    "norm": (r"\|", r"\|"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
}
SPACES: dict[str, Callable[..., str]] = {
    "integers": lambda: r"\mathbb{Z}",
    "reals": lambda *sizes: r"\mathbb{R}^{" + r" \times ".join(sizes) + "}",
    "symmetric": lambda n: rf"\mathbb{{S}}^{{{n}}}",
    "positive_definite": lambda n: rf"\mathbb{{S}}^{{{n}}}_{{++}}",
    "positive_semidefinite": lambda n: rf"\mathbb{{S}}^{{{n}}}_{{+}}",
    "graphs": lambda n: rf"\mathcal{{G}}_{{{n}}}",
    "simplex": lambda *sizes: rf"\Delta_{{{sizes[-1]}}}" + f"^{{{sizes[0]}}}" * (len(sizes) > 1),
}

_FUNCTIONS = {name: f"\\{name}" for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det")} | {
    "min": r"\min",
    "max": r"\max",
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    "sign": r"\mathrm{sgn}",
    "gamma": r"\Gamma",
    "loggamma": r"\log\Gamma",
    "digamma": r"\psi^{(0)}",
    "gammaln": r"\log|\Gamma|",
    "log2": r"\log_{2}",
    "erfinv": r"\mathrm{erf}^{-1}",
    "ndtr": r"\Phi",
    "lambertw": "W",
    "zeta": r"\zeta",
    "beta": r"\mathrm{B}",
    "trace": r"\mathrm{tr}",
    "eigmin": r"\lambda_{\min}",
    "eigmax": r"\lambda_{\max}",
    "block_diag": r"\mathrm{blockdiag}",
    "logdet": r"\log\det",
    "eigenvalues": r"\mathrm{spec}",
}
_LIKE_LATIN = "ΑΒΕΖΗΙΚΜΝΟΡΤΧο"
_LETTERS = {name: f"\\{name}" for letter, name in GREEK.items() if letter not in _LIKE_LATIN} | {
    "lam": r"\lambda",
    "eps": r"\varepsilon",
    "ell": r"\ell",
}
_DECORATIONS = re.findall(r"\S+", r"\hat \bar \tilde \dot \star \ast \pm \varphi \mathcal \mathbf \mathbb \mathrm")
_SIGNS = {"plus": "+", "minus": "-", "star": "*"}
_OWN_SYMBOLS: ContextVar[Mapping[str, str]] = ContextVar("symbols")
_ACCENTS = ("hat", "bar", "tilde")
_PARTS = re.compile(r"(?P<stem>[^\W\d_]*)_?(?P<subscript>.*)", re.DOTALL)


@contextmanager
def spelt_as(symbols: Mapping[str, str]) -> Iterator[None]:
    """Inside the block, some names have symbols of their own. Each must be `is_symbol`."""
    token = _OWN_SYMBOLS.set(symbols)
    try:
        yield
    finally:
        _OWN_SYMBOLS.reset(token)


def is_symbol(latex: str) -> bool:
    """Whether some LaTeX is made only of letters, scripts, accents and fonts, in braces that match."""
    depths = list(accumulate((sign == "{") - (sign == "}") for sign in latex))
    commands = set(re.findall(r"\\[A-Za-z]+", latex))
    is_plain = re.fullmatch(r"(\\[A-Za-z]|[A-Za-z0-9_^{}+*' -])+", latex) is not None
    return is_plain and commands <= {*_LETTERS.values(), *_DECORATIONS} and min(depths) >= 0 == depths[-1]


def function(name: str) -> str:
    return _FUNCTIONS.get(name, rf"\mathrm{{{name}}}")


def symbol(name: str, indices: str = "") -> str:
    r"""A name, with its digits or what follows its underscore as a subscript, and then `indices`.

    >>> print(symbol("mu1"), symbol("phat"), symbol("x_max", "i"), symbol("fit"))
    \mu_{1} \hat{p} x_{\mathrm{max}, i} \mathrm{fit}
    """
    if own := _OWN_SYMBOLS.get({}).get(name):
        whole = f"{{{own}}}" if "_" in own or "^" in own else own
        return f"{whole}_{{{indices}}}" if indices else whole
    stem, subscript = _PARTS.findall(name)[0]
    if subscript in _ACCENTS:
        latex, subscript = rf"\{subscript}{{{_word(stem)}}}", ""
    else:
        latex = _word(stem)
    below = ", ".join(part for part in (subscript and (_SIGNS.get(subscript) or _word(subscript)), indices) if part)
    return latex + f"_{{{below}}}" * bool(below) + r"\_" * (name == f"{stem}_")


def _word(word: str) -> str:
    word = re.sub(r"\W", "", word)
    if word in _LETTERS:
        return _LETTERS[word]
    if word.isdigit() or (len(word) == 1 and word.isalpha()):
        return word
    for accent in _ACCENTS:
        letter = word.removesuffix(accent)
        if letter in _LETTERS or (len(letter) == 1 and letter.isalpha()):
            return rf"\{accent}{{{_word(letter)}}}"
    return r"\mathrm{" + word.replace("_", r"\_") + "}"


def number(typed: str) -> str:
    """A decimal as it was typed, with its power of ten written out."""
    mantissa, _, exponent = typed.lower().partition("e")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else rf"{mantissa} \times ") + f"10^{{{int(exponent)}}}"
