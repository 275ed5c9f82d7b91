"""Builds relations: comparisons and their chains, memberships, orders, and the equations of limits and spectra."""

from __future__ import annotations

from itertools import pairwise
from typing import cast

from mfproofs.language import constants, declarations, properties, sets
from mfproofs.language.definitions import ORDERS, Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.shapes import SPACES
from mfproofs.language.source import suggestion
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.analysis import Optimiser
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.functionals import Differentiable, Property
from mfproofs.terms.probability import Dependence
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    OO,
    ZERO,
    Add,
    And,
    Chain,
    Const,
    Diff,
    Expr,
    Fold,
    ForAll,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Member,
    Multiset,
    Named,
    Neg,
    Not,
    Or,
    Order,
    Rel,
    Relation,
    Sym,
    all_of,
)

_EXTREMES = ("sup", "inf", "max", "min")
ORDER_FORM = "an order is one term of an equation, with its variable and point: `f == h + O(g, (n, oo))`."

_STATEMENTS = (Rel, Chain, And, Or, Not, Member, Property, Differentiable, Order, UpToConstant, ForAll, Dependence)


def is_statement(node: Expr) -> bool:
    return node.kind == "all" if isinstance(node, Fold) else isinstance(node, _STATEMENTS)


def is_spectrum(node: Expr) -> bool:
    return node.name == "eigenvalues" if isinstance(node, MatrixOp) else isinstance(node, Multiset)


def require_value(node: Expr, syntax: Syntax) -> None:
    if is_statement(node):
        mend = f"indicator({syntax.place.text})"
        raise syntax.place.error(f"a statement is not a number. Write `{mend}` for 1 or 0.")
    if is_spectrum(node):
        raise syntax.place.error("a spectrum can only be equated: `eigenvalues(A) == {value: multiplicity}`.")


