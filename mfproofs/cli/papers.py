"""What `check`, `explain` and `report` do with papers in LaTeX or Markdown."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mfproofs.cli.common import (
    FAILS,
    HOLDS,
    ProgressBar,
    print_json,
    print_proof,
    write_certificates,
)
from mfproofs.errors import ClaimError
from mfproofs.files import write_atomically

if TYPE_CHECKING:
    from mfproofs.papers.results import CheckedStep
    from mfproofs.papers.runner import CheckedPaper

_TURN = 0.001
"""The seconds for which the thread that reads may keep waiting one that feeds a worker. Python allows 0.005."""


@dataclass(frozen=True)
class Request:
    paths: Sequence[str]
    only: Sequence[str]
    timeout: float | None
    cache: bool

    def run(self, *, explained: bool = False, show_wrong: bool = False) -> CheckedPaper:
        from mfproofs.memory import uncollected
        from mfproofs.papers import diagnostics
        from mfproofs.papers.checker import TIMEOUT
        from mfproofs.papers.runner import check_paper
        from mfproofs.views import rows

        def found(step: CheckedStep) -> None:
            if show_wrong and step.verdict == "refuted":
                with bar.hidden():
                    rows.show(diagnostics.step_rows(step))

        sys.setswitchinterval(_TURN)
        with uncollected(), ProgressBar() as bar:
            return check_paper(
                *self.paths,
                only=self.only,
                timeout=TIMEOUT if self.timeout is None else self.timeout,
                use_cache=self.cache,
                explained=explained,
                progress=bar,
                found=found,
            )


def request(paths: Sequence[str], only: Sequence[str], timeout: float | None, no_cache: bool) -> Request | None:
    """None if the paths are those of audits."""
    from mfproofs.documents import is_document

    others = [path for path in paths if not is_document(path)]
    if len(others) < len(paths):
        if others:
            raise ClaimError(f"papers and audits are checked apart, and {others[0]} is not in LaTeX or Markdown")
        return Request(paths, only, timeout, not no_cache)
    for path in others:
        if meant := _paper_at(Path(path)):
            raise ClaimError(f"name the main file of the paper in place of {path}, as in `mfproofs check {meant}`")
    if timeout is not None:
        raise ClaimError("--timeout is for papers. An audit sets the timeout of each of its claims")
    return None


def _paper_at(path: Path) -> Path | None:
    """The file that is probably meant by a paper's folder, its PDF, or its name without an ending."""
    if not path.is_dir():
        source = path.with_suffix(".tex")
        return source if path.suffix != ".py" and source.is_file() else None
    files = [] if any(path.glob("*.py")) else sorted(path.glob("*.tex"))
    return next((file for file in files if file.stem in ("main", "paper")), files[0] if files else None)


def check(request: Request, verbose: bool, certificates: Path | None, as_json: bool) -> int:
    from mfproofs.papers import diagnostics
    from mfproofs.views import rows

    in_full = bool(request.only) and not as_json
    paper = request.run(explained=in_full, show_wrong=not (as_json or in_full))
    if as_json:
        print_json(paper.to_dict())
    elif in_full:
        rows.show(diagnostics.picked_rows(paper))
    else:
        rows.show(diagnostics.closing_rows(paper, every_step=verbose))
    if certificates:
        write_certificates(certificates, [(step.id, step.certificate) for step in paper.checks if step.certificate])
    return HOLDS if paper.ok else FAILS


def explain(request: Request, latex: bool, full: bool) -> int:
    from mfproofs.papers import diagnostics
    from mfproofs.views import rows

    paper = request.run(explained=True)
    if latex:
        print_proof([check.record for check in paper.checks])
    else:
        rows.show(diagnostics.picked_rows(paper, full=full))
    return HOLDS if paper.ok else FAILS


def report(request: Request, output: Path) -> int:
    from mfproofs.papers import diagnostics
    from mfproofs.views import rows

    if output.suffix.lower() not in (".html", ".htm"):
        raise ClaimError(f"the name of the report of a paper ends in .html, unlike {output.name}")
    paper = request.run(explained=True)
    write_atomically(output, paper.to_html())
    rows.show([rows.row(f"Wrote {output}. {diagnostics.totals(paper)}")])
    return HOLDS if paper.ok else FAILS
