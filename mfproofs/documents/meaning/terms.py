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

from mfproofs.documents.formulas import calculus
from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    TWO,
    Node,
    Unread,
    bounded,
    factors,
    items,
    joined,
    make,
    name,
    replace,
    terms,
    too_deep,
    without_spans,
)
from mfproofs.documents.meaning import calls, folds, named
from mfproofs.documents.meaning.dots import without_dots
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import LISTS, Usage, head_key, is_simple, root
from mfproofs.documents.meaning.values_at import primed, primes, value_at
from mfproofs.documents.model import TexToken

_EULER = ("e", r"\mathrm{e}")
_REALS = signs.GREEK - {r"\ell", r"\tau", r"\nu", r"\pi", r"\sigma"}
_TERMS = ("add", "mul", "neg", "div", "power", "call", "function", "fold", "integral", "moment")
"""The kinds around which curly brackets only group."""

_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_NABLA = Node("sign", r"\nabla")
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
        if node.text == r"\mathrm{e}" or (node.text == "e" and self.usage.raised["e"]):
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
        return bool(self.usage.alone[key + "_"] or usage.called[key] or key in {*usage.declared, *usage.subjects})

    def _group(self, node: Node) -> Node:
        inside = self.of(node.parts[0])
        if node.text.startswith(r"\llbracket") and (event := named.indicator(name(named.INDICATORS[0]), inside)):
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
        if base.text == r"\delta" and not self.usage.knows_kronecker():
            # It prints the same, and is a name like any other.
            base = Node("name", r"{\delta}", (), base.span)
        if base == _NABLA:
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
        is_ordered = base.kind == "name" and script.text == "()" and is_simple(script.parts[0])
        return make("label", entry, _ORDERED) if is_ordered and script.parts[0].kind != "list" else entry

    def _indices(self, base: Node, script: Node) -> list[Node]:
        """`A_{ij}` and `A_{12}` have two indices, and `x_{2k}` has one."""
        if script.kind == "group" and script.parts[0].kind == "list" and root(base).kind != "name":
            script = script.parts[0]
        if script.kind in ("list", "given"):
            return [_in_order(self.of(item)) for item in items(script)]
        is_capital = root(base).kind == "group" or letter(root(base).text)[:1].isupper()
        if script.kind == "number" and len(script.text) == 2 and is_capital:
            return [Node("number", digit) for digit in script.text]
        if word := named.word(script, self.usage.ranges.keys()):
            return [word]
        if script.kind == "mul" and (is_capital or script.parts[0].kind != "number"):
            return [self.of(factor) for factor in script.parts]
        return [_in_order(self.of(script))]

    def _sup(self, node: Node) -> Node:
        base, script = node.parts
        if value := self._evaluated(node):
            return value
        if base.kind == "name" and base.text in _EULER and not self._is_label(base, script):
            return make("function", self.of(script), text="exp")
        if named.is_positive_part(base, script):
            return named.positive_part(self.of(base))
        if base.kind == "moment" and base.text == "E" and _is_power_of_sum(power := node.having(base.parts[2], script)):
            return self._moment(base.having(*base.parts[:2], power.at(_across(base.parts[2], script))))
        meant = base if base.kind == "name" and base.text != r"\pi" else self.of(base)
        if script.kind == "neg" and self._is_inverse_transpose(base, script.parts[0]):
            return make("transpose", make("power", meant, make("neg", ONE)))
        if script.text in signs.TRANSPOSES and (script.text != "T" or not self._is_number(base, "T")):
            return make("transpose", meant)
        if self.usage.transposes(script.text):
            return make("transpose", meant)
        if script.text == r"\prime" and base.kind == "name":
            return Node("name", base.text + "'")
        if self._is_label(base, script):
            return make("label", base if base.kind == "name" else meant, self.of(script).at(script.span))
        return make("power", meant, self.of(script))

    def _is_inverse_transpose(self, base: Node, script: Node) -> bool:
        if script.text != "T":
            return script.text in signs.TRANSPOSES
        return letter(head_key(base))[:1].isupper() or (calls.has_capital(base) and not self._is_number(base, "T"))

    def _is_number(self, base: Node, exponent: str) -> bool:
        r"""Whether `(1 - \gamma)^T` is a power, as `T` is in use as a number and the base looks like one."""
        usage = self.usage.wider or self.usage
        has_number = any(term.kind == "number" for term in terms(base.parts[0] if base.kind == "group" else base))
        is_rate = base.text in (r"\gamma", r"\rho", r"\lambda") and usage.alone[exponent] > usage.raised[base.text]
        return has_number or is_rate

    def _is_label(self, base: Node, script: Node) -> bool:
        if script.kind in ("sign", "words", "list", "given") or script.text.startswith((r"\mathrm{", r"\mathcal{")):
            return True
        if root(base).kind != "name":
            return False
        if script.kind == "number":
            return self.usage.is_numbered(head_key(base)) and (script.text != "2" or letter(root(base).text).isupper())
        if script.kind == "group":
            is_real = script.parts[0].kind in ("div", "neg") or (script.parts[0].parts and script.names & _REALS)
            return not is_real and root(base).text not in _EULER
        is_count = all(part.kind in ("name", "number", "add", "neg") for part in script.walk()) and bool(script.names)
        return is_count and root(base).text not in _EULER and self.usage.counts_in_superscript(head_key(base))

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
        if inside.kind == "given":
            inside, condition = inside.parts[0], joined("list", [self.of(part) for part in inside.parts[1:]])
        law = self.of(law)
        if law.text == "~":
            law = replace(law, Node("sign", r"\cdot"), law.parts[0])
        return node.having(law, condition, *map(self.of, items(inside)))

    def _fold(self, node: Node) -> Node:
        below, above, body = node.parts
        below, outer = folds.with_both_indices(below, self.fixed), self.fixed
        self.fixed |= calculus.indices(below)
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
        *first, last = node.parts
        if last.kind == "infix" and last.text == "|" and len(last.parts) > 1:
            # The bar of `x e^x |_0^1` is for the whole product.
            return self.of(last.having(make("mul", *first, last.parts[0]), *last.parts[1:]))
        found: list[Node] = []
        rest = list(reversed(node.parts))
        while rest:
            if rest[-1].kind == "times":
                rest.pop()
            elif len(rest) > 2 and calls.is_quadratic_form(*rest[:-4:-1]):
                found += [self.of(rest.pop()), self.of(rest.pop())]
            else:
                found.append(self._next_factor(rest))
        product = joined("mul", found)
        has_dot = sum(factor.text in (r"\cdot", ".") for factor in node.parts) == 1 and len(found) > 1
        is_dot = has_dot and _may_be_dot(found[-2:])
        return without_dots(Node("mul", "dot", product.parts, node.span) if is_dot else product)

    def _next_factor(self, rest: list[Node]) -> Node:
        """The next factor, with the brackets after it if it is called."""
        first = rest.pop()
        if len(rest) > 1 and _is_marked_nabla(first) and head_key(rest[-1]) and root(rest[-2]).kind == "group":
            return self._other_gradient(first, rest.pop(), rest.pop())
        if root(first) == _NABLA and rest and not _is_named_gradient(first, rest[-1]):
            return self._gradient(first, rest)
        if rest and _is_bare_mean(first) and "expectation" in self.words and _is_plainly_random(rest[-1]):
            operand = [rest.pop()]
            while rest and not _is_bare_mean(rest[-1]) and rest[-1].kind != "times":
                operand.append(rest.pop())
            law = self.of(first.parts[1]) if first.parts else NOTHING
            mean = make("moment", law, NOTHING, self.of(joined("mul", operand)), text="E")
            return mean.at(_across(first, operand[-1]))
        if rest and calls.is_entry(first, bracket := root(rest[-1])):
            entry = make("sub", self._head(first), *map(self.of, items(bracket.parts[0]))).at(_across(first, bracket))
            written = rest.pop()
            return self._scripts_again(written, entry).at(_across(first, written))
        if rest and first.text in signs.PREFIXES and root(rest[-1]).kind not in ("group", "set", "times"):
            argument = self._next_factor(rest)
            return make("call", first, argument).at(_across(first, argument))
        if not rest or not calls.is_call(first, rest[-1], self.usage, self.words):
            return self.of(first)
        written = rest.pop()
        bracket = root(written)
        call = self._call(first, bracket).at(_across(first, bracket))
        if call.kind == "moment" and _is_power_of_sum(written):
            return call.having(*call.parts[:2], self.of(written)).at(_across(first, written))
        return self._scripts_again(written, call).at(_across(first, written))

    def _scripts_again(self, written: Node, core: Node) -> Node:
        """The scripts of a bracket, put on the call that the bracket belongs to."""
        if written.kind not in ("sub", "sup"):
            return core
        inner = self._scripts_again(written.parts[0], core)
        scripted = self.of(written.having(make("group", Node("name", "")), written.parts[1]))
        return scripted.having(inner, *scripted.parts[1:]) if scripted.parts[0].kind == "name" else written

    def _gradient(self, nabla: Node, rest: list[Node]) -> Node:
        twice = nabla.kind == "sup" and nabla.parts[1] == TWO
        below = nabla.parts[0] if nabla.kind == "sup" else nabla
        if (nabla.kind == "sup" and not twice) or rest[-1].kind == "times":
            raise Unread("this use of `\\nabla` is not known")
        first, last = rest[-1], rest[-1]
        if head_key(first) and len(rest) > 1 and calls.is_argument_of(first, rest[-2], self.usage):
            last = rest[-2]
            bracket = root(last)
            body = self._call(rest.pop(), bracket)
            rest.pop()
        elif root(first).kind == "name" and first.kind == "sup" and first.parts[1].text in signs.TRANSPOSES:
            body = self.of(rest.pop().parts[0])
        else:
            body, last = self.of(rest.pop()), NOTHING
        variable = self.of(below.parts[1]) if below.kind == "sub" else NOTHING
        if not variable and body.kind == "call" and len(body.parts) == 2 and root(body.parts[1]).kind == "name":
            variable = body.parts[1]
        gradient = Node("gradient", "2" * twice, (body, variable), _across(nabla, root(last) or first))
        if last is first:
            return make("transpose", gradient).at(_across(nabla, first))
        return self._scripts_again(last, gradient).at(_across(nabla, last or first))

    def _other_gradient(self, nabla: Node, function: Node, written: Node) -> Node:
        r"""`\tilde\nabla f(x)` and `\nabla^{(j)} f(x)` call other functions, of which nothing is known."""
        head = self._head(function)
        head = replace(head, root(head), name(f"{root(nabla).text} {root(head).text}"))
        scripted = nabla
        while scripted.parts:
            script = make(scripted.kind, root(nabla), self.of(scripted.parts[1]))
            head, scripted = make("label", head, script.parts[1] if script.kind == "sup" else script), scripted.parts[0]
        call = make("call", head, *items(self.of(root(written).parts[0]))).at(_across(nabla, root(written)))
        return self._scripts_again(written, call).at(_across(nabla, written))

    def _call(self, head: Node, bracket: Node) -> Node:
        inside = self.of(bracket.parts[0])
        arguments = items(inside)
        if known := named.called(head, inside, self.words):
            return known
        is_mean = bracket.text == "[]" or calls.has_capital(inside) or "expectation" in self.words
        if head_key(head) in ("E", "E_") and is_mean and head.kind != "sup" and not calls.is_index(inside):
            law = head.parts[1] if head.kind == "sub" else NOTHING
            return self._moment(make("moment", law, NOTHING, bracket, text="E"))
        if head.kind == "derivative":
            return make("call", self.of(head), *arguments)
        if head.kind == "group" and (value := calls.pointwise(self.of(head), arguments, self.usage)):
            return without_spans(value)
        if head.kind == "sup" and head.parts[1].text == r"\prime" and calls.is_another(head.parts[0], inside):
            return make("call", self.of(head), *arguments)
        if head.kind == "sup" and head.parts[1].kind == "number" and not self._is_label(*head.parts):
            return make("power", self._call(head.parts[0], bracket), head.parts[1])
        if head.kind == "sup" and head.parts[1].text.startswith(r"\prime") and inside.kind == "name":
            derivative = self._call(head.parts[0], bracket)
            for _ in range(head.parts[1].text.count("prime")):
                derivative = make("derivative", derivative, inside)
            return derivative
        if head.text in ("P", r"\mathbf{P}") and any(argument.text in ("<", "<=", ">", ">=") for argument in arguments):
            head = Node("name", r"\mathbb{P}", (), head.span)
        return make("call", self._head(head), *arguments)

    def _head(self, head: Node) -> Node:
        if head.kind == "sup":
            label = Node("label", "", (self._head(head.parts[0]), self.of(head.parts[1])), head.span)
            inner = label.parts[0]
            return primed(inner.parts[0], primes(inner) + primes(label)) if primes(inner) and primes(label) else label
        if head.text in signs.PROBABILITIES:
            return Node("name", r"\mathbb{P}", (), head.span)
        return head if head.kind == "name" else self.of(head)


