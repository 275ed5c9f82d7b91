"""Loading check files. A broken file becomes a `Fault` with its line, and the others still load.

A folder is loaded as a package under a new name each time, so its files import each other with a leading dot, two
audits may both have a `model.py`, and an edited file is read again.
"""

import importlib
import itertools
import sys
import traceback
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path

from mfproofs.audit.paper import Paper, papers_made
from mfproofs.errors import ClaimError
from mfproofs.records import Fault, SourceLine

_LOADS = itertools.count(1)


@dataclass(frozen=True)
class Package:
    """A folder of check files, and the name by which this process and its workers import it."""

    name: str
    folder: Path

    def mount(self) -> None:
        """Make the package importable, and run its `__init__.py` if it has one."""
        if self.name in sys.modules:
            return
        importlib.invalidate_caches()
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = [str(self.folder)]
        module = sys.modules[self.name] = module_from_spec(spec)
        if (start := self.folder / "__init__.py").exists():
            module.__file__ = str(start)
            SourceFileLoader(self.name, str(start)).exec_module(module)


@dataclass(frozen=True)
class Loaded:
    package: Package
    papers: tuple[Paper, ...]
    faults: tuple[Fault, ...]


def load(folder: Path, files: Iterable[Path]) -> Loaded:
    package = Package(f"mfproofs_audit_{next(_LOADS)}", folder)
    faults = []
    # What a file prints must not end up in the middle of --json.
    with redirect_stdout(sys.stderr), papers_made() as made:
        for file in dict.fromkeys((folder / "__init__.py", *files)):
            try:
                _run(package, file)
            except (Exception, SystemExit) as error:
                faults.append(fault_of(error, SourceLine(str(file), 1)))
                _halt(package, error, file)
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == package.name]
    own = (paper for paper in made if Path(paper.source.file).is_relative_to(folder))
    named = (value for module in modules if module for value in vars(module).values() if isinstance(value, Paper))
    return Loaded(package, tuple(dict.fromkeys((*own, *named))), tuple(faults))


def fault_of(error: BaseException, near: SourceLine) -> Fault:
    """An exception, at the innermost line that it passed in the folder of `near`."""
    folder = Path(near.file).parent
    source = [near, *_lines(error, folder)][-1]
    message = str(error) if isinstance(error, ClaimError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        message = f"SyntaxError: {error.msg}"
    elif isinstance(error, ModuleNotFoundError) and error.name:
        sibling = error.name.rpartition(".")[2]
        if error.name in sys.modules:
            message = f"it imports {sibling}.py, which is broken"
        elif (folder / f"{sibling}.py").exists():
            message = f"a file of the same audit is imported with a dot: from .{sibling} import ..."
    return Fault(source, message)


def _run(package: Package, file: Path) -> None:
    name = f"{package.name}.{file.stem}"
    if file.stem == "__init__":
        package.mount()
    elif "." in file.stem:
        raise ClaimError(
            f"Python cannot import a file with a dot in its name: call it {file.stem.replace('.', '_')}.py"
        )
    elif name not in sys.modules:
        importlib.import_module(name)


def _halt(package: Package, error: BaseException, file: Path) -> None:
    """Keep the files that an error cut short from being run again, which would declare their steps twice."""
    for path in (file, *(Path(source.file) for source in _lines(error, package.folder))):
        sys.modules.setdefault(f"{package.name}.{path.stem}", None)  # type: ignore[arg-type]


def _lines(error: BaseException, folder: Path) -> list[SourceLine]:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    return [SourceLine(file, line or 1) for file, line in places if Path(file).parent == folder]
