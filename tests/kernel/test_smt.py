import pytest
import z3

from mfproofs.kernel import smt
from mfproofs.terms.tree import Sym


@pytest.mark.parametrize(
    ("printed", "answer"),
    [("unsat", "unsat"), ("sat", "sat"), ('(error "tactic failed: max. resource limit exceeded")', "unknown")],
)
def test_an_error_that_z3_prints_is_no_answer(monkeypatch, printed, answer):
    monkeypatch.setattr(smt, "_reply", smt._reply.__wrapped__)
    monkeypatch.setattr(z3, "Z3_eval_smtlib2_string", lambda *_: f"(:rlimit 5)\n{printed}\n(:rlimit 12)\n")
    question = smt.Query(lambda _: False)
    question.assume(Sym("x") ** 2 < 0)
    assert question.ask("nlsat", 7) == (answer, 7)


def test_a_long_search_has_a_context_that_no_other_question_has_used(monkeypatch):
    evaluate, contexts = z3.Z3_eval_smtlib2_string, []

    def recorded(context, script):
        contexts.append(smt._z3_context())
        return evaluate(context, script)

    def ask(*statements):
        question = smt.Query(lambda _: False)
        for statement in statements:
            question.assume(statement)
        return question.ask("smt", 20_000)

    monkeypatch.setattr(smt, "_reply", smt._reply.__wrapped__)
    monkeypatch.setattr(z3, "Z3_eval_smtlib2_string", recorded)
    a, b, c = map(Sym, "abc")
    assert [ask(a > 0, a < 0).answer, ask(a > 0).answer] == ["unsat", "sat"]
    assert ask(a > 0, b > 0, c > 0, a**3 + b**3 + c**3 < 3 * a * b * c).steps > 5_000
    *short, long = contexts
    assert len(short) == 3
    assert all(context is short[0] is not long for context in short)
