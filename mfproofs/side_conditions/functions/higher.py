"""The equations of `theories/higher.toml` that bring a function's order nearer to a standard one."""

from collections.abc import Iterator
from fractions import Fraction

from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.side_conditions.citing import about
from mfproofs.terms.tree import ONE, ZERO, Call, Expr, Num, is_call

_MOST_STEPS = 12
_HALF = Fraction(1, 2)


def equations_for(term: Call) -> Iterator[Instance]:
    """Instances whose left side may be the term, the best first. Its arguments are normal forms."""
    match term:
        case Call("lambertw", (x,)):
            yield from (about("lambertw", "of_product", x=y) for y in _exponents(read(x)))
        case Call("zeta", (Num(k),)) if k in range(3, _MOST_STEPS) and k not in (4, 6):
            yield about("zeta", "by_polygamma", k=k)
        case Call("besseli" | "besselk" as name, (nu, x)):
            yield from _bessel(name, read(nu), x)
        case Call("gammaincc", (a, x)):
            if x is ZERO:
                yield about("gammaincc", "at_zero", a=a)
            if read(a).number in (_HALF, 1):
                yield about("gammaincc", "of_low_order", x=x)
            if _steps_down(a):
                yield about("gammaincc", "shift_down", a=a, x=x)
        case Call("betainc", (a, b, x)):
            yield from _incomplete_beta(a, b, x)


def _exponents(x: Poly) -> Iterator[Expr]:
    """The values `y` for which `x` may be `y*exp(y)`."""
    if len(x) == 1:
        [(monomial, coefficient)] = x
        others = [(atom, power) for atom, power in monomial if not is_call(atom, "exp")]
        if len(others) < len(monomial):
            yield (Poly.product(others) * coefficient).tree


def _steps_down(order: Expr) -> bool:
    return 1 <= read(order).offset < _MOST_STEPS


def _bessel(name: str, nu: Poly, x: Expr) -> Iterator[Instance]:
    """The standard orders are those whose constant part lies in [0, 2)."""
    if name == "besseli" and x is ZERO:
        yield about(name, "at_zero", nu=nu.tree)
    if nu.number in (_HALF, -_HALF):
        yield about(name, "of_half_order", x=x)
    if ((nu - nu.offset) or nu).primitive()[0] < 0:
        yield about(name, "opposite_order", nu=nu.tree, x=x)
    if 2 <= nu.offset < _MOST_STEPS or nu.number == 1 + _HALF:
        yield about(name, "shift_down", nu=nu.tree, x=x)
    if -_MOST_STEPS < nu.offset < 0:
        yield about(name, "shift_up", nu=nu.tree, x=x)


def _incomplete_beta(a: Expr, b: Expr, x: Expr) -> Iterator[Instance]:
    if x in (ZERO, ONE):
        yield about("betainc", "at_the_ends", a=a, b=b)
    if ONE in (a, b):
        yield about("betainc", "of_low_order", a=a if b is ONE else b, x=x)
    if (moving := read(x) - read(x).offset) and moving.primitive()[0] < 0:
        yield about("betainc", "reflection", a=a, b=b, x=x)
    for key, order in (("shift_first", a), ("shift_second", b)):
        if _steps_down(order):
            yield about("betainc", key, a=a, b=b, x=x)
