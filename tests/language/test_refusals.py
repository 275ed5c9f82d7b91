"""What the reader refuses, and what it says."""

import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.errors import ClaimError
from mfproofs.language.input_limits import DEPTH
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Sym

ARRAYS = {"assume": "u in reals(n), v in reals(d), A in reals(n, d)"}
RANDOM = {"random": {"X": "Poisson(1)", "z[i]": "Bernoulli(p)"}}


def refusal(claim, **context):
    with pytest.raises(ClaimError) as caught:
        read(claim, **context)
    return str(caught.value)


def underlined(message):
    *_, line, carets = message.split("\n")
    return line[carets.index("^") : len(carets)]


@pytest.mark.parametrize(
    ("claim", "context", "place", "words"),
    [
        ("2x > 0", {}, "2x", "`2*x`"),
        ("(a)(b) > 0", {}, ")(", "`(...)*(...)`"),
        ("log x > 0", {}, "log x", "`log(x)`"),
        ("sin^2(x) <= 1", {}, "2(", "`sin(x)**2`"),
        ("x^2(1 - x) <= 1", {}, "2(", "`2*(...)`"),
        ("x > 1 implies x > 0", {}, "1 implies", "`assume`"),
        ("x > 0", {"assume": "x is positive"}, "x is", "`x > 0`"),
        ("n >= 0", {"assume": "n ∈ ℕ"}, "ℕ", "`n in integers`"),
        ("E[X] > 0", RANDOM, "E[X]", "`E(...)`"),
        ("E(X) > 0", {"random": {"X": "Exponential(1)"}}, "Exponential(1)", "`Exponential(rate=1)`"),
        ("integrate(x, x) > 0", {}, "integrate(x, x)", "integral(f, x, a, b)"),
        ("p(1-q) > 0", {}, "p(1-q)", "`p*(1-q)`"),
        ("sigmod(x) > 0", {}, "sigmod(x)", "Did you mean `sigmoid`"),
        ("log(x, 2) > 0", {}, "log(x, 2)", "log(x)/log(b)"),
        ("λ² ≥ |x|", {}, "|", "abs(x)"),
        ("n! > 0", {}, "!", "factorial(n)"),
        (r"\frac{a}{b} > 0", {}, "\\", "LaTeX"),
        ("x > 0 && y > 0", {}, "&&", "`and`"),
        ("log((x + 1) > 0", {}, "(", "never closed"),
        ("x) > 0", {}, ")", "never opened"),
        ("x[1) > 0", {}, ")", "does not match"),
        ("x + > 0", {}, ">", "missing after `+`"),
        ("x > 0,5", {}, ",", "comma"),
        ("x +\ny +\n3z > 0", {}, "3z", "`3*z`"),
        ("x + 1", {}, "x + 1", "a statement is needed"),
        ("(x > 0)*y > 0", {}, "x > 0", "indicator(x > 0)"),
        ("y == 1 if x > 0 else 0", {}, "y == 1 if x > 0 else 0", "(a if c else b)"),
        ("x < oo", {}, "oo", "limit"),
        ("limit(x, x, x) == 0", {}, "x", "cannot depend"),
        ("x == O(x)", {}, "O(x)", "(n, oo)"),
        ("x == 2*O(x, (x, 0))", {}, "O(x, (x, 0))", "one term"),
        ("x <= O(x, (x, 0))", {}, "O(x, (x, 0))", "equation"),
        ("diff(x, x, 2) > 0", {}, "2", "diff(f, x, x)"),
        ("x[k] > 0", {}, "x[k]", "`k in integers`"),
        ("sum(1 for i in range(a, n)) > 0", {}, "a", "`a in integers`"),
        ("sum(1 for i in range(floor(t))) > 0", {}, "floor(t)", "`t in integers`"),
        ("sum(x_i for i in range(n)) > 0", {}, "x_i", "`x[i]`"),
        ("x[0] > x", {}, "x", "x in reals(n)"),
        ("x[0] > x[0, 1]", {}, "x[0, 1]", "2 here and 1 elsewhere"),
        ("x > 0", {"assume": ["x > 1", "0 < pi < 1"]}, "0 < pi < 1", "In assumption 2: `pi` is a constant"),
        ("x > 0", {"assume": "x, y > 0"}, "x", "`x > 0`"),
        ("x > 0", {"assume": "x in [0, 1]"}, "[0, 1]", "0 <= x <= 1"),
        ("x > 0", {"assume": "x > 0\n-1 < y"}, "0", "comma"),
        ("x > 0", {"assume": "x in reals(0)"}, "x in reals(0)", "at least 1"),
        ("x > 0", {"assume": "x in reals(n), x in reals(d)"}, "x in reals(d)", "length n"),
        ("ones(1/2) > 0", {}, "ones(1/2)", "an integer"),
        ("log(2*pi) > 0", {"assume": "pi in simplex(K)"}, "pi", "the array or the constant"),
        ("diff(t, t) > 0", {"let": {"t": "x"}}, "t", "defined by `let`"),
        ("a > 0", {"let": {"a": "b", "b": "1"}}, "b", "In let `a`: `b` is not defined yet"),
        ("f(1) > 0", {"let": {"f(u)": "f(u)"}}, "f(u)", "not defined yet"),
        ("f(1, 2) > 0", {"let": {"f(u)": "u"}}, "f(1, 2)", "`f(u)`"),
        ("r > 0", {"let": {"r[i]": "i"}}, "r", "`r[i]`"),
        ("x > 0", {"let": {"f(u, u)": "u"}}, "f(u, u)", "distinct"),
        ("x > 0", {"let": {"λ": "1", "lambda": "2"}}, "lambda", "twice"),
        ("1 + norm(u + v) > 0", ARRAYS, "u + v", "length n and `v` is a vector of length d"),
        ("A @ u > 0", ARRAYS, "A @ u", "inner sizes"),
        ("A*v > 0", ARRAYS, "A*v", "`@`"),
        ("trace(A) > 0", ARRAYS, "trace(A)", "square"),
        ("u[0, 0] > 0", ARRAYS, "u[0, 0]", "too many indices"),
        ("max(A[k]) > 0", ARRAYS, "A", "`k in integers`"),
        ("A^T > 0", ARRAYS, "A^T", "`A.T`"),
        ("(u if u > 0 else 0) >= 0", ARRAYS, "u > 0", "all its entries"),
        ("f(v) > 0", {"let": {"f(w)": "1 + u @ w"}, **ARRAYS}, "u @ w", "In let `f(w)`"),
        ("eigenvalues(eye(n)) > 0", {}, "eigenvalues(eye(n))", "only be equated"),
        ("E(z) > 0", RANDOM, "z", "`z[i]`"),
        ("entropy(2*X) > 0", RANDOM, "2*X", "one of the variables"),
        ("E(diff(X, X)) > 0", RANDOM, "X", "is random"),
        ("E(1 - x) > 0", {}, "E(1 - x)", "nothing is `random`"),
        ("x > 0", {"random": {"X": "Normal(0, 2)"}}, "Normal(0, 2)", "`Normal(0, var=2)` or `Normal(0, sd=2)`"),
        ("x > 0", {"random": {"X": "Gamma(a, b)"}}, "Gamma(a, b)", "`Gamma(a, scale=b)`"),
        ("x > 0", {"random": {"X": "Poison(1)"}}, "Poison(1)", "Did you mean `Poisson`"),
        ("x > 0", {"random": {"X": "Poisson(Y)", "Y": "Poisson(1)"}}, "Poisson(Y)", "before it"),
        ("x > 0", {"random": {"X": "Normal(u, cov=A)"}, **ARRAYS}, "A", "a matrix of n by n"),
    ],
)
def test_an_error_shows_the_place_and_the_mend(claim, context, place, words):
    message = refusal(claim, **context)
    assert (underlined(message), words in message) == (place, True), message


