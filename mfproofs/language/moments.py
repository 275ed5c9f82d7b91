"""The moments of each law: the mean of a product of powers, logarithms and exponentials of one variable.

A power or an exponential tilts a law into another of its family, at the price of a constant. The mean of what is
left is put together from the cumulants of the tilted law. Parameters that are arrays come written by their entries.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations
from math import comb, perm, prod
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from mfproofs.errors import Unsupported
from mfproofs.terms.entries import at, over, size_of, tabulated
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    Given,
    If,
    Index,
    MatrixOp,
    Member,
    Num,
    add,
    all_of,
    any_of,
    call,
    eq,
    mul,
    ne,
    whole,
)
from mfproofs.terms.work import spend

Kind: TypeAlias = Literal[
    "x**s",
    "log(x)",
    "(1 - x)**s",
    "log(1 - x)",
    "exp(s*x)",
    "exp(s*x**2)",
    "x == s",
    "x > s",
    "prod(x**s)",
    "exp(x @ s @ x)",
]
Item = TypeVar("Item")

MOST_DEGREE = 60
OF_COMPLEMENT: tuple[Kind, ...] = ("(1 - x)**s", "log(1 - x)")


class Factor(NamedTuple):
    """A function of the entry `x` of a variable, with a constant `s`. For a whole vector, `s` is an array."""

    kind: Kind
    entry: tuple[Expr, ...]
    s: Expr


class Integral(NamedTuple):
    """The mean of a product. There is none unless `converges` holds, and then it is `value` if that is defined."""

    value: Expr
    converges: Expr = TRUE


def splits(items: tuple[Item, ...]) -> Iterator[tuple[tuple[Item, ...], tuple[Item, ...]]]:
    """Each part of the items that has the first of them, with the rest. The whole comes last."""
    later = range(1, len(items))
    for count in range(len(items)):
        for chosen in combinations(later, count):
            spend(10)
            yield (items[0], *(items[k] for k in chosen)), tuple(items[k] for k in later if k not in chosen)


def bernoulli(factors: Sequence[Factor], p: Expr) -> Integral:
    """Every other function of a variable that is 0 or 1 is linear in it, so each factor is the variable itself."""
    if any((factor.kind, factor.s) != ("x**s", ONE) for factor in factors):
        raise Unsupported("a function of a variable that is 0 or 1 was not taken value by value")
    return Integral(p)


def graph(factors: Sequence[Factor], p: Array) -> Integral:
    return bernoulli(factors, edge_probability(p, *factors[0].entry))


def edge_probability(p: Array, i: Expr, j: Expr) -> Expr:
    above, below = at(p, i, j), at(p, j, i)
    return If(eq(i, j), ZERO, above if above is below else If(i < j, above, below))


def categorical(factors: Sequence[Factor], phi: Array) -> Integral:
    _totals(factors, "x == s")
    first, *others = dict.fromkeys(factor.s for factor in factors)
    return Integral(mul((at(phi, first), *(call("delta", first, other) for other in others))))


def poisson(factors: Sequence[Factor], rate: Expr) -> Integral:
    k, t, _ = _totals(factors, "x**s", "exp(s*x)", "x == s")
    if values := list(dict.fromkeys(factor.s for factor in factors if factor.kind == "x == s")):
        x, *others = values
        mass = exp(t * x - rate) * rate**x / call("factorial", x) * x ** _natural(k)
        return Integral(If(all_of((whole(x), x >= 0, *(eq(x, other) for other in others))), mass, ZERO))
    tilted = rate if t is ZERO else rate * exp(t)
    moments: list[Expr] = [ONE]
    for n in range(_natural(k)):
        moments.append(tilted * add(comb(n, j) * moments[j] for j in range(n + 1)))
    return Integral(moments[-1] if t is ZERO else exp(tilted - rate) * moments[-1])


def normal(factors: Sequence[Factor], m: Expr, var: Expr) -> Integral:
    """Above a threshold, each power follows from the two before it by parts, with a term at the boundary."""
    k, t, w, _ = _totals(factors, "x**s", "exp(s*x)", "exp(s*x**2)", "x > s")
    thresholds = list(dict.fromkeys(factor.s for factor in factors if factor.kind == "x > s"))
    if isinstance(k, Num) and k.value <= -1 and not thresholds:
        return Integral(ZERO, FALSE)
    squeeze = ONE if w is ZERO else 1 - 2 * w * var
    price: Expr = ONE
    if t is not ZERO or w is not ZERO:
        price = exp((t * m + t**2 * var / 2 + w * m**2) / squeeze) / sqrt(squeeze)
        m, var = (m + t * var) / squeeze, var / squeeze
    n = _natural(k)
    if not thresholds:
        terms = (comb(n, j) * prod(range(1, j, 2)) * m ** (n - j) * var ** (j // 2) for j in range(0, n + 1, 2))
        return Integral(price * add(terms), TRUE if w is ZERO else squeeze > 0)
    c = reduce(partial(call, "max"), thresholds)
    boundary = sqrt(var / (2 * PI)) * exp(-((c - m) ** 2) / (2 * var))
    previous: Expr = ZERO
    current = call("erfc", (c - m) / sqrt(2 * var)) / 2
    for j in range(n):
        previous, current = current, m * current + j * var * previous + c**j * boundary
    return Integral(price * current)


def multivariate_normal(factors: Sequence[Factor], m: Array, cov: Array) -> Integral:
    """Isserlis's theorem, about the mean to which an exponential factor moves the law."""
    if any(factor.kind == "exp(x @ s @ x)" for factor in factors):
        return _squeezed_normal(factors, m, cov)
    _totals(factors, "x**s", "exp(s*x)")
    vectors = [factor.s for factor in factors if isinstance(factor.s, Array)]
    entries = [f.entry[0] for f in factors if f.kind == "x**s" for _ in range(_natural(f.s))]
    shape, beside = (size_of(m),), (m, cov, *vectors, *entries)

    def tilt(k: Expr) -> Expr:
        return add(at(vector, k) for vector in vectors)

    def cumulant(part: tuple[Expr, ...]) -> Expr:
        if len(part) > 1:
            return at(cov, *part) if len(part) == 2 else ZERO
        return at(m, *part) + (over("sum", shape, lambda k: at(cov, *part, k) * tilt(k), beside) if vectors else 0)

    mean = over("sum", shape, lambda k: tilt(k) * at(m, k), beside)
    spread = over("sum", shape * 2, lambda j, k: tilt(j) * at(cov, j, k) * tilt(k), beside)
    return Integral((exp(mean + spread / 2) if vectors else ONE) * _from_cumulants(tuple(entries), cumulant))


