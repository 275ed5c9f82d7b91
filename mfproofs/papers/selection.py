"""Which steps of which document the user asks for."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mfproofs.documents.hints import faulty_hints
from mfproofs.documents.loading import load
from mfproofs.documents.model import Document, FileSpan, Notice
from mfproofs.documents.steps import PaperStep, each_step
from mfproofs.errors import ClaimError

_PICK = re.compile(r"(?:(?P<file>.*?)(?::|$))??(?:(?P<line>\d{1,9})(?:-(?P<last>\d{1,9})|:(?P<column>\d{1,9}))?)?")
_ROOT = re.compile(r"^%\s*!\s*TeX\s+root\s*=\s*(.*\S)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Pick:
    """The steps in a file whose path ends so, on some lines, or at one column.

    >>> Pick.of("b/proofs.tex:10-20").holds(FileSpan("a/b/proofs.tex", 12, 3, 0, 1))
    True
    >>> Pick.of("roofs.tex:12").holds(FileSpan("proofs.tex", 12, 3, 0, 1))
    False
    """

    file: str
    lines: range | None = None
    column: int | None = None

    @classmethod
    def of(cls, text: str) -> "Pick":
        match = _PICK.fullmatch(text.strip())
        if not match or not text.strip():
            raise ClaimError(f"steps are picked as FILE:LINE, FILE:FIRST-LAST or FILE, and not as {text!r}")
        lines = range(int(match["line"]), int(match["last"] or match["line"]) + 1) if match["line"] else None
        return cls(match["file"] or "", lines, int(match["column"]) if match["column"] else None)

    def names(self, file: str) -> bool:
        path, end = Path(os.path.abspath(file)), Path(self.file).parts
        return not end or path.parts[-len(end) :] == end or path == Path(os.path.abspath(self.file))

    def holds(self, place: FileSpan) -> bool:
        on_line = self.lines is None or place.line in self.lines
        return on_line and self.column in (None, place.column) and self.names(place.file)

    def nearest(self, places: Sequence[FileSpan]) -> FileSpan | None:
        line = self.lines.start if self.lines else 1
        in_file = (place for place in places if self.names(place.file))
        return min(in_file, key=lambda place: abs(place.line - line), default=None)


@dataclass(frozen=True)
class PlacedStep:
    id: str
    document: Document
    step: PaperStep


class Selection:
    """The steps to decide. They are posed one by one, so that workers can start on the first.

    A file that two documents share is checked once.
    """

    def __init__(self, paths: Sequence[str], only: Sequence[str] = ()) -> None:
        self._picks = [Pick.of(text) for text in only]
        self._documents = [_with_its_root(path) for path in dict.fromkeys(paths)]
        self._start = FileSpan(os.path.relpath(paths[0]), 1, 1, 0, 0)
        self._places: list[FileSpan] = []

    def __iter__(self) -> Iterator[PlacedStep]:
        ids: set[str] = set()
        for document, file in self._documents:
            for placed in self._placed(document, file):
                if placed.id not in ids:
                    ids.add(placed.id)
                    yield placed

    def notices(self) -> tuple[Notice, ...]:
        """What was passed over in reading, once the steps have been gone through."""
        documents = [document for document, _ in self._documents]
        notices = [notice for document in documents for notice in (*document.notices, *faulty_hints(document))]
        for pick in self._picks:
            if not any(pick.names(file) for document in documents for file in document.files):
                notices.append(Notice(f"no file of the paper is {pick.file}", self._start))
            elif not any(map(pick.holds, self._places)) and (nearest := pick.nearest(self._places)):
                notices.append(Notice("no relation sign is at the place that was picked. The nearest is here", nearest))
        return tuple(dict.fromkeys(notices))

    def _placed(self, document: Document, file: str | None) -> Iterator[PlacedStep]:
        """If one macro holds several steps, the later ids are numbered."""

        def is_wanted(place: FileSpan) -> bool:
            self._places.append(place)
            return file in (None, place.file) and (not self._picks or any(pick.holds(place) for pick in self._picks))

        seen: Counter[str] = Counter()
        for step in each_step(document, is_wanted):
            place = str(step.place)
            seen[place] += 1
            yield PlacedStep(place if seen[place] == 1 else f"{place}#{seen[place]}", document, step)


def _with_its_root(path: str) -> tuple[Document, str | None]:
    """A file that names its main file, as editors have it do, is read as a part of that; then its name comes too."""
    document = load(path)
    name = document.root.place.file
    if (root := _ROOT.search(document.files[name][:1000])) and os.path.isfile(main := Path(path).parent / root[1]):
        whole = load(main)
        if name in whole.files and whole.root.place.file != name:
            return whole, name
    return document, None
