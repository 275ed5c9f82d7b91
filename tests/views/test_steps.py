from mfproofs.kernel.goals import Goal
from mfproofs.provers.outcome import Explanation, Outcome, Proof
from mfproofs.records import Decision
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Sym
from mfproofs.views.steps import proof_steps

x, y = Sym("x"), Sym("y")


def proof(goal, *premises, rule="a rule"):
    return Explanation(goal, rule, "A note.", premises)


def drawn(root):
    return proof_steps(Decision(Problem(root.goal.claim, root.goal.facts), Outcome(proof=Proof(root, {}, ())), 0))


def doubling(depth):
    """A proof of `depth` distinct steps, which unfolds to 2**depth."""
    below = proof(Goal(x > 0))
    for level in range(1, depth):
        below = proof(Goal(x > level), below, below)
    return below


def test_a_step_shows_only_the_facts_that_it_adds():
    root = Goal(x > 0, (x > 1,))
    case = root.asking(x > y, y < 0)
    step = drawn(proof(root, proof(case, proof(case.asking(x > y - 1)))))
    assert [step.given, step.premises[0].given, step.premises[0].premises[0].given] == [(), (y < 0,), ()]


def test_a_step_that_only_restates_its_goal_is_left_out():
    root = Goal(x > 0, (x > 1,))
    step = drawn(proof(root, proof(Goal(x > 0, (x - 1 > 0,))), rule="definedness"))
    assert (step.rule, step.given, step.premises) == ("a rule", (), ())


def test_a_goal_that_is_proved_twice_is_spelt_out_once():
    step = drawn(doubling(60))
    assert step.size == 119
    assert step.premises[1].note == "As above."
