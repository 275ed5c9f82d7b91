r"""The forms that a term can have, given those of its parts, and how unusual each way to get one is.

Costs are on one scale. What authors do all the time is free, what they do now and then costs 1 to 5, and what makes no
sense, such as the transpose of a number, costs `MISFIT`. Hundredths only break ties.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import product
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from mfproofs.documents.formulas.nodes import Node, terms
from mfproofs.documents.formulas.symbols import INEQUALITIES, SEMIDEFINITE
from mfproofs.documents.meaning.ranks import is_capital, is_root, is_spectral_value, is_vec, letter, stem, stems

MISFIT = 10.0
OF_MATRICES = ("trace", "det", "logdet")
ENTRYWISE = ("exp", "log", "sqrt", "tanh", "sigmoid", "sign", "max", "min")
USUALLY_NUMBERS = ("L", "N", "C", "T", "K", "Delta")
_EQUALITIES = ("=", "!=", "∝", "≈")
_TIE = 0.01


class Form(IntEnum):
    """Only a stem can be `ENTRYWISE`: that of a function whose value has the form of its argument."""

    NUMBER = 0
    COLUMN = 1
    MATRIX = 2
    ROW = 3
    ENTRYWISE = 4

    @property
    def rank(self) -> int:
        return self.value if self <= Form.MATRIX else 1


NUMBER, COLUMN, MATRIX, ROW = Form.NUMBER, Form.COLUMN, Form.MATRIX, Form.ROW
Costs: TypeAlias = dict[Form, float]


class Way(NamedTuple):
    """A way for a term to have a form. `choices` has the form of each stem and of each other array in it."""

    cost: float
    choices: tuple[tuple[str | Node, Form], ...] = ()

    def plus(self, other: "Way", cost: float = 0) -> "Way":
        return Way(self.cost + other.cost + cost, self.choices + other.choices)


Table: TypeAlias = dict[Form, Way]
"""The cheapest way to each form that a term can have."""

Rule: TypeAlias = dict[tuple[Form, ...], Costs]
"""For some forms of the operands, those that the result can have."""

FREE = Way(0)
_ANY: Costs = dict.fromkeys((NUMBER, COLUMN, MATRIX, ROW), 0)
_UNKNOWN: Costs = {NUMBER: 0, COLUMN: 2, MATRIX: 2, ROW: 3}


def _same(costs: Costs, count: int = 1) -> Rule:
    return {(form,) * count: {form: cost} for form, cost in costs.items()}


def _to_number(costs: Costs, count: int = 1) -> Rule:
    return {(form,) * count: {NUMBER: cost} for form, cost in costs.items()}


_LINEAR, _SUM, _NUMERIC = _same(_ANY), _same(_ANY, 2), _same({NUMBER: 0})
_TRANSPOSE: Rule = {(COLUMN,): {ROW: 0}, (ROW,): {COLUMN: 0}, (MATRIX,): {MATRIX: -2 * _TIE}, (NUMBER,): {NUMBER: 9.5}}
_PRODUCT: Rule = {
    **{(NUMBER, form): {form: 0} for form in _ANY},
    (COLUMN, NUMBER): {COLUMN: 0},
    (MATRIX, NUMBER): {MATRIX: 0},
    (ROW, NUMBER): {ROW: 0},
    (ROW, COLUMN): {NUMBER: 0},
    (ROW, MATRIX): {ROW: 0},
    (COLUMN, ROW): {MATRIX: 0},
    (MATRIX, COLUMN): {COLUMN: 0},
    (MATRIX, MATRIX): {MATRIX: 0},
}
_UNMARKED_PRODUCT: Rule = _PRODUCT | {(COLUMN, COLUMN): {NUMBER: 3}, (COLUMN, MATRIX): {ROW: 4}}
_DOT: Rule = _PRODUCT | {(COLUMN, COLUMN): {NUMBER: 0}}
_QUOTIENT: Rule = {(form, NUMBER): {form: 0} for form in _ANY}
_POWER: Rule = {(NUMBER, NUMBER): {NUMBER: 0}, (MATRIX, NUMBER): {MATRIX: 0}}
_MEMBER: Rule = _POWER | {(COLUMN, NUMBER): {COLUMN: 2}}
"""A vector has no powers, so `x^k` is one of a sequence."""

_DERIVATIVE: Rule = {
    **{(NUMBER, form): {form: 0} for form in _ANY},
    **_QUOTIENT,
    **{(body, variable): {MATRIX: 1} for body, variable in product((COLUMN, ROW), repeat=2)},
}
_GRADIENT: Rule = {
    (NUMBER, COLUMN): {COLUMN: 0},
    (NUMBER, MATRIX): {MATRIX: _TIE},
    (NUMBER, NUMBER): {COLUMN: 6},
    (COLUMN, COLUMN): {MATRIX: 1},
}
_HESSIAN: Rule = {(NUMBER, COLUMN): {MATRIX: 0}, (NUMBER, NUMBER): {MATRIX: 6}}
_OF_ONE: dict[str, Rule] = {
    "neg": _LINEAR,
    "transpose": _TRANSPOSE,
    "abs": _to_number({NUMBER: 0, COLUMN: 1, MATRIX: 1}),
    "floor": _NUMERIC,
    "ceil": _NUMERIC,
}
_OF_TWO: dict[str, Rule] = {
    "div": _QUOTIENT,
    "inner": _to_number({COLUMN: 0, ROW: 0, MATRIX: -_TIE, NUMBER: 9}, 2),
    "derivative": _DERIVATIVE,
    "partial": _DERIVATIVE,
    "slope": _QUOTIENT,
}
_INFIXES: dict[str, Rule] = {
    r"\odot": _same({COLUMN: 0, MATRIX: 0, NUMBER: 6}, 2),
    r"\otimes": {(MATRIX, MATRIX): {MATRIX: 0}, (COLUMN, COLUMN): {MATRIX: _TIE}},
}
_NORM = _to_number({COLUMN: 0, ROW: 0, MATRIX: _TIE, NUMBER: 7})
_MATRIX_NORM = _to_number({MATRIX: 0, COLUMN: 3, ROW: 3, NUMBER: 9})
_OF_MATRIX = _to_number({MATRIX: 0, NUMBER: 9})


def cheapest(table: Table) -> Way:
    return min(table.values(), key=attrgetter("cost"))


def _table(ways: Iterable[tuple[Form, Way]]) -> Table:
    table: Table = {}
    for form, way in ways:
        if form not in table or way.cost < table[form].cost:
            table[form] = way
    return table


def _whatever(tables: Iterable[Table]) -> Way:
    """The cheapest way for terms of which no form is asked."""
    total = FREE
    for table in tables:
        total = total.plus(cheapest(table))
    return total


def _having(costs: Costs, inside: Way) -> Table:
    return {form: inside.plus(FREE, cost) for form, cost in costs.items()}


def _applied(rule: Rule, *operands: Table) -> Table:
    """Any form can be had at the cost of a misfit, so that one slip does not decide what all the names are."""
    table = dict.fromkeys(_ANY, _whatever(operands).plus(FREE, MISFIT))
    for forms in product(*operands):
        if results := rule.get(forms):
            left, right = operands[0][forms[0]], operands[1][forms[1]] if len(forms) > 1 else FREE
            for form, cost in results.items():
                if (total := left.cost + right.cost + cost) < table[form].cost:
                    table[form] = Way(total, left.choices + right.choices)
    return table


def _charged(table: Table, costs: Costs) -> Table:
    return {form: way.plus(FREE, costs[form]) if form in costs else way for form, way in table.items()}


def is_entry(node: Node) -> bool:
    """Whether it is as `(Ax)_i` is."""
    if node.kind != "sub" or node.parts[0].kind != "mul" or not any(map(is_capital, stems(node.parts[0]))):
        return False
    return len(node.parts) <= 3 and all(index.text in tuple("ijkl") for index in node.parts[1:])


def is_coordinate_gradient(node: Node) -> bool:
    r"""Whether it is as `\nabla_i f(x)` is: an entry of the gradient, or else a block of it."""
    body, index = node.parts
    is_index = index.text in tuple("ijk") and index.text not in body.free
    return node.kind == "gradient" and not node.text and is_index and body.kind == "call" and len(body.parts) == 2


def _looks_like_matrix(factor: Node) -> bool:
    if factor.kind == "power" and (is_root(factor) or factor.parts[1].kind == "neg"):
        return _looks_like_matrix(factor.parts[0])
    if factor.kind == "add":
        return all(any(map(is_capital, stems(term))) for term in terms(factor))
    key = stem(factor)
    return is_capital(key) and factor.kind != "call" and letter(key) not in USUALLY_NUMBERS


@lru_cache(maxsize=4096)
def _product_rule(node: Node, position: int, unmarked: bool) -> Rule:
    """For one factor and those before it. Numbers come first in a product, and are seldom capitals."""
    factor, is_last = node.parts[position], position == len(node.parts) - 1
    is_like_matrix = _looks_like_matrix(factor)
    rule = dict(_DOT if node.text == "dot" and is_last else _UNMARKED_PRODUCT if unmarked else _PRODUCT)
    if factor.names:
        late = (1.8 if stem(factor) or factor.kind == "add" else 0.5) + 2 * is_like_matrix + (not is_last)
        rule |= {(MATRIX, NUMBER): {MATRIX: late}, (ROW, NUMBER): {ROW: late + 1}}
    if is_like_matrix and not is_last:
        rule |= {(COLUMN, NUMBER): {COLUMN: 3}}
        rule |= {(ROW, COLUMN): {NUMBER: 4}} if node.parts[position + 1].kind != "transpose" else {}
    if _looks_like_matrix(node.parts[position - 1]):
        rule |= {(NUMBER, COLUMN): {COLUMN: 2.5}, (NUMBER, MATRIX): {MATRIX: 2.5}}
        rule |= {(COLUMN, NUMBER): {COLUMN: 3 if is_like_matrix else 1.5}} if stem(factor) else {}
    return rule


class Grammar:
    """`of` gives the table of a part, and `named` the costs of the forms that a stem may have.

    In a formula that is `unmarked`, as it writes no transpose, a column before another array is taken for a row.
    """

    def __init__(self, of: Callable[[Node], Table], named: Callable[[str], Costs], unmarked: bool) -> None:
        self.of, self.named, self.unmarked = of, named, unmarked

    def table(self, node: Node) -> Table:
        if key := stem(node):
            return _table(self._as_stem(node, key))
        if node.kind == "remainder" or (node.kind, node.text) == ("number", "0"):
            return _having(_ANY, FREE)
        if node.kind in ("number", "constant", "nothing"):
            return {NUMBER: FREE}
        if rule := (_OF_ONE if len(node.parts) == 1 else _OF_TWO if len(node.parts) == 2 else {}).get(node.kind):
            table = _applied(rule, *map(self.of, node.parts))
        else:
            table = getattr(self, "_" + node.kind, self._unknown)(node)
        return {form: Way(way.cost, (*way.choices, (node, form))) if form else way for form, way in table.items()}

    def _as_stem(self, node: Node, key: str) -> Iterator[tuple[Form, Way]]:
        arguments = [self.of(part) for part in node.parts[1:]] if node.kind == "call" else []
        if len(arguments) == 1 and (is_vec(node) or is_spectral_value(node.parts[0])):
            form = COLUMN if is_vec(node) else NUMBER
            yield form, _applied(_OF_MATRIX, *arguments)[NUMBER].plus(Way(0, ((node, form),)))
            return
        inside = _whatever(arguments)
        if key == r"\mathbb{P}()":
            yield NUMBER, inside.plus(Way(0, ((node, NUMBER),)))
            return
        for form, cost in self.named(key).items():
            chosen = Way(cost, ((key, form),))
            if form is not Form.ENTRYWISE:
                yield form, chosen.plus(inside)
            elif len(arguments) == 1:
                for each, way in arguments[0].items():
                    yield each, chosen.plus(way).plus(Way(0, ((node, each),)))

    def _unknown(self, node: Node) -> Table:
        return _having(_UNKNOWN, _whatever(map(self.of, node.parts)))

    def _numbers(self, parts: Iterable[Node]) -> Way:
        return _whatever({NUMBER: _applied(_NUMERIC, self.of(part))[NUMBER]} for part in parts)

    def _range(self, node: Node) -> Table:
        return {NUMBER: self._numbers(node.parts)}

    def _add(self, node: Node) -> Table:
        table, *others = map(self.of, node.parts)
        for other in others:
            table = _applied(_SUM, table, other)
        return table

    def _mul(self, node: Node) -> Table:
        table = self.of(node.parts[0])
        for position, factor in enumerate(node.parts[1:], 1):
            table = _applied(_product_rule(node, position, self.unmarked), table, self.of(factor))
        return table

    def _power(self, node: Node) -> Table:
        base, exponent = node.parts
        rule = _MEMBER if stem(base) and exponent.names else _POWER
        return _applied(rule, self.of(base), self.of(exponent))

    def _norm(self, node: Node) -> Table:
        (inside,) = node.parts
        table = self.of(inside)
        if inside.kind == "mul" and all(is_capital(stem(factor)) for factor in inside.parts):
            table = _charged(table, {COLUMN: 0.5})
        return _applied(_MATRIX_NORM if node.text in ("F", "op") else _NORM, table)

    def _gradient(self, node: Node) -> Table:
        body, variable = node.parts
        if is_coordinate_gradient(node):
            return _applied({(NUMBER,): {NUMBER: 0, COLUMN: 1}}, self.of(body))
        by = self.of(variable) if variable else {COLUMN: FREE}
        return _applied(_HESSIAN if node.text else _GRADIENT, self.of(body), by)

    def _function(self, node: Node) -> Table:
        first, *others = node.parts
        if node.text in OF_MATRICES:
            is_product = node.text == "trace" and not first.kinds.isdisjoint(("transpose", "inner"))
            rule = _to_number({MATRIX: 0, NUMBER: 0.5}) if is_product else _OF_MATRIX
        elif node.text == "diag":
            rule = {(COLUMN,): {MATRIX: 0}, (MATRIX,): {MATRIX: _TIE, COLUMN: 2 * _TIE}}
        else:
            rule = _same({NUMBER: 0, COLUMN: 5, MATRIX: 4}) if node.text in ENTRYWISE else _NUMERIC
        rest = self._numbers(others)
        return {form: way.plus(rest) for form, way in _applied(rule, self.of(first)).items()}

    def _under(self, node: Node, rule: Rule) -> Table:
        limits = _whatever(map(self.of, node.parts[:-1]))
        return {form: way.plus(limits) for form, way in _applied(rule, self.of(node.parts[-1])).items()}

    def _fold(self, node: Node) -> Table:
        if node.text.startswith("arg") and node.parts[0].kind == "member":
            objective = self._numbers(node.parts[-1:])
            return {form: way.plus(objective) for form, way in self.of(node.parts[0].parts[0]).items()}
        if node.text == "column":
            return self._under(node, {(NUMBER,): {COLUMN: 0}, (COLUMN,): {COLUMN: 1}})
        if node.text in ("sum", "lim", "prod"):
            return self._under(node, _same({NUMBER: 0, MATRIX: 1}) if node.text == "prod" else _LINEAR)
        return self._under(node, _NUMERIC) if node.text in ("max", "min", "sup", "inf") else self._unknown(node)

    def _integral(self, node: Node) -> Table:
        return self._under(node, _LINEAR)

    def _moment(self, node: Node) -> Table:
        return self._under(node, _LINEAR if node.text == "E" else _NUMERIC | {(COLUMN,): {MATRIX: 0}})

    def _sub(self, node: Node) -> Table:
        base = self.of(node.parts[0])
        table = _having(_UNKNOWN, cheapest(base).plus(FREE, 5 * is_entry(node)))
        whole = base.get(COLUMN if len(node.parts) == 2 else MATRIX)
        return _table([*table.items(), (NUMBER, whole)]) if whole else table

    def _infix(self, node: Node) -> Table:
        if node.text in _INFIXES and len(node.parts) == 2:
            return _applied(_INFIXES[node.text], *map(self.of, node.parts))
        return self._unknown(node)

    def _matrix(self, node: Node) -> Table:
        """Capitals side by side are blocks."""
        cells = (
            _charged(self.of(cell), {NUMBER: 2.5 * (len(row.parts) > 1 and _has_block(cell)), COLUMN: _TIE})
            for row in node.parts
            for cell in row.parts
        )
        is_narrow = all(len(row.parts) == 1 for row in node.parts)
        costs = {COLUMN: 0, MATRIX: _TIE} if is_narrow else {ROW: 0, MATRIX: 0} if len(node.parts) == 1 else {MATRIX: 0}
        return _having({**costs}, _whatever(cells))

    def _relation(self, node: Node) -> Table:
        if node.text in SEMIDEFINITE:
            costs: Costs = {MATRIX: 0}
        elif node.text in INEQUALITIES:
            costs = {NUMBER: 0, COLUMN: 6, MATRIX: 7}
        else:
            costs = _ANY if node.text in _EQUALITIES else {}
        if not costs or len(node.parts) != 2:
            return {NUMBER: _whatever(map(self.of, node.parts))}
        return {NUMBER: _applied(_to_number(costs, 2), *map(self.of, node.parts))[NUMBER]}


def _has_block(cell: Node) -> bool:
    return any(is_capital(key) and not key.endswith("()") for key in stems(cell))
