"""Whether a name and the bracket after it are a call, an entry or a product. Both are as written."""

from collections.abc import Sequence

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nodes import Node, factors, items, joined, make, terms
from mfproofs.documents.meaning import named
from mfproofs.documents.meaning.ranks import is_eigenvalue, letter, stem
from mfproofs.documents.meaning.usage import LISTS, ROUND, Usage, head_key, is_simple, root

_USUALLY_FUNCTIONS = ("f", "g")
_WEIGHTS = ("a", "b", "c", "t", r"\alpha", r"\beta", r"\gamma", r"\lambda", r"\theta", r"\epsilon", r"\eta")
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "K", "k", "L", "p", "q", "u", "V", "ell", "phi", "varphi", "psi", "rho")


def is_call(head: Node, following: Node, usage: Usage, words: frozenset[str]) -> bool:
    """`following` is the bracket with its scripts, and `words` are the functions that the text names."""
    bracket = root(following)
    if bracket.kind not in ("group", "set"):
        return False
    inside, key = bracket.parts[0], head_key(head)
    if not key:
        is_point = following is bracket and _is_point(inside)
        if root(head).kind == "derivative" and following.text in ROUND:
            is_point |= inside.kind == "number" or _is_one_call(inside)
        is_applied = root(head).kind in ("group", "derivative") and (inside.kind in (*LISTS, "name") or is_point)
        return is_applied or named.is_indicator(head, inside)
    if head.kind == "sup" and head.parts[1].text in signs.TRANSPOSES:
        return False
    if head.kind == "sup" and usage.transposes(head.parts[1].text):
        return is_simple(inside)
    if head.kind == "sub" and named.is_indicator(*head.parts):
        return inside.kind == "name"
    if _is_measured(inside) or inside.kind in LISTS or (is_eigenvalue(head) and has_capital(inside)):
        return True
    if root(head).text in (*named.ORDERS, *named.INDICATORS, *signs.PROBABILITIES, *signs.PREFIXES):
        return True
    if key in ("E", "E_") and "expectation" in words and key not in usage.declared:
        return True
    if bracket.kind == "set" and usage.is_often_called(key) and (key in _USUALLY_FUNCTIONS or usage.is_function(key)):
        return True
    if bracket.kind == "set" and key.startswith(r"\mathcal"):
        return True
    if bracket.text in ROUND:
        return _is_call_by_usage(head, following, usage)
    is_word = key.startswith(r"\mathrm{") or key in ("E", "E_", "P", "P_")
    is_functional = bracket.text == "[]" and root(inside).kind == "name" and letter(key)[:1].isupper()
    is_functional |= following.text == "[]" and _is_point(inside)
    return is_functional or (is_word and not (usage.alone[key] and not is_simple(inside)))


def _is_call_by_usage(head: Node, following: Node, usage: Usage) -> bool:
    inside, key = root(following).parts[0], head_key(head)
    if key in usage.declared:
        return usage.declared[key]
    if usage.is_often_called(key) and (_is_word(inside) or (key in _USUALLY_FUNCTIONS and key not in inside.names)):
        return True
    if following.kind == "sub" and is_simple(inside) and not usage.is_often_called(key):
        # The brackets of `w (a_n)_i` are there for the entry.
        return False
    if usage.is_often_called(key) and following.kind == "group" and (_is_one_call(inside) or head_key(inside)):
        return True
    if usage.alone[key] and not usage.called[key]:
        return inside.kind == "name" and root(head) != inside
    known = usage.is_function(key)
    if root(head).text in inside.names and not is_simple(inside) and not usage.called[key]:
        return bool(known) and not usage.alone[key]
    if known is not None:
        return known
    is_weight = following.kind == "sup" or (head.kind == "sub" and head.parts[1].kind in ("mul", "list"))
    if is_weight and inside.kind == "add" and not has_letter_of_function(head):
        # As in `w_{ij} (x_i - x_j)^2`.
        return key.startswith(r"\mathrm")
    is_derivative = head.kind == "sup" and head.parts[1].text == r"\prime" and has_letter_of_function(head)
    return root(head).text not in signs.GREEK or key[1].isupper() or is_derivative


def is_quadratic_form(first: Node, middle: Node, last: Node) -> bool:
    r"""Whether three factors are as `(x - m)^\top S^{-1} (x - m)` is, whatever `S` is elsewhere."""
    is_turned = first.kind == "sup" and first.parts[1].text in (*signs.TRANSPOSES, r"\prime")
    is_capital = letter(head_key(middle))[:1].isupper()
    return is_turned and is_capital and last.kind == "group" and last.parts[0].kind == "add" and last == first.parts[0]


