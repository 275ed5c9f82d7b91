"""Papers in LaTeX or Markdown, read into steps with their context."""

import os
from pathlib import Path

TEX = (".tex", ".ltx", ".latex")
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd", ".ipynb")


def is_document(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in TEX + MARKDOWN
