"""`prove`, `derive` and the start of the program, timed beside SymPy.

Both sides are warm, and neither has met the claim before: each repeat uses new names for the variables.
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import sympy

import mfproofs as mf

# x is real, u and v are positive. A false one is there to be refuted.
EQUATIONS = [
    "(x + u)**4 == x**4 + 4*x**3*u + 6*x**2*u**2 + 4*x*u**3 + u**4",
    "1/u - 1/(u + v) == v/(u*(u + v))",
    "1/(1 + exp(-x)) + 1/(1 + exp(x)) == 1",
    "log(u*v**2) == log(u) + 2*log(v)",
    "cosh(x)**2 - sinh(x)**2 == 1",
    "sin(3*x) == 3*sin(x) - 4*sin(x)**3",
    "tanh(x) == (exp(x) - exp(-x))/(exp(x) + exp(-x))",
    "gamma(u + 2) == u*(u + 1)*gamma(u)",
    "diff(log(1 + exp(x)), x, x) == exp(x)/(1 + exp(x))**2",
    "diff(exp(-x**2/(2*u))/sqrt(u), u) == diff(exp(-x**2/(2*u))/sqrt(u), x, x)/2",
    "diff(u**u, u) == u**u*(1 + log(u))",
    "diff(erf(x), x) == 2*exp(-x**2)/sqrt(pi)",
    "sqrt(u + 1) - sqrt(u) == 1/(sqrt(u + 1) + sqrt(u))",
    "(x + u)**2 == x**2 + u**2",
    "log(u + v) == log(u) + log(v)",
    "diff(u*log(u/v), v) == u/v",
    "exp(x*u) == exp(x)*exp(u)",
]
LIMITS = [
    "limit((1 + u/x)**x, x, oo) == exp(u)",
    "limit((1 - cos(x))/x**2, x, 0) == 1/2",
    "limit(x*(sqrt(x**2 + u) - x), x, oo) == u/2",
    "limit(log(1 + u*x)/sin(v*x), x, 0) == u/v",
    "limit(x**2*exp(-u*x), x, oo) == 0",
    "limit((exp(x) - 1 - x)/(x*atan(x)), x, 0) == 1/2",
    "limit(gamma(x + 1/2)/(sqrt(x)*gamma(x)), x, oo) == 1",
    "limit(x*exp(x**2)*erfc(x), x, oo) == 1/sqrt(pi)",
    "limit((2**x + 7**x)**(1/x), x, oo) == 7",
    "limit(log(x + exp(x))/x, x, oo) == 2",
]


def rows():
    """(job, beside, target, our seconds, their seconds) for each benchmark."""
    ours, theirs = medians(_proving, 3)
    yield (
        "`prove`, warm, on claims that SymPy decides too",
        "SymPy's `simplify`, `equals`, `limit`",
        "2 times as fast",
        ours,
        theirs,
    )
    yield "`derive`: gradient and Hessian", "SymPy's `diff(...).doit()`", "5 times as fast", *medians(_deriving, 1)
    program, beside = str(Path(sys.executable).with_name("mfproofs")), "`import sympy`"
    theirs = _command(sys.executable, "-c", "import sympy")
    yield (
        '`mfproofs prove "exp(x) >= 1 + x"`, cold',
        beside,
        "at most 2.5 times as slow",
        _command(program, "prove", "exp(x) >= 1 + x"),
        theirs,
    )
    yield "`mfproofs --help`", beside, "2 times as fast", _command(program, "--help"), theirs
    yield "`import mfproofs`", beside, "2 times as fast", _command(sys.executable, "-c", "import mfproofs"), theirs


def timed(job):
    """What a job returns, and its seconds on the clock: ours run in a child process."""
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def medians(measure, repeats):
    """Our seconds and theirs, after a first run that warms both sides."""
    _, *runs = (measure(repeat) for repeat in range(repeats + 1))
    return map(statistics.median, zip(*runs, strict=True))


def _command(*words):
    return statistics.median(timed(lambda: subprocess.run(words, check=True, capture_output=True))[1] for _ in range(7))


def _proving(repeat):
    x, u, v = names = [f"{letter}{repeat}" for letter in "xuv"]
    symbols = {x: sympy.Symbol(x, real=True), u: sympy.Symbol(u, positive=True), v: sympy.Symbol(v, positive=True)}
    ours = theirs = 0
    for template in EQUATIONS + LIMITS:
        claim = re.sub(r"\b[xuv]\b", rf"\g<0>{repeat}", template)
        result, seconds = timed(lambda: mf.prove(claim, [f"{name} > 0" for name in names[1:] if name in claim]))  # noqa: B023
        answer, other = timed(lambda: _by_sympy(claim, symbols))  # noqa: B023
        if answer is not None:
            assert result.verdict == ("proved" if answer else "refuted"), claim
            ours, theirs = ours + seconds, theirs + other
    return ours, theirs


def _by_sympy(claim, symbols):
    left, right = (sympy.sympify(side, symbols) for side in claim.split("=="))
    return left == right or sympy.simplify(left - right) == 0 or left.equals(right)


def _deriving(repeat):
    psi, p, q = (f"{name}{repeat}" for name in ("psi", "p", "q"))
    pair = f"same(k, l)*edge(k, l, {p}) + (1 - same(k, l))*edge(k, l, {q})"
    let = {
        "same(k, l)": f"{psi}[k]*{psi}[l] + (1 - {psi}[k])*(1 - {psi}[l])",
        "edge(k, l, r)": "A[k, l]*log(r/(1 - r)) + log(1 - r)",
        "ell": f"sum({pair} for k in range(n) for l in range(n) if k != l)/2"
        f" - sum({psi}[k]*log(2*{psi}[k]) + (1 - {psi}[k])*log(2*(1 - {psi}[k])) for k in range(n))",
    }
    assume = f"A in symmetric(n), {psi} in reals(n), 0 < {psi} < 1, 0 < {q} < {p} < 1, i in range(n), m in range(n)"
    ours = timed(
        lambda: [
            mf.derive(f"diff(ell, {', '.join(by)})", assume, let) for by in _orders(f"{psi}[i]", f"{psi}[m]", p, q)
        ]
    )
    return ours[1], timed(lambda: _derivatives_by_sympy(sympy.IndexedBase(psi), *sympy.symbols([p, q])))[1]


def _orders(entry, other, p, q):
    """The variables of each block of the gradient and of the Hessian."""
    return [(entry,), (p,), (q,), (entry, other), (entry, p), (entry, q), (p, p), (q, q), (p, q)]


def _derivatives_by_sympy(psi, p, q):
    A, (n, i, m, k, l), log = sympy.IndexedBase("A"), sympy.symbols("n i m k l", integer=True), sympy.log
    same = psi[k] * psi[l] + (1 - psi[k]) * (1 - psi[l])
    within, across = (A[k, l] * log(r / (1 - r)) + log(1 - r) for r in (p, q))
    pair = (1 - sympy.KroneckerDelta(k, l)) * (same * within + (1 - same) * across)
    entropy = sympy.Sum(psi[k] * log(2 * psi[k]) + (1 - psi[k]) * log(2 * (1 - psi[k])), (k, 0, n - 1))
    ell = sympy.Sum(pair, (k, 0, n - 1), (l, 0, n - 1)) / 2 - entropy
    return [ell.diff(*by).doit() for by in _orders(psi[i], psi[m], p, q)]
