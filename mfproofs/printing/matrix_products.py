"""Products of matrices, written as a person would. This is presentation only, to be checked against the normal form.

>>> from mfproofs.language.text import to_text
>>> from mfproofs.terms.tree import Sym
>>> A, B, x = map(Sym, "ABx")
>>> to_text(scaled_in_front(gathered([2 * matmul(A, matmul(B, x)), -(2 * matmul(A, x))])))
'2*A @ (B @ x - x)'
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from mfproofs.printing.compact import shortest, signed_sum
from mfproofs.terms.tree import ONE, Expr, MatrixOp, Mul, Neg, Num, mul
from mfproofs.terms.work import spend


class _ScaledProduct(NamedTuple):
    number: Num
    chain: tuple[Expr, ...]

    @property
    def tree(self) -> Expr:
        size = mul((abs(self.number.value), reduce(matmul, self.chain)))
        return size if self.number.value > 0 else -size


def matmul(left: Expr, right: Expr) -> Expr:
    """The product, grouped from the left so that it is written without brackets."""
    return reduce(lambda done, factor: MatrixOp("matmul", (done, factor)), _chain(right), left)


def gathered(terms: Sequence[Expr]) -> Expr:
    """The sum, in which products that start or end alike are joined as long as that shortens it."""
    spend(20 * len(terms) ** 2)
    products = {term: product for term in terms if len((product := _term(term)).chain) > 1}
    options = [signed_sum(terms)]
    for end in (0, -1):
        for common in dict.fromkeys(product.chain[end] for product in products.values()):
            alike = [term for term in terms if term in products and products[term].chain[end] is common]
            if len(alike) > 1:
                joined = _joined([products[term] for term in alike], end)
                options.append(gathered([joined, *(term for term in terms if term not in alike)]))
                break
    return shortest(*options)


def scaled_in_front(expr: Expr) -> Expr:
    """The tree with `c*(A @ B)` as `c*A @ B`."""
    match expr := expr.map(scaled_in_front):
        case Mul((Num() as number, MatrixOp("matmul") as product)) if number.value.denominator == 1:
            first, *rest = _chain(product)
            return reduce(matmul, rest, number * first)
    return expr


def _joined(terms: list[_ScaledProduct], end: int) -> Expr:
    number, common = max((term.number for term in terms), key=lambda number: number.value > 0), terms[0].chain[end]
    rests = (
        _ScaledProduct(Num(term.number.value / number.value), term.chain[:-1] if end else term.chain[1:])
        for term in terms
    )
    inner = gathered([rest.tree for rest in rests])
    return _ScaledProduct(number, (inner, common) if end else (common, inner)).tree


def _term(expr: Expr) -> _ScaledProduct:
    match expr:
        case Neg(operand):
            number, chain = _term(operand)
            return _ScaledProduct(Num(-number.value), chain)
        case Mul((Num() as number, product)):
            return _ScaledProduct(number, _chain(product))
    return _ScaledProduct(ONE, _chain(expr))


def _chain(expr: Expr) -> tuple[Expr, ...]:
    is_product = isinstance(expr, MatrixOp) and expr.name == "matmul"
    return tuple(factor for part in expr.children for factor in _chain(part)) if is_product else (expr,)
