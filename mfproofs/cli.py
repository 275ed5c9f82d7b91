"""The `mfproofs` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from mfproofs.errors import ClaimError

if TYPE_CHECKING:
    from mfproofs.audit.runner import Audit
    from mfproofs.workers import Progress

HOLDS, FAILS, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
INTERNAL_ERROR, INTERRUPTED, PIPE_CLOSED = 70, 130, 141

_MAY_BEGIN_WITH_MINUS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class _Commands(click.Group):
    """Ends every command with its own exit status: the 1 of Click and of Python would read as `refuted`."""

    def make_context(self, *args: Any, **options: Any) -> click.Context:
        with _exit_status():  # --help and --version print here.
            return super().make_context(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
        with _exit_status():
            status = super().invoke(ctx)
            print(end="", flush=True)
        ctx.exit(status)


@contextmanager
def _exit_status() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except ClaimError as error:
        sys.exit(_complain(error, BAD_INPUT))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard(sys.stdout)
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        _discard(sys.stdout)
        sys.exit(_complain(f"cannot use {error.filename or 'the output'}: {error.strerror or error}", BAD_INPUT))
    except Exception:
        import traceback

        sys.exit(_complain(f"this is a bug in mfproofs.\n{traceback.format_exc()}", INTERNAL_ERROR))


def _discard(stream: TextIO) -> None:
    """Python would try to flush the rest of a stream once more on its way out, and fail with a status of its own."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mfproofs")
def main() -> None:
    """Prove or refute the steps of a derivation.

    \b
      mfproofs prove "log(1 + x) < x" --assume "x > -1"
      mfproofs check
      mfproofs explain A5-psi-p
    """


