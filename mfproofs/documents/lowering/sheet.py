"""The state in which one problem is written: its names, sizes, bound variables, and what must be assumed of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from itertools import count

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node, make, name
from mfproofs.documents.formulas.symbols import STARS
from mfproofs.documents.jobs import Lexicon
from mfproofs.documents.lowering.atoms import CONTINUOUS, BoundVariable, Names, refilled, skeleton
from mfproofs.documents.lowering.values import SUM, TIGHT, UNIT, Misfit, Reread, Sizes, Value, mark
from mfproofs.documents.meaning.forms import ROW, Form
from mfproofs.documents.meaning.patterns import affine, script_names, without_known
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.shapes import ChosenForms
from mfproofs.documents.meaning.usage import root
from mfproofs.documents.meaning.values_at import STEP

_INDEX_LETTERS = frozenset("ijklmnrstKMNT") | {r"\ell"}


@dataclass
class UnnamedMeasure:
    """An expectation or an integral whose variable is not named, so that any term but a constant may depend on it.

    The `known` terms are those that it is conditioned on, and the `implied` ones are known with them.
    """

    key: Node
    binding: BoundVariable
    constants: frozenset[str]
    known: tuple[Node, ...] = ()
    implied: frozenset[Node] = frozenset()

    def revealed(self, term: Node) -> Iterator[Node]:
        """Its parts that are known: `x` shows `x_i` and `x^*`, but not `x_{t + 1}` or `x^+`."""
        for part in term.walk() if self.known else ():
            is_entry = part.kind == "sub" and part.parts[0] in self.known and all(map(stem, part.parts[1:]))
            is_optimum = part.kind == "label" and part.parts[1].text in STARS and root(part) in map(root, self.known)
            if part in self.known or is_entry or is_optimum:
                yield part


class Sheet:
    """Lasts while a step is written again and again, so that names are stable under its edits."""

    def __init__(self, lexicon: Lexicon, shapes: ChosenForms, constants: frozenset[str]) -> None:
        self.lexicon, self.shapes, self.ranks, self.constants = lexicon, shapes, shapes.ranks, constants
        self.later: frozenset[Node] = frozenset()
        """The terms of sequences that are random though earlier terms are constants."""
        self.operands: frozenset[Node] = frozenset()
        """The named things, gradients and powers that stand as operands, and not only under a subscript."""
        self.moduli: frozenset[str] = frozenset()
        """The names that stand between bars."""
        self.cones: dict[Node, str] = {}
        """The matrices that are assumed to be definite or semidefinite, each with its space."""
        self.exactly = False
        """Whether integrals, means and the like are written as such, and not as finite models."""
        self.functions: frozenset[str] = frozenset()
        """The stems of the calls that are written as calls."""
        self.averaged: frozenset[str] = frozenset()
        """The names that are written as random."""
        self.names, self.sizes = Names(), Sizes()
        self.slots: dict[tuple[Node, int], str] = {}
        """The holes that some bound variable fills, each with the range of that variable if it is known."""
        self.integers = set(lexicon.integers)
        self.counts_from_one = False
        """Whether an array is used both whole and by entries. Index variables are then one less than the author's."""
        self.shifted: set[str] = set()
        self.limits: set[str] = set()
        """The free names in the limits of sums. Unlike other free indices, they need not lie within those."""
        self.clear()

    def copy(self) -> Sheet:
        """One in which an edit can be written with the same names, and leave no trace here."""
        other = copy(self)
        other.slots, other.integers = dict(self.slots), set(self.integers)
        other.shifted, other.limits = set(self.shifted), set(self.limits)
        other.sizes = Sizes(*map(copy, vars(self.sizes).values()))
        return other

    def clear(self) -> None:
        self.bound: dict[str, BoundVariable] = {}
        self.outcomes: list[UnnamedMeasure] = []
        self.loops: list[str] = []
        self.fresh_sizes = 0
        self.declarations: dict[str, None] = {}
        self.conditions: dict[str, None] = {}
        self.let: dict[str, str] = {}
        self.scalars: dict[str, Node] = {}
        """For each number or array of numbers, the statement that it is positive."""
        self.stand_ins: set[str] = set()
        """The kinds of form for which a finite model or an opaque name stands."""
        self.random: dict[str, str] = {}
        self.random_terms: dict[str, Node] = {}
        self.subscripts: dict[str, Node] = {}
        """The subscript of the first mean that was written exactly."""

    def require(self, condition: str) -> None:
        """Assume a condition at all values of the variables that are bound here."""
        if self._is_finite(condition):
            self.conditions[self.quantified(condition)] = None

    def offer_sign(self, text: str, term: Node) -> None:
        """Note a number that may be guessed to be positive."""
        if self._is_finite(text):
            self.scalars.setdefault(self.quantified(f"{text} > 0"), term)

    def _is_finite(self, condition: str) -> bool:
        """Whether it is about no random variable, and none that runs over infinitely many values."""
        if not self.exactly:
            return True
        endless = {loop.split()[1] for loop in self.loops if re.fullmatch(r"for \w+ in (reals.*|range.*oo\))", loop)}
        return (endless | {key.partition("[")[0] for key in self.random}).isdisjoint(re.findall(r"\w+", condition))

    def is_random(self, node: Node) -> bool:
        return not self.averaged.isdisjoint(node.free - self.integers - self.bound.keys())

    def quantified(self, condition: str) -> str:
        for loop in reversed(self.loops):
            if loop.startswith("if "):
                condition = f"not ({loop[3:]}) or {condition}"
            elif loop.split()[1] in re.findall(r"\w+", condition):
                condition = f"all({condition} {loop})"
        return condition

    @contextmanager
    def within(self, loop: str, binds: Mapping[str, BoundVariable] | None = None) -> Iterator[None]:
        """Under a loop, or under a condition if it starts with `if`."""
        outer, self.bound = self.bound, self.bound | dict(binds or {})
        self.loops.append(loop)
        try:
            yield
        finally:
            self.bound = outer
            self.loops.pop()

    def loop_variable(self, text: str) -> str:
        """A name for a bound variable that no loop around it has."""
        taken = {loop.split()[1] for loop in self.loops if loop.startswith("for ")}
        choices = (self.names.of(("bound", text, depth), name(text)) for depth in count())
        return next(choice for choice in choices if choice not in taken)

    def integer(self, node: Node, offset: int = 0) -> Value:
        """An affine expression of integers, plus an offset."""
        form = affine(node)
        if form is None:
            raise Misfit("an index or a limit is not a sum of integers")
        constant, found = form.get("", 0) + offset, []
        for text, coefficient in form.items():
            if text and coefficient:
                found.append((self._integer_name(text), coefficient))
                constant += coefficient * self.is_shifted(text)
        pieces = [f"{'-' if c < 0 else '+'} {'' if abs(c) == 1 else f'{abs(c)}*'}{v}" for v, c in found]
        pieces += [f"{'-' if constant < 0 else '+'} {abs(constant)}"] * (bool(constant) or not found)
        text = " ".join(pieces).removeprefix("+ ")
        return Value(text, TIGHT if text.isidentifier() or text.isdigit() else SUM)

    def is_shifted(self, text: str) -> bool:
        return self.counts_from_one and (text in self.bound or text in self.shifted)

    def _integer_name(self, text: str) -> str:
        if text in self.bound:
            if self.bound[text].domain is not None:
                raise Misfit("a member of a set stands where an integer is due")
            return self.bound[text].variable
        if text not in self.integers:
            self.integers.add(text)
            raise Reread
        variable = self.names.of((name(text), ()), name(text))
        self.declarations[f"{variable} in integers"] = None
        return variable

    def index(self, node: Node, loop: str = "") -> str:
        """An index of the author's as one of the claim. A free one is taken to lie in the range of `loop`."""
        if node.text in self.bound and self.bound[node.text].domain is not None:
            return self.bound[node.text].variable
        is_free = node.kind == "name" and node.text not in self.bound
        if is_free and self.counts_from_one and node.text not in self.shifted | self.limits:
            self.shifted.add(node.text)
            raise Reread
        text = self.integer(node, -self.counts_from_one).text
        if is_free and loop and node.text not in self.limits and text.isidentifier():
            self.declarations[f"{text} in {loop}"] = None
        elif not node.names & self.bound.keys() and node.names:
            self.conditions[f"{text} >= 0"] = None
        return text

    def atom(self, node: Node, rank: int | None = None) -> Value:
        """A variable, or an entry of an array, that stands for a term."""
        if rank is None:
            return self.oriented(node, self._atom(node, self.shapes.form(node).rank))
        return self._atom(node, rank)

    def oriented(self, node: Node, column: Value) -> Value:
        return column.turned if self.shapes.form(node) is ROW else column

    def fresh_size(self) -> int:
        """One for an identity or a vector of ones, which has whatever size its place asks for."""
        self.fresh_sizes += 1
        return self.sizes.of(("fresh", self.fresh_sizes))

    def _atom(self, node: Node, rank: int) -> Value:
        if any(self.bound[text].domain == CONTINUOUS for text in node.free & self.bound.keys()):
            raise Misfit(f"`{latex(node)}` is not known along a real variable")
        if (self.exactly and "unread" in node.kinds) or any(text.startswith(STEP) for text in node.free - {node.text}):
            raise Misfit("it may depend on any variable")
        frame, fillers = skeleton(node, self.bound)
        kept, indices = [], []
        for position, filler in enumerate(fillers):
            is_index = self._is_index(frame, position, filler)
            kept.append(None if is_index else filler)
            indices += [self.index(filler, self.slots[frame, position])] if is_index else []
        if "unread" in node.kinds:
            indices += [binding.variable for binding in self.bound.values()]
        moving = [outcomes for outcomes in self.outcomes if self._moves(node, outcomes)]
        indices += [outcomes.binding.variable for outcomes in moving]
        term = refilled(frame, kept)
        domains = tuple(self.bound.values()) if "unread" in node.kinds else ()
        variable = self.names.of((term, (*(outcomes.key for outcomes in moving), *domains)), term)
        if self.is_random(node):
            return self._random(variable, indices, node, rank)
        if any(self.bound[text].loop.endswith("oo)") for text in node.free & self.bound.keys()):
            if rank or len(indices) != 1:
                raise Misfit("a series runs over arrays, or over one of several indices")
            self.declarations[f"{variable} in reals(oo)"] = None
        return self._declared(variable, indices, node, rank)

    def _sized_as(self, node: Node) -> object:
        """The terms of a sequence have one shape, while the matrices `W_1` and `W_2` need not."""
        form = self.shapes.named.get(stem(node))
        is_numbered = form is Form.MATRIX and node.kind == "sub" and not script_names(node)
        return node if form in (None, Form.ENTRYWISE) or is_numbered else stem(node)

    def _random(self, variable: str, indices: list[str], node: Node, rank: int) -> Value:
        axes = [self.sizes.of((self._sized_as(node), axis)) for axis in range(rank)]
        key = f"{variable}[{', '.join(f'i{k}_' for k in range(len(indices)))}]" if indices else variable
        self.random.setdefault(key, f"any({', '.join(map(mark, axes))})" if rank else "any")
        self.random_terms.setdefault(key, node)
        return Value(f"{variable}[{', '.join(indices)}]" if indices else variable, TIGHT, *axes)

    def _moves(self, node: Node, outcomes: UnnamedMeasure) -> bool:
        node = without_known(node, outcomes.implied.union(outcomes.revealed(node)))
        if "unread" in node.kinds or not self.later.isdisjoint(node.walk()):
            return True
        return not node.free <= outcomes.constants | self.integers | self.bound.keys()

    def _is_index(self, frame: Node, position: int, filler: Node) -> bool:
        bound = [self.bound[text] for text in sorted(filler.names) if text in self.bound]
        if not bound:
            may_count = all(text in self.integers or letter(text) in _INDEX_LETTERS for text in filler.names)
            loop = self.slots.get((frame, position))
            if loop is None or (filler.kind != "name" and "«" in loop):
                return False
            is_below = self.counts_from_one and filler.text == "0"
            return may_count and filler.kind != "neg" and not is_below
        if (frame, position) not in self.slots:
            self.slots[frame, position] = bound[0].loop if filler.kind == "name" else ""
            raise Reread
        if filler.kind == "name" and bound[0].size:
            # Sums that name no limit, over one array, have the same range.
            with suppress(Misfit):
                self.sizes.join(bound[0].size, self.sizes.of((frame, position)))
        return True

    def _space(self, matrix: Node) -> str:
        """A Hessian is symmetric."""
        is_symmetric = (matrix.kind, matrix.text) == ("gradient", "2")
        declared = self.lexicon.spaces.get(stem(matrix), "symmetric" if is_symmetric else "reals")
        return declared if declared == "positive_definite" else self.cones.get(matrix, declared)

    def _declared(self, variable: str, indices: list[str], node: Node, rank: int) -> Value:
        if not rank:
            text = f"{variable}[{', '.join(indices)}]" if indices else variable
            self.offer_sign(text, node)
            return Value(text)
        key = self._sized_as(node)
        axes = [self.sizes.of((key, axis)) for axis in range(rank)]
        space = self._space(node) if rank == 2 else "reals"
        if space != "reals":
            self.sizes.join(*axes)
        for size, dimension in zip(axes, self.lexicon.dimensions.get(stem(node), ()), strict=False):
            self.sizes.join(size, self.size_of(dimension))
        shape = Value("", TIGHT, axes[0], axes[1] if rank == 2 else UNIT)
        if not indices:
            lengths = ", ".join(map(mark, axes[: 1 if space != "reals" else 2]))
            self.declarations[f"{variable} in {space}({lengths})"] = None
            return shape._replace(text=variable)
        parameters = [f"p{k}_" for k in range(len(indices))]
        entry = f"{variable}_entries[{', '.join([*parameters, *(f'a{k}_' for k in range(rank))])}]"
        for axis in reversed(range(rank)):
            entry = f"[{entry} for a{axis}_ in range({mark(axes[axis])})]"
        self.let[f"{variable}_at({', '.join(parameters)})"] = entry
        return shape._replace(text=f"{variable}_at({', '.join(indices)})")

    def size_of(self, length: Node) -> int:
        """The size that an expression gives, which is unknown if that is not a sum of free integers."""
        size = self.sizes.of(length)
        if affine(length) and not length.names & (self.bound.keys() | self.shifted):
            self.sizes.fix(size, self.integer(length).within(TIGHT))
        return size

    def element(self, text: str) -> Value:
        """The value of a bound variable."""
        binding = self.bound[text]
        if binding.domain is None:
            return self.integer(name(text))
        if binding.domain == CONTINUOUS:
            return Value(binding.variable, TIGHT, binding.size)
        rank = self.ranks.get(text, 0)
        if rank:
            point = make("sub", name(text), name(text))
            return self._declared(self.names.of(("point", binding.size), point), [binding.variable], name(text), rank)
        return self._declared(f"point{mark(binding.size)}", [binding.variable], name(text), 0)
