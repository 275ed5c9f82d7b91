import json

import pytest
from click.testing import CliRunner

import mfproofs as mf
from mfproofs import api, certificates, workers
from mfproofs.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def tangent():
    return mf.prove("gap >= 0", "x > -1", {"gap": "x - log(1 + x)"}).certificate


def replayed(tmp_path, certificate, *options):
    (file := tmp_path / "proof.json").write_text(json.dumps(certificate))
    result = run("replay", file, "--json", *options)
    return result.exit_code, json.loads(result.stdout)["certificates"][0]["status"]


def test_a_written_proof_replays_and_shows_its_problem(tmp_path):
    file = tmp_path / "proof.json"
    assert run("prove", "f <= x", "--let", "f=log(1 + x)", "--assume", "x > -1", "--certificate", file).exit_code == 0
    result = run("replay", file)
    assert result.exit_code == 0
    assert all(part in result.stdout for part in ("valid", "f <= x", "f == log(1 + x)", "x > -1"))


def test_nothing_is_written_for_a_claim_that_is_not_proved(tmp_path):
    assert run("prove", "1 > 2", "--certificate", tmp_path / "proof.json").exit_code == 1
    assert run("prove", "2 > 1", "--certificate", tmp_path / "missing" / "proof.json").exit_code == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("change", "options", "outcome"),
    [
        ({}, [], (0, "valid")),
        ({"claim": "gap > 0"}, [], (1, "invalid")),
        ({"assume": []}, [], (1, "invalid")),
        ({"steps": []}, [], (1, "invalid")),
        ({"lemmas": [{"claim": "2x", "version": 1}]}, [], (1, "invalid")),
        ({"steps": []}, ["--again"], (0, "proved again")),
        ({"version": 0, "steps": "in another form", "lemmas": [None]}, [], (0, "proved again")),
        ({"version": 0, "claim": "gap > 0"}, [], (1, "refuted")),
        ({"claim": "2x"}, [], (2, "unreadable")),
        ({"let": 7}, [], (2, "unreadable")),
    ],
)
def test_each_outcome_has_its_status(tmp_path, tangent, change, options, outcome):
    assert replayed(tmp_path, tangent | change, *options) == outcome


def test_a_replay_that_is_cut_short_is_undecided(tmp_path, tangent, monkeypatch):
    def too_slow(*_, seconds):
        raise workers.NoAnswer("out of time")

    monkeypatch.setattr(workers, "call", too_slow)
    assert replayed(tmp_path, tangent) == replayed(tmp_path, tangent, "--again") == (3, "undecided")


def test_only_the_lemmas_that_are_proved_again_are_offered(tangent, monkeypatch):
    offered, decide = [], api.decide

    def spy(problem, lemmas, timeout):
        offered.append([lemma.name for lemma in lemmas])
        return decide(problem, lemmas, timeout)

    monkeypatch.setattr(api, "decide", spy)
    certificates.check(tangent | {"lemmas": [tangent | {"claim": "gap > 0"}, tangent]}, 60, again=True)
    assert offered == [[], [], ["gap >= 0"]]


@pytest.mark.parametrize("content", [b"", b"\xff\x00x", b"[]", b'{"verdict": "proved"}', b"[" * 10**5], ids=range(5))
def test_a_file_that_is_no_certificate_is_bad_input_and_the_others_are_still_checked(tmp_path, tangent, content):
    (tmp_path / "bad.json").write_bytes(content)
    (tmp_path / "good.json").write_text(json.dumps(tangent), encoding="utf-16")
    result = run("replay", tmp_path / "bad.json", tmp_path / "missing.json", tmp_path / "good.json")
    assert result.exit_code == 2
    assert ("bad.json" in result.stderr, "missing.json" in result.stderr, "valid" in result.stdout) == (True,) * 3


def test_an_audit_writes_a_certificate_for_each_proof(tmp_path):
    (tmp_path / "squares.py").write_text(
        "import mfproofs as mf\nresult = mf.Paper('Squares').result('Lemma 1')\n"
        "result.erratum('a/b', printed='y**2 > 0', corrected='y**2 >= 0')\nresult.claim('two', '2 > 1')"
    )
    assert run("check", tmp_path, "--certificates", tmp_path / "proofs").exit_code == 0
    files = sorted((tmp_path / "proofs").iterdir())
    assert [file.name for file in files] == ["a%2Fb-corrected.json", "two.json"]
    assert run("replay", *files).exit_code == 0


def test_a_proof_names_what_it_relies_on():
    result = mf.prove("limit(sin(x)/x, x, 0) == 1")
    [oracle] = result.relies_on["oracles"]
    assert f"{oracle} (oracle)" in str(result).partition("relies on")[2]
    assert f"{oracle} (oracle)" in result._repr_html_()
    assert "relies on" not in str(mf.prove("x + x == 2*x"))
