"""Finding the files of an audit, without running any."""

import importlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mfproofs.documents import is_document
from mfproofs.errors import ClaimError

_DECLARES_PAPER = re.compile(rb"\bPaper\s*\(|\bPaper as \w")


def bundled() -> Path:
    """The folder of the audit of the appendix."""
    return Path(importlib.import_module("mfproofs.checks").__path__[0]) / "sbm_appendix"


def check_files(folder: Path) -> list[Path]:
    """The Python files of a folder, other than tests."""
    files = sorted(folder.glob("[!.]*.py"))
    return [file for file in files if not file.stem.startswith("test_") and file.stem not in ("conftest", "__main__")]


def is_audit(folder: Path) -> bool:
    """Whether a file of the folder declares a paper."""
    sources = (file.read_bytes() for file in check_files(folder) if file.is_file())
    return any(b"mfproofs" in source and _DECLARES_PAPER.search(source) for source in sources)


def find(paths: Iterable[str | os.PathLike[str]]) -> dict[Path, list[Path]]:
    """The files that the paths name, by folder. A folder stands for the audits in it and below it."""
    found: dict[Path, list[Path]] = {}
    for path in map(Path, paths):
        if path.is_dir():
            files = [file for folder in _audits(path.resolve()) for file in check_files(folder)]
            if not files:
                raise ClaimError(f"{path} holds no audit: none of its Python files declares an mfproofs.Paper(...)")
        elif path.is_file() and path.suffix == ".py":
            files = [path.resolve()]
        elif is_document(path):
            raise ClaimError(f"{path} is a paper and no audit: give it to `mfproofs check`, or to `mf.check_paper`")
        else:
            raise ClaimError(f"{path} is not a Python file or a folder" if path.exists() else f"{path} does not exist")
        for file in files:
            found.setdefault(file.parent, []).append(file)
    return found


def _audits(root: Path) -> Iterator[Path]:
    for folder, children, files in os.walk(root):
        children[:] = [] if "pyvenv.cfg" in files else sorted(name for name in children if name[0] not in "._")
        if is_audit(Path(folder)):
            yield Path(folder)