def _squeezed_normal(factors: Sequence[Factor], m: Array, cov: Array) -> Integral:
    """A quadratic exponent changes the precision, which must stay definite, and keeps its product with the mean."""
    forms = [factor.s for factor in factors if factor.kind == "exp(x @ s @ x)" and isinstance(factor.s, Array)]
    size, beside = size_of(m), (m, cov, *forms)

    def inverse(matrix: Array) -> Array:
        return tabulated((size, size), lambda *ks: Index(MatrixOp("inv", (matrix,)), ks), beside)

    def times(matrix: Array, vector: Array) -> Array:
        return tabulated(
            (size,), lambda i: over("sum", (size,), lambda k: at(matrix, i, k) * at(vector, k), (*beside, i)), beside
        )

    precision = tabulated(
        (size, size), lambda i, j: at(inverse(cov), i, j) - add(at(s, i, j) + at(s, j, i) for s in forms), beside
    )
    pull = times(inverse(cov), m)
    moved = times(inverse(precision), pull)
    gain = over("sum", (size,), lambda k: at(pull, k) * (at(moved, k) - at(m, k)), beside)
    price = exp(gain / 2) / sqrt(MatrixOp("det", (cov,)) * MatrixOp("det", (precision,)))
    rest = multivariate_normal([f for f in factors if f.kind != "exp(x @ s @ x)"], moved, inverse(precision))
    return Integral(price * rest.value, Member(precision, "positive_definite", (size,)))


