"""Terms and statements as claim text. A term that the language cannot hold, or whose shapes do not fit, is an atom.

A step is taken where both its sides are defined, so each quotient, root and logarithm adds an assumption.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from mfproofs.documents.formulas.nodes import ONE, Node, items, make, name
from mfproofs.documents.formulas.symbols import BOLD, SEMIDEFINITE
from mfproofs.documents.lowering import analysis, arrays, binders, chance, derivatives, functions
from mfproofs.documents.lowering.atoms import CONTINUOUS, BoundVariable
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import CHOICE, POWER, PRODUCT, SUM, TIGHT, UNIT, Misfit, Reread, Value, mark
from mfproofs.documents.meaning.patterns import BINDERS, affine
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.meaning.shapes import IDENTITIES
from mfproofs.documents.meaning.usage import root

SIGNS = {"=": "==", "<": "<", ">": ">", "<=": "<=", ">=": ">=", "!=": "!="}
_DOMAINS = {
    "log": "{} > 0", "sqrt": "{} >= 0", "gamma": "{} > 0", "factorial": "{} >= 0", "logit": "0 < {} < 1",
    "asin": "-1 <= {} <= 1", "acos": "-1 <= {} <= 1", "tan": "cos({}) != 0", "atanh": "-1 < {} < 1",
    "acosh": "{} >= 1", "digamma": "{} > 0",
}  # fmt: skip
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_RECIPROCALS = {"cot": "tan", "coth": "tanh", "sec": "cos", "csc": "sin"}
_ONES = (r"\mathbf{1}", r"\boldsymbol{1}", r"\mathbb{1}", r"\vec{1}")
INDICATORS = (*_ONES, r"\mathbb{I}")
_USUALLY_MATRICES = (r"\Sigma", r"\Omega", r"\Lambda", "H", "K")
_LARGEST_POWER = 4


class ClaimWriter:
    def __init__(self, sheet: Sheet, wholes: frozenset[Node]) -> None:
        self.sheet, self.wholes = sheet, wholes
        self.identities = 0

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
        if node.text != "=" and max(left.rank, right.rank) > (node.text != "!="):
            raise Misfit("arrays are compared by size")
        if "0" not in (left.text, right.text):
            self._same_shape(left, right)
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

    def _same_shape(self, first: Value, second: Value) -> None:
        for sizes in ((first.rows, second.rows), (first.columns, second.columns)):
            self.sheet.sizes.join(*sizes)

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
        return self._special(node) or sheet.atom(node)

    def _special(self, node: Node) -> Value | None:
        text, rank = root(node).text, self.sheet.ranks.get(stem(node), 0)
        if not ((text in IDENTITIES and rank == 2) or (text in _ONES and rank == 1)):
            return None
        self.identities += 1
        is_sized = node.kind == "sub" and len(node.parts) == 2 and node.parts[1].text in tuple("dmnpDN")
        size = self.sheet.size_of(node.parts[1]) if is_sized else self.sheet.sizes.of(("identity", self.identities))
        return (
            Value(f"eye({mark(size)})", TIGHT, size, size) if rank == 2 else Value(f"ones({mark(size)})", TIGHT, size)
        )

    def _sub(self, node: Node) -> Value:
        base, *indices = node.parts
        is_pair = len(indices) == 2 and (indices[1].text in self.sheet.bound or {i.text for i in indices} < set("ijkl"))
        if base.text == r"\delta" and is_pair:
            return Value(f"delta({', '.join(self.sheet.index(index) for index in indices)})")
        whole = self._whole(base) if not self.sheet.shapes.form(node) else None
        if whole is None or whole.rank != len(indices) or any(affine(index) is None for index in indices):
            return self._special(node) or self.opaque(node)
        if not self.sheet.counts_from_one:
            self.sheet.counts_from_one = True
            self.sheet.slots.clear()
            raise Reread
        places = []
        for index, size in zip(indices, filter(None, (whole.rows, whole.columns)), strict=True):
            binding = self.sheet.bound.get(index.text)
            if binding and binding.size and binding.domain in (None, ""):
                self._tie(size, binding.size)
            elif binding and binding.domain is not None:
                raise Misfit("a member of a set indexes an array")
            places.append(self.sheet.index(index, f"range({mark(size)})"))
        return Value(f"{whole.within(TIGHT)}[{', '.join(places)}]")

    def _tie(self, length: int, count: int) -> None:
        """An array is as long as a sum over its entries, unless its length is known otherwise."""
        sizes = self.sheet.sizes
        if sizes.find(length) in sizes.fixed and sizes.find(count) in sizes.fixed:
            if sizes.find(length) != sizes.find(count):
                self.sheet.conditions[f"{mark(count)} <= {mark(length)}"] = None
        else:
            sizes.join(length, count)

    def _whole(self, base: Node) -> Value | None:
        r"""The array of which `w_i` is an entry, if `w` or `\mathbf{w}` is used whole in the problem."""
        if not stem(base):
            return self.value(base)
        forms = [base, *(name(f"{font}{{{base.text}}}") for font in BOLD if base.kind == "name")]
        wholes = [form for form in forms if form in self.wholes and self.sheet.ranks.get(stem(form))]
        return self.value(wholes[0]) if wholes else None

    def _call(self, node: Node) -> Value:
        head, first = node.parts[0], node.parts[-1]
        if head.text in INDICATORS and len(node.parts) == 2 and first.kind == "relation" and first.text in SIGNS:
            return Value(f"indicator({self.statement(first)})")
        if stem(node) in self.sheet.functions and not analysis.is_probability(node):
            return functions.call(self, node)
        if self.sheet.exactly and analysis.is_probability(node):
            return chance.probability(self, node)
        if self.sheet.exactly and arrays.eigenvalue(node):
            return self._of_matrix(arrays.eigenvalue(node), self.value(first))
        value = self.opaque(node)
        if node.parts[0].text == r"\mathbb{P}" or (node.parts[0].text in _ONES and not value.rank):
            self.sheet.require(f"{value.text} >= 0")
        return value

    def _add(self, node: Node) -> Value:
        found = [self.value(part) for part in node.parts]
        wholes = [value for value in found if value.text != "0"] or found
        for other in wholes[1:]:
            self._same_shape(wholes[0], other)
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
        found = [self.value(part) for part in node.parts]
        if node.text == "dot" and all(value.rank == 1 and value.rows for value in found[-2:]):
            found[-2] = found[-2].turned
        if sum("unread" in part.kinds for part in node.parts) > 1:
            raise Misfit("parts that are unread may not commute")
        return reduce(self.times, found)

    def times(self, left: Value, right: Value) -> Value:
        if not left.rank or not right.rank:
            product = Value(f"{left.within(PRODUCT)}*{right.within(POWER)}", PRODUCT)
            return product.shaped_like(left if left.rank else right)
        if self.sheet.shapes.unmarked and left.columns == UNIT and right.rows:
            left = left.turned
        self.sheet.sizes.join(left.columns, right.rows)
        if left.columns == UNIT:
            return Value(f"outer({left.text}, {right.text})", TIGHT, left.rows, right.columns)
        return Value(f"{left.within(PRODUCT)} @ {right.within(POWER)}", PRODUCT, left.rows, right.columns)

    def _div(self, node: Node) -> Value:
        above, below = self.value(node.parts[0]), self.scalar(node.parts[1])
        if node.parts[1].names:
            self.sheet.require(f"{below.within(SUM)} != 0")
        return Value(f"{above.within(PRODUCT)}/{below.within(POWER)}", PRODUCT).shaped_like(above)

    def _power(self, node: Node) -> Value:
        base, exponent = self.value(node.parts[0]), self.scalar(node.parts[1])
        form = affine(node.parts[1])
        if base.rank == 1 and stem(node.parts[0]) and form and node.parts[1].names:
            # A vector has no powers, so this is one of a sequence.
            return self.opaque(make("label", *node.parts))
        if base.rank:
            return self._matrix_power(base, node, form.get("", 0) if form and not node.parts[1].names else 0)
        counted = self.sheet.integers | {text for text, binding in self.sheet.bound.items() if binding.domain is None}
        if form is not None and node.parts[0].kind == "neg" and not node.parts[0].names:
            self.sheet.integer(node.parts[1])
        elif node.parts[0].names and (form is None or not node.parts[1].names <= counted):
            self.sheet.require(f"{base.within(SUM)} > 0")
        elif node.parts[0].names and form is not None and min(form.values(), default=0) < 0:
            self.sheet.require(f"{base.within(SUM)} != 0")
        return Value(f"{base.within(TIGHT)}**{exponent.within(TIGHT)}", POWER)

    def _matrix_power(self, base: Value, node: Node, exponent: int) -> Value:
        if base.rank == 1:
            raise Misfit("a vector is raised to a power")
        self.sheet.sizes.join(base.rows, base.columns)
        if not 0 < abs(exponent) <= _LARGEST_POWER:
            value = self.opaque(node, 2)
            self._same_shape(value, base)
            return value
        if exponent < 0:
            self.sheet.require(f"det({base.text}) != 0")
            base = Value(f"inv({base.text})").shaped_like(base)
        return reduce(self.times, [base] * abs(exponent))

    def _transpose(self, node: Node) -> Value:
        return self.value(node.parts[0]).turned

    def _inner(self, node: Node) -> Value:
        left, right = map(self.value, node.parts)
        self._same_shape(left, right)
        product = self.times(left.turned, right)
        return Value(f"trace({product.text})") if product.rank else product

    def _norm(self, node: Node) -> Value:
        inside = self.value(node.parts[0])
        if (inside.rank, node.text) in ((1, ""), (2, "F")):
            return Value(f"norm({inside.text})")
        if not inside.rank and not node.text and "unread" not in node.kinds:
            return Value(f"abs({inside.text})")
        if inside.rank == 1 and node.text in ("1", r"\infty"):
            return Value(f"{'sum' if node.text == '1' else 'max'}(abs({inside.text}))")
        if self.sheet.exactly and inside.rank == 2 and node.text in arrays.OPERATOR_NORMS:
            return Value(f"norm({inside.text}, 2)")
        if inside.rank == 1 and node.text.isdigit() and self.sheet.exactly:
            return Value(f"norm({inside.text}, {node.text})")
        value = self.opaque(node, 0)
        self.sheet.require(f"{value.text} >= 0")
        return value

    def _named(self, node: Node) -> Value:
        """A number that is left unknown on purpose, but for its sign."""
        (inside,), value = node.parts, self.opaque(node, 0)
        binders.order_ends(self.sheet, inside)
        if inside.kind in ("norm", "abs") or inside.text in ("sqrt", "exp"):
            self.sheet.require(f"{value.text} {'>' if inside.text == 'exp' else '>='} 0")
        return value

    def _abs(self, node: Node) -> Value:
        inside = node.parts[0]
        if binders.is_set(self.sheet, inside):
            return Value(mark(self.sheet.sizes.of(("set", inside))))
        value = self.value(inside)
        if value.rank == 2:
            self.sheet.sizes.join(value.rows, value.columns)
        elif not value.rank and any(key.rstrip("_") in _USUALLY_MATRICES and "__" not in key for key in stems(inside)):
            # It may be a determinant as well as a modulus.
            value = self.sheet.atom(node, 0)
            self.sheet.require(f"{value.text} >= 0")
            return value
        return Value(f"{('abs', 'norm', 'det')[value.rank]}({value.text})")

    def _floor(self, node: Node) -> Value:
        return Value(f"floor({self.scalar(node.parts[0]).text})")

    def _ceil(self, node: Node) -> Value:
        return Value(f"ceil({self.scalar(node.parts[0]).text})")

    def _function(self, node: Node) -> Value:
        if node.text in _RECIPROCALS:
            return self.value(make("div", ONE, make("function", *node.parts, text=_RECIPROCALS[node.text])))
        if node.text in ("trace", "det", "logdet", "diag"):
            return self._of_matrix(node.text, self.value(node.parts[0]))
        arguments = [self.scalar(part) for part in node.parts]
        if node.text in _DOMAINS and node.names:
            self.sheet.require(_DOMAINS[node.text].format(arguments[0].within(SUM)))
        if node.text == "polygamma" and node.names:
            self.sheet.require(f"{arguments[1].within(SUM)} > 0")
        if node.text == "binomial" and node.names:
            self.sheet.require(f"0 <= {arguments[1].within(SUM)} <= {arguments[0].within(SUM)}")
        return Value(f"{node.text}({', '.join(argument.text for argument in arguments)})")

    def _of_matrix(self, function: str, matrix: Value) -> Value:
        if function == "diag":
            size = matrix.rows or matrix.columns
            if matrix.rank != 1:
                raise Misfit("`diag` of a matrix may be a vector or a matrix")
            return Value(f"diag({matrix.text})", TIGHT, size, size)
        if not matrix.rank and function == "trace":
            return matrix
        if matrix.rank != 2:
            raise Misfit(f"`{function}` takes a matrix")
        self.sheet.sizes.join(matrix.rows, matrix.columns)
        if function.startswith("eig"):
            self.sheet.require(f"{matrix.within(TIGHT)}.T == {matrix.within(SUM)}")
        if function == "logdet":
            self.sheet.require(f"det({matrix.text}) > 0")
            return Value(f"log(det({matrix.text}))")
        return Value(f"{function}({matrix.text})")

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
    """Whether it is an `i` or a `j` whose range is not said."""
    return binding.domain == "" and binding.variable in tuple("ijkl")
