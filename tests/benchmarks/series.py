"""`prove` on series, timed beside SymPy's `summation`, on the claims that both decide.

Both sides are warm, and neither has met the claim before: each repeat uses new names for the variables.
"""

import re
from functools import partial

import sympy
from symbolic import medians, timed

import mfproofs as mf

# The term, its first index, and the sum. x is real, u is positive, and q lies in (0, 1). A false one is to be refuted.
SERIES = [
    ("k**2*q**k", 0, "q*(1 + q)/(1 - q)**3"),
    ("(2*k + 1)*q**(2*k)", 0, "(1 + q**2)/(1 - q**2)**2"),
    ("q**k/(k + 2)", 0, "-(q + log(1 - q))/q**2"),
    ("k**3*u**k/factorial(k)", 0, "(u**3 + 3*u**2 + u)*exp(u)"),
    ("u**k/factorial(k + 2)", 0, "(exp(u) - 1 - u)/u**2"),
    ("(-1)**k*x**(2*k + 1)/factorial(2*k + 1)", 0, "sin(x)"),
    ("u**(2*k)/factorial(2*k + 1)", 0, "sinh(u)/u"),
    ("q**(2*k + 1)/(2*k + 1)", 0, "atanh(q)"),
    ("k*exp(-u*k)", 1, "exp(u)/(exp(u) - 1)**2"),
    ("binomial(2*k, k)/8**k", 0, "sqrt(2)"),
    ("1/(k*(k + 3))", 1, "11/18"),
    ("1/((k + u)*(k + u + 1))", 0, "1/u"),
    ("1/(k**2*(k + 1))", 1, "pi**2/6 - 1"),
    ("(-1)**k/(k + 1)**2", 0, "pi**2/12"),
    ("1/(k**2 + 4)", 0, "1/8 + pi/(4*tanh(2*pi))"),
    ("k/factorial(k + 1)", 1, "1"),
    ("k*q**k", 0, "1/(1 - q)**2"),
    ("u**k/factorial(k)", 1, "exp(u)"),
    ("1/(2*k + 1)**2", 0, "pi**2/6"),
    ("(-1)**k/k", 1, "log(2)"),
]


def rows():
    """(job, beside, target, our seconds, their seconds) for each benchmark."""
    yield (
        "`prove`, warm, on series that SymPy sums too",
        "SymPy's `summation`",
        "2 times as fast",
        *medians(_summing, 3),
    )


def _summing(repeat):
    ours = theirs = 0
    for texts in SERIES:
        term, start, value = (re.sub(r"\b[xuqk]\b", rf"\g<0>{repeat}", str(text)) for text in texts)
        ranges = {f"u{repeat}": f"u{repeat} > 0", f"q{repeat}": f"0 < q{repeat} < 1"}
        assume = [fact for name, fact in ranges.items() if name in term]
        result, seconds = timed(
            partial(mf.prove, f"sum({term} for k{repeat} in range({start}, oo)) == {value}", assume)
        )
        answer, other = timed(partial(_by_sympy, term, start, value, repeat))
        if answer is not None:
            assert result.verdict == ("proved" if answer else "refuted"), term
            ours, theirs = ours + seconds, theirs + other
    return ours, theirs


def _by_sympy(term, start, value, repeat):
    """Whether the sum is the value. SymPy's symbols cannot say that q < 1, so it is given the branch that converges."""
    k = sympy.Symbol(f"k{repeat}", integer=True, nonnegative=True)
    symbols = [k, sympy.Symbol(f"x{repeat}", real=True), *sympy.symbols(f"u{repeat} q{repeat}", positive=True)]
    term, value = (sympy.sympify(text, {each.name: each for each in symbols}) for text in (term, value))
    total = sympy.summation(term, (k, int(start), sympy.oo))
    total = total.replace(sympy.Piecewise, lambda first, *_: first[0])
    return None if total.has(sympy.Sum) else total == value or sympy.simplify(total - value) == 0 or total.equals(value)
