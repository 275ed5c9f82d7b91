"""Each rule on random instances: if its goal is false at a point, it refuses, or leaves a premise that is false too.

A premise is evaluated at the same point, with a grid of values for each name that it brings in or that the rule moves.
"""

from contextlib import suppress
from dataclasses import fields, replace
from fractions import Fraction
from functools import partial
from itertools import compress, islice, pairwise, product
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import HOLDS, UNDEFINED, UNKNOWN
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel import checker  # noqa: F401  (it enters every rule)
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.consequences import Consequence
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.kernel.rules.registry import RULES
from mfproofs.language.reader import read
from mfproofs.refutation.second_opinion.objections import objection
from mfproofs.refutation.second_opinion.quadrature import Quadrature
from mfproofs.side_conditions.scopes import forget, scope_of
from mfproofs.terms.laws import UnderLaws
from mfproofs.terms.problem import Problem
from mfproofs.terms.sorts import sort_of
from mfproofs.terms.tree import (
    ZERO,
    And,
    Call,
    Evaluates,
    Expr,
    Fold,
    Limit,
    Member,
    Moment,
    Not,
    Order,
    Simplifies,
    Sym,
    eq,
    lift,
)

INSTANCES = run_path(str(Path(__file__).with_name("instances.py")))
HALVES = [Fraction(k, 2) for k in (-4, -2, -1, 0, 1, 2, 4)]
VECTORS = ([0, 0, 0, 0, 0], [1, -1, 2, 0, 1], [2, 1, 1, 3, 1], [-1, -2, 0, -1, -3])
VALUES = {"x": HALVES, "y": HALVES[1:-1], "n": range(4), "v": VECTORS}
REFUSALS = (Inapplicable, Unsupported, KeyError)
NEW = range(-1, 5)
MOVED = [*(Fraction(k, 8) for k in range(-32, 33)), *range(-9, 10), 40, -40]


def truths(statement, points):
    names = sorted(statement.free)
    batch = {name: [point[name] for point in points] for name in names}
    return np.broadcast_to(evaluate(statement, batch, Balls(), batch=bool(names)), len(points))


def falsehood(goal, points, *, as_typed=False):
    """For each point, whether the goal is false there, or None where it may be."""
    match goal.claim:
        case Simplifies(term, form):
            failure = And((conditions(term), Not(And((conditions(form), eq(term, form))))))
        case Evaluates(UnderLaws("integrand", _, body), formula):
            outcomes = Member(Sym("X"), "range", (ZERO, lift(2)))
            return falsehood(Goal(eq(body, bare(formula)), (outcomes, conditions(formula))), points, as_typed=True)
        case Evaluates(UnderLaws(_, _, body), formula):
            enumerated = Quadrature(INSTANCES["RANDOM"], {}).written(Moment("E", (body,)))
            return falsehood(Goal(Evaluates(enumerated, formula)), points)
        case Evaluates(term, formula):
            return falsehood(Goal(eq(term, bare(formula)), (conditions(formula),)), points, as_typed=True)
        case claim if not is_pointwise(claim):
            met, problem = truths(And(goal.facts), points), Problem(claim, goal.facts)
            return [
                truth == HOLDS and bool(objection(problem, [point])) for truth, point in zip(met, points, strict=True)
            ]
        case claim:
            failure = Not(claim)
    failing = (HOLDS, UNDEFINED) if as_typed else (HOLDS,)
    pairs = zip(truths(And(goal.facts), points), truths(failure, points), strict=True)
    return [
        met in (HOLDS, UNKNOWN) and fails in (*failing, UNKNOWN) and (UNKNOWN not in (met, fails) or None)
        for met, fails in pairs
    ]


def grid(names, values):
    return [dict(zip(names, row, strict=True)) for row in product(*map(values, names))]


def may_fail_near(premise, point, moving):
    names = sorted(premise.free - point.keys() | premise.free & {moving})
    others = grid(names, lambda name: MOVED if name == moving else VALUES.get(name, NEW))
    return any(is_false is not False for is_false in falsehood(premise, [point | other for other in others]))


def false_points(goal, draw, *, as_typed):
    """Some points at which a goal is surely false."""
    values = VALUES | ({"x": [1]} if goal.claim.kinds & {Limit, Order} else {})
    points = grid(sorted(goal.free), lambda name: values.get(name, NEW))
    points = draw.sample(points, min(len(points), 24))
    return list(compress(points, falsehood(goal, points, as_typed=as_typed)))[:3]


def instances(name, seed):
    forget()
    draw = INSTANCES["Draw"](f"{name} {seed}")
    while True:
        with suppress(Inapplicable, Unsupported):
            arguments = INSTANCES[name](draw)
            yield draw, arguments.pop("goal"), arguments.pop("moving", ""), arguments