def build(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    signs = ["==" if sign == "=" else sign for sign in syntax.text.split(",")]
    if "in" in signs or "not in" in signs:
        if len(signs) > 1:
            raise syntax.place.error("`in` cannot be chained. Join the statements with `and`.")
        member = _member(builder, syntax, scope)
        return member if signs == ["in"] else Not(member)
    links = [
        _link(builder, cast(Relation, sign), left, right, scope)
        for sign, (left, right) in zip(signs, pairwise(syntax.parts), strict=True)
    ]
    if len(links) == 1:
        return links[0]
    return (Chain if all(isinstance(link, Rel) for link in links) else And)(cast(tuple[Rel, ...], tuple(links)))


def _link(builder: SubtermBuilder, sign: Relation, left: Syntax, right: Syntax, scope: Environment) -> Expr:
    for plain, other in ((left, right), (right, left)):
        is_built_in = not (builder.lets.visible("const()", scope) or "const" in builder.functions)
        if "const()" in other.free and is_built_in and (constant := constants.constant_in(other)):
            return _up_to_constant(builder, sign, plain, constant, scope)
        terms = other.parts if other.kind == "sum" else (other,)
        if any(_order_call(builder, term, scope) for term in terms):
            if sign != "==":
                raise other.place.error(ORDER_FORM)
            return _order(builder, plain, terms, scope)
    for plain, other in ((left, right), (right, left)):
        if other.kind in ("oo", "negative") and infinity(other) and plain.kind == "call" and plain.text in _EXTREMES:
            raise other.place.error(
                "an extreme is a number where it is defined. That `f` is bounded is "
                "`any(all(f <= C for x in reals) for C in reals)`, and that it is not, `not any(...)`."
            )
        if sign in ("==", "!=") and (infinite := infinity(other)) and not infinity(plain):
            limit = builder.value(plain, scope)
            if _is_limit(limit):
                return Rel(sign, limit, infinite) if plain is left else Rel(sign, infinite, limit)
    sides = builder.build(left, scope), builder.build(right, scope)
    if not (sign in ("==", "!=") and all(map(is_spectrum, sides))):
        require_value(sides[0], left)
        require_value(sides[1], right)
    return Rel(sign, *sides)


def _up_to_constant(
    builder: SubtermBuilder, sign: Relation, plain: Syntax, constant: constants.Constant, scope: Environment
) -> Expr:
    call = constant.call
    if sign != "==" or not call.parts:
        raise call.place.error(constants.FORMS if sign == "==" else constants.IN_A_BOUND)
    varying = tuple(dict.fromkeys(variable(builder, part, scope) for part in call.parts))
    return UpToConstant(constant.op, builder.value(plain, scope), builder.value(constant.rest, scope), varying)


def _is_limit(node: Expr) -> bool:
    return _is_limit(node.body) if isinstance(node, Named) else isinstance(node, Limit)


def infinity(syntax: Syntax) -> Expr | None:
    is_negative = syntax.kind == "negative"
    name = syntax.parts[0] if is_negative else syntax
    if name.kind == "oo":
        return Neg(OO) if is_negative else OO
    return None


def _order_call(builder: SubtermBuilder, term: Syntax, scope: Environment) -> Syntax | None:
    call = term.parts[0] if term.kind in ("minus", "negative") else term
    is_order = call.kind == "call" and call.text in ORDERS and not builder.lets.visible(f"{call.text}()", scope)
    return call if is_order else None


def _order(builder: SubtermBuilder, left: Syntax, terms: tuple[Syntax, ...], scope: Environment) -> Expr:
    term, call = next((term, call) for term in terms if (call := _order_call(builder, term, scope)))
    if len(call.parts) != 2 or call.parts[1].kind != "tuple" or len(call.parts[1].parts) != 2:
        raise call.place.error(ORDER_FORM)
    side = builder.value(left, scope)
    others = builder.values((other for other in terms if other is not term), scope)
    main = Add(others) if len(others) > 1 else others[0] if others else ZERO
    bound = builder.value(call.parts[0], scope)
    return Order(ORDERS[ORDERS.index(call.text)], side, main, bound, *approach(builder, call.parts[1].parts, scope))


def approach(builder: SubtermBuilder, parts: tuple[Syntax, ...], scope: Environment) -> tuple[Sym, Expr]:
    """The variable and the point of a limit or an order."""
    moving = variable(builder, parts[0], scope)
    if not isinstance(moving, Sym):
        raise parts[0].place.error("the variable of a limit or an order is a plain name.")
    point = infinity(parts[1]) or builder.value(parts[1], scope)
    if moving.name in point.free:
        raise parts[1].place.error(f"the point cannot depend on `{parts[0].text}`, which approaches it.")
    return moving, point


def variable(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """What a derivative or a limit varies: a free name, or an entry of a free array."""
    node = builder.value(syntax, scope)
    base = node.base if isinstance(node, Index) else node
    if isinstance(base, Sym) and base.name not in builder.declared.random:
        if syntax.kind == "name" and syntax.text in scope.indices:
            raise syntax.place.error(f"`{syntax.text}` is the index of a loop, so it cannot vary.")
        return node
    if isinstance(base, Named) and base.name.isidentifier():
        cause = f"`{base.name}` is defined by `let`, so it cannot vary. Use one of the names that it is made of."
    elif isinstance(base, Const):
        cause = f"`{base.name}` is a constant. Give the variable another name."
    elif isinstance(base, Sym):
        cause = f"`{base.name}` is random, so it cannot vary. Use a parameter of its law."
    else:
        cause = "a variable or an entry is needed here. A second derivative is `diff(f, x, x)`."
    raise syntax.place.error(cause)


def bounds(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> tuple[Expr, Expr]:
    """The start and the stop of a `range`."""
    if syntax.kind != "call" or syntax.text != "range" or len(syntax.parts) not in (1, 2):
        raise syntax.place.error("an index runs over `range(n)` or `range(a, b)`. For a step, scale the index.")
    *start, stop = builder.values(syntax.parts, scope)
    return start[0] if start else ZERO, stop


def _is_optimal(point: Expr, optimiser: Expr, syntax: Syntax) -> Expr:
    """`point in argmin(...)`: it is in the domain, and no other point there is better."""
    if not isinstance(optimiser, Optimiser) or Diff in optimiser.kinds:
        raise syntax.place.error("write this out, as in `all(f(y) <= f(x) for x in reals)`.")
    [variable], body = rebind(optimiser.objective.variables, optimiser.body, point.free)
    inside, value = (substitute(part, {variable.index.name: point}) for part in (variable.where, body))
    unbeaten = value <= body if optimiser.kind == "argmin" else value >= body
    match variable.facts:
        case (Member(_, "range", (start, stop)), *tests):
            return all_of((inside, Fold("all", (Loop(variable.index, start, stop, all_of(tests)),), unbeaten)))
    return all_of((inside, ForAll((variable,), unbeaten)))


def _member(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    element, space = builder.value(syntax.parts[0], scope), syntax.parts[1]
    if space.kind == "call" and space.text in ("argmin", "argmax"):
        return _is_optimal(element, builder.value(space, scope), space)
    if subset := sets.named(builder, space, scope):
        return sets.membership(builder, element, subset)
    if space.kind == "call" and space.text == "subsets":
        return sets.declaration(builder, element, space, scope)
    if region := declarations.region(builder, space, scope):
        return properties.membership(element, region, (builder.declared.sets[space.text],))
    if space.kind == "call" and space.text == "reals" and space.parts and space.parts[0].kind == "oo":
        return Member(element, "reals", (OO, *builder.values(space.parts[1:], scope)))
    if space.kind == "name" and space.text == "integers":
        return Member(element, "integers", ())
    if space.kind == "call" and space.text == "range":
        return Member(element, "range", bounds(builder, space, scope))
    if space.kind == "call" and len(space.parts) in SPACES.get(space.text, ()):
        return Member(element, space.text, builder.values(space.parts, scope))
    if space.kind == "name" and space.text in ("reals", "R"):
        raise space.place.error("a free name is real already. For a vector, write `reals(n)`.")
    if space.kind == "items":
        raise space.place.error("write an interval as `0 <= x <= 1`, and list values with `or`.")
    if space.kind == "name" and space.text in ("naturals", "N"):
        raise space.place.error("write `n in integers`, and `n >= 0` or `n >= 1` beside it.")
    nearest = "" if space.text in SPACES else suggestion(space.text, ["integers", "range", *SPACES])
    raise space.place.error(
        "after `in` comes `integers`, `range(n)`, `reals(n, ...)`, `symmetric(n)`, `positive_definite(n)`, "
        "`positive_semidefinite(n)`, `graphs(n)`, `simplex(K)` or `simplex(n, K)`. "
        f"Write an interval as `0 < x < 1`.{nearest}"
    )
