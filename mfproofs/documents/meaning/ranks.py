r"""Stems, by which named things are told apart. Each has one rank: 1 for a vector, and 2 for a matrix.

`x`, `x_i` and `x(t)` have three stems, while `x_i` and `x_{j+1}^*` share one. A row, a column, a bound
such as `x_{\max}` and a function with an open place have their own.
"""

from functools import lru_cache

from mfproofs.documents.formulas.nodes import WHOLE_AXIS, Node, unsigned

IDENTITIES = ("I", r"\mathbf{I}", r"\boldsymbol{I}", r"\mathbb{I}", r"\mathrm{I}", r"\mathrm{Id}")
ONES = (r"\mathbf{1}", r"\boldsymbol{1}", r"\mathbb{1}", r"\vec{1}")
_EXTREMES = (r"\mathrm{max}", r"\mathrm{min}")
SLICES = ("_)", ")_")
BASIS = "standard basis"
"""In the place of a space, it says that `e_i` is a column of the identity."""


def stem(node: Node) -> str:
    """Empty for what is not a named thing. Each index adds a `_`, and a whole axis a `)`."""
    match node.kind:
        case "name":
            return node.text
        case "label":
            return stem(node.parts[0])
        case "call":
            base = stem(node.parts[0])
            return base and base + (")()" if "sign" in node.kinds and _has_open_place(node) else "()")
        case "sub":
            base = stem(node.parts[0])
            return base and base + _places(node)
    return ""


def _places(entry: Node) -> str:
    if is_slice(entry):
        return SLICES[entry.parts[1] == WHOLE_AXIS]
    return "_'" if entry.parts[1].text in _EXTREMES else "_" * len(entry.parts[1:])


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
    return is_spectral_value(head) and head.parts[0].text == r"\lambda"


def is_spectral_value(head: Node) -> bool:
    """Whether it is the largest or the least eigenvalue or singular value."""
    is_extreme = head.kind == "sub" and letter(head.parts[1].text) in ("max", "min")
    return is_extreme and head.parts[0].text in (r"\lambda", r"\sigma")


def _has_open_place(node: Node) -> bool:
    r"""Whether it is as `k(x, \cdot)` and `\pi(\cdot \mid s)` are."""
    return any(part == WHOLE_AXIS or (part.kind in ("given", "list") and _has_open_place(part)) for part in node.parts)


def is_slice(node: Node) -> bool:
    r"""Whether it is as `A_{i \cdot}` and `A_{:, j}` are."""
    return (
        node.kind == "sub" and len(node.parts) == 3 and "sign" in node.kinds and node.parts[1:].count(WHOLE_AXIS) == 1
    )


def is_vec(node: Node) -> bool:
    return node.kind == "call" and len(node.parts) == 2 and node.parts[0].text == r"\mathrm{vec}"


def is_capital(key: str) -> bool:
    return letter(key)[:1].isupper()


def is_root(node: Node) -> bool:
    """Whether it is a power of a half, or of minus a half."""
    exponent = node.parts[1] if node.kind == "power" else node
    exponent = unsigned(exponent)
    return node.kind == "power" and exponent.kind == "div" and [part.text for part in exponent.parts] == ["1", "2"]
