"""`pytest checks` runs an audit, a test for each check.

pytest loads this module in every project, so it imports nothing more unless a path that was asked for holds an audit.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from mfproofs.audit.folders import check_files, is_audit

if TYPE_CHECKING:
    from mfproofs.audit.check_runner import CheckRunner
    from mfproofs.audit.model import Check
    from mfproofs.records import Fault, SourceLine

pytest_plugins = ["mfproofs.papers.plugin"]

_FILES = pytest.StashKey[dict[Path, list[Path]]]()
_AUDITS = pytest.StashKey[dict[Path, "tuple[list[CheckRunner], tuple[Fault, ...]]"]]()


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """An audit is a plain directory even if it has an `__init__.py`, which pytest would otherwise run again."""
    return pytest.Dir.from_parent(parent, path=path) if _audit_files(path, parent.config) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path in _audit_files(file_path.parent, parent.config):
        return CheckFile.from_parent(parent, path=file_path)
    return None


def _audit_files(folder: Path, config: pytest.Config) -> list[Path]:
    if config.args_source is pytest.Config.ArgsSource.INVOCATION_DIR:
        return []
    known = config.stash.setdefault(_FILES, {})
    if folder not in known:
        asked = [Path(config.invocation_params.dir, argument.partition("::")[0]).resolve() for argument in config.args]
        wanted = any(folder.resolve().is_relative_to(path) or path.parent == folder.resolve() for path in asked)
        known[folder] = check_files(folder) if wanted and is_audit(folder) else []
    return known[folder]


class CheckFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        runners, faults = self._audit()
        for fault in faults:
            if self._holds(fault.source):
                yield BrokenFile.from_parent(self, name=f"line-{fault.source.line}", fault=fault)
        for runner in runners:
            for check in (check for step in runner.graph.result_of for check in step.checks):
                if self._holds(check.source):
                    yield CheckItem.from_parent(self, name=check.id, check=check, runner=runner)

    def _holds(self, source: SourceLine) -> bool:
        """What a helper outside the folder declares goes under the folder's first file."""
        files, file = _audit_files(self.path.parent, self.config), Path(source.file)
        return self.path == (file if file in files else files[0])

    def _audit(self) -> tuple[list[CheckRunner], tuple[Fault, ...]]:
        from mfproofs.audit.check_runner import CheckRunner
        from mfproofs.audit.loading import load
        from mfproofs.audit.step_graph import StepGraph

        audits, folder = self.config.stash.setdefault(_AUDITS, {}), self.path.parent
        if folder not in audits:
            loaded = load(folder, check_files(folder))
            audits[folder] = [CheckRunner(StepGraph(paper), loaded.package) for paper in loaded.papers], loaded.faults
        return audits[folder]


class CheckItem(pytest.Item):
    def __init__(self, *, check: Check, runner: CheckRunner, **node: Any) -> None:
        super().__init__(**node)
        self.check, self.runner = check, runner

    def runtest(self) -> None:
        from mfproofs.records import NoVerdict
        from mfproofs.views import rows, summary

        record = self.runner.record(self.check)
        if not record.ok:
            pytest.fail(rows.plain(summary.surprise_rows(record)), pytrace=False)
        if record.verdict is NoVerdict.CITED:
            pytest.skip(f"cited: {record.reason}")
        if record.verdict is NoVerdict.UNCHECKED:
            pytest.skip("unchecked: an argument that is left to the reader")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.check.source.line - 1, self.name


class BrokenFile(pytest.Item):
    """A failing test, because an error in collection would keep the other files from running."""

    def __init__(self, *, fault: Fault, **node: Any) -> None:
        super().__init__(**node)
        self.fault = fault

    def runtest(self) -> None:
        pytest.fail(str(self.fault), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.fault.source.line - 1, self.path.name
