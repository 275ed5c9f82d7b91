from pathlib import Path

import mfproofs as mf

AUDIT = Path(__file__).parents[2] / "checks" / "gaussian_mixture"


def test_the_audit_is_green():
    audit = mf.check(AUDIT)
    assert audit.ok, str(audit)


def test_dropping_the_variance_from_the_scores_turns_it_red(tmp_path):
    source = (AUDIT / "__init__.py").read_text(encoding="utf-8")
    (tmp_path / "mixture.py").write_text(source.replace("(m[k]**2 + s2[k])/2", "m[k]**2/2"), encoding="utf-8")
    audit = mf.check(tmp_path / "mixture.py", only="elbo")
    assert [(check["id"], check["verdict"]) for check in audit.to_dict()["checks"]] == [("elbo", "refuted")]
