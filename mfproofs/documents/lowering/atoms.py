r"""Names in the claim language for what a paper does not spell out: `\hat\theta`, `f(x_s)`, `\|A\|_{op}`.

Each is a free variable, or an array over the bound variables that it may depend on. A claim that is proved for all
values of those holds whatever the terms stand for. `f(x_s)` and `f(x_{s+1})` are entries of one array, since they
differ only in their indices.
"""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NORM_INDEX, Node, name
from mfproofs.documents.meaning.patterns import affine

_RESERVED = frozenset({"E", "O", "o", "pi", "oo", "inf", "at", "e", "integers", "EulerGamma", "Theta", "Omega"})
_SPOKEN = {"*": "star", "'": "prime", "+": "plus", "-": "minus", "|": "bar"}
_SILENT = re.compile(r"\\(math[a-z]+|operatorname|cdot|frac|square)(?![a-z])")
_LONGEST = 24

CONTINUOUS = "continuous"
"""The domain of a variable that runs over real numbers or vectors, and not over the points of a finite model."""


class BoundVariable(NamedTuple):
    """A bound variable in the claim. `domain` is `None` for a range of integers, and else tells its set from others."""

    variable: str
    domain: object
    size: int
    loop: str


def skeleton(node: Node, bound: Mapping[str, BoundVariable]) -> tuple[Node, list[Node]]:
    """A term with a hole for each thing that may be an index, and what stood in those holes."""
    fillers: list[Node] = []

    def is_index(part: Node) -> bool:
        if part.kind == "name":
            return True
        if part.kind == "neg" and part.names:
            # The `-i` of `x_{-i}` leaves one out.
            return False
        return affine(part) is not None and all(bound[n].domain is None for n in part.names if n in bound)

    def carve(part: Node, may_be_index: bool) -> Node:
        if (may_be_index or (part.kind == "name" and part.text in bound)) and is_index(part):
            fillers.append(part)
            domain = bound[part.text].domain if part.text in bound else None
            return Node("hole", "" if domain in (None, "") else repr(domain))
        is_indexed = part.kind in ("sub", "label", "call")
        carved = [carve(child, is_indexed and k > 0) for k, child in enumerate(part.parts)]
        if part.norm_indices:
            carved += [carve(name(index), True) for index in part.norm_indices]
            return Node(part.kind, NORM_INDEX.sub(r"\\cdot", part.text), tuple(carved))
        # How a product or a quotient is typed does not change it.
        return Node(part.kind, "" if part.kind in ("mul", "div") else part.text, tuple(carved)) if carved else part

    return carve(node, False), fillers


def refilled(node: Node, fillers: list[Node | None]) -> Node:
    """A skeleton with some holes filled again. Sums are put in order, so that `f(a + b)` is `f(b + a)`."""
    rest = iter(fillers)

    def fill(part: Node) -> Node:
        if part.kind == "hole":
            return next(rest) or part
        part = part.map(fill)
        if part.kind == "add" and "hole" not in part.kinds:
            return part.having(*sorted(part.parts, key=latex))
        return part

    return fill(node)


@dataclass
class Names:
    """Distinct names for distinct keys, as near to the author's as the language allows."""

    by_key: dict[object, str] = field(default_factory=dict)
    terms: dict[str, Node] = field(default_factory=dict)

    def of(self, key: object, term: Node) -> str:
        r"""
        >>> names = Names()
        >>> [names.of(text, Node("name", text)) for text in (r"\hat{\beta}", r"\mathcal{X}", "X", r"\lambda")]
        ['hat_beta', 'X', 'X2', 'lambda_']
        """
        if key not in self.by_key:
            spoken = "".join(f" {_SPOKEN[c]} " if c in _SPOKEN else c for c in _SILENT.sub(" ", latex(term)))
            stem = "_".join(re.findall(r"[A-Za-z0-9]+", spoken.replace("boldsymbol", "")))[:_LONGEST].strip("_")
            stem = stem if stem[:1].isalpha() else "u" + stem
            stem += "_" * (stem in _RESERVED or keyword.iskeyword(stem) or stem.startswith("size"))
            chosen, count = stem, 1
            while chosen in self.terms:
                count += 1
                chosen = f"{stem}{count}"
            self.by_key[key], self.terms[chosen] = chosen, term
        return self.by_key[key]
