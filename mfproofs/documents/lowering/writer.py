"""Terms and statements as claim text. A term that the language cannot hold, or whose shapes do not fit, is an atom.

Each kind of term is handed to the module that writes it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from mfproofs.documents.formulas.nodes import ONE, Node, items, make
from mfproofs.documents.formulas.symbols import SEMIDEFINITE
from mfproofs.documents.lowering import (
    analysis,
    arrays,
    binders,
    chance,
    derivatives,
    elementary,
    entries,
    functions,
    matrices,
)
from mfproofs.documents.lowering.atoms import CONTINUOUS, BoundVariable
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import CHOICE, POWER, PRODUCT, SUM, Misfit, Value
from mfproofs.documents.meaning.forms import OF_MATRICES
from mfproofs.documents.meaning.named import INDICATORS
from mfproofs.documents.meaning.patterns import BINDERS, affine
from mfproofs.documents.meaning.ranks import ONES, is_vec, stem

SIGNS = {"=": "==", "<": "<", ">": ">", "<=": "<=", ">=": ">=", "!=": "!="}
_LATTICE = {r"\wedge": "min", r"\vee": "max"}


class ClaimWriter:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def statement(self, node: Node) -> str:
        """Raises `Misfit` if it is not a statement of the language."""
        if node.kind == "forall":
            return binders.everywhere(self, node.parts[0])
        if node.kind in ("list", "or"):
            joint = " and " if node.kind == "list" else " or "
            return "(" + joint.join(map(self.statement, node.parts)) + ")"
        if node.kind == "property":
            return functions.said(self, node)
        if node.kind == "relation" and node.text in SEMIDEFINITE:
            return arrays.semidefinite(self, node)
        if node.kind != "relation" or node.text not in SIGNS or not all(node.parts):
            raise Misfit("the language has no such statement")
        if any(side.text == "lim" for side in node.parts) and any(map(analysis.is_infinite, node.parts)):
            left, right = (Value(analysis.end(self, side)) for side in node.parts)
        else:
            left, right = (self._compared(side, node) for side in node.parts)
        if node.text not in ("=", "!=") and 2 in (left.rank, right.rank):
            raise Misfit("matrices may be compared by their entries or as quadratic forms")
        if "0" not in (left.text, right.text):
            self.sheet.sizes.match(left, right)
        if node.text == "!=" and (left.rank or right.rank):
            return f"norm({left.within(SUM)} - {right.within(PRODUCT)}) != 0"
        return f"{left.within(SUM)} {SIGNS[node.text]} {right.within(SUM)}"

    def _compared(self, side: Node, comparison: Node) -> Value:
        """Members of a set are told apart by their places in it."""
        found = [self.sheet.bound.get(part.text) if part.kind == "name" else None for part in comparison.parts]
        if (
            found[0]
            and found[1]
            and (comparison.text in ("=", "!=") or all(_is_plain_index(each) for each in found if each))
            and {None, CONTINUOUS}.isdisjoint((found[0].domain, found[1].domain))
        ):
            self.sheet.sizes.join(found[0].size, found[1].size)
            return Value(self.sheet.bound[side.text].variable)
        if comparison.text == "!=" and found[0] and _is_plain_index(found[0]) and comparison.parts[1].kind == "name":
            return Value(self.sheet.index(side, found[0].loop))
        return self.value(side)

    def value(self, node: Node) -> Value:
        write: Callable[[Node], Value] | None = getattr(self, "_" + node.kind, None)
        try:
            return write(node) if write else self.opaque(node)
        except Misfit:
            is_binder = self.sheet.exactly and node.kind in BINDERS
            if is_binder or node.kind in ("add", "neg", "mul", "div", "transpose", "partial", "slope"):
                raise
            if node.kind in ("norm", "inner", "function", "abs", "power", "matrix"):
                self.sheet.stand_ins.add("misfit")
            return self.opaque(node)

    def scalar(self, node: Node) -> Value:
        value = self.value(node)
        if value.rank:
            raise Misfit("an array stands where a number is due")
        return value

    def opaque(self, node: Node, rank: int | None = None) -> Value:
        if node.kinds & {"remainder"} or node.kind in ("dots", "nothing", "sign", "words", "list", "relation"):
            raise Misfit("it differs at each occurrence, or is no number")
        if any(part.kind in ("add", "mul") and any(p.kind == "dots" for p in part.parts) for part in node.walk()):
            raise Misfit("its dots follow no plain pattern")
        if node.kind != "call" and not stem(node):
            self.sheet.stand_ins.add("unread" if "unread" in node.kinds else "opaque")
            is_open = rank is None and node not in self.sheet.shapes.others
            if is_open and node.kind in ("matrix", "infix", "group", "unread") and self.sheet.ranks:
                raise Misfit("it may be an array of any shape")
        return self.sheet.atom(node, rank)

    def _number(self, node: Node) -> Value:
        return Value(node.text.lstrip("0") if node.text.isdigit() and int(node.text) else node.text)

    def _constant(self, node: Node) -> Value:
        return Value(node.text)

    def _name(self, node: Node) -> Value:
        sheet = self.sheet
        if node.text in sheet.bound:
            return sheet.element(node.text)
        if node.text in sheet.integers and not sheet.ranks.get(node.text):
            return sheet.integer(node)
        return entries.well_known(sheet, node) or sheet.atom(node)

    def _sub(self, node: Node) -> Value:
        return entries.subscripted(self, node)

    def _call(self, node: Node) -> Value:
        head, first = node.parts[0], node.parts[-1]
        if head.text in INDICATORS and len(node.parts) == 2 and first.kind == "relation" and first.text in SIGNS:
            return Value(f"indicator({self.statement(first)})")
        if is_vec(node):
            return matrices.stacked(self, node)
        if stem(node) in self.sheet.functions and not analysis.is_probability(node):
            return functions.call(self, node)
        if self.sheet.exactly and analysis.is_probability(node):
            return chance.probability(self, node)
        if self.sheet.exactly and arrays.eigenvalue(node):
            return matrices.to_number(self.sheet, arrays.eigenvalue(node), self.value(first))
        value = self.opaque(node)
        if node.parts[0].text == r"\mathbb{P}" or (node.parts[0].text in ONES and not value.rank):
            self.sheet.require(f"{value.text} >= 0")
        return value

    def _add(self, node: Node) -> Value:
        found = [self.value(part) for part in node.parts]
        wholes = [value for value in found if value.text != "0"] or found
        for other in wholes[1:]:
            self.sheet.sizes.match(wholes[0], other)
        pieces = [found[0].within(SUM)]
        for part, value in zip(node.parts[1:], found[1:], strict=True):
            pieces.append(f"- {value.text[1:]}" if part.kind == "neg" else f"+ {value.within(PRODUCT)}")
        total = Value(" ".join(pieces), SUM).shaped_like(wholes[0])
        if _is_rest_of_one(node) and not total.rank:
            self.sheet.offer_sign(total.text, node)
        return total

    def _neg(self, node: Node) -> Value:
        value = self.value(node.parts[0])
        return Value("-" + value.within(PRODUCT), SUM).shaped_like(value)

    def _mul(self, node: Node) -> Value:
        return matrices.product(self, node)

    def _div(self, node: Node) -> Value:
        above, below = self.value(node.parts[0]), self.scalar(node.parts[1])
        if node.parts[1].names:
            self.sheet.require(f"{below.within(SUM)} != 0")
        return Value(f"{above.within(PRODUCT)}/{below.within(POWER)}", PRODUCT).shaped_like(above)

    def _power(self, node: Node) -> Value:
        base = self.value(node.parts[0])
        if base.rank == 1 and stem(node.parts[0]) and affine(node.parts[1]) and node.parts[1].names:
            # A vector has no powers, so this is one of a sequence.
            return self.opaque(make("label", *node.parts))
        return matrices.power(self, node, base) if base.rank else elementary.power(self, node, base)

    def _transpose(self, node: Node) -> Value:
        return self.value(node.parts[0]).turned

    def _inner(self, node: Node) -> Value:
        return matrices.inner(self, node)

    def _norm(self, node: Node) -> Value:
        return matrices.norm(self, node)

    def _named(self, node: Node) -> Value:
        """A number that is left unknown on purpose, but for its sign."""
        (inside,), value = node.parts, self.opaque(node, 0)
        binders.order_ends(self.sheet, inside)
        if inside.kind in ("norm", "abs") or inside.text in ("sqrt", "exp"):
            self.sheet.require(f"{value.text} {'>' if inside.text == 'exp' else '>='} 0")
        return value

    def _abs(self, node: Node) -> Value:
        return binders.cardinality(self, node.parts[0]) or matrices.bars(self, node)

    def _floor(self, node: Node) -> Value:
        return Value(f"floor({self.scalar(node.parts[0]).text})")

    def _ceil(self, node: Node) -> Value:
        return Value(f"ceil({self.scalar(node.parts[0]).text})")

    def _function(self, node: Node) -> Value:
        if node.text in OF_MATRICES:
            return matrices.to_number(self.sheet, node.text, self.value(node.parts[0]))
        return matrices.diagonal(self, node) if node.text == "diag" else elementary.function(self, node)

    def _cases(self, node: Node) -> Value:
        """A last case that has a condition is taken to cover all that the others leave."""
        value, condition, *rest = node.parts
        if not rest:
            for part in items(condition):
                self.sheet.require(self.statement(part))
            return self.scalar(value)
        test = self.statement(condition)
        with self.sheet.within(f"if {test}"):
            first = self.scalar(value)
        with self.sheet.within(f"if not ({test})"):
            other = self._cases(node.having(*rest))
        return Value(f"{first.within(SUM)} if {test} else {other.text}", CHOICE)

    def _matrix(self, node: Node) -> Value:
        return arrays.matrix(self, node)

    def _infix(self, node: Node) -> Value:
        if node.text in _LATTICE and not any(part.kind in ("add", "neg", "infix") for part in node.parts):
            return self.value(make("function", *node.parts, text=_LATTICE[node.text]))
        return arrays.infix(self, node)

    def _fold(self, node: Node) -> Value:
        if not self.sheet.exactly or not node.binds:
            return binders.fold(self, node)
        if analysis.is_series(node):
            return analysis.series(self, node)
        if node.text in analysis.EXTREMES and node.parts[0].kind == "member":
            return analysis.extreme(self, node)
        return analysis.limit(self, node) if node.text == "lim" else binders.fold(self, node)

    def _integral(self, node: Node) -> Value:
        return analysis.integral(self, node) if self.sheet.exactly else binders.fold(self, node)

    def _moment(self, node: Node) -> Value:
        return chance.moment(self, node) if self.sheet.exactly else binders.moment(self, node)

    def _derivative(self, node: Node) -> Value:
        if node.kind == "gradient" and stem(node.parts[0]) in self.sheet.functions:
            return functions.gradient(self, node)
        return derivatives.write(self, node)

    _gradient = _partial = _slope = _derivative


def _is_rest_of_one(total: Node) -> bool:
    """Whether it is as `1 - p` is, whose `p` is often a share."""
    first, *rest = total.parts
    return first == ONE and [term.kind for term in rest] == ["neg"] and bool(stem(rest[0].parts[0]))


def _is_plain_index(binding: BoundVariable) -> bool:
    """Whether it is an `i` or a `k'` whose range is not said."""
    return binding.domain == "" and bool(re.fullmatch(r"[i-l](_prime)?\d*", binding.variable))
