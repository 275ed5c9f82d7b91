import subprocess
import sys

LEMMA = """
from .model import paper

result = paper.result("Lemma 1")
result.erratum("slip", printed="x > 2*x", corrected="x < 2*x")
result.claim("wrong", "x > 3*x")
exec(compile('result.argument("plain", "It is plain.")', "a helper elsewhere", "exec"))
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_each_check_is_a_test_and_a_broken_file_stops_no_other(folder):
    output = run_pytest(folder(__init__="", lemma=LEMMA, broken="x = 1\n1/0"), ".")
    for line in ("slip-printed PASSED", "slip-corrected PASSED", "wrong FAILED", "plain SKIPPED", "broken.py:2: Zero"):
        assert line in output
    assert "2 failed, 2 passed, 1 skipped" in output


def test_another_project_loads_nothing_heavy_and_has_none_of_its_files_run(tmp_path):
    (tmp_path / "train.py").write_text("raise SystemExit('ran')")
    (tmp_path / "test_light.py").write_text(
        "import sys\ndef test_light():\n    assert not {'sympy', 'numpy', 'mfproofs.language'} & set(sys.modules)"
    )
    assert "= 1 passed" in run_pytest(tmp_path, ".")
