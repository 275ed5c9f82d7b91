"""The few functions that the algebra itself builds on. What is known of each function is in `theories/`."""

from mfproofs.terms.tree import TRUE, Expr, Num, Operand, all_of, any_of, call, eq, ne, whole


def exp(x: Operand) -> Expr:
    return call("exp", x)


def log(x: Operand) -> Expr:
    return call("log", x)


def sqrt(x: Operand) -> Expr:
    return call("sqrt", x)


def power_domain(base: Expr, exponent: Expr) -> Expr:
    """Exactly where `base**exponent` is defined."""
    if isinstance(exponent, Num):
        if exponent.value.denominator == 1:
            return TRUE if exponent.value >= 0 else ne(base, 0)
        return base >= 0 if exponent.value > 0 else base > 0
    return any_of((base > 0, all_of((eq(base, 0), exponent >= 0)), all_of((base < 0, whole(exponent)))))
