from pathlib import Path

import mfproofs as mf

AUDIT = Path(__file__).parents[2] / "checks" / "gradient_descent"


def test_the_audit_proves_every_rate_and_takes_nothing_on_trust():
    audit = mf.check(AUDIT)
    assert audit.ok, str(audit)
    assert {result["conclusion"] for result in audit.to_dict()["results"]} == {"its claim is proved"}
