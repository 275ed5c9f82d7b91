r"""`\begin` and `\end`: what each environment is for, and the expansion of those that the author defines."""

import re

from mfproofs.documents.model import ScopeKind, TexToken
from mfproofs.documents.tex.expander import MacroExpander, OpenEnvironment, primitive
from mfproofs.documents.tex.lexer import Lexer, words
from mfproofs.documents.tex.macros import Macro

DISPLAYS = words("""
    equation displaymath align flalign alignat xalignat gather multline eqnarray IEEEeqnarray dmath empheq
""")
ALIGNMENTS = words("split aligned alignedat gathered multlined lgathered IEEEeqnarraybox")
LISTS = words("enumerate itemize description compactenum compactitem inparaenum asparaenum")
ASIDES = words("figure table tabular tabularx longtable wrapfigure wraptable algorithm algorithmic algorithm2e")
ASIDES |= words("subfigure subtable sidewaystable sidewaysfigure marginfigure")
LAYOUT = words("""
    center flushleft flushright minipage subequations small footnotesize scriptsize normalsize large quote quotation
    mdframed tcolorbox framed shaded multicols appendix appendices widetext linenomath sloppypar spacing fleqn
    dgroup landscape it em bf
""")
_VERBATIM = words("""
    verbatim Verbatim lstlisting minted alltt comment filecontents pycode pyconsole pyblock sageblock Sinput Soutput
""")
_PICTURES = words("tikzpicture tikzcd pgfpicture picture pspicture circuitikz forest thebibliography")

_PROOF = re.compile(r"(?i).*proof.*|pf|prf|x?demo.*|preuve|beweis|solution|answer")
_HEADINGS = {
    "theorem": "thm theo", "lemma": "lem lemm lemme", "proposition": "prop propo prp", "corollary": "cor coro corol",
    "definition": "def defn defi dfn", "assumption": "asm assum assump hyp hypothesis", "remark": "rem rmk",
    "example": "eg exm", "exercise": "exr", "claim": "", "fact": "", "conjecture": "conj cnj", "observation": "",
    "condition": "", "property": "", "notation": "", "problem": "",
}  # fmt: skip
HEADINGS = {short: heading for heading, shorts in _HEADINGS.items() for short in (heading, *shorts.split())}


def classify(tex: MacroExpander, name: str) -> tuple[ScopeKind, str]:
    """The kind and the name of the scope that an environment opens."""
    plain = name.rstrip("*")
    heading = tex.theorems.get(name) or _heading_by_name(plain.lower())
    if _PROOF.fullmatch(heading or plain):
        return "proof", "proof"
    if heading:
        return "theorem", HEADINGS.get(heading, heading)
    return "list" if plain in LISTS else "aside" if plain in ASIDES else "block", plain


def _heading_by_name(name: str) -> str | None:
    """For an environment from a class that is not at hand, such as `thm` or `mylemma`."""
    return HEADINGS.get(name.removeprefix("my")) or next((word for word in _HEADINGS if name.endswith(word)), None)


def _is_standard(tex: MacroExpander, name: str) -> bool:
    """Whether the environment means what its name says, however a class defines it."""
    known = (
        DISPLAYS,
        ALIGNMENTS,
        LISTS,
        ASIDES,
        LAYOUT,
        _HEADINGS,
        ("document", "abstract", "proof", "cases", "array"),
    )
    return name in tex.theorems or name.endswith("matrix") or any(name.rstrip("*") in names for names in known)


@primitive(r"\begin")
def _begin(tex: MacroExpander, token: TexToken) -> TexToken | None:
    name = tex.name()
    environment = OpenEnvironment(name, len(tex.groups))
    tex.environments.append(environment)
    tex.groups.append({})
    (marker,) = tex.made(token, rf"\begin{{{name}}}")
    opening, closing = tex.meanings.get(marker.text), tex.meanings.get(rf"\end{{{name}}}")
    frame = tex.frames[-1]
    if name.rstrip("*") in _VERBATIM and isinstance(frame.rest, Lexer) and not frame.pending:
        frame.rest.skip_to(rf"\end{{{name}}}")
        return None
    if name.rstrip("*") in _VERBATIM | _PICTURES:
        _hide_contents(tex, token)
        return marker if tex.math else None
    if isinstance(opening, Macro) and isinstance(closing, Macro) and not _is_standard(tex, name):
        environment.closing, environment.arguments = closing, opening.arguments(tex, token)
        tex.fill(opening, environment.arguments, token)
        if classify(tex, name)[0] != "proof":
            return None
    environment.marked = True
    return marker


@primitive(r"\end")
def _end(tex: MacroExpander, token: TexToken) -> TexToken | None:
    name = tex.name()
    depth = len(tex.environments)
    nearest = range(depth - 1, max(depth - 20, -1), -1)
    index = next((index for index in nearest if tex.environments[index].name == name), None)
    if index is not None:
        environment = tex.environments[index]
        if closing := environment.closing:
            environment.closing = None
            tex.push(tex.made(token, r"\end", "{", *name, "}"))
            tex.fill(closing, environment.arguments, token)
            return None
        del tex.environments[index:]
        tex.close_groups(environment.groups)
        if not environment.marked:
            return None
    return tex.made(token, rf"\end{{{name}}}")[0]


@primitive(r"\@hidecontents")
def _hide_contents(tex: MacroExpander, token: TexToken) -> None:
    """Pass over the rest of the innermost environment."""
    depth = 0
    while (inner := tex.peek()) and (depth or inner.text != r"\end"):
        depth += {r"\begin": 1, r"\end": -1}.get(inner.text, 0)
        tex.take()
