"""Factors side by side, as meant: calls, entries, and what a gradient sign or a plain `E` acts on."""

from collections.abc import Callable
from dataclasses import dataclass

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    TWO,
    Node,
    Unread,
    factors,
    items,
    joined,
    make,
    name,
    replace,
    terms,
    without_spans,
)
from mfproofs.documents.formulas.reach import is_scripted_within
from mfproofs.documents.meaning import calls, named
from mfproofs.documents.meaning.dots import without_dots
from mfproofs.documents.meaning.ranks import letter
from mfproofs.documents.meaning.superscripts import is_label, is_power_of_value
from mfproofs.documents.meaning.usage import Usage, head_key, is_simple, root
from mfproofs.documents.meaning.values_at import primed, primes

NABLA = Node("sign", r"\nabla")


@dataclass
class Products:
    """`of` gives the meaning of a tree, and `of_label` that of a label. The text names the functions in `words`."""

    of: Callable[[Node], Node]
    of_label: Callable[[Node], Node]
    usage: Usage
    words: frozenset[str]

    def read(self, node: Node) -> Node:
        *first, last = node.parts
        if last.kind == "infix" and last.text == "|" and len(last.parts) > 1:
            # The bar of `x e^x |_0^1` is for the whole product.
            return self.of(last.having(make("mul", *first, last.parts[0]), *last.parts[1:]))
        if "convolution" in self.words and any(factor.text in ("*", r"\ast") for factor in node.parts):
            raise Unread("`*` may be a convolution")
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
        if root(first) == NABLA and rest and not _is_named_gradient(first, rest[-1]):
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
        if call.kind == "call" and written is bracket and rest and calls.is_further_argument(rest[-1]):
            written = rest.pop()
            return make("call", call, self.of(written)).at(_across(first, written))
        if call.kind == "moment" and is_scripted_within("E", written):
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
        below, above = nabla.parts if nabla.kind == "sup" else (nabla, NOTHING)
        is_turned = above.text in signs.TRANSPOSES
        if (above and above != TWO and not is_turned) or rest[-1].kind == "times":
            raise Unread("this use of `\\nabla` is not known")
        variable = below.parts[1] if below.kind == "sub" else NOTHING
        variable = factors(variable)[0] if above == TWO and len(set(factors(variable))) == 1 else variable
        last, scripted = rest[-1], NOTHING
        if _takes_all(variable, rest[::-1]):
            last, body = rest[0], self.of(joined("mul", rest[::-1]))
            rest.clear()
        else:
            function = rest.pop()
            if function.kind == "sup" and function.parts[1].text in signs.TRANSPOSES and root(function).kind != "group":
                function, is_turned = function.parts[0], not is_turned
            is_applied = head_key(function) or (rest and calls.is_call(function, rest[-1], self.usage, self.words))
            if rest and is_applied and calls.is_argument_of(function, rest[-1], self.usage):
                last = scripted = rest.pop()
            body = self._call(function, root(scripted)) if scripted else self.of(function)
        variable = self.of(variable)
        if not variable and body.kind == "call" and len(body.parts) == 2 and root(body.parts[1]).kind == "name":
            variable = body.parts[1]
        gradient = Node("gradient", "2" * (above == TWO), (body, variable), _across(nabla, root(scripted) or last))
        gradient = make("transpose", gradient) if is_turned else gradient
        return self._scripts_again(scripted, gradient).at(_across(nabla, last))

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
        if head.text in ("H", "I") and head.text not in self.usage.whole.listing:
            inside = named.jointly(inside)
            arguments = items(inside)
        is_own = head.text in named.OFTEN_REDEFINED and head.text in self.usage.whole.own
        if not is_own and (known := named.called(head, inside, self.words)):
            return known
        is_mean = bracket.text == "[]" or calls.has_capital(inside) or "expectation" in self.words
        if head_key(head) in ("E", "E_") and is_mean and head.kind != "sup" and not calls.is_index(inside):
            law = head.parts[1] if head.kind == "sub" else NOTHING
            return self.of(make("moment", law, NOTHING, bracket, text="E"))
        if head.kind == "derivative":
            return make("call", self.of(head), *arguments)
        if head.kind == "group":
            value = calls.pointwise(function := self.of(head), arguments, self.usage)
            return without_spans(value) if value else make("call", function, *arguments)
        if head.kind == "sup" and head.parts[1].text == r"\prime" and calls.is_another(head.parts[0], inside):
            return make("call", self.of(head), *arguments)
        if (
            head.kind == "sup"
            and head.parts[1].kind == "number"
            and not is_label(head.parts[0], head.parts[1], self.usage)
        ):
            return make("power", self._call(head.parts[0], bracket), head.parts[1])
        if head.kind == "sup" and is_power_of_value(head, self.usage):
            return make("power", self._call(head.parts[0], bracket), self.of(head.parts[1]))
        if head.kind == "sup" and head.parts[1].text.startswith(r"\prime") and inside.kind == "name":
            derivative = self._call(head.parts[0], bracket)
            for _ in range(head.parts[1].text.count("prime")):
                derivative = make("derivative", derivative, inside)
            return derivative
        if named.is_probability_of(head, inside, self.usage):
            return make("call", Node("name", r"\mathbb{P}", (), head.span), *items(named.as_event(inside)))
        return make("call", self._head(head), *arguments)

    def _head(self, head: Node) -> Node:
        if head.kind == "sup":
            label = Node("label", "", (self._head(head.parts[0]), self.of_label(head.parts[1])), head.span)
            inner = label.parts[0]
            return primed(inner.parts[0], primes(inner) + primes(label)) if primes(inner) and primes(label) else label
        if head.text in signs.PROBABILITIES:
            return Node("name", r"\mathbb{P}", (), head.span)
        return head if head.kind == "name" else self.of(head)


