"""What is kept between runs saves work, and is not believed."""

import json
import os
from dataclasses import replace

import pytest

import mfproofs as mf
from mfproofs import cache, workers
from mfproofs.documents.deciding.alarms import refuting
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps
from mfproofs.papers import checker, deciding
from mfproofs.provers.outcome import Outcome


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def searched(monkeypatch):
    """The jobs that have been decided from the start."""
    jobs, call = [], workers.call

    def recorded(function, *arguments, **limits):
        jobs.extend(arguments[:1] if function == checker.DECIDE else ())
        return call(function, *arguments, **limits)

    monkeypatch.setattr(workers, "call", recorded)
    return jobs


def decisions(paper, **options):
    return [replace(check.decision, outcome=None) for check in mf.check_paper(paper, **options).checks]


def verdicts(paper, **options):
    return [decision.verdict for decision in decisions(paper, **options)]


def tamper(change):
    for file in cache.folder().glob("*.json"):
        data = json.loads(file.read_text())
        if "decision" in data:
            change(data)
            file.write_text(json.dumps(data))


def test_after_an_edit_only_the_step_that_it_touches_is_tried_again(paper, searched):
    first = decisions(paper)
    searched.clear()
    paper.write_text("% Every line moves.\n" + paper.read_text())
    assert (decisions(paper), searched) == (first, [])
    paper.write_text(paper.read_text().replace(r"2 \abs", r"\abs"))
    decisions(paper)
    assert len(searched) == 1


def test_a_deeper_pass_tries_again_only_what_was_not_proved(paper, searched):
    first = decisions(paper)
    searched.clear()
    assert (decisions(paper, timeout=0.6), len(searched)) == (first, 1)


def test_a_proof_is_tried_again_only_if_it_used_the_statement_that_was_edited(paper, searched):
    text = r"Let $c = 2a$. Then \[ (a + c)^2 - c^2 = a^2 + 2ac \] and so \[ (a + c)^2 = 9a^2 \]"
    paper.write_text(text)
    assert verdicts(paper) == ["proved", "proved"]
    searched.clear()
    paper.write_text(text.replace("2a$", "5a$"))
    alone, dependent = verdicts(paper)
    assert (alone, dependent == "proved", len(searched)) == ("proved", False, 1)


def test_a_proof_outlives_the_edit_of_a_premise_that_it_did_not_use(paper, searched):
    text = r"Let $c = 2a$. Let $b = a + c$. Then \[ (a + c)^2 = 9a^2 \]"
    paper.write_text(text)
    assert verdicts(paper) == ["proved"]
    searched.clear()
    paper.write_text(text.replace("$b = a + c$", "$b = a c$ and $d = a + 3c$"))
    (check,) = mf.check_paper(paper).checks
    assert (check.verdict, [use.latex for use in check.finding.uses], searched) == ("proved", ["c = 2a"], [])


def test_a_step_that_others_rest_on_is_tried_once(paper, searched):
    paper.write_text(r"Let $c = 2a$. Then \[ b := (a + c)^2 = 9a^2 \] so \[ b/9 = a^2 \] and \[ b/3 = 3a^2 \]")
    assert verdicts(paper, use_cache=False) == ["given", "proved", "proved", "proved"]
    assert len(searched) == len({job.key for job in searched}) == 3


def test_a_problem_that_was_left_open_is_not_put_to_the_provers_again(monkeypatch):
    asked = []
    monkeypatch.setattr(deciding, "ask_provers", lambda *question: asked.append(question) or Outcome(reason="no luck"))
    (step,) = steps(parse(r"\[ (a + b)^2 = a^2 + 2ab + b^2 \]"))
    found = [deciding.decide(step.job, frozenset(), seconds, True).verdict for seconds in (0.5, 0.5, 1)]
    assert (found, [seconds for _, seconds in asked]) == (["undecided"] * 3, [0.5, 2, 1, 4])


def test_a_fruitless_search_for_a_slip_is_repeated_only_if_its_step_changes(monkeypatch):
    searches = []
    monkeypatch.setattr(refuting, "refuted", lambda attempt, _: searches.append(attempt.posed.used))

    def searches_alone(bound, factor):
        (step,) = steps(parse(rf"Let $a b \le {bound} + a^4 + b^4$. Then \[ (a + b)^2 = a^2 + {factor} ab + b^2 \]"))
        searches.clear()
        deciding.decide(step.job, frozenset(), 0.5, True)
        return searches.count(())

    assert [searches_alone(1, 3), searches_alone(2, 3), searches_alone(2, 4)] == [1, 0, 1]


def test_a_kept_proof_of_something_else_proves_nothing(paper):
    first = verdicts(paper)
    certificate = mf.prove("x == x").certificate

    def forge(data):
        if data["decision"]["verdict"] == "refuted":
            data["decision"]["verdict"], data["certificate"] = "proved", certificate

    tamper(forge)
    assert verdicts(paper) == first


def test_a_kept_refutation_of_a_true_step_refutes_nothing(paper):
    first = verdicts(paper)
    tamper(lambda data: data["decision"].update(verdict="refuted"))
    assert verdicts(paper) == first


@pytest.mark.parametrize("damage", ["", "[1]", '{"decision": {"verdict": "proved"}}'])
def test_a_damaged_file_is_passed_over(paper, damage):
    first = verdicts(paper, only="paper.tex:27")
    (file,) = cache.folder().glob("*.json")
    file.write_text(damage)
    assert verdicts(paper, only="paper.tex:27") == first


def test_a_cache_that_cannot_be_written_costs_nothing_else(paper, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert verdicts(paper, only="paper.tex:27")[0] == "proved"


def test_without_the_cache_nothing_is_written(paper):
    verdicts(paper, only="paper.tex:27", use_cache=False)
    assert not cache.folder().exists()


def test_what_has_long_been_unused_is_deleted():
    cache.folder().mkdir(parents=True)
    old, new = cache.folder() / "old.json", cache.folder() / "new.json"
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    cache.sweep()
    assert (old.exists(), new.exists()) == (False, True)
