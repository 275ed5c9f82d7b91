"""A lowered tree at exact values of a model's parameters, written out in numbers and scalar variables.

The result is defined where the tree is, with the same value, and is what the kernel is asked about. Finite loops are
unrolled, and a loop without end is split where the tables end, so that what is left of it reads their last members.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import count
from types import MappingProxyType
from typing import Any, TypeAlias

from flint import fmpq

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.numbers.traced import tree_of
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Extreme, Integral, Optimiser, Tail
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Add,
    And,
    Binder,
    Binding,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    ForAll,
    Given,
    If,
    Index,
    Limit,
    Loop,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Order,
    Pow,
    Rel,
    Sym,
    Variable,
    add,
    all_of,
    conjuncts,
    eq,
    lift,
    mul,
    negate,
    whole,
)
from mfproofs.terms.unrolling import joined
from mfproofs.terms.work import spend

Values: TypeAlias = Mapping[str, Expr]
"""What the bound names stand for."""

INFINITE = (ForAll, Extreme, Optimiser, Integral, Limit, Order)
_LONGEST_LOOP = 64


class Expansion:
    """No table has free members from `horizon` on. `beyond` gives an entry that a table of `point` does not hold."""

    def __init__(self, point: Point, horizon: int, beyond: Mapping[str, Callable[[Sequence[Expr]], Expr]]) -> None:
        self._point, self._horizon, self._beyond = point, horizon, beyond
        self._numbers = count()
        self._integers: dict[str, tuple[Expr, ...]] = {}
        self._done: dict[tuple[Expr, tuple[Expr | None, ...]], Expr] = {}

    def of(self, node: Expr, values: Values = MappingProxyType({})) -> Expr:
        key = node, tuple(values.get(name) for name in sorted(node.free))
        if key not in self._done:
            spend(15)
            self._done[key] = self._expanded(node, values)
        return self._done[key]

    def _expanded(self, node: Expr, values: Values) -> Expr:
        match node:
            case Sym(name):
                return values.get(name) or (lift(self._point[name]) if name in self._point else node)
            case Index(Sym(name), indices) if name in self._point and name not in values:
                return self._entry(name, [self.of(index, values) for index in indices])
            case If(test, then, otherwise):
                test = self.of(test, values)
                if test in (TRUE, FALSE):
                    return self.of(then if test is TRUE else otherwise, values)
                return _choice(test, self.of(then, values), self.of(otherwise, values))
            case And(parts) | Or(parts):
                return self._connected(type(node), parts, values)
            case Fold(kind, (loop, *inner), body):
                return self._fold(kind, loop, Fold(kind, tuple(inner), body) if inner else body, values)
            case ForAll((variable, *inner), body):
                return self._quantified(variable, ForAll(tuple(inner), body) if inner else body, values)
            case Integral((Tail(index, start, where),), body) if (
                isinstance(first := self.of(start, values), Num) and whole(first) is TRUE
            ):
                middle = lift(max(int(first.value), self._horizon))
                head = self._fold("sum", Loop(index, first, middle, where), body, values)
                rest = self._bound(Integral((Tail(index, middle, where),), body), values)
                return head if rest.children[-1] is ZERO and _is_total(rest.children[0].children[-1]) else head + rest
            case Limit() | Order() if node.variable.name not in values:
                return node.map(lambda child: self.of(child, {**values, node.variable.name: node.variable}))
            case Binder():
                return self._bound(node, values)
        return self.decided(_simplified(node.map(lambda child: self.of(child, values))))

    def _entry(self, name: str, indices: list[Expr]) -> Expr:
        first = indices[0]
        if name in self._beyond and not (isinstance(first, Num) and first.value < len(self._point[name])):
            return self._beyond[name](indices)
        return _looked_up(self._point[name], indices)

    def _connected(self, kind: type[And | Or], parts: Sequence[Expr], values: Values) -> Expr:
        kept: list[Expr] = []
        neutral, decisive = (TRUE, FALSE) if kind is And else (FALSE, TRUE)
        for part in parts:
            if (part := self.of(part, values)) is decisive:
                return part if _is_total(kind(tuple(kept))) else kind((*kept, part))
            kept += [] if part is neutral or part in kept else [part]
        return kept[0] if len(kept) == 1 else kind(tuple(kept))

    def decided(self, node: Expr) -> Expr:
        """True or false in place of a plain statement that is so at all values of the integers in it."""
        if isinstance(node, (Rel, Member)) and node.free and node.free <= self._integers.keys() and _is_linear(node):
            scope = scope_of(tuple(fact for name in sorted(node.free) for fact in self._integers[name]))
            return TRUE if scope.holds(node) else FALSE if scope.holds(negate(node)) else node
        return node

    def _fold(self, kind: Any, loop: Loop, body: Expr, values: Values) -> Expr:
        start, stop = self.of(loop.start, values), self.of(loop.stop, values)
        if not (isinstance(start, Num) and start.value.denominator == 1):
            return self._bound(Fold(kind, (loop,), body), values)
        if isinstance(stop, Num) and stop.value.denominator == 1:
            return _joined(kind, self._terms(kind, loop, body, range(int(start.value), int(stop.value)), values))
        middle = max(int(start.value), self._horizon - 1)
        if kind in ("max", "min") or self.decided(stop >= middle) is not TRUE:
            return self._bound(Fold(kind, (loop,), body), values)
        rest = self._bound(Fold(kind, (Loop(loop.index, lift(middle), loop.stop, loop.where),), body), values)
        match rest:
            case Fold(_, (Loop(_, _, _, where),), term) if term is joined(kind, []) and _is_total(
                all_of((where, whole(stop)))
            ):
                rest = term if self.decided(whole(stop)) is TRUE else rest
        return _joined(kind, [*self._terms(kind, loop, body, range(int(start.value), middle), values), rest])

    def _terms(self, kind: Any, binding: Binding, body: Expr, indices: range, values: Values) -> list[Expr]:
        if len(indices) > _LONGEST_LOOP:
            raise Unsupported("a loop is too long to be written out")
        terms = []
        for inner in ({**values, binding.index.name: lift(index)} for index in indices):
            if (test := self.of(binding.inner[0], inner)) is TRUE:
                terms.append(self.of(body, inner))
            elif test is not FALSE and kind in ("max", "min"):
                raise Unsupported("the terms of a maximum are not known")
            elif test is not FALSE:
                term = self.of(body, inner)
                terms.append(Or((negate(test), term)) if kind == "all" else _choice(test, term, joined(kind, [])))
        return terms

    def _quantified(self, variable: Variable, body: Expr, values: Values) -> Expr:
        index, parts = variable.index, [ForAll((variable,), body)]
        reads_table = any(isinstance(self._point.get(name), list) for name in body.free)
        if variable.facts[:1] != (whole(index),) or not reads_table:
            return _generalised(self._bound(parts[0], values))
        bounds = (
            self.of(fact.right, values)
            for fact in variable.facts[1:2]
            if isinstance(fact, Rel) and fact.op == ">=" and fact.left is index
        )
        starts = [int(bound.value) for bound in bounds if isinstance(bound, Num)]
        start = min([0, *starts])
        stop = self._horizon + 2
        parts = [
            ForAll((Variable(index, And((whole(index), side, variable.where))),), body)
            for side in ([index >= stop] if starts else [index >= stop, index < 0])
        ]
        rest = [_generalised(self._bound(part, values)) for part in parts]
        return _joined("all", [*self._terms("all", variable, body, range(start, stop), values), *rest])

    def _bound(self, node: Binder, values: Values) -> Expr:
        """The binder with new names, and with one variable for each entry of an array that it binds."""
        bindings = []
        for binding in node.bindings:
            name, outer = (
                Sym(f"_{binding.index.name.lstrip('_')}{next(self._numbers)}"),
                [self.of(part, values) for part in binding.outer],
            )
            values = {**values, binding.index.name: name}
            inner = [self.of(part, values) for part in binding.inner]
            bindings.append(type(binding)(name, *outer, *inner))
            facts = (
                conjuncts(all_of(inner))
                if isinstance(binding, Variable)
                else (whole(name), name >= outer[0])
                if isinstance(binding, (Loop, Tail))
                else ()
            )
            if whole(name) in facts:
                self._integers[name.name] = tuple(fact for fact in facts if fact.free == name.free and _is_linear(fact))
        return _by_entries(node.rebuilt(tuple(bindings), self.of(node.scope, values)))


def _by_entries(node: Binder) -> Expr:
    arrays = {binding.index for binding in node.bindings}
    entries = [part for part in node.walk() if isinstance(part, Index) and part.base in arrays]
    if not entries:
        return node
    if not isinstance(node, (ForAll, Extreme)) or any(index.free for entry in entries for index in entry.indices):
        raise Unsupported("a bound array cannot be written out")
    names = {entry: Sym(f"{entry.children[0].fields[0]}_{place}") for place, entry in enumerate(entries)}
    changes, variables = dict[Expr, Expr](names.items()), []
    for variable in node.variables:
        *own, last = [name for entry, name in names.items() if entry.children[0] is variable.index] or [variable.index]
        variables += [*(Variable(name, TRUE) for name in own), Variable(last, replace(variable.where, changes))]
    return node.rebuilt(tuple(variables), replace(node.scope, changes))


def _generalised(statement: Expr) -> Expr:
    match statement:
        case ForAll(variables, body) if body is TRUE or variables[0].where is FALSE:
            return TRUE if all(_is_total(variable.where) for variable in variables) else statement
    return statement


def _looked_up(table: Any, indices: Sequence[Expr]) -> Expr:
    """The entry, for indices that the lowered tree guards."""
    if not indices:
        return lift(table)
    index, rest = indices[0], indices[1:]
    if isinstance(index, Num):
        is_entry = index.value.denominator == 1 and 0 <= index.value < len(table)
        return _looked_up(table[int(index.value)], rest) if is_entry else Given(FALSE, ZERO)
    *earlier, last = (_looked_up(member, rest) for member in table)
    return reduce(
        lambda later, place: _choice(eq(index, place), earlier[place], later), reversed(range(len(earlier))), last
    )


def _choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    return then if then is otherwise and _is_total(test) else If(test, then, otherwise)


def _joined(kind: Any, terms: list[Expr]) -> Expr:
    if kind in ("max", "min"):
        return reduce(lambda x, y: _simplified(Call(kind, (x, y))), terms) if terms else Div(ZERO, ZERO)
    return _every(terms) if kind == "all" else _simplified((Add if kind == "sum" else Mul)(tuple(terms)))


def _every(statements: Sequence[Expr]) -> Expr:
    """That all of them hold. Unlike the parts of an `and`, all must be defined."""
    kept = [statement for statement in dict.fromkeys(statements) if statement is not TRUE]
    if FALSE in kept and all(map(_is_total, kept)):
        return FALSE
    needs = all_of(map(conditions, kept[1:]))
    return all_of(kept) if needs is TRUE else Given(all_of((conditions(kept[0]), needs)), all_of(kept))


def _simplified(node: Expr) -> Expr:
    """A node whose parts are written out, with its arithmetic on rationals done."""
    match node:
        case Given(condition, body):
            return body if condition is TRUE else node
        case Add(terms):
            return add(terms)
        case Neg(operand):
            return -operand
        case Mul(factors):
            return (
                mul(factor for factor in factors if factor is ZERO or not _is_total(factor))
                if ZERO in factors
                else mul(factors)
            )
        case Div(numerator, Num(value)) if value:
            return _simplified(Mul((lift(1 / value), numerator)))
        case Pow(base, exponent) if exponent is ONE:
            return base
        case Not(operand) if operand in (TRUE, FALSE):
            return negate(operand)
        case Chain(links):
            return _every(links)
        case Rel("==" | "<=" | ">=", left, right) if left is right and _is_total(left):
            return TRUE
        case Rel() | Member() | Pow() | Call() | Index() if not node.free and node.kinds.isdisjoint(INFINITE):
            return _constant(node)
    return node


def _constant(node: Expr) -> Expr:
    with suppress(Unsupported):
        value = evaluate(node, {}, Balls(128))
        if isinstance(value, fmpq):
            return tree_of(value)
        return TRUE if value is Truth.HOLDS else FALSE if value is Truth.FAILS else node
    return node


def _is_total(tree: Expr) -> bool:
    with suppress(Unsupported):
        return conditions(tree) is TRUE and tree.kinds.isdisjoint((Limit, Order))
    return False


def _is_linear(statement: Expr) -> bool:
    return statement.kinds <= {Rel, Member, Add, Neg, Mul, Num, Sym}
