import os
import time

import pytest

import mfproofs as mf
from mfproofs import api, workers


def evidence(verdict):
    return lambda: mf.Evidence(mf.Verdict(verdict), "a method", "a claim", "a summary")


@pytest.fixture
def paper():
    return mf.Paper("On squares", assume=["x > 0"])


def verdicts(audit):
    return {check.id: check.verdict for check in audit.checks}


def conclusions(audit):
    return {result.name: (result.weakest_step, result.conclusion) for result in audit.papers[0].results}


def test_a_changed_coefficient_turns_the_audit_red(paper):
    result = paper.result("Lemma 1")
    result.claim("right", "(x + 1)**2 == x**2 + 2*x + 1")
    assert mf.check(paper).ok
    result.claim("wrong", "(x + 1)**2 == x**2 + 3*x + 1")
    audit = mf.check(paper)
    assert [check.id for check in audit.unexpected] == ["wrong"]
    assert conclusions(audit) == {"Lemma 1": ("refuted", "a step that it needs is not established")}


def test_a_result_reports_the_weakest_step_that_it_needs(paper):
    first, second, third, fourth = (paper.result(f"Lemma {k}") for k in range(1, 5))
    first.claim("a", "2*x > x")
    first.claim("a-neighbour", "x > 2*x", expect="refuted")
    second.experiment("b", "It is seen.", evidence("supported"), rests_on=first)
    third.claim("c", "3*x > x", rests_on="d")
    fourth.argument("d", "It is plain.", rests_on=second)
    assert conclusions(mf.check(paper)) == {
        "Lemma 1": ("proved", "its steps were checked"),
        "Lemma 2": ("supported", "its steps were checked, some by experiment"),
        "Lemma 3": ("unchecked", "not all of its steps were checked"),
        "Lemma 4": ("unchecked", "not all of its steps were checked"),
    }


def test_an_erratum_counts_through_its_correction_and_touches_what_rests_on_it(paper):
    slip = paper.result("Lemma 1").erratum("a", printed="x > 2*x", corrected="x < 2*x", kind="gap", in_statement=True)
    paper.result("Lemma 2").claim("b", "3*x > x", rests_on=slip)
    paper.result("Lemma 3").claim("c", "4*x > x")
    audit = mf.check(paper)
    assert [conclusion for _, conclusion in conclusions(audit).values()] == [
        "its steps were checked; its statement needs a correction",
        "its steps were checked; it has findings",
        "its steps were checked",
    ]
    assert audit.to_dict()["findings"] == [
        {"id": "a", "kind": "gap", "impact": "statement", "about": "", "touches": ["Lemma 1", "Lemma 2"]}
    ]


def test_an_erratum_whose_printed_form_is_true_is_no_finding(paper):
    paper.result("Lemma 1").erratum("a", printed="2*x > x", corrected="3*x > x")
    audit = mf.check(paper)
    assert (audit.ok, audit.papers[0].findings) == (False, {})
    assert conclusions(audit)["Lemma 1"] == ("proved", "its steps were checked")


def test_true_steps_do_not_make_a_false_statement_proved(paper):
    paper.result("Theorem 1", statement="Every real number is negative.").claim("trivial", "1 + 1 == 2")
    audit = mf.check(paper)
    [result] = audit.to_dict()["results"]
    assert (result["verdict"], result["weakest_step"]) == ("unchecked", "proved")
    assert [line.split() for line in str(audit).splitlines() if "Theorem 1" in line] == [
        ["Theorem", "1", "its", "steps", "were", "checked"]
    ]
    for page in (str(audit), audit.to_markdown(), audit.to_html()):
        assert "Only the steps and a formal claim are checked" in page


def test_only_proved_steps_serve_as_lemmas_and_only_those_used_are_on_the_map(paper, monkeypatch):
    offered, decide = {}, api.decide

    def spy(problem, lemmas, timeout):
        offered[problem.claim] = [lemma.problem.claim for lemma in lemmas]
        return decide(problem, (), timeout)

    monkeypatch.setattr(api, "decide", spy)
    result = paper.result("Lemma 1")
    result.claim("user", "3*x > x", using=["true", "false"])
    result.claim("true", "2*x > x")
    result.claim("false", "x > 2*x", expect="refuted")
    audit = mf.check(paper)
    user, true, _ = (check.problem.claim for check in audit.checks)
    assert offered[user] == [true]
    assert audit.papers[0].steps[0].rests_on == ()


