r"""From what is written to what is meant: calls and products, powers and labels, the domains of folds.

The reading follows from the use of names in the text, and never from whether a step then holds.

>>> from mfproofs.documents.formulas.chains import clauses
>>> from mfproofs.documents.formulas.vocabulary import Vocabulary
>>> from mfproofs.documents.loading import parse
>>> [clause] = clauses(next(parse("$f(x) + t(t + 1)$").formulas()), Vocabulary())
>>> usage = Usage()
>>> usage.note(clause.sides[0])
>>> [term.kind for term in Meaning(usage).of(clause.sides[0]).parts]
['call', 'mul']
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.indices import indices
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    TWO,
    Node,
    Unread,
    bounded,
    items,
    joined,
    make,
    name,
    replace,
    too_deep,
    without_spans,
)
from mfproofs.documents.meaning import calls, folds, named, superscripts
from mfproofs.documents.meaning.dots import without_dots
from mfproofs.documents.meaning.products import NABLA, Products
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import LISTS, Usage, head_key, is_simple, root
from mfproofs.documents.meaning.values_at import value_at
from mfproofs.documents.model import TexToken

_TERMS = ("add", "mul", "neg", "div", "power", "call", "function", "fold", "integral", "moment")
"""The kinds around which curly brackets only group."""

_ONE = name(named.INDICATORS[0])
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_HALF = make("div", ONE, TWO, text="/")
_ORDERED = Node("sign", r"(\cdot)")
"""It tells the order statistic `x_{(i)}` from `x_i`."""


@dataclass
class Meaning:
    """Reads the trees of one chain. `base` is that of a plain `\\log`, or `NOTHING` for e.

    `labelled` has the last side of each earlier equation that has a label. `words` are the functions that the text
    names, and `fixed` the names that have a value already: those that are free in the chain, or bound around a term.
    """

    usage: Usage
    tokens: Sequence[TexToken] = ()
    base: Node = NOTHING
    labelled: Mapping[str, Node] = field(default_factory=dict)
    words: frozenset[str] = frozenset()
    fixed: frozenset[str] = frozenset()

    def of_side(self, side: Node) -> Node:
        """A side may mean a much larger tree than is written: it can cite equations, and pile up derivatives."""
        try:
            return bounded(self.of(side))
        except RecursionError:
            return too_deep(side.span)

    def of(self, node: Node) -> Node:
        try:
            meant: Node = getattr(self, "_" + node.kind, self._parts)(node)
        except Unread as reason:
            return self._unread(Node("unread", str(reason), (), node.span))
        return meant if meant.span == node.span or node.kind == "group" else meant.at(node.span)

    def _parts(self, node: Node) -> Node:
        return node.map(self.of)

    def _unread(self, node: Node) -> Node:
        """Two unread parts are the same only if they are typed the same."""
        typed = " ".join(token.text for token in self.tokens[slice(*node.span)]) if node.span else ""
        return node.having(Node("words", typed))

    def _name(self, node: Node) -> Node:
        if node.text == r"\pi" and not self._is_variable(node.text):
            return Node("constant", "pi")
        if node.text == r"\mathrm{e}" or (node.text == "e" and self.usage.knows_euler()):
            return Node("function", "exp", (ONE,))
        if node.text in (r"\mathbf{0}", r"\boldsymbol{0}", r"\vec{0}"):
            return Node("number", "0")
        return Node("remainder", r"\mathrm{const}") if node.text in signs.CONSTANT_WORDS else node

    def _reference(self, node: Node) -> Node:
        if node.text not in self.labelled:
            raise Unread("it refers to no earlier equation")
        return self.labelled[node.text]

    def _infix(self, node: Node) -> Node:
        meant = self._evaluated(node) or self._parts(node)
        if meant.text == r"\circ" and (composed := calls.composed(meant, self.usage)):
            return composed
        if meant.text in _LATTICE and all(part.kind not in ("add", "neg") for part in node.parts):
            # Once its operands have lost their brackets, it could not be told how far the sign reaches.
            is_plain = all(part.kind != "infix" or part.text == node.text for part in node.parts)
            is_bracketed = any(part.kind in ("add", "neg", "infix", "function") for part in meant.parts)
            if is_plain and is_bracketed and not meant.kinds & set(LISTS):
                return make("function", *meant.parts, text=_LATTICE[node.text])
        return meant

    def _evaluated(self, node: Node) -> Node | None:
        """`F|_{x = a}`, or `F|_a^b` or `[F]_a^b` in the one variable of `F` that is integrated over nearby."""
        scripts: list[Node] = []
        while node.kind in ("sub", "sup"):
            node, scripts = node.parts[0], [node.parts[1], *scripts]
        if node.text == "|" and node.kind == "infix":
            scripts += node.parts[1:]
        elif node.text != "[]" or len(scripts) != 2:
            return None
        body = self.of(node.parts[0])
        named = {self.of(script.parts[0]) for script in scripts if script.text == "="}
        points = [self.of(script.parts[1] if script.text == "=" else script) for script in scripts]
        variables = named or {name(text) for text in self.usage.integrated_among(body.free) if len(points) == 2}
        values = [value_at(body, variable, point) for variable in variables for point in points]
        found = [without_spans(value) for value in values if value]
        if len(variables) != 1 or not 0 < len(found) == len(points):
            return None
        return found[0] if len(found) == 1 else make("add", found[1], make("neg", found[0]))

    def _is_variable(self, key: str) -> bool:
        usage = self.usage.wider or self.usage
        is_named = any(key in names for names in (usage.declared, usage.subjects, self.usage.variables))
        return bool(is_named or self.usage.alone[key + "_"] or usage.called[key])

    def _script(self, script: Node) -> Node:
        r"""An `e` or a `\pi` that only tells names apart is no constant."""
        inside = script.parts[0] if script.kind == "group" else script
        return inside if inside.text in ("e", r"\pi") else self.of(script)

    def _sign(self, node: Node) -> Node:
        r"""A `\pm` is an unknown factor, and the same one only within its formula."""
        if node.text != r"\pm" or node.span:
            return node
        return make(
            "unread", Node("words", " ".join(token.text for token in self.tokens)), text="`\\pm` is either sign"
        )

    def _group(self, node: Node) -> Node:
        inside = self.of(node.parts[0])
        if node.text.startswith(r"\llbracket") and (event := named.indicator(_ONE, inside)):
            return event
        if inside.kind in LISTS:
            return node.having(inside)
        return inside.at(node.span)

    def _set(self, node: Node) -> Node:
        inside = self.of(node.parts[0])
        return inside.at(node.span) if inside.kind in _TERMS else node.having(inside)

    def _inner(self, node: Node) -> Node:
        inside = self.of(node.parts[0])
        if inside.kind in ("list", "given") and len(inside.parts) == 2:
            return node.having(*inside.parts)
        return make("moment", Node("sign", r"\langle"), NOTHING, inside, text="E")

    def _add(self, node: Node) -> Node:
        return without_dots(self._parts(node))

    def _matrix(self, node: Node) -> Node:
        return without_dots(self._parts(node))

    def _sub(self, node: Node) -> Node:
        base, script = node.parts
        if value := self._evaluated(node):
            return value
        if base.text == r"\delta" and (self.usage.whole.has_own_delta or _is_timed(script)):
            # It prints the same, and is a name like any other.
            base = Node("name", r"{\delta}", (), base.span)
        if base == NABLA:
            base = Node("name", base.text, (), base.span)
        if base.kind == "norm":
            return Node("norm", named.norm_name(script), (self.of(base.parts[0]),))
        if base.kind == "inner" and named.norm_name(script) in ("", "F"):
            return self.of(base)
        if named.is_positive_part(base, script):
            return named.positive_part(self.of(base))
        if event := named.is_indicator(base, script) and named.indicator(base, self.of(script)):
            return event
        entry = make("sub", base if base.kind == "name" else self.of(base), *self._indices(base, script))
        is_ordered = base.kind == "name" and script.text in ("()", "[]") and is_simple(script.parts[0])
        return make("label", entry, _ORDERED) if is_ordered and script.parts[0].kind != "list" else entry

    def _indices(self, base: Node, script: Node) -> list[Node]:
        """`A_{ij}` and `A_{12}` have two indices, and `x_{2k}` has one."""
        if script.kind == "group" and script.parts[0].kind == "list" and root(base).kind != "name":
            script = script.parts[0]
        if script.kind in ("list", "given"):
            return [_in_order(self._script(item)) for item in items(script)]
        is_capital = root(base).kind == "group" or letter(root(base).text)[:1].isupper()
        if script.kind == "number" and len(script.text) == 2 and is_capital:
            return [Node("number", digit) for digit in script.text]
        if word := named.word(script, self.usage.ranges.keys()):
            return [word]
        is_called = len(script.parts) == 2 and script.parts[1].kind == "group" and is_simple(script.parts[1].parts[0])
        if script.kind == "mul" and is_called and head_key(script.parts[0]):
            return [make("call", script.parts[0], *items(self.of(script.parts[1].parts[0]))).at(script.span)]
        if script.kind == "mul" and (is_capital or script.parts[0].kind != "number"):
            return [self._script(factor) for factor in script.parts]
        return [_in_order(self._script(script))]

    def _sup(self, node: Node) -> Node:
        base, script = node.parts
        if value := self._evaluated(node):
            return value
        if (
            base.kind == "name"
            and base.text in superscripts.EULER
            and not superscripts.is_label(base, script, self.usage)
        ):
            return make("function", self.of(script), text="exp")
        if named.is_positive_part(base, script):
            return named.positive_part(self.of(base))
        meant = base if base.kind == "name" and base.text != r"\pi" else self.of(base)
        if script.kind == "neg" and superscripts.is_inverse_transpose(base, script.parts[0], self.usage):
            return make("transpose", make("power", meant, make("neg", ONE)))
        if superscripts.is_transpose(base, script, self.usage):
            return make("transpose", meant)
        if script.text == r"\prime" and base.kind == "name":
            return Node("name", base.text + "'")
        if superscripts.is_label(base, script, self.usage):
            return make("label", base if base.kind == "name" else meant, self._script(script).at(script.span))
        return make("power", meant, self.of(script))

    def _function(self, node: Node) -> Node:
        operand, *base = node.parts
        if node.text == "binomial":
            return self._parts(node)
        inside = operand.parts[0] if operand.kind in ("group", "set") else operand
        arguments = [self.of(item) for item in items(inside)]
        if not arguments:
            raise Unread(f"`{node.text}` has no argument")
        if node.text in ("log", "ln", "lg") and len(arguments) == 1:
            radix = self.of(base[0]) if base else {"log": self.base, "ln": NOTHING, "lg": TWO}[node.text]
            logarithm = Node("function", "log", tuple(arguments), node.span)
            if radix and radix.text != "e":
                return make("div", logarithm.at(None), make("function", radix, text="log"))
            return logarithm
        if base or (len(arguments) > 1) != (node.text in ("max", "min")) or inside.kind in ("given", "relation"):
            return make("call", Node("name", rf"\mathrm{{{node.text}}}"), *map(self.of, base), *arguments)
        if node.text == "relu":
            return named.positive_part(*arguments)
        return make("abs", *arguments) if node.text == "abs" else without_dots(node.having(*arguments))

    def _moment(self, node: Node) -> Node:
        law, _, operand = node.parts
        inside = operand.parts[0] if operand.kind in ("group", "set") else operand
        condition = NOTHING
        if inside.text == ";" and node.text == "E" and (event := named.indicator(_ONE, self.of(inside.parts[-1]))):
            # `E[X; X > 0]` is no conditional mean.
            return node.having(self.of(law), NOTHING, make("mul", self.of(inside.parts[0]), event))
        if inside.kind == "given":
            inside, condition = inside.parts[0], joined("list", [self.of(part) for part in inside.parts[1:]])
        law = self.of(law)
        if law.text == "~":
            law = replace(law, Node("sign", r"\cdot"), law.parts[0])
        return node.having(law, condition, *map(self.of, items(inside)))

    def _fold(self, node: Node) -> Node:
        _, above, body = node.parts
        below, outer = folds.with_both_indices(node, self.fixed), self.fixed
        self.fixed |= indices(below)
        try:
            return folds.fold(node.text, below, above, self.of(body), self.of, self.usage)
        finally:
            self.fixed = outer

    def _integral(self, node: Node) -> Node:
        variable, *limits, body = node.parts
        if folds.is_along_path(variable, limits[0]):
            raise Unread("it is a stochastic or a Stieltjes integral")
        limits = [limit.parts[1] if limit.text == "=" and limit.parts[0] == variable else limit for limit in limits]
        limits = folds.interval(variable, *limits)
        return folds.integral(*map(self.of, (variable, *limits, body)))

    def _derivative(self, node: Node) -> Node:
        body, *variables = node.parts
        if not body:
            raise Unread("a derivative acts on nothing")
        meant = self.of(body)
        for variable in reversed(variables):
            meant = _derivative_by(meant, self.of(variable))
        return meant

    def _mul(self, node: Node) -> Node:
        return Products(self.of, self._script, self.usage, self.words).read(node)


def _is_timed(script: Node) -> bool:
    r"""Whether it has a time and an index of another sort, as that of `\delta_{t,i}` has."""
    return "t" in script.names and not script.names.isdisjoint("aijk")


def _in_order(index: Node) -> Node:
    r"""`1 + t` as `t + 1`, and `t + 1/2` as `t + \frac12`."""
    index = replace(index, _HALF, make("div", ONE, TWO))
    is_turned = index.kind == "add" and [part.kind for part in index.parts] == ["number", "name"]
    return index.having(*index.parts[::-1]) if is_turned else index


def _derivative_by(body: Node, variable: Node) -> Node:
    r"""One by `\sigma^2` is taken through `\sigma`."""
    if variable.kind == "power" and variable.parts[1] == TWO and stem(base := without_spans(variable.parts[0])):
        return make("div", make("derivative", body, base), make("mul", TWO, base))
    return make("derivative", body, variable)