def _across(first: Node, last: Node) -> tuple[int, int] | None:
    return (first.span[0], last.span[1]) if first.span and last.span else None


def _takes_all(variable: Node, following: list[Node]) -> bool:
    r"""Whether a gradient is of all that follows, as in `\nabla_x \frac12 x^\top A x`, and not of a function."""
    first, *later = following
    if not first.names:
        return bool(later)
    if not (variable and any(variable in factor.walk() for factor in later)):
        return False
    has_argument = root(later[0]).kind == "group" and (bool(head_key(first)) or is_simple(root(later[0]).parts[0]))
    is_function = has_argument or calls.has_letter_of_function(first) or letter(head_key(first))[:1].isupper()
    is_operator = root(first).kind not in ("name", "div", "group", "norm")
    return not is_operator and (root(first) == root(variable) or not is_function)


def _is_marked_nabla(node: Node) -> bool:
    r"""`\partial f(x)`, a subgradient, is as such a sign."""
    is_labelled = node.kind == "sup" and node.parts[1].text not in (*signs.TRANSPOSES, "2")
    is_nabla = root(node).kind == "sign" and r"\nabla" in root(node).text
    return node == Node("sign", r"\partial") or (is_nabla and (is_labelled or root(node) != NABLA))


def _is_named_gradient(nabla: Node, following: Node) -> bool:
    r"""Whether it acts on nothing, as in `\nabla_t^\top x` or `\nabla_t \cdot x`."""
    is_turned = nabla.kind == "sup" and nabla.parts[1].text in signs.TRANSPOSES
    below = nabla.parts[0] if is_turned else nabla
    is_counted = below.kind == "sub" and calls.is_index(terms(below.parts[1])[0])
    return is_counted and (is_turned or following.kind == "times")


def _is_bare_mean(node: Node) -> bool:
    return (node.parts[0] if node.kind == "sub" else node) in map(name, named.BARE_MEANS)


def _is_plainly_random(node: Node) -> bool:
    return root(node).kind in ("norm", "abs", "function", "inner") or letter(root(node).text) in ("X", "Y", "Z", "xi")


def _may_be_dot(found: list[Node]) -> bool:
    r"""Whether `a \cdot b` may be an inner product."""
    return all(factors(factor)[0].kind in ("name", "sub", "label", "add", "neg", "gradient") for factor in found)