def test_a_cycle_an_unknown_step_and_a_repeated_id_break_only_their_own_steps(paper):
    result = paper.result("Lemma 1")
    result.claim("hen", "x > 1", using="egg")
    result.claim("egg", "x > 1", using="hen")
    result.claim("lost", "x > 0", rests_on="hens")
    result.argument("sound", "It is plain.")
    result.argument("sound", "It is plain again.")
    result.claim("hopeful", "x > 0", using="sound")
    result.claim("garbled", "2x > 0")
    reasons = [check.reason for check in mf.check(paper).checks]
    for reason, words in zip(
        reasons, ["cycle", "cycle", "nearest are hen", "", "is taken", "not a claim", "2*x"], strict=True
    ):
        assert words in reason
        assert bool(words) == bool(reason)


def test_an_experiment_that_hangs_dies_or_raises_costs_one_check(paper, monkeypatch):
    monkeypatch.setattr(workers, "_pool", workers._Pool())
    result = paper.result("Lemma 1")
    result.experiment("hangs", "", lambda: time.sleep(600), timeout=0.05)
    result.experiment("dies", "", lambda: os._exit(1))
    result.experiment("raises", "", lambda: 1 / 0)
    result.experiment("boasts", "", evidence("proved"))
    result.experiment("forgets", "", lambda: None)
    result.experiment("works", "", evidence("supported"))
    audit = mf.check(paper)
    workers.stop()
    assert list(verdicts(audit).values()) == ["undecided", "undecided", "broken", "broken", "broken", "supported"]


def test_an_interrupt_stops_the_checks_that_are_running(paper, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "_pool", workers._Pool())
    monkeypatch.setattr(workers, "CORES", 2)
    result = paper.result("Lemma 1")
    result.experiment("hangs", "", lambda: time.sleep(600), timeout=600)
    result.argument("quick", "It is plain.")
    with pytest.raises(KeyboardInterrupt):
        mf.check(paper, progress=interrupt)
    assert not workers._pool.alive - set(workers._pool.idle)


def test_an_experiment_may_use_cached_helpers_of_its_own_folder(folder):
    lemma = """
        from functools import cache
        import mfproofs as mf
        from .model import paper

        @cache
        def measure():
            return mf.Evidence(mf.Verdict.SUPPORTED, "a method", "a claim", "a summary")

        paper.result("Lemma 1").experiment("a", "It is seen.", lambda: measure())
    """
    assert verdicts(mf.check(folder(lemma=lemma))) == {"a": "supported"}


def test_code_is_held_against_its_formula(paper):
    result = paper.result("Lemma 1", assume=["x < 10", "A in graphs(n)"])
    result.code("right", lambda x: 2 * x, "diff(x**2, x)")
    result.code("wrong", lambda x: -2 * x, "diff(x**2, x)")
    assert verdicts(mf.check(paper)) == {"right": "supported", "wrong": "contradicted"}


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [
        ("p31", ["P31-a", "P31-b"]),
        ("(T.33)", ["T33-a"]),
        ("*-b", ["P31-b"]),
        ("Prop 3.1", ["P31-a", "P31-b"]),
        ("thm 3.3", ["T33-a"]),
    ],
)
def test_steps_are_picked_by_id_or_by_result(paper, pattern, ids):
    first, second = paper.result("Proposition 3.1"), paper.result("Theorem 3.3")
    first.argument("P31-a", "")
    first.argument("P31-b", "")
    second.argument("T33-a", "")
    assert list(verdicts(mf.check(paper, only=pattern))) == ids


def test_a_result_that_was_partly_run_has_no_weakest_step(paper):
    result = paper.result("Lemma 1")
    result.claim("easy", "2*x > x")
    result.argument("hard", "It is plain.")
    assert mf.check(paper, only="easy").papers[0].results[0].weakest_step is None


def test_a_broken_figure_is_a_fault_but_only_in_a_report(paper):
    result = paper.result("Lemma 1")
    result.argument("a", "")
    result.figure("A picture", lambda: 1 / 0)
    assert mf.check(paper).ok
    audit = mf.check(paper, figures=True)
    assert "ZeroDivisionError" in audit.faults[0].message
    assert conclusions(audit)["Lemma 1"][0] == "unchecked"
