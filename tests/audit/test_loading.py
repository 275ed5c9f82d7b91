from pathlib import Path

import pytest

import mfproofs as mf

GOOD = """
from .model import paper
print("noise")
paper.result("Lemma 1").argument("good", "It is plain.")
"""


def faults(audit):
    return [(Path(fault.source.file).name, fault.source.line, fault.message) for fault in audit.faults]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n#\n1/0", "ZeroDivisionError: division by zero"),
        ("\n#\ndef (", "SyntaxError: invalid syntax"),
        ("\n#\nraise SystemExit(0)", "SystemExit: 0"),
        ("\n#\nfrom model import paper", "from .model import"),
        ("from .model import paper\npaper.result('Lemma 2').claim('a', 'x > 0', kind='typo')", "kind='typo' must be"),
    ],
)
def test_a_broken_file_is_reported_with_its_line_and_the_rest_still_run(folder, text, message):
    audit = mf.check(folder(broken=text, good=GOOD))
    [(file, line, said)] = faults(audit)
    assert (file, line) == ("broken.py", 2)
    assert message in said
    assert [check.id for check in audit.checks] == ["good"]
    assert not audit.ok


def test_a_broken_file_runs_once_and_its_result_is_not_called_sound(folder):
    audit = mf.check(folder(__init__="from . import half", half=GOOD + "1/0", user="from . import half"))
    assert [fault[::2] for fault in faults(audit)] == [
        ("half.py", "ZeroDivisionError: division by zero"),
        ("user.py", "it imports half.py, which is broken"),
    ]
    assert [result.weakest_step for result in audit.papers[0].results] == ["broken"]


def test_what_a_file_prints_stays_off_standard_output(folder, capsys):
    mf.check(folder(good=GOOD))
    assert capsys.readouterr() == ("", "noise\n")


def test_an_edited_file_is_read_again(folder):
    assert mf.check(folder(good=GOOD)).checks[0].id == "good"
    assert mf.check(folder(good=GOOD.replace("good", "better"))).checks[0].id == "better"


def test_a_file_runs_only_its_own_steps(folder):
    other = "from .model import paper\nfrom . import good\npaper.result('Lemma 2').argument('other', 'So.')"
    path = folder(good=GOOD, other=other, broken="1/0") / "other.py"
    audit = mf.check(path)
    assert ([check.id for check in audit.checks], audit.faults) == (["other"], ())


def test_a_step_that_a_helper_in_a_subfolder_declares_is_not_lost(folder):
    path = folder(good=GOOD + "from .parts import more")
    (path / "parts").mkdir()
    (path / "parts" / "more.py").write_text("from ..model import paper\npaper.result('More').argument('more', '')")
    assert [check.id for check in mf.check(path).checks] == ["good", "more"]


def test_a_folder_stands_for_the_audits_below_it_and_no_other_file_is_run(tmp_path):
    (tmp_path / "setup.py").write_text("raise SystemExit('ran')")
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.py").write_text(
            f"import mfproofs\npaper = mfproofs.Paper('{name}')\npaper.result('Lemma').argument('same', 'So.')"
        )
    audit = mf.check(tmp_path)
    assert [paper.title for paper in audit.papers] == ["one", "two"]
    assert audit.ok


def test_a_path_with_nothing_to_check_is_bad_input(tmp_path, folder):
    with pytest.raises(mf.ClaimError, match="does not exist"):
        mf.check(tmp_path / "missing")
    with pytest.raises(mf.ClaimError, match="holds no audit"):
        mf.check(tmp_path)
    with pytest.raises(mf.ClaimError, match="nothing to check"):
        mf.check(folder())


def test_a_file_saved_by_a_windows_editor_loads_from_a_path_with_spaces(tmp_path):
    text = 'import mfproofs as mf\npaper = mf.Paper("Über λ")\npaper.result("Lemma 1").claim("a", "λ² ≥ 0")\n'
    (tmp_path / "my paper").mkdir()
    (tmp_path / "my paper" / "lemma one.py").write_text(text, encoding="utf-8-sig", newline="\r\n")
    audit = mf.check(tmp_path / "my paper")
    assert (audit.ok, audit.papers[0].title) == (True, "Über λ")


@pytest.mark.parametrize(
    "first",
    [
        "paper = Paper('First')\npaper.result('Lemma').claim('false', '1 > 2')",
        "Paper('First').result('Lemma').claim('false', '1 > 2')",
        "papers = [Paper('First')]\npapers[0].result('Lemma').claim('false', '1 > 2')",
        "def declare():\n    Paper('First').result('Lemma').claim('false', '1 > 2')\ndeclare()",
    ],
)
def test_a_paper_is_run_even_if_no_name_keeps_it(folder, first):
    second = "paper = Paper('Second')\npaper.result('Lemma').claim('true', '1 < 2')"
    audit = mf.check(folder(both=f"from mfproofs import Paper\n{first}\n{second}"))
    assert [(check.id, check.verdict) for check in audit.checks] == [("false", "refuted"), ("true", "proved")]
    assert not audit.ok


def test_a_paper_that_is_imported_under_another_name_marks_an_audit(tmp_path):
    (tmp_path / "one.py").write_text("from mfproofs import Paper as P\nP('A').result('Lemma').argument('a', 'So.')")
    assert [check.id for check in mf.check(tmp_path).checks] == ["a"]
