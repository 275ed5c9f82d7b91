"""Invented trees: wherever one is defined, its normal form is defined and has the same value."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.budgets import attempt
from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.digits import Digits
from mfproofs.evaluation.numbers.system import Gap, Truth
from mfproofs.evaluation.points import certain_truth, evaluate
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.language.reader import read
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of

ASSUME = [
    "n in integers, n >= 1, i in range(n), m in range(n), p > 0",
    "all(A[k, l] == A[l, k] for k in range(n) for l in range(n))",
    "all(s[k]**2 == 1 for k in range(n))",
    "all(w[k] > 0 for k in range(n))",
    "sum(w[k] for k in range(n)) == 1",
]
UNARY = "exp log sqrt abs sign floor sin cos atan tanh sigmoid softplus erf gamma loggamma digamma logit".split()  # noqa: SIM905
NUMBERS = st.sampled_from([Fraction(k, 2) for k in (0, 1, 2, -2, 4, -1, 3, -3, 5)])


@st.composite
def terms(draw, depth, indices=("i", "m")):
    index = lambda: draw(st.sampled_from(indices[::-1]))  # noqa: E731
    inner = lambda: draw(terms(depth - 1, indices))  # noqa: E731
    relation = lambda: draw(st.sampled_from(["!=", "<", "<=", ">", ">=", "=="]))  # noqa: E731
    kind = draw(st.sampled_from("ffff++***/^cgg?m")) if depth else "leaf"
    if kind == "leaf":
        entries = [f"x[{index()}]", f"A[{index()}, {index()}]", f"s[{index()}]", f"w[{index()}]", index()]
        return draw(st.sampled_from([*entries, *entries, f"delta({index()}, {index()})", "y", "p", "n", "2", "1/2"]))
    if kind == "f":
        new = "abcdef"[len(indices)]
        ends = ["n", "n", "n", index(), f"{index()} + 1, n", f"{index()} + 1", "1, n", "n - 1", "n + 1", "2"]
        where = draw(st.sampled_from(["", "", f" if {new} {relation()} {index()}", f" if x[{new}] {relation()} 0"]))
        fold = draw(st.sampled_from(["sum"] * 5 + ["prod", "max"]))
        body = draw(terms(depth - 1, (*indices, new)))
        return f"{fold}({body} for {new} in range({draw(st.sampled_from(ends))}){where})"
    return {
        "+": lambda: f"({inner()} {draw(st.sampled_from('+-'))} {inner()})",
        "*": lambda: f"({inner()} * {inner()})",
        "/": lambda: f"({inner()} / {inner()})",
        "^": lambda: f"({inner()})**({draw(st.sampled_from(['2', '3', '-1', '1/2', '-3/2', 'p', 'y', 'n', index()]))})",
        "c": lambda: f"({inner()} if {index()} {relation()} {index()} else {inner()})",
        "?": lambda: f"({inner()} if {inner()} {relation()} 0 else {inner()})",
        "g": lambda: f"{draw(st.sampled_from(UNARY))}({inner()})",
        "m": lambda: f"{draw(st.sampled_from(['max', 'min', 'xlogy', 'binomial']))}({inner()}, {inner()})",
    }[kind]()


@st.composite
def points(draw):
    n = draw(st.integers(1, 4))
    row = lambda values: draw(st.lists(values, min_size=n + 3, max_size=n + 3))  # noqa: E731
    square, weights = [row(NUMBERS) for _ in range(n + 3)], row(st.integers(1, 3))
    matrix = [
        [square[min(k, l)][max(k, l)] if max(k, l) < n else square[k][l] for l in range(n + 3)] for k in range(n + 3)
    ]
    return {
        "n": n,
        "i": draw(st.integers(0, n - 1)),
        "m": draw(st.integers(0, n - 1)),
        "y": draw(NUMBERS),
        "p": draw(NUMBERS.filter(lambda value: value > 0)),
        "x": row(NUMBERS),
        "A": matrix,
        "s": row(st.sampled_from([1, -1]))[:n] + row(NUMBERS)[:3],
        "w": [Fraction(weight, sum(weights[:n])) for weight in weights[:n]] + row(NUMBERS)[:3],
    }


def agrees(text, samples):
    """Asserts that lowering and the normal form keep the value, and that the conditions ensure that there is one."""
    with attempt(300_000):
        try:
            problem = read(text, ASSUME, statement=False)
            lower = lowered(problem.claim, problem)
            form = scope_of(lowered_facts(problem)).normal(bare(lower)).tree
        except (ClaimError, Unsupported):
            return
        for point in samples:
            value = evaluate(problem.claim, point, Digits(60))
            granted = certain_truth(conditions(lower), point, None)
            assert granted is not Truth.UNDEFINED
            if granted is Truth.HOLDS:
                assert value is not Gap.UNDEFINED
                simpler = evaluate(form, point, Digits(60))
                if Gap.UNKNOWN not in (value, simpler) and (
                    simpler is Gap.UNDEFINED or abs(simpler - value) > 1e-25 * (1 + abs(value))
                ):
                    assert certain_truth(are_close(form, problem.claim), point, None) in (Truth.HOLDS, Truth.UNKNOWN)


def are_close(one, other):
    """Rounding can mislead at a jump, so a disagreement counts only if balls are sure of it."""
    return (one - other) ** 2 < Fraction(1, 10**60)


@settings(max_examples=150)
@given(terms(4), st.lists(points(), min_size=3, max_size=3))
def test_the_normal_form_keeps_the_value(text, samples):
    agrees(text, samples)


@settings(max_examples=80)
@given(
    terms(3),
    st.sampled_from(["x[i]", "y", "x[i], x[m]", "A[i, m]", "y, y", "p"]),
    st.lists(points(), min_size=3, max_size=3),
)
def test_a_derivative_agrees_with_taylor_arithmetic(text, variables, samples):
    agrees(f"diff({text}, {variables})", samples)
