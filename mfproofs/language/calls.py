"""Builds the calls of built-in names: functions, folds, matrix operations, moments, derivatives and limits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, cast

from mfproofs.errors import ClaimError
from mfproofs.language import (
    arrays,
    constants,
    densities,
    domains,
    extremes,
    functionals,
    integrals,
    probability,
    relations,
    sets,
    unknowns,
)
from mfproofs.language.definitions import ORDERS, Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.input_limits import DEPTH
from mfproofs.language.laws import LAWS
from mfproofs.language.random_variables import syntax_and_keyword
from mfproofs.language.shapes import SPACES, shape_of
from mfproofs.language.source import TreeError, suggestion
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.operators import OPERATORS
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Assignment,
    At,
    Call,
    Diff,
    Expr,
    Fold,
    FoldKind,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Not,
    Sym,
)

_SYNONYMS = {
    "ln": "log",
    "Abs": "abs",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arcsinh": "asinh",
    "arccosh": "acosh",
    "ceiling": "ceil",
    "LambertW": "lambertw",
    "arctanh": "atanh",
    "expit": "sigmoid",
    "lgamma": "loggamma",
    "sgn": "sign",
    "tr": "trace",
    "Pr": "P",
    "Prob": "P",
}
_WRITTEN_AS = {
    "log10": "log(x)/log(10)",
    "cot": "cos(x)/sin(x)",
    "pow": "x**y",
    "cbrt": "x**(1/3)",
    "relu": "max(x, 0)",
    "mean": "sum(x)/n",
    "logsumexp": "log(sum(exp(x)))",
    "softmax": "exp(x)/sum(exp(x))",
    "Phi": "ndtr(x)",
    "comb": "binomial(n, k)",
    "var": "Var(X)",
    "cov": "Cov(X, Y)",
    "ind": "indicator(x > 0)",
    "dot": "x @ y",
    "transpose": "A.T",
    "trigamma": "polygamma(1, x)",
    "Gamma": "gamma(x)",
    "sigma": "sigmoid(x)",
    "Sigma": "sum(x[i] for i in range(n))",
    **arrays.MENDS,
}
_WRITTEN_AS_SIGNS = ("matmul", "transpose", "operator_norm")


def build(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    name = _SYNONYMS.get(syntax.text, syntax.text)
    if name in _FORMS:
        return _FORMS[name](builder, syntax, scope)
    if kind := _called().get(name):
        counts = OPERATORS[kind][name].counts
        _count(syntax, counts[0], counts[-1])
        return kind(name, builder.values(syntax.parts, scope))
    raise _unknown(builder, syntax)


def entry(base: Expr, indices: tuple[Expr, ...]) -> Expr:
    """`base[indices]`, with `X[i][j]` made `X[i, j]`."""
    if isinstance(base, Index):
        return Index(base.base, base.indices + indices)
    return Index(base, indices) if indices else base


def _called() -> dict[str, type[Call | MatrixOp]]:
    """The kind of node for each operator that is written as a call."""
    return {name: kind for kind in (Call, MatrixOp) for name in OPERATORS[kind] if name not in _WRITTEN_AS_SIGNS}


def _count(syntax: Syntax, least: int, most: int) -> None:
    if not least <= len(syntax.parts) <= most:
        wanted = f"{least} to {most} arguments" if least < most else f"{least} argument{'s' * (least > 1)}"
        mend = " For another base, write `log(x)/log(b)`." if syntax.text == "log" else ""
        raise syntax.place.error(f"`{syntax.text}` takes {wanted}, not {len(syntax.parts)}.{mend}")


def _fold(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    name, parts = syntax.text, syntax.parts
    if name in ("min", "max") and len(parts) == 2 and parts[1].kind == "relation":
        return extremes.extreme(builder, syntax, scope)
    if name in ("min", "max") and len(parts) > 1:
        return _nested(name, builder.values(parts, scope))
    if len(parts) != 1:
        raise syntax.place.error(f"write `{name}(... for i in range(n))`.")
    is_quantifier = name in ("all", "any")
    if parts[0].kind not in ("generator", "list"):
        if is_quantifier:
            raise syntax.place.error(f"write `{name}(x[i] > 0 for i in range(n))`. `x > 0` is about every entry.")
        return _fold_entries(builder, cast(FoldKind, name), builder.value(parts[0], scope))
    if any(domains.is_unbounded(builder, loop) for loop in parts[0].parts[1:]):
        return _unbounded(builder, syntax, scope)
    loops, inner = builder.loops(parts[0], scope)
    body = (builder.statement if is_quantifier else builder.value)(parts[0].parts[0], inner)
    return Not(Fold("all", loops, Not(body))) if name == "any" else Fold(cast(FoldKind, name), loops, body)


def _unbounded(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if syntax.text in ("max", "min"):
        return extremes.extreme(builder, syntax, scope)
    if syntax.text in ("sum", "prod"):
        return integrals.series(builder, cast(FoldKind, syntax.text), syntax.parts[0], scope)
    statement = unknowns.quantified(builder, syntax.parts[0], scope, negated=syntax.text == "any")
    return Not(statement) if syntax.text == "any" else statement


def _nested(name: str, args: Sequence[Expr]) -> Expr:
    middle = (len(args) + 1) // 2
    return Call(name, (_nested(name, args[:middle]), _nested(name, args[middle:]))) if args[1:] else args[0]


def _fold_entries(builder: SubtermBuilder, kind: FoldKind, array: Expr) -> Expr:
    if kind == "sum":
        return MatrixOp("sum", (array,))
    shape = shape_of(array, builder.declared)
    if not shape:
        raise TreeError(f"`{kind}` of one argument takes an array with a shape, or `... for i in range(n)`.", array)
    loops: list[Loop] = []
    for size in shape:
        index = fresh("_i", array.free.union(*(loop.free for loop in loops)))
        loops.append(Loop(index, ZERO, size, TRUE))
    return Fold(kind, tuple(loops), entry(array, tuple(loop.index for loop in loops)))


def _diff(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    _count(syntax, 2, DEPTH)
    node = builder.value(syntax.parts[0], scope)
    for part in syntax.parts[1:]:
        node = Diff(node, relations.variable(builder, part, scope))
    return node


def _limit(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    _count(syntax, 3, 4)
    side: Literal["+", "-", "both"] = "both"
    if syntax.parts[3:]:
        typed, _ = syntax_and_keyword(syntax.parts[3])
        if typed.kind != "string" or typed.text not in ("+", "-", "+-"):
            raise typed.place.error('the side of a limit is "+" or "-", in quotation marks.')
        side = "+" if typed.text == "+" else "-" if typed.text == "-" else "both"
    return Limit(builder.value(syntax.parts[0], scope), *relations.approach(builder, syntax.parts[1:3], scope), side)


def _at(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    _count(syntax, 3, 3)
    variable, value = relations.variable(builder, syntax.parts[1], scope), builder.value(syntax.parts[2], scope)
    if not isinstance(variable, Sym) or variable.name in builder.reserved:
        raise syntax.parts[1].place.error("`at` takes a variable that is no array, and no part of a shape or a law.")
    return At((Assignment(variable, value),), builder.value(syntax.parts[0], scope))


def _unknown(builder: SubtermBuilder, syntax: Syntax) -> ClaimError:
    name, functions = syntax.text, [key[:-2] for key in builder.lets.by_key if key.endswith("()")]
    inside = ", ".join(part.place.text for part in syntax.parts[:3])
    if name in functions:
        message = f"`{name}` is not defined yet. A `let` may use only those before it."
    elif name == "const":
        message = constants.FORMS
    elif name.lower() in extremes.OTHER_NAMES:
        message = f"`{name}` is not a function here. Write `{extremes.OTHER_NAMES[name.lower()]}`."
    elif name in ORDERS:
        message = relations.ORDER_FORM
    elif name in _WRITTEN_AS and name not in builder.spoken:
        message = f"`{name}` is not a function here. Write `{_WRITTEN_AS[name]}`."
    elif name.lower() in ("integrate", "integral"):
        message = "write `integral(f, x, a, b)`."
    elif name in LAWS:
        message = f"`{name}` is a law. Name a variable that has it in `random`, or write `pdf({syntax.place.text}, x)`."
    elif name == "range" or name in SPACES:
        message = f"`{name}(...)` can only follow `in`."
    else:
        nearest = suggestion(name, [*_called(), *_FORMS, *functions]) if len(name) > 1 else ""
        product = f"`{name}*({inside})` for a product, " if len(syntax.parts) == 1 else ""
        message = (
            f"`{name}` is not a function.{nearest} Write {product}`{name}[...]` for an entry, or define it in `let`."
        )
    return syntax.place.error(message)


_FORMS: dict[str, Callable[[SubtermBuilder, Syntax, Environment], Expr]] = {
    **dict.fromkeys(("sum", "prod", "max", "min", "all", "any"), _fold),
    **dict.fromkeys(probability.MOMENTS, probability.moment),
    **dict.fromkeys(probability.DEPENDENCES, probability.dependence),
    "entropy": probability.entropy,
    "indicator": probability.indicator,
    **dict.fromkeys(("sup", "inf"), extremes.extreme),
    **dict.fromkeys(("argmin", "argmax"), extremes.optimiser),
    "integral": integrals.integral,
    **arrays.FORMS,
    **functionals.FORMS,
    "pdf": densities.pdf,
    "KL": densities.divergence,
    "diff": _diff,
    "limit": _limit,
    "at": _at,
    "len": sets.size,
}
