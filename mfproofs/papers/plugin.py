"""`pytest paper.tex` makes a test of each step. A refuted step fails, and one that is left open is skipped.

pytest loads this module in every project, so it imports nothing more unless a `.tex` file is asked for by name.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from mfproofs.errors import ClaimError

if TYPE_CHECKING:
    from mfproofs.papers.checker import StepChecker
    from mfproofs.papers.selection import PlacedStep


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".tex" and parent.session.isinitpath(file_path):
        return PaperFile.from_parent(parent, path=file_path)
    return None


class PaperFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from mfproofs.papers.checker import StepChecker
        from mfproofs.papers.selection import Selection

        try:
            selection = Selection([str(self.path)])
            chosen = list(selection)
        except ClaimError as error:
            raise self.CollectError(str(error)) from None
        for notice in selection.notices():
            self.warn(pytest.PytestWarning(f"{notice.place}: {notice.message}"))
        checker = StepChecker()
        for placed in chosen:
            yield StepItem.from_parent(self, name=placed.id, placed=placed, checker=checker)


class StepItem(pytest.Item):
    def __init__(self, *, placed: PlacedStep, checker: StepChecker, **node: Any) -> None:
        super().__init__(**node)
        self.placed, self.checker = placed, checker

    def runtest(self) -> None:
        from mfproofs.documents.findings import StepVerdict
        from mfproofs.papers import diagnostics
        from mfproofs.views import rows

        check = self.checker.check(self.placed)
        if check.verdict is StepVerdict.REFUTED:
            pytest.fail(rows.plain(diagnostics.step_rows(check)), pytrace=False)
        if check.verdict is not StepVerdict.PROVED:
            pytest.skip(rows.plain(diagnostics.brief([check])))

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.placed.step.place
        return Path(self.config.invocation_params.dir, place.file), place.line - 1, self.name
