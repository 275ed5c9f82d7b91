"""The entries of the functions: what a new one needs, what it leaves unknown, and what a proof cites."""

import math

import pytest

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.digits import Digits
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.routines import ROUTINES
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.smoothness import smooth
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.monotonicity import End
from mfproofs.kernel.signs import ANY, signs
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.printing.to_sympy import to_sympy
from mfproofs.provers import rules
from mfproofs.provers.decide import decide
from mfproofs.terms.operators import OPERATORS
from mfproofs.terms.tree import FALSE, TRUE, ZERO, Call, Sym, call
from mfproofs.theories import library
from mfproofs.theories.functions import function_named

x = Sym("x")


@pytest.fixture
def add_function(monkeypatch):
    """Adds a function by a line among the operators and an entry in a theory."""

    def add(name, **entry):
        monkeypatch.setitem(OPERATORS[Call], name, OPERATORS[Call]["min" if "parameters" in entry else "exp"])
        monkeypatch.setitem(library.tables("elementary"), name, {"source": "A test", **entry})

    yield add
    function_named.cache_clear()


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("sinh(asinh(x)) == x", "cosh(asinh(x)) == x", ()),
        ("diff(asinh(x), x) == 1/sqrt(1 + x**2)", "diff(asinh(x), x) == 1/(1 + x**2)", ()),
        ("asinh(x) <= x", "asinh(x) <= x - x**3/6", "x >= 0"),
        ("asinh(x) == log(2*x) + O(1/x**2, (x, oo))", "asinh(x) == log(2*x) + O(1/x**3, (x, oo))", ()),
        ("asinh(1) < 0.8814", "asinh(1) < 0.8813", ()),
        ("x/(1 + x) <= log1p(x)", "x/(1 + x) < log1p(x)", "x > -1"),
        ("log1p(x) == x - x**2/2 + O(x**3, (x, 0))", "log1p(x) == x + x**2/2 + O(x**3, (x, 0))", ()),
    ],
)
def test_a_function_with_a_definition_is_known_through_it(separates, true, false, assume):
    separates(true, false, assume)


@pytest.mark.parametrize("name", ["asinh", "log1p"])
def test_such_a_function_is_evaluated_and_printed_without_a_routine(name, monkeypatch):
    monkeypatch.delitem(ROUTINES, name)
    applied = read(f"{name}(x)", statement=False).claim
    for numbers in (FLOATS, Digits(30), Balls(64)):
        assert float(evaluate(applied, {"x": 3}, numbers)) == pytest.approx(getattr(math, name)(3))
    assert to_text(applied) == f"{name}(x)"
    assert name in to_latex(applied)
    assert float(to_sympy(applied).subs("x", 3)) == pytest.approx(getattr(math, name)(3))


def test_two_lines_of_data_add_a_function(add_function, separates):
    add_function("exp_less_1", domain="True", analytic="True", definition="exp(x) - 1")
    separates("exp_less_1(x) >= x", "exp_less_1(x) > x")
    separates("diff(exp_less_1(x), x) == 1 + exp_less_1(x)", "diff(exp_less_1(x), x) == exp_less_1(x)")


def test_what_an_entry_leaves_out_is_not_known(add_function):
    add_function("stairs", domain="True", derivative="0")
    jumping = call("stairs", x)
    assert signs(jumping, lambda _: ANY) == ANY
    assert smooth(jumping, x) is FALSE
    with pytest.raises(Inapplicable, match="may jump"):
        rules.monotonicity(Goal(jumping <= call("stairs", 0), (x >= 0,)), x, End(-1, ZERO), ())


def test_a_derivative_is_known_by_the_last_argument_alone(add_function):
    add_function("scaled", parameters=["a", "x"], domain="True", analytic="True", derivative="a")
    assert smooth(call("scaled", 2, x), x) is TRUE
    assert smooth(call("scaled", x, 2), x) is FALSE


def test_a_function_without_an_entry_is_refused():
    with pytest.raises(Unsupported):
        function_named("airy")


@pytest.mark.parametrize(
    ("claim", "assume", "cited"),
    [
        ("diff(atan(x), x) == 1/(1 + x**2)", (), "trigonometric.atan"),
        ("erfc(x) < erfc(y)", "x > y", "special.erfc.trend"),
        ("gamma(x + 1) == x*gamma(x)", "x > 0", "special.loggamma.shift_down"),
        ("sin(2*x) == 2*sin(x)*cos(x)", (), "trigonometric.sin.addition"),
        ("sum(binomial(n, k) for k in range(n + 1)) == 2**n", (), "sums.binomial_theorem"),
        ("digamma(x) < log(x) - 1/(2*x)", "x > 0", "special.polygamma.stirling"),
    ],
)
def test_a_proof_cites_what_it_takes_from_the_theories(claim, assume, cited):
    assert cited in {used.name for used in decide(read(claim, assume)).proof.relies_on}
