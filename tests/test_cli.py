import json
import math
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mfproofs import api
from mfproofs.cli import main

AUDIT = """
import mfproofs as mf

paper = mf.Paper("On squares")
result = paper.result("Lemma 1", statement="Squares are not negative.", idea="Signs cancel in pairs.")
result.claim("L1-sum", "sum(x[j]**2 for j in range(n)) == sum(x[j]*x[j] for j in range(n))")
result.erratum("L1-strict", printed="(y - 3)**2 > 0", corrected="(y - 3)**2 >= 0", about="Zero is a square.")
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def audit(tmp_path):
    (tmp_path / "squares.py").write_text(AUDIT)
    return tmp_path / "squares.py"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["x**2 >= 0"], 0),
        (["x**2 > 0"], 1),
        (["2x > 0"], 2),
        (["x > 0", "--timeout", "-1"], 2),
        (["x > 0", "--let", "x"], 2),
        (["x > 0", "--let", "x=1", "--let", "x=2"], 2),
        (["x > 0", "--asume", "x > 1"], 2),
        (["x**2 >= 0", "--timeout", "1e-9"], 3),
        (["-tanh(h)**2 <= 0"], 0),
        (["--assume", "-1 < x", "-x < 1"], 0),
        (["g(2) = 4", "--let", "g(x) = x^2"], 0),
        (["t >= 0", "--let", "t == x^2"], 0),
    ],
)
def test_prove_exits_by_its_verdict(arguments, status):
    assert run("prove", *arguments).exit_code == status


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["prove", "x^2", ">=", "0"], 'quotation marks: "x^2 >= 0"'),
        (["prove", "x > 0", "--asume", "x > 1"], "no option --asume. There are --assume"),
        (["derive", "-h"], "Usage:"),
        (["derive", "2x"], "In the expression"),
        (["prove", "e^x > 0"], "Euler's number is `E`"),
        (["prove", "E(X) = p", "--random", "X ~ Bernoulli(p)"], " E(X) is undefined"),
    ],
)
def test_a_slip_at_the_prompt_is_named(arguments, words):
    assert words in run(*arguments).output


def test_a_variable_that_is_knowingly_called_e_draws_no_remark():
    assert "Euler" not in run("prove", "e^2 > 1", "--assume", "0 < e < 1").output


def test_prove_prints_the_counterexample_and_a_repair():
    data = json.loads(run("prove", "(x - 3)**2 > 0", "--json").stdout)
    assert (data["verdict"], data["counterexample"], data["values"]) == ("refuted", {"x": "3"}, ["0", "0"])
    assert data["repairs"][0]["description"] in run("prove", "(x - 3)**2 > 0").stdout


def test_the_verdict_is_printed_once_and_before_repairs_are_sought(monkeypatch):
    monkeypatch.setattr(api.Result, "repairs", lambda self, timeout: print("seeking"))
    lines = run("prove", "x > 0").stdout.splitlines()
    assert (lines[0].split()[1], lines[-1], len(set(lines))) == ("refuted", "seeking", len(lines))


def test_the_mark_of_a_verdict_survives_a_pipe_with_a_narrow_encoding():
    assert CliRunner(charset="cp1252").invoke(main, ["prove", "x == x"]).stdout_bytes.startswith("✓".encode())


def test_bad_input_goes_to_standard_error_without_its_control_codes():
    result = run("prove", "x \x1b[2J > 0")
    assert (result.stdout, result.stderr[:6]) == ("", "Error:")
    assert "\x1b" not in result.stderr


def test_an_interrupt_is_not_mistaken_for_a_verdict(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(api, "prove", interrupted)
    assert run("prove", "x > 0").exit_code == 130


def test_derive_prints_text_or_latex():
    assert run("derive", "diff(x**3, x)").stdout == "3*x**2\n"
    assert "x^{2}" in run("derive", "diff(x**3, x)", "--latex").stdout


def test_check_exits_0_until_a_verdict_is_unexpected_and_then_leads_with_it(audit):
    data = json.loads(run("check", audit, "--json").stdout)
    assert [(check["id"], check["verdict"], check["expected"]) for check in data["checks"]] == [
        ("L1-sum", "proved", "proved"),
        ("L1-strict-printed", "refuted", "refuted"),
        ("L1-strict-corrected", "proved", "proved"),
    ]
    assert run("check", audit).exit_code == 0
    audit.write_text(AUDIT + 'result.claim("L1-wrong", "y > 0")')
    result = run("check", audit)
    assert result.exit_code == 1
    assert result.stdout.startswith(f"{audit}:8: L1-wrong was expected to be proved")


@pytest.mark.parametrize("line", ["1/0", 'result.claim("L1-garbled", "y >")'])
def test_check_exits_2_for_a_mistake_in_a_file_and_gives_its_line(audit, line):
    audit.write_text(AUDIT + line)
    result = run("check", audit)
    assert result.exit_code == 2
    assert f"{audit}:8" in result.stdout


def test_explain_teaches_a_step(audit):
    erratum = run("explain", "l1-strict", audit).stdout
    assert all(words in erratum for words in ("Signs cancel", "Zero is a square", "y = 3", "repair", "Corrected"))
    assert "x[1]" in run("explain", "L1-sum", audit).stdout
    assert f"mfproofs explain L1-sum {audit}" in run("explain", "Lemma 1", audit).stdout


@pytest.mark.parametrize("command", [["explain", "L1-strikt"], ["check", "-k", "L1-strikt"]])
def test_an_unknown_id_gets_the_nearest_ones(audit, command):
    result = run(*command, audit)
    assert result.exit_code == 2
    assert "the nearest are L1-strict" in result.stderr


def test_report_writes_a_page_or_a_list_of_errata_and_nothing_else(audit, tmp_path):
    for name, start in (("audit.html", "<!doctype html>"), ("errata.md", "# Errata: On squares")):
        assert run("report", audit, "-o", tmp_path / name).exit_code == 0
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
    for refused in (audit, tmp_path / "missing" / "audit.html"):
        assert run("report", audit, "-o", refused).exit_code == 2
    assert audit.read_text() == AUDIT


def test_iterate_prints_a_row_for_each_step():
    model = ["--n", 200, "--p", 0.4, "--q", 0.1, "--population", "--steps", 3, "--json"]
    steps = json.loads(run("iterate", *model).stdout)["steps"]
    assert [float(step["zeta2"]) for step in steps[::3]] == pytest.approx([0.1, 0.5])
    assert run("iterate", *model, "--start", "0.1,0.2,0.3").exit_code == 2
    assert run("iterate", "--n", 1e12, "--p", 0.4, "--q", 0.1).exit_code == 2


def test_iterate_rounds_nothing_in_json():
    [step] = json.loads(run("iterate", "-n", 4, "-p", 0.5, "-q", 0.2, "--steps", 0, "--json").stdout)["steps"]
    assert float(step["logit[0]"]) == pytest.approx(math.log(1.5), rel=1e-14)


def test_a_closed_pipe_ends_the_command_quietly(audit):
    command = [sys.executable, "-m", "mfproofs", "check", audit, "-k", "sum"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_help_loads_none_of_the_mathematics():
    command = [sys.executable, "-X", "importtime", "-m", "mfproofs", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "prove" in result.stdout
    assert "mfproofs.language" not in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["iterate", "-n", "4", "-p", "0.5", "-q", "0.1", "--json"]])
@pytest.mark.parametrize("errors_too", [False, True])
def test_a_full_disk_does_not_read_as_refuted(arguments, errors_too):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "mfproofs", *arguments]
        result = subprocess.run(command, stdout=full, stderr=full if errors_too else subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert errors_too or result.stderr == "Error: cannot use the output: No space left on device\n"


def test_a_bug_does_not_read_as_refuted(monkeypatch):
    monkeypatch.setattr(api, "prove", lambda *_, **__: 1 / 0)
    result = run("prove", "x > 0")
    assert result.exit_code == 70
    assert "ZeroDivisionError" in result.stderr
