"""What the commands share: exit statuses, options, and the ways in which they print and write."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

import click

from mfproofs.errors import ClaimError
from mfproofs.files import write_atomically

if TYPE_CHECKING:
    from rich.progress import Progress

    from mfproofs.records import Decision

HOLDS, FAILS, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
INTERNAL_ERROR, INTERRUPTED, PIPE_CLOSED = 70, 130, 141

NEW_FILE = click.Path(dir_okay=False, writable=True, resolve_path=True, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
full_option = click.option("--full", is_flag=True, help="Show all of a proof, with every step of the search.")
latex_option = click.option("--latex", is_flag=True, help="Print the proof as a LaTeX document.")


@contextmanager
def exit_status() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except ClaimError as error:
        sys.exit(complain(error, BAD_INPUT))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        discard(sys.stdout)
        sys.exit(complain(f"cannot use {error.filename or 'the output'}: {error.strerror or error}", BAD_INPUT))
    except Exception:
        import traceback

        sys.exit(complain(f"this is a bug in mfproofs.\n{traceback.format_exc()}", INTERNAL_ERROR))


def discard(stream: TextIO) -> None:
    """Python would try to flush the rest of a stream once more on its way out, and fail with a status of its own."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def in_a_folder(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
    if file and not file.parent.is_dir():
        raise ClaimError(f"the folder {file.parent} does not exist")
    return file


def complain(error: ClaimError | str, status: int) -> int:
    from mfproofs.views import rows

    try:
        print(rows.plain(map(rows.row, f"Error: {error}".splitlines())), file=sys.stderr)
    except OSError:
        discard(sys.stderr)
    return status


def print_proof(decisions: Sequence[Decision | None]) -> None:
    """Prints, as LaTeX, the one proof among some decisions."""
    from mfproofs.views import latex_proofs

    proved = [decision for decision in decisions if decision and decision.outcome.proof]
    if len(proved) != 1:
        raise ClaimError(f"--latex writes one proof, and this names {len(proved)}. Name a single step that is proved")
    print(latex_proofs.document(proved[0]), end="")


def print_json(data: dict[str, Any]) -> None:
    import json

    print(json.dumps(data, indent=2))


class ProgressBar:
    """How many checks are done, on the error stream if that is a terminal."""

    def __init__(self) -> None:
        self.bar: Progress | None = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            columns = "Checking", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
            # Rich would send what is printed meanwhile to the error stream too, and so out of a user's file.
            self.bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.task = self.bar.add_task("", total=None)
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.bar.stop()

    def __call__(self, done: int, total: int) -> None:
        if self.bar:
            self.bar.update(self.task, completed=done, total=total)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """While something is printed."""
        self.__exit__()
        yield
        if self.bar:
            self.bar.start()


def write_certificates(folder: Path, certificates: Sequence[tuple[str, dict[str, Any]]]) -> None:
    from mfproofs.certificates import file_names

    folder.mkdir(parents=True, exist_ok=True)
    for name, (_, certificate) in zip(file_names(id for id, _ in certificates), certificates, strict=True):
        write_certificate(folder / name, certificate)


def write_certificate(file: Path, certificate: dict[str, Any]) -> None:
    import json

    write_atomically(file, json.dumps(certificate) + "\n")
