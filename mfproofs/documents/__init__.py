"""Papers in LaTeX or Markdown, read into steps with their context."""

import os
import re
from pathlib import Path
from typing import TypeGuard

TEX = (".tex", ".ltx", ".latex", ".rnw")
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd", ".ipynb")
_LATEX = re.compile(r"\\[a-zA-Z(\[{|,\\]|\$[^$]+\$|[_^]\{|&\s*[=<>]")


def is_document(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in TEX + MARKDOWN


def is_latex(piece: object) -> TypeGuard[str]:
    """Whether it is text with a command, a pair of dollar signs, a script in braces or an alignment."""
    return isinstance(piece, str) and bool(_LATEX.search(piece))
