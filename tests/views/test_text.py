from markdown_it import MarkdownIt

import mfproofs as mf
from mfproofs.views import rows

HOSTILE = "[bold]<b>*x*</b> | [link](to) \x1b[2J"


def audit():
    paper = mf.Paper(HOSTILE)
    result = paper.result(HOSTILE, remark=HOSTILE)
    for kind in ("reconstructed", "extraction", "gap", "error"):
        result.argument(f"a-{kind}", HOSTILE, kind=kind)
    return mf.check(paper)


def test_findings_are_ranked_by_what_they_change():
    paper = mf.Paper("Ranked")
    result = paper.result("Lemma 1")
    for number in range(7):
        result.argument(f"slip{number}", "a", kind="error", harmless=True, about="a mere slip")
    result.argument("misread", "a", kind="extraction")
    result.argument("hole", "a", kind="gap", about="a missing case")
    result.argument("altered", "a", kind="reconstructed", in_statement=True)
    record = mf.check(paper)
    for page in (str(record), record.to_markdown()):
        order = ["Results", "alter a statement", "altered", "break a proof", "hole", "Harmless", "slip6", "misread"]
        assert sorted(order, key=page.index) == order
    assert "its statement may need a correction" in str(record)
    assert "a missing case" in str(record)
    assert "a mere slip" not in str(record)
    assert "a mere slip" in record.to_markdown()
    impacts = {finding["id"]: finding["impact"] for finding in record.to_dict()["findings"]}
    assert [impacts[id] for id in ("altered", "hole", "slip0", "misread")] == [
        "statement",
        "proof",
        "harmless",
        "harmless",
    ]


def test_markup_stays_text_in_markdown():
    page = MarkdownIt().enable("table").render(audit().to_markdown())
    assert not any(tag in page for tag in ("<b>", "<em>", "<a "))
    assert page.count("<td>") == 5


def test_markup_and_control_codes_stay_text_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    rows.show([rows.row(HOSTILE)])
    printed = capsys.readouterr().out
    assert "[bold]<b>" in printed
    assert "\x1b[2J" not in printed + str(audit())