@pytest.mark.parametrize(
    "code",
    ['__import__("os")', "x.__class__", "x.real", "(lambda y: y)(1)", "'text'", 'f"{x}"', "(y := 1)", "x[0:2]", "1j"],
)
def test_python_beyond_the_language_is_refused_as_syntax(code):
    assert "^" in refusal(f"{code} == 0")


def test_no_control_character_is_echoed():
    for context in ({"assume": "x \x1b[2J > \x07"}, {"let": {"t\u202e\x9b": "1"}}, {"assume": "2x # \x1b[31m\r"}):
        assert refusal("x > 0", **context).replace("\n", "").isprintable()


def doubling(key, body):
    return {key.format(0): "x + 1"} | {key.format(k): body.format(k - 1) for k in range(1, 41)}


@pytest.mark.parametrize(
    ("claim", "let"),
    [
        ("9**9**9**9 > 0", None),
        ("(10**9000)**9000 > 0", None),
        ("t*t > 0", {"t": "10**9000"}),
        ("x**(10**12) > 0", None),
        ("1e999999999 > 0", None),
        pytest.param(" + ".join(f"{k}e9000" for k in range(200)) + " > 0", None, id="many long numbers"),
        pytest.param("9" * 5000 + " > 0", None, id="digits"),
        ("sum(i for i in range(10**12)) > 0", None),
        ("trace(eye(10**12)) > 0", None),
        pytest.param("(" * 10_000 + "x" + ")" * 10_000 + " > 0", None, id="brackets"),
        pytest.param("-" * 10_000 + "x > 0", None, id="signs"),
        pytest.param("x" + "/x" * 10_000 + " > 0", None, id="quotients"),
        pytest.param("x + " * 10**6 + "x > 0", None, id="length"),
        ("t40 > 0", doubling("t{}", "t{0} + t{0}")),
        ("f40(x) > 0", doubling("f{}(x)", "f{0}(x + 1)*f{0}(2*x)")),
        ("t999 > 0", {"t0": "x"} | {f"t{k}": f"t{k - 1}" for k in range(1, 1000)}),
    ],
)
def test_input_past_a_limit_is_refused_in_few_words(claim, let):
    message = refusal(claim, let=let)
    assert "the limit" in message or "at most" in message
    assert len(message) < 500


