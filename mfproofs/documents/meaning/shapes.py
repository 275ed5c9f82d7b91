r"""Which names are numbers, vectors and matrices: the least unusual choice for all of them at once.

Each stem leans to some forms, by its letter and font and by what is known of it, and each use of it has a cost. The
cheapest choice is found by branch and bound. The bound lets each occurrence of a stem choose for itself.

>>> from mfproofs.documents.formulas.nodes import TWO, make, name
>>> fitted = make("mul", make("transpose", name("X")), name("b"))
>>> infer([fitted], {}), infer([make("power", make("add", name("y"), fitted), TWO)], {"b": 1})
({'X': 2, 'b': 1}, {'b': 1, 'X': 1})
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count

from mfproofs.documents.formulas.nodes import Node, factors
from mfproofs.documents.formulas.symbols import BOLD, SEMIDEFINITE
from mfproofs.documents.meaning.forms import (
    COLUMN,
    MATRIX,
    MISFIT,
    NUMBER,
    OF_MATRICES,
    ROW,
    USUALLY_NUMBERS,
    Costs,
    Form,
    Grammar,
    Table,
    Way,
    cheapest,
    is_entry,
)
from mfproofs.documents.meaning.ranks import (
    IDENTITIES,
    SLICES,
    is_capital,
    is_eigenvalue,
    is_vec,
    letter,
    stem,
    stems,
)

RULED_OUT = 100 * MISFIT
_SIGNS_OF_ARRAYS = frozenset({"transpose", "norm", "inner", "gradient", "matrix"})
_OPERATORS_OF_ARRAYS = frozenset({*OF_MATRICES, *SEMIDEFINITE, "diag", r"\otimes", r"\odot"})
_SMALL_NUMBERS = ("epsilon", "varepsilon", "eta", "alpha", "gamma", "lambda", "t", "n", "i", "j", "k")
_ASSUMED = 0.6
"""The weight of an assumption, which may use a letter for something else than the step does."""

_MOST_BRANCHES = 25
Fixed = tuple[tuple[str, Form], ...]


@dataclass(frozen=True)
class ChosenForms:
    """The form of each stem, and of each other term that is an array. See `Grammar` on what is `unmarked`."""

    named: Mapping[str, Form] = field(default_factory=dict)
    others: Mapping[Node, Form] = field(default_factory=dict)
    unmarked: bool = False

    def form(self, term: Node) -> Form:
        form = self.others.get(term, self.named.get(stem(term), NUMBER))
        return NUMBER if form is Form.ENTRYWISE else form

    @property
    def ranks(self) -> dict[str, int]:
        """Those of the arrays."""
        return {key: form.rank for key, form in self.named.items() if form}


@lru_cache(maxsize=4096)
def habit(key: str) -> Costs:
    """What the spelling of a stem suggests. A bold name with a subscript may be an entry."""
    is_call, indices = key.endswith("()"), key.count("_")
    if key.endswith(SLICES) and is_capital(key):
        # A row or a column, or else a total over one index.
        costs = {NUMBER: 0, COLUMN: 1, MATRIX: 5, ROW: 1.5}
    elif any(font in key for font in BOLD) and indices < 2:
        costs = {NUMBER: MISFIT - 1 if indices or is_call else RULED_OUT, COLUMN: 0, MATRIX: 5, ROW: 2.5}
        costs |= {COLUMN: 3, MATRIX: 0, ROW: 5} if is_capital(key) else {}
    elif is_capital(key):
        costs = {NUMBER: 0, COLUMN: 1, MATRIX: 1.2 if is_call or indices > 1 else 1, ROW: 5}
    else:
        costs = {NUMBER: 0, COLUMN: 1, MATRIX: 4, ROW: 4.5}
    if letter(key) in (*_SMALL_NUMBERS, *USUALLY_NUMBERS) and not costs[NUMBER]:
        costs = {form: cost + 0.6 * bool(form) for form, cost in costs.items()}
    if key.rstrip("_") in IDENTITIES:
        costs |= {COLUMN: costs[COLUMN] + 3}
    return costs | {Form.ENTRYWISE: 3} if is_call and not costs[NUMBER] else costs


def leaning(rank: int, is_sure: bool = False) -> Costs:
    """The costs for a stem whose rank is known. An array is never read as a number, which would commute."""
    other = RULED_OUT if is_sure else MISFIT - 1
    costs: Costs = {NUMBER: RULED_OUT, COLUMN: other, MATRIX: other, ROW: other + 3, Form.ENTRYWISE: other}
    return costs | ({NUMBER: 0}, {COLUMN: 0, ROW: 3, Form.ENTRYWISE: 2}, {MATRIX: 0})[rank]


@lru_cache(maxsize=20_000)
def shows_array(tree: Node) -> bool:
    """Whether it has some notation of vectors and matrices."""
    is_operator = tree.kind in _SIGNS_OF_ARRAYS or tree.text in _OPERATORS_OF_ARRAYS
    is_shown = is_operator or is_eigenvalue(tree) or is_vec(tree) or is_entry(tree) or _has_identity(tree)
    return is_shown or any(font in tree.text for font in BOLD) or any(map(shows_array, tree.parts))


def _has_identity(node: Node) -> bool:
    r"""Whether a factor or a base is as `I - \eta H` is, or `I` is added to a product of capitals."""
    if "I" not in node.names:
        return False
    if node.kind == "add" and any(part.text == "I" for part in node.parts):
        return any(part.kind == "mul" and len(_capitals(part)) > 1 for part in node.parts)
    sums = (part for part in node.parts if part.kind == "add" and node.kind in ("mul", "power"))
    return any(len(capitals := _capitals(each)) > 1 and "I" in capitals for each in sums)


def _multiplies_by_i(node: Node) -> bool:
    """Nobody writes an identity as a factor of a matrix."""
    named = [factor.text for factor in factors(node) if factor.kind == "name"]
    return "I" in named and sum(text.isupper() for text in named) > 1


def _capitals(node: Node) -> set[str]:
    return set(filter(is_capital, stems(node)))


@lru_cache(maxsize=20_000)
def _occurring(node: Node) -> tuple[str, ...]:
    """The stem of each named operand."""
    key = stem(node)
    parts = node.parts[1:] if key and node.kind == "call" else () if key else node.parts
    return (*[key] * bool(key), *(each for part in parts for each in _occurring(part)))


class ShapeProblem:
    """Some claims and assumptions, with the costs of the forms of each stem."""

    def __init__(self, claims: Sequence[Node], assumptions: Sequence[Node], costs: Callable[[str], Costs]) -> None:
        self.trees = [(tree, 1.0) for tree in claims] + [(tree, _ASSUMED) for tree in assumptions]
        self.unmarked = all(tree.kinds.isdisjoint(("transpose", "inner")) for tree in claims)
        weights: defaultdict[str, float] = defaultdict(float)
        for tree, weight in self.trees:
            for key in _occurring(tree):
                weights[key] += weight
        totals = {key: costs(key) for key in weights}
        nodes = [node for tree, _ in self.trees if "I" in tree.names for node in tree.walk()]
        if "I" in totals and any(map(_has_identity, nodes)) and not any(map(_multiplies_by_i, nodes)):
            totals["I"] = totals["I"] | {NUMBER: totals["I"].get(NUMBER, RULED_OUT) + MISFIT}
        self.shares = {
            key: {form: cost / weights[key] for form, cost in total.items() if cost < RULED_OUT}
            for key, total in totals.items()
        }
        """What each occurrence pays of the cost of its stem."""
        self.tables: dict[tuple[Node, Fixed], Table] = {}

    def bound(self, fixed: Fixed = ()) -> Way:
        """The cheapest way if only some stems must have one form throughout."""
        forms = dict(fixed)

        def named(key: str) -> Costs:
            shares = self.shares.get(key, {NUMBER: 0})
            return {forms[key]: shares[forms[key]]} if key in forms else shares

        def of(node: Node) -> Table:
            key = node, tuple(each for each in fixed if each[0] in _occurring(node))
            if key not in self.tables:
                self.tables[key] = grammar.table(node) or {NUMBER: Way(RULED_OUT)}
            return self.tables[key]

        grammar = Grammar(of, named, self.unmarked)
        ways = [(cheapest(of(tree)), weight) for tree, weight in self.trees]
        return Way(sum(way.cost * weight for way, weight in ways), sum((way.choices for way, _ in ways), ()))

    def solved(self) -> ChosenForms:
        """After some branches it only follows the best one."""
        order = count()
        queue: list[tuple[float, int, Fixed, Way]] = [(0, next(order), (), self.bound())]
        for branches in count():
            _, _, fixed, way = heapq.heappop(queue)
            if not (key := _most_disputed(way, dict(fixed))):
                break
            queue = queue if branches < _MOST_BRANCHES else []
            for form in self.shares[key]:
                way = self.bound(narrower := (*fixed, (key, form)))
                heapq.heappush(queue, (round(way.cost, 6), next(order), narrower, way))
        named = {key: form for key, form in way.choices if isinstance(key, str)}
        return ChosenForms(named, {key: form for key, form in way.choices if isinstance(key, Node)}, self.unmarked)


def _most_disputed(way: Way, fixed: Mapping[str, Form]) -> str:
    """Of the stems whose occurrences have chosen different forms, the commonest."""
    chosen = [(key, form) for key, form in way.choices if isinstance(key, str) and key not in fixed]
    forms, counts = Counter(key for key, _ in set(chosen)), Counter(key for key, _ in chosen)
    return next((key for key, _ in counts.most_common() if forms[key] > 1), "")


class Witness:
    """What one formula shows of its stems, whatever they are spelt like: how much more each form would cost it."""

    def __init__(self, trees: Sequence[Node]) -> None:
        self.trees = trees
        self.stems = frozenset(key for tree in trees for key in _occurring(tree))
        self.shows_array = any(map(shows_array, trees))
        self._margins: dict[str, Costs] = {}

    @cached_property
    def _problem(self) -> ShapeProblem:
        return ShapeProblem(self.trees, (), _faint_habit)

    @cached_property
    def _best(self) -> Way:
        return self._problem.bound()

    def margins(self, key: str) -> Costs:
        """A row counts as a column, unless the formula suggests one."""
        if key not in self._margins:
            own, chosen = _faint_habit(key), {form for each, form in self._best.choices if each == key}
            costs = {
                form: (self._best if chosen == {form} else self._problem.bound(((key, form),))).cost - own[form]
                for form in self._problem.shares[key]
                if form is not ROW or ROW in chosen
            }
            costs.setdefault(ROW, costs[COLUMN])
            least = min(costs.values())
            self._margins[key] = {form: min(cost - least, MISFIT) for form, cost in costs.items()}
        return self._margins[key]


def _faint_habit(key: str) -> Costs:
    costs = habit(key)
    return costs if costs[NUMBER] else {form: cost / 4 for form, cost in costs.items()}


def shapes_of(
    claims: Sequence[Node], assumptions: Sequence[Node], known: Mapping[str, int], sure: Iterable[str] = ()
) -> ChosenForms:
    """With the `known` ranks, of which those that are not `sure` may give way."""
    trees = (*claims, *assumptions)
    ranks = {key: known[key] for tree in trees for key in _occurring(tree) if key in known}
    if not any(ranks.values()) and not any(map(shows_array, trees)):
        return ChosenForms()
    return _solved(tuple(claims), tuple(assumptions), tuple(ranks.items()), frozenset(sure))


@lru_cache(maxsize=1024)
def _solved(
    claims: tuple[Node, ...], assumptions: tuple[Node, ...], known: tuple[tuple[str, int], ...], sure: frozenset[str]
) -> ChosenForms:
    costs = {key: leaning(rank, key in sure) for key, rank in known}
    return ShapeProblem(claims, assumptions, lambda key: costs.get(key) or habit(key)).solved()


def infer(trees: Sequence[Node], known: Mapping[str, int]) -> dict[str, int]:
    """The known ranks, with those that the trees call for."""
    return {**known, **shapes_of(trees, (), known).ranks}
