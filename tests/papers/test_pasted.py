"""LaTeX in `prove` and `derive`."""

import pytest

import mfproofs as mf

ALIGN = r"""
\begin{align*}
  \sum_{i=1}^n (x_i - m)^2 &= \sum_{i=1}^n x_i^2 - 2m \sum_{i=1}^n x_i + n m^2 \label{eq:a} \\
                           &\ge \sum_{i=1}^n x_i^2 - 2m \sum_{i=1}^n x_i .
\end{align*}"""


@pytest.mark.parametrize(
    ("true", "old", "new", "scope"),
    [
        (ALIGN, "n m^2", "m^2", {}),
        (ALIGN, r"\ge", r"\le", {}),
        (r"$\frac{a+b}{2} \geq \sqrt{ab}$", "{2}", "{3}", {"assume": r"$a, b > 0$"}),
        (r"e^{x} \ge 1 + x", "1", "2", {}),
        (r"x > 1 \implies x^2 > x", "> 1", "> 0", {}),
        (r"x^2 \ge x \quad \text{for $x \ge 1$}", "1", "0", {}),
        (r"Let $f(x) = x^2$. Then \[ f(2y) = 4 f(y) \]", "4", "2", {}),
        (r"\newcommand{\sq}[1]{(#1)^2} \sq{a - b} \ge 0", r"\ge", ">", {}),
        (r"\gamma \lambda \ge 0", r"\ge", r"\le", {"assume": ["gamma > 0", "lambda > 0"]}),
        (r"\nabla_x (x^\top A x) = 2Ax", "2", "", {"assume": "A in symmetric(n)"}),
        (r"\mu^2 \le 1", "1", r"\frac12", {"let": {r"\mu": r"\sin t"}}),
        (r"\int_0^1 x^2 \, dx = \frac13", "13", "12", {}),
        (r"\int \cos x \, dx = \sin x + C", r"\sin", r"-\sin", {}),
        (r"\sum_{k=0}^\infty 2^{-k} = 2", "=0", "=1", {}),
        (r"\lim_{n \to \infty} \frac{n + 1}{n} = 1", "n + 1", "2n", {}),
        (r"\sup_{x \in \R} (2x - x^2) = 1", "2x", "4x", {}),
        (r"\E[(X - c)^2] = \E[X^2] - 2c \E[X] + c^2", "2c", "c", {}),
        (r"Let $X \sim \mathcal{N}(0, 1)$. Then $\E[X^4] = 3$", "3", "1", {}),
        (r"Let $f$ be convex. Then \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \]", "convex", "concave", {}),
        ("eta*L <= 1", "<=", "<", {"assume": r"L > 0, \eta \le 1/L"}),
    ],
)
def test_pasted_latex_is_proved_and_its_false_neighbour_refuted(true, old, new, scope):
    assert mf.prove(true, **scope).verdict == "proved"
    assert mf.prove(true.replace(old, new), **scope).verdict == "refuted"


def test_derive_takes_latex(run):
    assert run("derive", r"\frac{d}{dx} x^3").stdout.strip() == "3*x**2"
    assert str(mf.derive(r"\frac{\partial}{\partial x_i} \sum_{j=1}^n x_j^2")) == "2*x[i]"


@pytest.mark.parametrize(
    ("claim", "assume", "cause"),
    [
        (r"\foo{x} = 1", (), r"`\\foo` is not known"),
        (r"\operatorname{lcm}(x) \le x^2", (), "no known meaning"),
        (r"x^2 \ge x", r"x \in S", "says of x"),
        (r"x > 0 \iff x^2 > 0", (), "no other logic"),
        (r"\frac{a}{b}", (), "states no equation"),
        ("\frac{a}{b} = \beta", (), "raw string"),
        (r"\def\a{\a} \a = 1", (), "without end"),
    ],
)
def test_what_cannot_be_stated_exactly_is_refused(claim, assume, cause):
    with pytest.raises(mf.ClaimError, match=cause):
        mf.prove(claim, assume)