@pytest.mark.parametrize("form", ["exp({})", "min(1, {})", "2*({})", "1/({})", "x**({})", "diff({}, x)", "-({})"])
def test_the_deepest_claim_that_is_read_can_be_walked(form):
    text, claim = "x", None
    with suppress(ClaimError):
        for _ in range(DEPTH):
            text = form.format(text)
            claim = read(f"{text} > 0").claim
    assert claim.size > DEPTH / 3
    assert pickle.loads(pickle.dumps(claim)) is claim
    assert "y" in to_latex(substitute(claim, {"x": Sym("y")}))
    assert to_text(claim).endswith("> 0")


def test_a_long_sum_is_flat():
    text = " + ".join(f"{k}*x" for k in range(5000))
    claim = read(text, statement=False).claim
    assert (len(claim.terms), to_text(claim)) == (5000, text)


LEAVES = st.sampled_from(["x", "u", "A", "X", "z", "t", "i", "n", "pi", "oo", "0", "2", "0.5", "'+'", "True"])
FORMS = (
    "{} + {};{}*{};{}/{};{}^{};{} @ {};{}.T;-{};{}[{}];{}[{}, {}];({}, {});{} < {};{} = {};{} in {};{} and {};not {};"
    "{} if {} else {};f({});r[{}];E({});Var({});entropy({});max({});sum({});ones({});det({});diag({});eigenvalues({});"
    "{{{}: {}}};range({});reals({});diff({}, {});limit({}, {}, {});at({}, {}, {});O({}, ({}, {}));Normal({}, cov={});"
    "Graph({});sum({} for i in range({}));all({} for n in range({}) if {});[{} for x in range({})]"
)
TEXTS = st.recursive(
    LEAVES,
    lambda parts: st.builds(
        lambda form, *args: f"({form.format(*args)})", st.sampled_from(FORMS.split(";")), parts, parts, parts
    ),
    max_leaves=9,
)


@settings(max_examples=200)
@given(TEXTS, st.sampled_from(["claim", "side", "let", "assume", "law"]))
def test_any_nesting_of_forms_is_read_or_refused(text, role):
    claim = {"claim": text, "side": f"{text} > 0"}.get(role, "f(u) > 0")
    let = {"t": "x + 1", "r[i]": "i*t", "f(x)": text if role == "let" else "diff(x*x, x)"}
    random = {"X": "Poisson(n)", "z[i]": text if role == "law" else "Dirichlet(u)"}
    with suppress(ClaimError):
        problem = read(claim, ["u in reals(n), A in symmetric(n)", text if role == "assume" else ""], let, random)
        assert to_text(problem.claim)
        assert to_latex(problem.claim)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary() | st.text() | st.just("x > 0"),
    lambda values: st.lists(values) | st.dictionaries(st.text() | st.integers() | st.just("t"), values),
    max_leaves=4,
)


@given(VALUES, st.sampled_from(["claim", "assume", "let", "random"]))
def test_any_python_value_is_read_or_refused_in_printable_words(value, role):
    message = ""
    try:
        read(**{"claim": "x > 0", role: value})
    except ClaimError as error:
        message = str(error)
    assert message.replace("\n", "").isprintable()
