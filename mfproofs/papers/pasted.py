r"""The arguments of `prove` and `derive`, any of which may be LaTeX that was pasted from a paper.

>>> from mfproofs.language.text import to_text
>>> to_text(read_any(r"a^2 + b^2 &\ge 2 \abs{ab} \\ &\ge 2ab").claim)
'a**2 + b**2 >= 2*abs(a*b) >= 2*a*b'
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

from mfproofs.documents.findings import ProblemText
from mfproofs.documents.loading import parse
from mfproofs.documents.model import Document
from mfproofs.documents.pasted import assumptions_in, problem_in
from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.terms.problem import Problem

MAX_CHARACTERS = 20_000

_LATEX = re.compile(r"\\[a-zA-Z(\[{|,\\]|\$[^$]+\$|[_^]\{|&\s*[=<>]")
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:heta|au|imes|ext|ilde|op|frac)\b|\r(?:ight|ho|angle)\b|\nabla\b")
_DELIMITED = re.compile(r"\$|(?<!\\)\\[\[(]|\\begin\{(?:equation|align|gather|multline|eqnarray|flalign|alignat)\*?\}")
_WORDS = re.compile(r"\\(?:text[a-z]*|mbox|intertext|tag)\s*\{[^{}]*\}")
_DECLARATION = re.compile(r"\s*(\w+) in \w+\(([^()]*)\)\s*")
_USUAL_MACROS = r"""
    \def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\tr{\operatorname{tr}} \def\Tr{\tr}
    \def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}}
"""
"""Pasted text comes without its preamble. These mean the same in nearly all."""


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
        if not any(map(_is_latex, pieces)):
            raise
    defined = {name: body for name, body in definitions.items() if _is_latex(name) or _is_latex(body)}
    latex = [*filter(_is_latex, assumptions), *(f"{name} := {body}".replace("$", "") for name, body in defined.items())]
    plain = [assumption for assumption in assumptions if not _is_latex(assumption)]
    lets = {name: body for name, body in definitions.items() if name not in defined}
    formulas = [formula for text in latex for formula in _parsed(text).formulas()]
    if _is_latex(claim):
        problem = problem_in(_parsed(claim), formulas, statement=statement)
    elif defined or not isinstance(claim, str):
        raise ClaimError("Give the claim in LaTeX too, or the rest in the claim language.")
    else:
        problem = ProblemText(claim, assumptions_in(formulas))
    problem = _in_the_names_of(
        problem,
        [text for text in (claim, *plain, *lets, *lets.values()) if isinstance(text, str) and not _is_latex(text)],
    )
    return read(problem.claim, [*plain, *problem.assume], {**problem.let, **lets}, random, statement=statement)


def _is_latex(piece: object) -> TypeGuard[str]:
    return isinstance(piece, str) and bool(_LATEX.search(piece))


def _parsed(text: str) -> Document:
    if len(text) > MAX_CHARACTERS:
        raise ClaimError(f"Pasted LaTeX has at most {MAX_CHARACTERS} characters. Put more in a file, for `check`.")
    is_delimited = _DELIMITED.search(_WORDS.sub("", text))
    document = parse(_USUAL_MACROS + (text if is_delimited else f"\\begin{{align*}}{text}\n\\end{{align*}}"))
    if document.notices:
        raise ClaimError(f"This LaTeX cannot be read: {document.notices[0].message}.")
    return document


def _in_the_names_of(problem: ProblemText, typed: Sequence[str]) -> ProblemText:
    """Names that were made up, such as `size1` and `gamma_`, give way to those in the user's own claim language."""
    names = {f"{word}_": word for text in ("lambda", *typed) for word in re.findall(r"\b[a-zA-Z]+\b(?!\()", text)}
    shapes = {match[1]: match[2].split(",") for text in typed if (match := _DECLARATION.fullmatch(text))}
    kept = []
    for text in problem.assume:
        if (match := _DECLARATION.fullmatch(text)) and match[1] in shapes:
            sizes = zip(match[2].split(", "), shapes[match[1]] * 2, strict=False)
            names |= {size: f"({length})" for size, length in sizes if size.startswith("size")}
        else:
            kept.append(text)

    def renamed(text: str) -> str:
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    lets = {name: renamed(body) for name, body in problem.let.items()}
    return replace(problem, claim=renamed(problem.claim), assume=tuple(map(renamed, kept)), let=lets)