def premises_of(rule, goal, arguments, refusals=(Inapplicable, Unsupported)):
    with suppress(*refusals):
        return rule(goal, scope_of(goal.facts), **arguments)
    return None


def attack(name, rule, wanted, seed=0):
    """Draws instances until the rule has met so many false goals, and has so often been put to the test."""
    tested = false_goals = 0
    for draw, goal, moving, arguments in islice(instances(name, seed), 60 * wanted):
        premises = premises_of(rule, goal, arguments)
        if premises is None and false_goals >= wanted:
            continue
        points = false_points(goal, draw, as_typed=name == "opening")
        for point in points if premises is not None else ():
            assert any(may_fail_near(premise, point, moving) for premise in premises), (goal, arguments, point)
        false_goals += bool(points)
        tested += premises is not None and bool(points or not premises)
        if min(tested, false_goals) >= wanted:
            return
    pytest.fail(f"only {tested} instances tested the rule, and {false_goals} were false")


@pytest.mark.parametrize("name", sorted(RULES.keys() - INSTANCES.keys()))
def test_a_rule_whose_terms_no_point_evaluates_is_attacked_by_a_test_of_its_own(name):
    tests = Path(__file__).parent.glob("test_*.py")
    assert any(f"def test_{name}_" in path.read_text(encoding="utf-8") for path in tests)


@pytest.mark.parametrize("name", sorted(RULES.keys() & INSTANCES.keys()))
def test_a_rule_takes_no_false_goal_to_true_premises(name):
    attack(name, RULES[name], wanted=10)


@pytest.mark.parametrize("name", ["cut", "generalisation", "induction", "monotonicity", "termwise", "theorem"])
def test_a_rule_that_forgets_its_first_premise_is_caught(name):
    with pytest.raises(AssertionError):
        attack(name, lambda *args, **named: RULES[name](*args, **named)[1:], wanted=100)


class Stranger(Expr):
    """A kind of node that no rule knows. It stands for a call."""

    name: str
    args: tuple[Expr, ...]


OTHER = {
    f"unknown {name}": other
    for cycle in (["floor", "abs", "sign", "sqrt"], ["sum", "prod"], ["max", "min"])
    for name, other in pairwise([*cycle, cycle[0]])
}


def disguised(node):
    match node:
        case Call("floor" | "abs" as name, args):
            return Stranger(f"unknown {name}", args)
        case Call("sign" | "sqrt" | "max" as name, args):
            return Call(f"unknown {name}", args)
        case Fold(kind, loops, body) if kind != "all":
            return Fold(f"unknown {kind}", loops, body)
    return node


def reinterpreted(node):
    """What was disguised comes back as something else."""
    match node:
        case Stranger(name, args) | Call(name, args):
            return Call(OTHER.get(name, name), args)
        case Fold(kind, loops, body):
            return Fold(OTHER.get(kind, kind), loops, body)
    return node


def throughout(change, value):
    """The value with a change made to every node of every tree in it."""
    inner = partial(throughout, change)
    match value:
        case Expr():
            return change(value.map(inner))
        case dict():
            return {key: inner(entry) for key, entry in value.items()}
        case list() | tuple():
            return getattr(type(value), "_make", tuple)(map(inner, value))
        case Goal() | Consequence() | Problem():
            return replace(
                value, **{each.name: inner(getattr(value, each.name)) for each in fields(value) if each.init}
            )
    return value


@pytest.mark.parametrize("name", sorted(RULES.keys() & INSTANCES.keys()))
def test_a_rule_assumes_nothing_of_a_node_a_fold_or_a_function_that_it_does_not_know(name):
    """It must refuse, or do what is right whatever they mean."""
    for draw, known, moving, arguments in islice(instances(name, "unknown"), 25):
        if (strange := throughout(disguised, known)) == known:
            continue
        premises = premises_of(RULES[name], strange, throughout(disguised, arguments), REFUSALS)
        if premises is not None:
            goal, *premises = throughout(reinterpreted, (strange, *premises))
            for point in false_points(goal, draw, as_typed=name == "opening"):
                assert any(may_fail_near(premise, point, moving) for premise in premises), goal


@pytest.mark.parametrize("text", ["floor(x)", "sign(x)", "sum(k for k in range(n))", "max(k for k in range(n))"])
def test_what_no_rule_knows_is_no_term_has_no_normal_form_and_opens_no_proof(text):
    known = read(f"0*{text} == 0")
    strange = throughout(disguised, known)
    for problem, is_known in ((known, True), (strange, False)):
        goal = Goal(problem.claim, problem.hypotheses)
        assert (premises_of(RULES["opening"], goal, {"problem": problem}, REFUSALS) is not None) is is_known
    assert sort_of(known.claim)
    with pytest.raises(Unsupported):
        sort_of(strange.claim)
    with pytest.raises(Unsupported):
        scope_of(()).normal(strange.claim.left)
