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


def test_the_four_kinds_of_finding_are_kept_apart():
    for page in (str(audit()), audit().to_markdown()):
        order = [
            "Errors",
            "a-error",
            "Gaps",
            "a-gap",
            "slips of extraction",
            "a-extraction",
            "a reconstructed",
            "a-recon",
        ]
        assert sorted(order, key=page.index) == order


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
