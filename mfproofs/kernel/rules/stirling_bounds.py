"""Stirling's series, as bounds on `loggamma` and its derivatives.

At every positive argument, the error of cutting one of these series short has the sign of the first term left out.
That follows from Binet's integral (NIST Digital Library of Mathematical Functions, 5.11(ii)).
"""

from fractions import Fraction
from math import factorial

from flint import fmpq

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.goals import Goal, require
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.functions import log
from mfproofs.terms.tree import HALF, PI, Expr, Rel, add, call


def envelope(order: int, x: Expr, terms: int) -> Rel:
    """For `x > 0`: a positive gap between `polygamma(order, x)` and its series up to so many Bernoulli numbers.

    The order -1 stands for `loggamma`.

    >>> from mfproofs.language.text import to_text
    >>> from mfproofs.terms.tree import Sym
    >>> to_text(envelope(-1, Sym("x"), 0))
    'loggamma(x) - ((x - 1/2)*log(x) - x + log(2*pi)/2) > 0'
    """
    require(order >= -1 and terms >= 0)
    sign = 1 if order % 2 else -1
    if order < 0:
        leading = (x - HALF) * log(x) - x + log(2 * PI) / 2
    else:
        first = sign * factorial(order - 1) / x**order if order else log(x)
        leading = first + Fraction(sign * factorial(order), 2) / x ** (order + 1)
    series = leading + add(sign * _coefficient(order, k) / x ** (2 * k + order) for k in range(1, terms + 1))
    value = call("loggamma", x) if order < 0 else call("polygamma", order, x)
    return (value - series if sign * _coefficient(order, terms + 1) > 0 else series - value) > 0


@rule
def stirling_bound(goal: Goal, context: Context, order: int, x: Expr, terms: int) -> Premises:
    """x > 0 ⊢ the error of Stirling's series has the sign of the first term left out."""
    require(goal.claim is envelope(order, x, terms) and context.holds(x > 0))
    return ()


def _coefficient(order: int, k: int) -> Fraction:
    bernoulli = fmpq.bernoulli(2 * k)
    return Fraction(int(bernoulli.p) * factorial(2 * k + order - 1), int(bernoulli.q) * factorial(2 * k))
