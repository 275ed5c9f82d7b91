"""Folds written out term by term."""

from functools import reduce

from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Expr, Fold, FoldKind, If, add, all_of, call, implies, mul


def joined(kind: FoldKind, terms: list[Expr]) -> Expr:
    """The fold of some terms. A maximum or a minimum needs at least one."""
    if kind in ("max", "min"):
        return reduce(lambda x, y: call(kind, x, y), terms)
    return {"sum": add, "prod": mul, "all": all_of}[kind](terms)


def term_at(fold: Fold, index: Expr) -> Expr:
    """What a sum, a product or an `all` takes in at one value of its first index, whether it is skipped or not."""
    loop, *inner = fold.loops
    term = Fold(fold.kind, tuple(inner), fold.body) if inner else fold.body
    if loop.where is not TRUE:
        term = implies(loop.where, term) if fold.kind == "all" else If(loop.where, term, joined(fold.kind, []))
    return substitute(term, {loop.index.name: index})


def unrolled(fold: Fold, length: int) -> Expr:
    """A fold whose first range has a known length. A maximum or a minimum must have one loop, with no condition."""
    return joined(fold.kind, [term_at(fold, fold.loops[0].start + k) for k in range(length)])
