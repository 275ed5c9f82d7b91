"""The commands of the core vocabulary that take arguments, and those that only move the pen."""

import re

from mfproofs.documents.model import TexToken
from mfproofs.documents.tex.expander import MacroExpander, primitive
from mfproofs.documents.tex.lexer import SPACE, is_command, spell
from mfproofs.documents.tex.macros import Macro

_DIMENSION = re.compile(r"[-+ ]*(?:[\d.,]+ ?(?:pt|em|ex|mu|cm|mm|in|bp|sp|pc|fill?)|[\d.]*\\[a-zA-Z@]+)")
_ASSIGNMENT = re.compile(rf" *=?{_DIMENSION.pattern}")
_STRETCH = re.compile(rf" *(?:plus|minus){_DIMENSION.pattern}")


def _braced(tex: MacroExpander, use: TexToken) -> list[TexToken]:
    group = tex.group()
    if group and group[0].text == "{":
        return group
    meaning = tex.meanings.get(spell(group))
    if callable(meaning) and spell(group) in (*_ONE_ARGUMENT.split(), r"\frac"):
        # TeX lets `\hat\mathbf{x}` and `\sqrt\frac{a}{b}` pass.
        group += tex.group() + tex.group() if spell(group) == r"\frac" else tex.group()
    elif isinstance(meaning, Macro) and meaning.parameters:
        tex.expand(group[0])
        return _braced(tex, use)
    opening, closing = (TexToken(brace, (group or [use])[0].place, "symbol", use.macro) for brace in "{}")
    return [opening, *group, closing]


_ONE_ARGUMENT = r"""
    \mathrm \mathbf \mathit \mathsf \mathtt \mathcal \mathbb \mathfrak \mathscr \boldsymbol \text \mathop
    \hat \tilde \bar \overline \underline \vec \dot \ddot \check \breve \acute \grave \mathring
    \underbrace \overbrace \substack \pmod
"""
ACCENTS = {r"\vec", r"\bar", r"\dot", r"\check", r"\breve", r"\acute", r"\grave", r"\mathring"}
"""Those that authors redefine to mean something else."""


@primitive(_ONE_ARGUMENT)
def _one_argument(tex: MacroExpander, token: TexToken) -> TexToken:
    tex.push(_braced(tex, token))
    return token


@primitive(r"\frac \binom \overset \underset")
def _two_arguments(tex: MacroExpander, token: TexToken) -> TexToken:
    tex.push(_braced(tex, token) + _braced(tex, token))
    return token


@primitive(r"\operatorname")
def _operatorname(tex: MacroExpander, token: TexToken) -> TexToken | None:
    tex.accept("*")
    return _one_argument(tex, token)


@primitive(r"\sqrt")
def _sqrt(tex: MacroExpander, token: TexToken) -> TexToken:
    degree = tex.optional()
    opening, closing = (token._replace(text=bracket) for bracket in "[]")
    tex.push(([opening, *degree, closing] if degree else []) + _braced(tex, token))
    return token


@primitive(r"\@reference \@citation")
def _reference(tex: MacroExpander, token: TexToken) -> TexToken:
    keys = tex.name() or "?"
    return TexToken(keys, tex.extent(token), "ref" if token.text == r"\@reference" else "cite", token.macro)


@primitive("\\\\")
def _new_row(tex: MacroExpander, token: TexToken) -> TexToken:
    if (after := tex.peek()) and after.text == "*":
        tex.take()
    if tex.sees("["):
        skip = tex.optional()
        if skip is not None and not _DIMENSION.fullmatch(spell(skip)):
            opening, closing = (skip[end]._replace(text=text) if skip else token for end, text in ((0, "["), (-1, "]")))
            tex.push([opening, *skip, closing])
    return token


@primitive(r"\kern \mkern \hskip \vskip \mskip")
def _kern(tex: MacroExpander, token: TexToken) -> None:
    if length := _take_length(tex, _DIMENSION):
        tex.push(tex.made(token, *_space(length)))


@primitive(r"\arraycolsep \tabcolsep \jot \thinmuskip \medmuskip \thickmuskip \nulldelimiterspace \scriptspace")
def _set_length(tex: MacroExpander, token: TexToken) -> None:
    if _take_length(tex, _ASSIGNMENT):
        while _take_length(tex, _STRETCH):
            pass


def _take_length(tex: MacroExpander, pattern: re.Pattern[str]) -> str:
    """The text that comes next, if it matches. Otherwise nothing is taken."""
    taken: list[TexToken] = []
    while len(taken) < 16 and (after := tex.take()):
        taken.append(after)
        if pattern.fullmatch(spell(taken)):
            return spell(taken)
        if is_command(after):
            break
    tex.push(taken)
    return ""


@primitive(r"\hspace \mspace")
def _hspace(tex: MacroExpander, token: TexToken) -> None:
    tex.accept("*")
    width = spell(tex.argument())
    tex.push(tex.made(token, *_space(width)))


_POINTS = {"pt": 1.0, "em": 10.0, "ex": 4.3, "mu": 0.55, "cm": 28.5, "mm": 2.85, "in": 72.3}


def _space(width: str) -> list[str]:
    """The space of the core vocabulary that is nearest to a width."""
    if width.startswith("-"):
        return []
    match = re.fullmatch(r"(\d*\.?\d+|\d+\.) ?([a-z]{2})", width)
    narrow = match and float(match[1]) * _POINTS.get(match[2], 1) < 8
    return [r"\," if narrow else r"\quad", SPACE]
