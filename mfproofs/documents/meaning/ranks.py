r"""Stems, by which named things are told apart. Each has one rank: 1 for a vector, and 2 for a matrix.

`x`, `x_i` and `x(t)` have three stems, while `x_i` and `x_{j+1}^*` share one.
"""

from functools import lru_cache

from mfproofs.documents.formulas.nodes import Node


def stem(node: Node) -> str:
    """Empty for what is not a named thing."""
    match node.kind:
        case "name":
            return node.text
        case "label":
            return stem(node.parts[0])
        case "sub" | "call":
            base = stem(node.parts[0])
            return base and base + ("()" if node.kind == "call" else "_" * (len(node.parts) - 1))
    return ""


@lru_cache(maxsize=20_000)
def stems(node: Node) -> frozenset[str]:
    """Those of its named operands and arguments. Indices do not count."""
    if key := stem(node):
        return frozenset({key}).union(*map(stems, node.parts[1:] if node.kind == "call" else ()))
    return frozenset[str]().union(*map(stems, node.parts)) - node.binds


def letter(text: str) -> str:
    r"""`\hat{\Sigma}_` without its accent, font, backslash and marks: `Sigma`."""
    return text.rstrip("_()'").rstrip("}").rpartition("{")[2].lstrip("\\")


def is_eigenvalue(head: Node) -> bool:
    r"""Whether it is `\lambda_{\max}` or `\lambda_{\min}`."""
    return head.kind == "sub" and head.parts[0].text == r"\lambda" and letter(head.parts[1].text) in ("max", "min")


def is_capital(key: str) -> bool:
    return letter(key)[:1].isupper()


def is_root(node: Node) -> bool:
    """Whether it is a power of a half, or of minus a half."""
    exponent = node.parts[1] if node.kind == "power" else node
    exponent = exponent.parts[0] if exponent.kind == "neg" else exponent
    return node.kind == "power" and exponent.kind == "div" and [part.text for part in exponent.parts] == ["1", "2"]
