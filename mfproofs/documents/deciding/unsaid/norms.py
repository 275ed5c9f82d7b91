r"""What every norm obeys, at the terms of one step, and what a norm that is weighted by a matrix stands for.

Only laws between norms that the step has are given, so they bring in no unknown.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations, islice, product

from mfproofs.documents.formulas.nodes import (
    ONE,
    TWO,
    ZERO,
    Node,
    factors,
    joined,
    make,
    number,
    terms,
    unsigned,
    without_spans,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.named import norm_name
from mfproofs.documents.meaning.patterns import everywhere, occurrences, relation
from mfproofs.documents.meaning.ranks import is_capital, stem, stems
from mfproofs.documents.meaning.shapes import ChosenForms, shapes_of

_INVERSE = "^{-1}"
_OF_FACTORS = {"": ("", "op", "F"), "op": ("op", "", "F"), "F": ("F", "", "op")}
"""The norms of the factors that bound a norm of their product."""

_MOST_NORMS, _MOST_SUMMED, _MOST_FACTORS, _MOST_LAWS = 24, 8, 6, 6


def weighted_norms(job: Job) -> tuple[dict[Node, Node], tuple[Node, ...]]:
    r"""Each `\|x\|_A` with its meaning, if `A` is an operand of the step or a premise, and that those are definite."""
    goal = job.goal
    norms = [node for node in goal.walk() if node.kind == "norm" and node.text not in ("", "F", "op")]
    if not norms or any(node.kind == "sub" and node.parts[0].kind == "inner" for node in goal.walk()):
        return {}, ()
    trees = (goal, *(premise.relation for premise in job.premises))
    matrices = {
        norm_name(node): without_spans(node) for tree in trees for node, _ in occurrences(tree) if _may_weigh(node)
    }
    inverted = {norm.text.removesuffix(_INVERSE) for norm in norms if norm.text.endswith(_INVERSE)}
    around = dict(occurrences(goal))
    meanings: dict[Node, Node] = {}
    definite: dict[Node, Node] = {}
    for norm in norms:
        matrix = matrices.get(norm.text.removesuffix(_INVERSE))
        # Any other capital may name a space.
        if matrix is None or not (job.lexicon.ranks.get(stem(matrix)) == 2 or norm_name(matrix) in inverted):
            continue
        weight = make("power", matrix, number(-1)) if norm.text.endswith(_INVERSE) else matrix
        form = make("mul", make("transpose", norm.parts[0]), weight, norm.parts[0])
        meanings |= {make("power", norm, TWO): form, norm: make("function", form, text="sqrt")}
        if weight is not matrix or matrix not in definite:
            sign = "≽" if weight is matrix else "≻"
            definite[matrix] = everywhere(relation(matrix, sign, ZERO), around.get(norm, ()))
    return meanings, tuple(definite.values())


def _may_weigh(node: Node) -> bool:
    return node.kind != "call" and is_capital(stem(node))


def laws_of_norms(job: Job) -> Iterator[Node]:
    if "norm" not in job.goal.kinds:
        return
    step = without_spans(job.goal)
    placed = dict(
        islice({node: around for node, around in occurrences(step) if node.kind == "norm"}.items(), _MOST_NORMS)
    )
    laws = _Laws(step, placed, shapes_of([step], (), job.lexicon.ranks))
    found = (laws.multiples(), *((laws.duals(), laws.values(), laws.bounds()) if step.text != "=" else ()))
    yield from islice((everywhere(law, around) for some in found for law, around in some), _MOST_LAWS)


class _Laws:
    """Each law comes with the binders around it."""

    def __init__(self, step: Node, placed: Mapping[Node, tuple[Node, ...]], forms: ChosenForms) -> None:
        self.step, self.placed, self.forms = step, placed, forms
        self.norms = [norm for norm in placed if _is_norm(norm)]
        self.numbers = _outside_norms(step)

    def multiples(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        r"""`\|c (a - b)\| = |c| \|b - a\|`."""
        for first, second in combinations(filter(self._is_unknown, self.norms), 2):
            (scale, core), (other_scale, other) = (self._scaled(norm.parts[0]) for norm in (first, second))
            if first.text == second.text and _adds_up(core, (other,)):
                sides = (_times(_modulus(other_scale), first), _times(_modulus(scale), second))
                yield relation(sides[0], "=", sides[1]), max(self.placed[first], self.placed[second], key=len)

    def duals(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        r"""`|\langle g, x \rangle|` is at most `\|g\|_* \|x\|`, and at most `\|g\|_{A^{-1}} \|x\|_A`."""
        for node, around in occurrences(self.step):
            pair = _paired(node)
            for first, second in (pair, pair[::-1]) if pair else ():
                for dual, primal in product(self._norms_of(first), self._norms_of(second)):
                    if (dual.text, primal.text) == ("*", "") or dual.text == primal.text + _INVERSE:
                        size = make("abs", make("inner", first, second))
                        yield relation(size, "<=", make("mul", dual, primal)), around

    def values(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        r"""`|f(x) - g(x)|` is at most `\|f - g\|_\infty`, at each point where the step takes both."""
        calls = {node: around for node, around in occurrences(self.step) if node.kind == "call"}
        for norm in (norm for norm in self.norms if norm.text == r"\infty"):
            for call in (call for call in calls if call.parts[0] == unsigned(terms(norm.parts[0])[0])):
                value = _at(norm.parts[0], call)
                if not self.forms.form(call) and all(unsigned(term) in calls for term in terms(value)):
                    yield relation(make("abs", value), "<=", norm), calls[call]

    def bounds(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        """The triangle inequality, also under a sum or a mean, and that of a product."""
        for whole in self.norms:
            (inside,) = whole.parts
            is_open = self._is_unknown(whole) or 2 in map(self.forms.ranks.get, stems(inside))
            if is_open and (bound := self._by_parts(inside, whole.text) or self._by_differences(whole)):
                yield relation(whole, "<=", bound), self.placed[whole]

    def _is_unknown(self, norm: Node) -> bool:
        """Whether the language has no closed form for it."""
        rank = self.forms.form(norm.parts[0]).rank
        return norm.text not in (("", "F", "1", r"\infty") if rank < 2 else ("F",))

    def _norms_of(self, term: Node) -> list[Node]:
        return [norm for norm in self.norms if _adds_up(term, norm.parts)]

    def _scaled(self, term: Node) -> tuple[list[Node], Node]:
        """The factors that are surely numbers, and the rest. One that stands only within norms may be a function."""

        def is_number(factor: Node) -> bool:
            return factor.free <= self.numbers and not self.forms.form(factor) and not self._norms_of(factor)

        if term.kind == "div" and is_number(term.parts[1]):
            scale, core = self._scaled(term.parts[0])
            return [*scale, make("div", ONE, term.parts[1])], core
        scale = [factor for factor in factors(term) if is_number(factor)]
        rest = [factor for factor in factors(term) if factor not in scale]
        return (scale, joined("mul", rest)) if rest else ([], term)

    def _bound(self, term: Node, kinds: tuple[str, ...]) -> Node | None:
        at_hand = (norm for kind in kinds for norm in self._norms_of(term) if norm.text == kind)
        return next(at_hand, None) or self._by_parts(term, kinds[0])

    def _by_parts(self, term: Node, kind: str) -> Node | None:
        scale, core = self._scaled(term)
        if scale:
            bound = self._bound(core, (kind,))
            return bound and _times(_modulus(scale), bound)
        if term.kind == "mul":
            return self._of_product(term.parts, kind)
        if term.kind == "power" and term.parts[1].kind in ("name", "number") and kind in ("", "op"):
            bound = self._bound(term.parts[0], (kind,)) if self.forms.form(term.parts[0]).rank == 2 else None
            return bound and term.having(bound, term.parts[1])
        if term.kind == "neg" or (term.kind == "transpose" and kind in ("", "op", "F")):
            return self._bound(term.parts[0], (kind,))
        if (term.kind, term.text) in (("fold", "sum"), ("moment", "E")) and (term.binds or kind in _OF_FACTORS):
            bound = self._bound(term.parts[-1], (kind,))
            return bound and term.having(*term.parts[:-1], bound)
        bounds = [self._bound(part, (kind,)) for part in term.parts] if term.kind == "add" else []
        return make("add", *filter(None, bounds)) if bounds and all(bounds) else None

    def _of_product(self, found: tuple[Node, ...], kind: str) -> Node | None:
        """It is cut in two. For the Frobenius norm, one side must keep that."""
        has_matrix = 2 in (self.forms.form(found[0]).rank, self.forms.form(found[-1]).rank)
        for cut in range(1, len(found)) if has_matrix and kind in _OF_FACTORS and len(found) <= _MOST_FACTORS else ():
            sides = [joined("mul", list(part)) for part in (found[:cut], found[cut:])]
            for kept, other in (sides, sides[::-1]):
                first = self._bound(kept, ("F",) if kind == "F" else _OF_FACTORS[kind])
                if first and (second := self._bound(other, _OF_FACTORS["" if kind == "F" else kind])):
                    return make("mul", first, second)
        return None

    def _by_differences(self, whole: Node) -> Node | None:
        r"""`\|a - c\|` by `\|a - b\| + \|b - c\|`."""
        others = [norm for norm in self.norms[:_MOST_SUMMED] if norm.text == whole.text and norm != whole]
        sets = (some for count in (1, 2, 3) for some in combinations(others, count))
        fitting = (some for some in sets if _adds_up(whole.parts[0], tuple(norm.parts[0] for norm in some)))
        return next((joined("add", list(some)) for some in fitting), None)


def _is_norm(norm: Node) -> bool:
    """A subscript such as `0`, `1/2` or `p` may be less than 1."""
    return norm.text not in ("p", "q", r"\alpha") and not any(sign in norm.text for sign in "0/")


def _outside_norms(node: Node) -> frozenset[str]:
    if node.kind == "norm":
        return frozenset()
    return node.names if node.kind == "name" else frozenset[str]().union(*map(_outside_norms, node.parts))


def _at(function: Node, call: Node) -> Node:
    """The value of a function, or of a sum of some, at the arguments of a call."""
    if function.kind in ("add", "neg"):
        return function.map(lambda part: _at(part, call))
    return call.having(function, *call.parts[1:])


def _paired(node: Node) -> tuple[Node, ...]:
    """The two vectors of an inner product."""
    if node.kind == "mul" and node.parts[-2].kind == "transpose":
        return node.parts[-2].parts[0], node.parts[-1]
    return node.parts if node.kind == "inner" else ()


def _modulus(scale: list[Node]) -> Node:
    return make("abs", joined("mul", scale)) if scale else ONE


def _times(scale: Node, norm: Node) -> Node:
    return norm if scale == ONE else make("mul", scale, norm)


def _adds_up(whole: Node, parts: tuple[Node, ...]) -> bool:
    """Whether it is the sum of the parts, each with some sign."""
    for signs in product((1, -1), repeat=len(parts)):
        total: Counter[Node] = Counter()
        for term, sign in zip((whole, *parts), (-1, *signs), strict=True):
            _count(term, sign, total)
        if not any(total.values()):
            return True
    return False


def _count(term: Node, sign: int, total: Counter[Node]) -> None:
    if term.kind not in ("add", "neg"):
        total[term] += sign
    for part in term.parts if term.kind in ("add", "neg") else ():
        _count(part, -sign if term.kind == "neg" else sign, total)
