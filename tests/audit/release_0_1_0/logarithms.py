"""A check file as release 0.1.0 took it, with every declaration and option. It must run as it is: never edit it."""

import mpmath
import numpy as np

import mfproofs as mf

paper = mf.Paper(
    "On logarithms",
    about="A small audit.",
    assume=["x > 0", "w in reals(n)"],
    let={"gap(u)": "u - 1 - log(u)"},
    random={"X": "Poisson(x)"},
)

lemma = paper.result("Lemma 1", statement="The tangent lies above.", idea="Concavity.", remark="Not strictly.")
tangent = lemma.erratum(
    "tangent",
    printed="gap(x) > 0",
    corrected=mf.Claim("gap(y) >= 0", assume="y > 0"),
    about="The gap is 0 at 1.",
    in_statement=True,
)
lemma.claim("neighbour", "gap(x) >= 0", without=["x > 0", "X"], expect="refuted")
lemma.figure("The gap", lambda: {"data": [{"y": [0.19, 0, 0.31]}]}, caption="At 1/2, 1 and 2.")

theorem = paper.result("Theorem 2", let={"mean": "E(X)"})
theorem.claim("mean", "log(mean) <= x - 1", using=tangent, timeout=30)
theorem.claim("alone", "x**2 >= 0", standalone=True, kind="gap", rests_on="Lemma 1")
theorem.code("code", lambda w: np.sum(w**2), "w @ w", matching={"examples": 20, "seed": 1})
theorem.experiment("rate", "It is small.", lambda: mf.measure_rate(lambda n: mpmath.log1p(1 / mpmath.mpf(n)), "O(1/n)"))
theorem.erratum(
    "value",
    printed=mf.Experiment("It is 1.", lambda: mf.compare_values(lambda x: mpmath.log(x), "1", at={"x": 2})),
    corrected=mf.Experiment("It is log 2.", lambda: mf.compare_values(lambda x: mpmath.log(x), "log(2)", at={"x": 2})),
    kind="extraction",
)
theorem.argument("rest", "The rest is plain.", rests_on=[lemma, "mean"])
