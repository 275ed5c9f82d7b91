"""The arguments of `prove`, some of which are LaTeX, as arguments in the claim language."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mfproofs.documents import is_latex
from mfproofs.documents.findings import ProblemText
from mfproofs.documents.loading import parse
from mfproofs.documents.model import Document
from mfproofs.documents.pasted import assumptions_in, problem_in
from mfproofs.errors import ClaimError

MAX_CHARACTERS = 20_000

_DELIMITED = re.compile(r"\$|(?<!\\)\\[\[(]|\\begin\{(?:equation|align|gather|multline|eqnarray|flalign|alignat)\*?\}")
_WORDS = re.compile(r"\\(?:text[a-z]*|mbox|intertext|tag)\s*\{[^{}]*\}")
_DECLARATION = re.compile(r"\s*(\w+) in \w+\(([^()]*)\)\s*")
_USUAL_MACROS = r"""
    \def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\tr{\operatorname{tr}} \def\Tr{\tr}
    \def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}}
    \def\Var{\operatorname{Var}} \def\Cov{\operatorname{Cov}}
"""
"""Pasted text comes without its preamble. These mean the same in nearly all."""


def translate(claim: Any, assumptions: Sequence[Any], definitions: Mapping[str, Any], statement: bool) -> ProblemText:
    defined = {name: body for name, body in definitions.items() if is_latex(name) or is_latex(body)}
    latex = [*filter(is_latex, assumptions), *(f"{name} := {body}".replace("$", "") for name, body in defined.items())]
    plain = [assumption for assumption in assumptions if not is_latex(assumption)]
    lets = {name: body for name, body in definitions.items() if name not in defined}
    formulas = [formula for text in latex for formula in _parsed(text).formulas()]
    if is_latex(claim):
        problem = problem_in(_parsed(claim), formulas, statement=statement)
    elif defined or not isinstance(claim, str):
        raise ClaimError("Give the claim in LaTeX too, or the rest in the claim language.")
    else:
        problem = ProblemText(claim, assumptions_in(formulas))
    problem = _in_the_names_of(
        problem,
        [text for text in (claim, *plain, *lets, *lets.values()) if isinstance(text, str) and not is_latex(text)],
    )
    return ProblemText(problem.claim, (*plain, *problem.assume), {**problem.let, **lets}, problem.random)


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
    laws = {renamed(name): renamed(law) for name, law in problem.random.items()}
    return ProblemText(renamed(problem.claim), tuple(map(renamed, kept)), lets, laws)
