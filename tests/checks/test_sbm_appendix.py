import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest
from mfproofs.checks.sbm_appendix import pictures

import mfproofs as mf

ROOT = Path(__file__).parents[2]


def test_the_audit_is_green_and_the_errata_page_is_current():
    audit = mf.check()
    assert audit.ok, str(audit)
    page = (ROOT / "docs" / "errata.md").read_text(encoding="utf-8")
    assert page == audit.to_markdown(), "Run: mfproofs report -o docs/errata.md"


def exit_code_after(tmp_path, file, old, new, pattern):
    """Run some checks in a copy of the project in which one piece of text is changed."""
    package = shutil.copytree(ROOT / "mfproofs", tmp_path / "mfproofs")
    shutil.copytree(ROOT / "checks", package / "checks")
    source = (package / file).read_text(encoding="utf-8")
    assert source.count(old) == 1
    (package / file).write_text(source.replace(old, new), encoding="utf-8")
    command = [sys.executable, "-m", "mfproofs", "check", "-k", pattern]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    return result.returncode, result.stdout


def test_a_changed_sign_in_the_gradient_turns_the_audit_red(tmp_path):
    code, output = exit_code_after(tmp_path, "sbm/landscape.py", "- state.logit", "+ state.logit", "A4-code-psi")
    assert code == 1
    assert "contradicted" in output


def test_a_changed_coefficient_in_a_check_turns_the_audit_red(tmp_path):
    file = "checks/sbm_appendix/stationarity.py"
    code, output = exit_code_after(tmp_path, file, "p) == 2*sum(", "p) == 3*sum(", "A5-psi-p")
    assert code == 1
    assert "A5-psi-p-corrected" in output


@pytest.mark.parametrize("build", [pictures.basins, pictures.errors, pictures.spectrum, pictures.collapse_and_recovery])
def test_plotly_accepts_each_picture(build):
    assert go.Figure(build()).data


def test_the_basins_of_all_ones_and_all_zeros_become_a_cycle_as_alpha_passes_zero():
    ends = {
        np.sign(float(frame["name"])): {end for row in frame["data"][0]["z"] for end in row} - {None}
        for frame in pictures.basins()["frames"][::3]
    }
    assert ends == {1: {0, 1, 2, 3}, 0: {1, 2}, -1: {1, 2, 4}}


def test_one_start_collapses_and_the_other_recovers():
    last = [line["y"][4] for line in pictures.collapse_and_recovery()["data"]]
    assert last == pytest.approx([0.5, 0.5, 1, 0], abs=1e-3)
