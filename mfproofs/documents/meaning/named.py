r"""Calls and scripts that every reader knows: `\Gamma(x)`, `O(h)`, `(x)_+`, `\mathbb{1}_{x > 0}`, and more if the text
names them."""

from collections.abc import Container
from dataclasses import replace

from mfproofs.documents.formulas.nodes import ONE, ZERO, Node, items, make, name, number, spelt
from mfproofs.documents.formulas.symbols import BOLD, INEQUALITIES, PROBABILITIES
from mfproofs.documents.meaning.ranks import letter
from mfproofs.documents.meaning.usage import Usage, root

ORDERS = {"O": "O", r"\mathcal{O}": "O", r"\mathrm{O}": "O", "o": "o", r"\tilde{O}": "Õ", r"\tilde{\mathcal{O}}": "Õ"}
OFTEN_REDEFINED = (r"\Gamma", r"\Omega", r"\Theta")
INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\boldsymbol{1}")
BARE_MEANS = ("E", r"\mathbf{E}")
_MAYBE_INDICATORS = (*INDICATORS, "I", "1", r"\mathrm{1l}", r"\mathbf{I}", r"\mathrm{I}", r"\mathcal{I}", r"\chi")
_MAYBE_PROBABILITIES = (r"\mathbf{P}", r"\boldsymbol{P}", r"\mathcal{P}")
_CONNECTIVES = {r"\wedge": r"\cap", r"\vee": r"\cup"}
_TESTS = ("=", "!=", "<", "<=", ">", ">=", "in", "not in")
_PSI = (r"\psi", r"\Psi")


def called(head: Node, inside: Node, words: frozenset[str]) -> Node | None:
    """`head` is as written, and `inside` as meant. `words` are the functions that the text names."""
    if letter(head.text) == "B" and "beta" in words and len(items(inside)) == 2:
        first, second, both = (
            make("function", each, text="gamma") for each in (*inside.parts, make("add", *inside.parts))
        )
        return make("div", make("mul", first, second), both)
    if len(items(inside)) != 1:
        return None
    if head.text in ORDERS and not root(inside).text.startswith(BOLD):
        return make("remainder", inside, text=ORDERS[head.text])
    if head.kind == "sub" and head.parts[0].text in ORDERS and letter(head.parts[1].text) in ("p", "P"):
        return make("remainder", inside, text=ORDERS[head.parts[0].text] + "p")
    if head.text in (r"\Omega", r"\Theta") and inside.kind != "name":
        return make("remainder", inside, text=head.text)
    if head.text == r"\Gamma" and not _is_array(inside):
        return make("function", inside, text="gamma")
    if head.text == r"\sigma" and "sigmoid" in words:
        return make("function", inside, text="sigmoid")
    if "polygamma" in words and (order := _polygamma_order(head)) is not None:
        return make("function", number(order), inside, text="polygamma")
    return indicator(head, inside)


def _is_array(argument: Node) -> bool:
    """The gamma function takes no matrix, set or bold vector."""
    text = root(argument).text if root(argument).kind == "name" else ""
    return letter(text) in tuple("AGSXYZ") or text.startswith((*BOLD, r"\mathcal"))


def jointly(variables: Node) -> Node:
    r"""The `XY | Z` of an entropy as `X, Y | Z`, and the `X \wedge Y` or `X : Y` of an information as `X; Y`."""
    if variables.kind == "given" or variables.text == r"\wedge":
        is_pair = variables.text in (":", r"\wedge") and variables.names <= set("UVWXYZ")
        return Node("given", ";", variables.parts).map(jointly) if is_pair else variables.map(jointly)
    is_run = variables.kind == "mul" and all(letter(root(part).text) in tuple("UVWXYZ") for part in variables.parts)
    return make("list", *variables.parts) if is_run else variables


def is_probability_of(head: Node, inside: Node, usage: Usage) -> bool:
    """A plain `P` is a probability only of an inequality. One in another font is, if it is ever taken of an event."""
    if head.text == "P":
        return any(argument.text in INEQUALITIES for argument in items(inside))
    return head.text in PROBABILITIES or (head.text in _MAYBE_PROBABILITIES and head.text in usage.whole.measuring)


def as_event(node: Node) -> Node:
    r"""With `\cap` and `\cup` for the `\wedge` and `\vee` between named events."""
    if node.kind not in ("infix", "list", "given", "set"):
        return node
    return replace(node.map(as_event), text=_CONNECTIVES.get(node.text, node.text))


def is_indicator(head: Node, event: Node) -> bool:
    event = _unbracketed(event)
    tests = event.parts if event.kind in ("list", "or") else (event,)
    return head.text in _MAYBE_INDICATORS and all(test.kind == "relation" and test.text in _TESTS for test in tests)


def indicator(head: Node, event: Node) -> Node | None:
    """One form for all ways to write it."""
    if not is_indicator(head, event):
        return None
    test, one = _unbracketed(event), name(INDICATORS[0])
    if test.text == "not in":
        return make("add", ONE, make("neg", make("call", one, make("relation", *test.parts, text="in"))))
    return make("call", one, *items(test))


def _unbracketed(node: Node) -> Node:
    return node.parts[0] if node.kind in ("set", "group") else node


def is_positive_part(base: Node, script: Node) -> bool:
    r"""Whether it is `(x)_+` or `[x]^+`, as written. With a capital, `(A^\top A)^+` is a pseudo-inverse."""
    if script != Node("sign", "+") or base.kind not in ("group", "set") or base.parts[0].kind in ("list", "given"):
        return False
    return base.parts[0].kind in ("add", "neg") or not any(text.isupper() for text in base.names)


def positive_part(inside: Node) -> Node:
    return make("function", inside, ZERO, text="max")


def word(script: Node, indices: Container[str]) -> Node | None:
    """The one name that a subscript such as `OLS` or `new` spells, if it is not made of `indices`."""
    letters = [part.text for part in script.parts if part.kind == "name" and len(part.text) == 1]
    text = "".join(letters)
    if script.kind != "mul" or len(letters) < max(len(script.parts), 3) or all(each in indices for each in letters):
        return None
    is_spoken = text in ("init", "min") or (not set(text).isdisjoint("aeou") and letters != sorted(letters))
    return name(rf"\mathrm{{{text}}}") if text.isupper() or is_spoken else None


def norm_name(script: Node) -> str:
    """The text of a norm that has this subscript, as written or as meant. That of the Euclidean norm is empty."""
    is_ell = script.kind in ("sub", "sup") and script.parts[0].text == r"\ell"
    which = spelt(script.parts[1] if is_ell else script)
    which = which.removeprefix(r"\mathrm{").removesuffix("}") if which.startswith(r"\mathrm") else which
    return {"2": "", "Fro": "F", "fro": "F", "Frob": "F"}.get(which, which)


def _polygamma_order(head: Node) -> int | None:
    r"""0 for `\psi`, 1 for `\psi'`, and `k` for `\psi^{(k)}`."""
    if head.kind != "sup":
        return 0 if head.text in _PSI else None
    base, script = head.parts
    if base.text in _PSI and script.kind == "group" and script.parts[0].text.isdigit():
        return int(script.parts[0].text)
    return script.text.count("prime") or None if base.text in _PSI else None