def gamma(factors: Sequence[Factor], a: Expr, rate: Expr) -> Integral:
    s, logs, t = _totals(factors, "x**s", "log(x)", "exp(s*x)")
    tilted = rate if t is ZERO else rate - t

    def cumulant(part: tuple[int, ...]) -> Expr:
        return _polygamma(len(part) - 1, a + s) - (log(tilted) if len(part) == 1 else 0)

    price = _rising(a, s) / tilted**s * (ONE if t is ZERO else (rate / tilted) ** a)
    converges = all_of((_stays_positive(a, s), TRUE if t is ZERO else tilted > 0))
    return Integral(price * _from_cumulants((0,) * _natural(logs), cumulant), converges)


def beta(factors: Sequence[Factor], a: Expr, b: Expr) -> Integral:
    s, logs, u, other_logs = _totals(factors, "x**s", "log(x)", "(1 - x)**s", "log(1 - x)")
    return _of_shares([(a, s, logs), (b, u, other_logs)], a + b, TRUE)


def dirichlet(factors: Sequence[Factor], alpha: Array) -> Integral:
    """One case for each way in which the entries can coincide."""
    if tilt := next((factor for factor in factors if factor.kind == "prod(x**s)"), None):
        return _tilted_dirichlet([*factors], tilt, alpha)
    total = over("sum", (size_of(alpha),), lambda k: at(alpha, k), [alpha])
    if any(factor.kind in OF_COMPLEMENT for factor in factors) and len({f.entry for f in factors}) == 1:
        own = at(alpha, *factors[0].entry)
        return beta(factors, own, total - own)

    def by_cases(shares: dict[Expr, list[Factor]], waiting: Sequence[Factor]) -> Integral:
        if not waiting:
            entries = [(at(alpha, k), *_totals(own, "x**s", "log(x)")) for k, own in shares.items()]
            return _of_shares(entries, total, eq(size_of(alpha), 2))
        (k,), rest = waiting[0].entry, waiting[1:]
        result = by_cases(shares | {k: [*shares.get(k, ()), waiting[0]]}, rest)
        for other in () if k in shares else shares:
            same = by_cases(shares | {other: [*shares[other], waiting[0]]}, rest)
            converges = any_of((all_of((eq(k, other), same.converges)), all_of((ne(k, other), result.converges))))
            is_plain = same.converges is result.converges is TRUE
            result = Integral(If(eq(k, other), same.value, result.value), TRUE if is_plain else converges)
        return result

    value, converges = by_cases({}, factors)
    return Integral(value, TRUE if converges is TRUE else any_of((converges, eq(size_of(alpha), 1))))


def _tilted_dirichlet(factors: list[Factor], tilt: Factor, alpha: Array) -> Integral:
    """Powers of all entries move the weights. Where a weight would not stay positive, nothing is said."""
    factors.remove(tilt)
    powers = tilt.s
    assert isinstance(powers, Array)
    moved = tabulated((size_of(alpha),), lambda k: at(alpha, k) + at(powers, k), [alpha, powers])
    value, converges = dirichlet(factors, moved)
    valid = all_of((Fold("all", moved.loops, moved.body > 0), converges))
    return Integral(Given(valid, _beta_function(moved) / _beta_function(alpha) * value))


def _beta_function(weights: Array) -> Expr:
    loops, weight = weights.loops, weights.body
    return Fold("prod", loops, call("gamma", weight)) / call("gamma", Fold("sum", loops, weight))


def uniform(factors: Sequence[Factor], a: Expr, b: Expr) -> Integral:
    if thresholds := [factor.s for factor in factors if factor.kind == "x > s"]:
        c = reduce(partial(call, "max"), thresholds, a)
        value, converges = uniform([factor for factor in factors if factor.kind != "x > s"], c, b)
        return Integral(If(c < b, (b - c) / (b - a) * Given(converges, value), ZERO))
    if (a, b) == (ZERO, ONE) and all(factor.kind != "exp(s*x)" for factor in factors):
        return beta(factors, ONE, ONE)
    s, logs, t = _totals(factors, "x**s", "log(x)", "exp(s*x)")
    if logs is ZERO and (t is not ZERO or is_natural(s)):
        n = _natural(s)
        plain = add(a**j * b ** (n - j) for j in range(n + 1)) / (n + 1)
        tilted = (exp(t * b) * _by_parts(n, b, t) - exp(t * a) * _by_parts(n, a, t)) / (b - a)
        return Integral(plain if t is ZERO else If(eq(t, 0), plain, tilted))
    if t is not ZERO:
        raise Unsupported("the mean of a logarithm times an exponential has no closed form here")
    n = _natural(logs)
    upper, lower = (x ** (s + 1) * _by_parts(n, log(x), s + 1) for x in (b, a))
    if a is ZERO:
        return Integral(upper / b, s > -1)
    at_the_pole = (log(b) ** (n + 1) - log(a) ** (n + 1)) / (n + 1)
    area = (
        at_the_pole if s is -ONE else upper - lower if isinstance(s, Num) else If(eq(s, -1), at_the_pole, upper - lower)
    )
    return Integral(Given(a > 0, area / (b - a)), any_of((a > 0, b < 0, s > -1)))


