from pathlib import Path

import mfproofs as mf


def test_a_check_file_of_the_first_release_runs_whole():
    audit = mf.check(Path(__file__).parent / "release_0_1_0", figures=True)
    assert audit.ok, str(audit)
    assert {check.id: check.verdict for check in audit.checks} == {
        "tangent-printed": "refuted",
        "tangent-corrected": "proved",
        "neighbour": "refuted",
        "mean": "proved",
        "alone": "proved",
        "code": "supported",
        "rate": "supported",
        "value-printed": "contradicted",
        "value-corrected": "supported",
        "rest": "unchecked",
    }
    assert [finding["kind"] for finding in audit.to_dict()["findings"]] == ["error", "gap", "extraction"]
    assert "At 1/2, 1 and 2." in audit.to_html()
