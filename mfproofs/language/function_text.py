"""How unknown functions and sets are shown, in text and in LaTeX alike.

Once lowered, a function takes its arrays by their entries. They are shown whole where that is plain.

>>> from mfproofs.language.text import to_text
>>> from mfproofs.terms.entries import tabulated
>>> d, t = Sym("d"), Sym("t")
>>> to_text(as_whole(tabulated((d,), lambda k: 2 * Index(Sym("x"), (t, k)), ())))
'2*x[t]'
"""

from typing import cast

from mfproofs.terms.entries import indices_of
from mfproofs.terms.functionals import Axes, Reference
from mfproofs.terms.problem import FunctionType
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import Array, Expr, FunctionSymbol, Index, Lambda, Member, Num, Sym


def as_whole(argument: Expr) -> Expr:
    """An array without its indices, if it reads others only at those. A section is the function that it calls."""
    match argument:
        case Lambda((variable,), Index(FunctionSymbol() as symbol, arguments)) if arguments[-1] is variable.index:
            return Reference(symbol, arguments[:-1])
        case Array(loops, body):
            own, rank = indices_of(loops), len(loops)
            entries = (node for node in body.walk() if isinstance(node, Index) and node.indices[-rank:] == own)
            rows = {e: Index(e.base, e.indices[:-rank]) if e.indices[:-rank] else e.base for e in entries}
            if rows and (whole := replace(body, cast(dict[Expr, Expr], rows))).free <= argument.free:
                return whole
    return argument


def declared_type(declaration: Member) -> FunctionType:
    """What `f in functions(...)` says."""
    counts = [int(part.value) for part in declaration.args if isinstance(part, Num)]
    *domains, value = [part.sizes for part in declaration.args if isinstance(part, Axes)] or [()] * (counts[0] + 1)
    return FunctionType(sum(counts[1:]), tuple(domains), value)


def declared_head(declaration: Member) -> Expr:
    """`f`, or `f[i]` for a family."""
    letters = [f"{letter}{k or ''}" for k in range(declared_type(declaration).members + 1) for letter in "ijkl"]
    indices = [Sym(letter) for letter in letters if letter not in declaration.free]
    return Reference(cast(FunctionSymbol, declaration.element), tuple(indices[: declared_type(declaration).members]))