def is_natural(expr: Expr) -> bool:
    return isinstance(expr, Num) and expr.value.denominator == 1 and 0 <= expr.value <= MOST_DEGREE


def _natural(expr: Expr) -> int:
    if not (isinstance(expr, Num) and is_natural(expr)):
        raise Unsupported(f"of this law, only the powers 0 to {MOST_DEGREE} have a known mean")
    return int(expr.value)


def _totals(factors: Sequence[Factor], *kinds: Kind) -> list[Expr]:
    """The sum of `s` over the factors of each kind. For a logarithm, that is their number."""
    for factor in factors:
        if factor.kind not in kinds:
            raise Unsupported(f"no formula gives the mean of {factor.kind} under this law")
    return [add(factor.s for factor in factors if factor.kind == kind) for kind in kinds]


def _from_cumulants(items: tuple[Item, ...], cumulant: Callable[[tuple[Item, ...]], Expr]) -> Expr:
    """The mean of a product, which is the sum over all partitions of the products of the parts' cumulants."""
    if not items:
        return ONE
    parts = ((cumulant(part), rest) for part, rest in splits(items))
    return add(value * _from_cumulants(rest, cumulant) for value, rest in parts if value is not ZERO)


def _of_shares(shares: Sequence[tuple[Expr, ...]], total: Expr, is_pair: Expr) -> Integral:
    """For different entries of a Dirichlet vector, each with its weight, its power and its number of logarithms.

    If the vector `is_pair`, the logarithm of one entry vanishes like the other entry, which allows that one a lower
    power. The value is analytic in the powers, so its formula still holds wherever it is defined.
    """
    shift = add(s for _, s, _ in shares)

    def cumulant(part: tuple[int, ...]) -> Expr:
        weight, s, _ = shares[part[0]]
        own = _polygamma(len(part) - 1, weight + s) if len(set(part)) == 1 else ZERO
        return own - _polygamma(len(part) - 1, total + shift)

    def converges(k: int) -> Expr:
        (weight, s, _), others = shares[k], len(logs) - logs.count(k)
        alone = _stays_positive(weight, s)
        return any_of((alone, all_of((is_pair, weight + s + others > 0)))) if others and alone is not TRUE else alone

    logs = tuple(k for k, (_, _, count) in enumerate(shares) for _ in range(_natural(count)))
    price = mul(_rising(weight, s) for weight, s, _ in shares) / _rising(total, shift)
    return Integral(price * _from_cumulants(logs, cumulant), all_of(map(converges, range(len(shares)))))


def _by_parts(n: int, x: Expr, rate: Expr) -> Expr:
    """The antiderivative of `x**n * exp(rate*x)`, over `exp(rate*x)`."""
    return add((-1) ** j * perm(n, j) * x ** (n - j) / rate ** (j + 1) for j in range(n + 1))


def _polygamma(order: int, x: Expr) -> Expr:
    return call("polygamma", order, x) if order else call("digamma", x)


def _rising(a: Expr, s: Expr) -> Expr:
    """`gamma(a + s) / gamma(a)`."""
    if is_natural(s):
        return mul(a + j for j in range(_natural(s)))
    if is_natural(-s):
        return 1 / _rising(a + s, -s)
    return call("gamma", a + s) / call("gamma", a)


def _stays_positive(a: Expr, s: Expr) -> Expr:
    return TRUE if isinstance(s, Num) and s.value >= 0 else a + s > 0