def pointwise(function: Node, arguments: Sequence[Node], usage: Usage) -> Node | None:
    r"""The value of `(f + g)(x)`, `(\alpha f)(x)` or `(f \circ g)(x)`, all as meant. `(T f)(x)` has none."""
    if function.kind in ("add", "neg"):
        values = [pointwise(part, arguments, usage) for part in function.parts]
        return function.having(*filter(None, values)) if all(values) else None
    if function.text == r"\circ" and len(function.parts) == 2:
        inner = pointwise(function.parts[1], arguments, usage)
        return inner and pointwise(function.parts[0], [inner], usage)
    *weights, last = factors(function)
    are_numbers = all(text in _WEIGHTS and not usage.is_often_called(text) for each in weights for text in each.names)
    is_called = last.kind in ("name", "sub", "label") and usage.is_often_called(stem(last).replace("__", "_"))
    return joined("mul", [*weights, make("call", last, *arguments)]) if are_numbers and is_called else None


def composed(infix: Node, usage: Usage) -> Node | None:
    r"""`f \circ g(x)` as `f(g(x))`, both as meant."""
    outer, inner = infix.parts[:2]
    return pointwise(outer, [inner], usage) if inner.kind == "call" and outer.kind != "mul" else None


def is_another(function: Node, argument: Node) -> bool:
    r"""Whether a prime marks another law or policy, as in `\pi'(a)`, and not a derivative."""
    return function.kind == "name" and (function.text in (r"\pi", r"\nu") or argument.text in tuple("ABS"))


def is_entry(head: Node, bracket: Node) -> bool:
    """Whether it is as `v[i]` or `v[t + 1]` is."""
    indices = items(bracket.parts[0]) if bracket.text == "[]" and head_key(head) else ()
    is_operator = root(head).text in (*named.BARE_MEANS, *signs.PROBABILITIES, "P", *named.INDICATORS)
    is_shift = all(len(terms(each)) <= 2 and not any(t.names for t in terms(each)[1:]) for each in indices)
    is_indexed = all(is_index(terms(each)[0]) for each in indices)
    return bool(indices) and is_shift and is_indexed and not is_operator and not head.text.startswith(r"\mathrm")


def is_further_argument(bracket: Node) -> bool:
    """Whether it is as the last of `f(x)(a)` is, which needs no brackets to be multiplied."""
    return bracket.text == "()" and bracket.parts[0].kind == "name"


def is_argument_of(function: Node, bracket: Node, usage: Usage) -> bool:
    r"""After a gradient sign. The bracket of `\nabla f_i (A^\top)^k` is there for its power."""
    is_raised = bracket.kind == "sup" and bracket.parts[1].text not in (*signs.TRANSPOSES, "2", r"\prime")
    return root(bracket).kind == "group" and not (is_raised and not usage.is_function(head_key(function)))


def has_letter_of_function(head: Node) -> bool:
    return letter(head_key(head)) in _FUNCTION_LETTERS


def is_index(node: Node) -> bool:
    return node.kind == "number" or node.text in tuple("ijklmnt")


def has_capital(node: Node) -> bool:
    return any(len(text) == 1 and text.isupper() and text not in "NTVS" for text in node.names)


def _is_point(node: Node) -> bool:
    """Whether it is a name with its scripts, of which none is a plain power."""
    return bool(head_key(node)) and not (node.kind == "sup" and node.parts[1].kind in ("number", "neg", "div"))


def _is_measured(node: Node) -> bool:
    r"""Whether it is a set or `\mathrm{d}x`, which only a measure or a function takes."""
    is_differential = len(factors(node)) == 2 and node.parts[0].text == r"\mathrm{d}"
    return is_differential or node.text in ("union", "intersection", r"\cup", r"\cap", r"\setminus")


def _is_word(node: Node) -> bool:
    """Whether it is small letters side by side, which need no brackets to be multiplied."""
    return node.kind == "mul" and all(part.kind == "name" and part.text.islower() for part in node.parts)


def _is_one_call(node: Node) -> bool:
    """Whether it is as `f(x)` is, which needs no brackets to be multiplied either."""
    head, bracket = node.parts if node.kind == "mul" and len(node.parts) == 2 else (node, node)
    return bool(head_key(head)) and bracket.kind == "group" and bracket.parts[0].kind != "add"