def _definitions(_: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for text in texts:
        name, *meaning = (part.strip() for part in re.split(":=|==?|~", text, maxsplit=1))
        if not name or not any(meaning):
            raise click.BadParameter(f"write {option.metavar}, not {text!r}")
        if name in named:
            raise click.BadParameter(f"{name} is defined twice")
        named[name] = meaning[0]
    return named


def _one_text(context: click.Context, _: click.Parameter, words: Sequence[str]) -> str:
    """A claim may begin with a minus sign, so Click leaves a mistyped option among its words."""
    if "-h" in words:
        click.echo(context.get_help())
        context.exit()
    if len(words) == 1:
        return words[0]
    for word in words:
        if option := re.match(r"--[a-z]+|-[a-z]$", word):
            known = [name for parameter in context.command.params for name in parameter.opts if name.startswith("-")]
            raise click.UsageError(f"there is no option {option[0]}. There are {', '.join(known)}.")
    raise click.UsageError(f'the shell has split the text. Put it in quotation marks: "{" ".join(words)}"')


def _claim_options(command: Callable[..., int]) -> Callable[..., int]:
    options = (
        click.option(
            "--assume", multiple=True, metavar="A", help="An assumption. Each of these three may be repeated."
        ),
        click.option("--let", multiple=True, metavar="NAME=EXPR", callback=_definitions, help="A definition."),
        click.option("--random", multiple=True, metavar="NAME=LAW", callback=_definitions, help="A random variable."),
        click.option("--timeout", default=10.0, metavar="S", show_default=True, help="Seconds to spend at most."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _in_a_folder(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
    if file and not file.parent.is_dir():
        raise ClaimError(f"the folder {file.parent} does not exist")
    return file


_NEW_FILE = click.Path(dir_okay=False, writable=True, resolve_path=True, path_type=Path)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_full = click.option("--full", is_flag=True, help="Show every step of a proof, with none folded.")
_paths = click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
_only = click.option("-k", "only", multiple=True, metavar="PATTERN", help="Part of an id, or a result's name.")


@main.command(context_settings=_MAY_BEGIN_WITH_MINUS)
@click.argument("claim", nargs=-1, required=True, metavar="CLAIM", callback=_one_text)
@_claim_options
@click.option("--certificate", type=_NEW_FILE, callback=_in_a_folder, help="Write the proof to this file, as JSON.")
@_full
@_json
def prove(claim: str, timeout: float, certificate: Path | None, full: bool, as_json: bool, **scope: Any) -> int:
    """Prove a claim, or refute it and suggest repairs.

    Exits 0 if it is proved, 1 if it is refuted, 2 for bad input and 3 if it is undecided.
    """
    from mfproofs import api
    from mfproofs.verdict import Verdict
    from mfproofs.views import rows, terminal

    result = api.prove(claim, timeout=timeout, **scope)
    # The verdict does not wait for the repairs, which come last and can take much longer.
    shown = [] if as_json else terminal.decision_rows(result.record(), full=full)
    rows.show(shown)
    if certificate and result.certificate:
        _write_certificate(certificate, result.certificate)
    if result.seconds < timeout:
        result.repairs(timeout=timeout - result.seconds)
    if as_json:
        _print_json(result.to_dict())
    else:
        rows.show(terminal.decision_rows(result.record(), full=full)[len(shown) :])
    return {Verdict.PROVED: HOLDS, Verdict.REFUTED: FAILS}.get(result.verdict, UNDECIDED)


@main.command(context_settings=_MAY_BEGIN_WITH_MINUS)
@click.argument("expression", nargs=-1, required=True, metavar="EXPRESSION", callback=_one_text)
@_claim_options
@click.option("--latex", is_flag=True, help="Print LaTeX.")
@_json
def derive(expression: str, latex: bool, as_json: bool, **scope: Any) -> int:
    """Carry out derivatives and expectations, for every size at once.

    Exits 2 for bad input, and 3 if no formula is found.
    """
    from mfproofs import api

    try:
        formula = api.derive(expression, **scope)
    except api.NotDerived as error:
        return _complain(error, UNDECIDED)
    if as_json:
        _print_json(formula.to_dict())
    else:
        print(formula.latex if latex else formula)
    return HOLDS


@main.command()
@_paths
@_only
@click.option("-v", "--verbose", is_flag=True, help="List every check, as -k does.")
@click.option(
    "--certificates",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Write each proof to this folder, as ID.json.",
)
@_json
def check(paths: Sequence[str], only: Sequence[str], verbose: bool, certificates: Path | None, as_json: bool) -> int:
    """Run an audit: with no PATH, that of the blockmodel appendix.

    Exits 0 if every check gets the verdict that its file expects, 1 if one does not, and 2 for bad input.
    """
    from mfproofs.audit import runner
    from mfproofs.views import rows, summary

    with _progress_bar() as progress:
        audit = runner.check(*paths, only=only, progress=progress)
    if as_json:
        _print_json(audit.to_dict())
    else:
        rows.show(summary.audit_rows(audit, every_check=verbose or bool(only)))
    if certificates:
        proofs = [(check.id, check.decision.outcome.proof) for check in audit.checks if check.decision]
        _write_certificates(certificates, [(id, proof.certificate) for id, proof in proofs if proof])
    return _status(audit)


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path))
@click.option("--again", is_flag=True, help="Prove the problem anew, and read none of the stored steps.")
@click.option("--timeout", default=60.0, metavar="S", show_default=True, help="Seconds to spend on each at most.")
@_json
def replay(files: Sequence[Path], again: bool, timeout: float, as_json: bool) -> int:
    """Check stored certificates with the kernel alone.

    Exits 0 if all are valid, 1 if one is not, 2 if a file is no certificate, and 3 if one is undecided.
    """
    from mfproofs import certificates
    from mfproofs.views import data, rows, terminal

    entries: list[dict[str, Any]] = []
    for file in files:
        try:
            record = certificates.check(certificates.load(file), timeout, again=again)
        except ClaimError as error:
            _complain(f"{file}: {error}", BAD_INPUT)
            entries.append({"file": str(file), "status": "unreadable", "reason": str(error)})
            continue
        entries.append({"file": str(file), **data.replay_data(record)})
        rows.show([] if as_json else terminal.replay_rows(record, str(file)))
    if as_json:
        _print_json({"certificates": entries})
    statuses = {entry["status"] for entry in entries}
    worst_first = {"unreadable": BAD_INPUT, "invalid": FAILS, "refuted": FAILS, "undecided": UNDECIDED}
    return next((code for status, code in worst_first.items() if status in statuses), HOLDS)


@main.command()
@click.argument("name", metavar="ID")
@_paths
@_full
def explain(name: str, paths: Sequence[str], full: bool) -> int:
    """Say why a step or a result holds, or where it fails.

    ID is the id of a step, or the name of a result. `mfproofs check -v` lists them.
    """
    from mfproofs.audit import runner
    from mfproofs.views import rows, summary

    audit = runner.explain(name, *paths)
    rows.show(summary.lesson_rows(audit, full=full))
    return _status(audit)


@main.command()
@_paths
@_only
@click.option(
    "-o",
    "output",
    required=True,
    type=_NEW_FILE,
    callback=_in_a_folder,
    help="FILE.html for the report, or FILE.md for the list of errata.",
)
def report(paths: Sequence[str], only: Sequence[str], output: Path) -> int:
    """Run an audit, and write it up as one page that works offline."""
    from mfproofs.audit import runner
    from mfproofs.views import rows, summary

    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".md"):
        raise ClaimError(f"the name of a report ends in .html or .md, unlike {output.name}")
    with _progress_bar() as progress:
        audit = runner.check(*paths, only=only, figures=suffix != ".md", progress=progress)
    _write(output, audit.to_markdown() if suffix == ".md" else audit.to_html())
    rows.show([*summary.trouble_rows(audit), rows.row(f"Wrote {output}. {summary.totals(audit)}")])
    return _status(audit)


@main.command()
@click.option("--n", "-n", required=True, type=float, metavar="N", help="The number of nodes, which is even.")
@click.option("--p", "-p", required=True, metavar="P", help="The probability of an edge within a block.")
@click.option("--q", "-q", required=True, metavar="Q", help="The probability of an edge across the blocks.")
@click.option("--start", default="0.6,0.4", show_default=True, help="psi on each block, or `random` or `spectral`.")
@click.option("--steps", default=5, show_default=True)
@click.option("--population", is_flag=True, help="Use the expected graph, and not a sample.")
@click.option("--estimate", is_flag=True, help="Estimate p and q at each step.")
@click.option("--digits", type=int, help="Compute with this many digits, and not in float64.")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True, help="For the graph and a random start.")
@_json
def iterate(as_json: bool, **options: Any) -> int:
    """Print a run of mean-field coordinate ascent on a blockmodel."""
    from mfproofs.sbm.tabulation import tabulate
    from mfproofs.views import rows, terminal

    columns, lines = tabulate(**options, rounded=not as_json)
    if as_json:
        _print_json({"steps": [dict(zip(columns, line, strict=True)) for line in lines]})
    else:
        rows.show(terminal.table_rows(columns, lines))
    return HOLDS


def _status(audit: Audit) -> int:
    return BAD_INPUT if audit.broken else HOLDS if audit.ok else FAILS


def _complain(error: ClaimError | str, status: int) -> int:
    from mfproofs.views import rows

    try:
        print(rows.plain(map(rows.row, f"Error: {error}".splitlines())), file=sys.stderr)
    except OSError:
        _discard(sys.stderr)
    return status


def _print_json(data: dict[str, Any]) -> None:
    import json

    print(json.dumps(data, indent=2))


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = "Checking", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _write_certificates(folder: Path, certificates: Sequence[tuple[str, dict[str, Any]]]) -> None:
    from mfproofs.certificates import file_names

    folder.mkdir(parents=True, exist_ok=True)
    for name, (_, certificate) in zip(file_names(id for id, _ in certificates), certificates, strict=True):
        _write_certificate(folder / name, certificate)


def _write_certificate(file: Path, certificate: dict[str, Any]) -> None:
    import json

    _write(file, json.dumps(certificate) + "\n")


def _write(file: Path, text: str) -> None:
    """Replace a file in one step, so that no reader meets half of it."""
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise ClaimError(f"cannot write {file}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
