r"""A file or a string to a `Document`. TeX is never run, and nothing is written.

>>> document = parse(r"\newcommand{\sq}[1]{#1^2} Then $\sq{x} \geq 0$.")
>>> [token.text for formula in document.formulas() for token in formula.tokens]
['x', '^', '2', '\\ge', '0']
"""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from mfproofs.documents import MARKDOWN
from mfproofs.documents.markdown import markdown_tokens, notebook_text
from mfproofs.documents.model import Block, Document, FileSpan, TexToken
from mfproofs.documents.tex import conditionals, definitions, markup  # noqa: F401 (they add their primitives)
from mfproofs.documents.tex.expander import PRIMITIVES, MacroExpander
from mfproofs.documents.tex.inputs import open_source, read_text, use_built_in
from mfproofs.documents.tex.lexer import Lexer, TexFile
from mfproofs.documents.tex.proofs import find_proofs
from mfproofs.documents.tex.structure import COMMANDS, BlockBuilder
from mfproofs.errors import ClaimError


def load(path: str | os.PathLike[str]) -> Document:
    """Read a file of LaTeX or Markdown, or a notebook, with the files that it inputs."""
    path = Path(path)
    name, suffix, text = os.path.relpath(path), path.suffix.lower(), read_text(path)
    source = TexFile(name, notebook_text(name, text) if suffix == ".ipynb" else text)
    return _read(source, markdown_tokens if suffix in MARKDOWN else Lexer, path.parent)


def parse(text: str, name: str = "input", *, markdown: bool = False) -> Document:
    """Read a string. It can input no file."""
    return _read(TexFile(name, text), markdown_tokens if markdown else Lexer, None)


@cache
def _latex() -> MacroExpander:
    """What is defined before a document starts."""
    tex = MacroExpander(None)
    use_built_in(tex, "latex")
    tex.standard = {*tex.meanings, r"\[", r"\]", r"\(", r"\)", r"\part", r"\sum", r"\prod", r"\int"}
    tex.fixed = {*PRIMITIVES, *COMMANDS, r"\left", r"\right", r"\par", r"\tag"} - markup.ACCENTS - {r"\part"}
    tex.meanings["~"] = r"\,"
    use_built_in(tex, "symbols")
    return tex


def _read(
    source: TexFile, lexer: Callable[[TexFile, list[FileSpan]], Iterator[TexToken]], folder: Path | None
) -> Document:
    tex = MacroExpander(folder)
    tex.meanings, tex.fixed, tex.standard = dict(_latex().meanings), _latex().fixed, _latex().standard
    open_source(tex, source, lexer(source, tex.hints))
    root = Block("document", "document", source.place(0, len(source.text)))
    try:
        BlockBuilder(tex, root).read(with_hints=True)
    except RecursionError:
        raise ClaimError(f"{tex.last or source.name}: commands are nested too deeply here") from None
    find_proofs(root)
    return Document(root, {name: file.text for name, file in tex.sources.items()}, tex.notices)