def _across(first: Node, last: Node) -> tuple[int, int] | None:
    return (first.span[0], last.span[1]) if first.span and last.span else None


def _in_order(index: Node) -> Node:
    """`1 + t` as `t + 1`."""
    is_turned = index.kind == "add" and [part.kind for part in index.parts] == ["number", "name"]
    return index.having(*index.parts[::-1]) if is_turned else index


def _is_marked_nabla(node: Node) -> bool:
    is_labelled = node.kind == "sup" and node.parts[1].kind in ("group", "name") and node.parts[1].text != "T"
    return root(node).kind == "sign" and r"\nabla" in root(node).text and (is_labelled or root(node) != _NABLA)


def _is_named_gradient(nabla: Node, following: Node) -> bool:
    r"""Whether it acts on nothing, as in `\nabla_t^\top x` or `\nabla_t \cdot x`."""
    is_turned = nabla.kind == "sup" and nabla.parts[1].text in signs.TRANSPOSES
    below = nabla.parts[0] if is_turned else nabla
    is_counted = below.kind == "sub" and calls.is_index(terms(below.parts[1])[0])
    return is_counted and (is_turned or following.kind == "times")


def _derivative_by(body: Node, variable: Node) -> Node:
    r"""One by `\sigma^2` is taken through `\sigma`."""
    if variable.kind == "power" and variable.parts[1] == TWO and stem(base := without_spans(variable.parts[0])):
        return make("div", make("derivative", body, base), make("mul", TWO, base))
    return make("derivative", body, variable)


def _is_power_of_sum(node: Node) -> bool:
    """`E(X - m)^2` is the mean of a square, while `E(X)^2` and `E[X - m]^2` are squares of means."""
    return node.kind == "sup" and node.parts[0].text == "()" and node.parts[0].parts[0].kind == "add"


def _is_bare_mean(node: Node) -> bool:
    return (node.parts[0] if node.kind == "sub" else node) in map(name, named.BARE_MEANS)


def _is_plainly_random(node: Node) -> bool:
    return root(node).kind in ("norm", "abs", "function", "inner") or letter(root(node).text) in ("X", "Y", "Z", "xi")


def _may_be_dot(found: list[Node]) -> bool:
    r"""Whether `a \cdot b` may be an inner product."""
    return all(factors(factor)[0].kind in ("name", "sub", "label", "add", "neg", "gradient") for factor in found)
