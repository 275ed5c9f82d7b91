"""How each name is used in a stretch of a document: called, alone as an operand, or with a superscript."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from mfproofs.documents.formulas.indices import indices
from mfproofs.documents.formulas.nodes import ONE, Node, factors, items, terms
from mfproofs.documents.formulas.symbols import BOLD, GREEK, INEQUALITIES, TRANSPOSES

ROUND = ("()", "(", "(]")
REALS = GREEK - {r"\ell", r"\tau", r"\nu", r"\pi", r"\sigma"}
COUNTERS = frozenset("ijklmnrst") | {r"\ell", r"\tau", "K", "N", "T"}
LISTS = ("list", "given", "relation", "or")
"""The kinds of what can only be the arguments of a call."""

_OF_EVENTS = (r"\cup", r"\cap", r"\vee", r"\wedge", "union", "intersection")


def root(node: Node) -> Node:
    """What is left of a node without its scripts."""
    while node.kind in ("sub", "sup", "label"):
        node = node.parts[0]
    return node


def head_key(node: Node) -> str:
    """`f` and `f_i` may be used differently. The key is empty for what is no name."""
    base, has_subscript = node, False
    while base.kind in ("sub", "sup"):
        has_subscript |= base.kind == "sub"
        base = base.parts[0]
    return base.text + "_" * has_subscript if base.kind == "name" else ""


def is_simple(argument: Node) -> bool:
    """Whether nobody would put it in brackets to multiply by it."""
    return root(argument).kind in ("name", "number", "sign") or argument.kind in (*LISTS, "set")


def _is_recurrence(left: Node, right: Node) -> bool:
    """Whether it is as `x^{k+1} = x^k - g^k` is, with no plain `x` as a factor of which that might be a power."""
    if left.kind != "sup" or not head_key(left) or not set() < left.parts[1].names <= COUNTERS - {"n", "m", "T"}:
        return False
    base = left.parts[0]
    has_earlier = any(
        node.kind == "sup" and node.parts[0] == base and node != left and node.parts[1].names for node in right.walk()
    )
    return has_earlier and not any(node.kind in ("mul", "div") and base in node.parts for node in right.walk())


def _redefined(left: Node, right: Node) -> set[str]:
    r"""The letter of `\Gamma(t) = 2t` or `e^k = x^k - y`. `\Gamma(n) = (n - 1)!` only says what is known."""
    if left.kind == "sup":
        is_alike = any(node.kind == "sup" and node.parts[1] == left.parts[1] for node in right.walk())
        return {left.parts[0].text} if is_alike else set()
    head, *rest = factors(left)
    is_called = [each.text for each in rest] == ["()"] and rest[0].parts[0].kind == "name"
    is_known = any(node.kind == "integral" or node.text in ("factorial", "lim", head.text) for node in right.walk())
    return {head.text} if is_called and not is_known else set()


def _is_event(argument: Node) -> bool:
    first = items(argument.parts[0] if argument.kind == "given" else argument)[:1]
    return any(each.kind == "relation" or each.text in _OF_EVENTS for each in first)


def _sums_delta_off_diagonal(fold: Node) -> bool:
    pairs = {each.names for each in items(fold.parts[0]) if each.text == "<" and len(each.names) == 2}
    deltas = (node for node in fold.parts[-1].walk() if node.kind == "sub" and node.parts[0].text == r"\delta")
    return bool(pairs) and any(delta.parts[1].names in pairs for delta in deltas)


@dataclass
class Usage:
    """Counts by `head_key`. `wider` is the usage in the stretch around this one, which settles what this does not."""

    wider: Usage | None = None
    called: Counter[str] = field(default_factory=Counter)
    alone: Counter[str] = field(default_factory=Counter)
    raised: Counter[str] = field(default_factory=Counter)
    level: Counter[str] = field(default_factory=Counter)
    declared: dict[str, bool] = field(default_factory=dict)
    ranges: dict[str, set[tuple[Node, Node]]] = field(default_factory=dict)
    sets: dict[str, set[Node]] = field(default_factory=dict)
    """What each index is summed over, where that is a set."""
    integrated: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    """The names that a fold runs over, or that a derivative is taken by. It is kept for one clause."""

    numbered: set[str] = field(default_factory=set)
    """The names with a superscript 0 or 1, which nobody writes as a power."""
    subjects: set[str] = field(default_factory=set)
    """The names that stand alone at the start of a chain, or are transposed."""
    bounded: set[str] = field(default_factory=set)
    """The names that are compared with 1, or lie in an interval. It is kept for the whole document."""
    iterated: set[str] = field(default_factory=set)
    """The names that have a recurrence in their superscripts, or are integrated over with one, as `z^{k - 1}`."""
    steps: set[str] = field(default_factory=set)
    """The letters in the superscripts of such recurrences. It is kept for the whole document."""
    own: set[str] = field(default_factory=set)
    r"""The well-known letters, such as `\Gamma` and `e`, that are defined anew. It is kept for the whole document."""
    exponents: set[tuple[str, str]] = field(default_factory=set)
    r"""Each name with a letter that is negated above it, as in `p^{1 - \alpha}`."""
    listing: set[str] = field(default_factory=set)
    """The names that are called with commas."""
    measuring: set[str] = field(default_factory=set)
    """The names that are called with a relation, a union or an intersection."""
    has_horizon: bool = False
    """Whether `T` is a subscript or the limit of a sum."""
    has_own_delta: bool = False
    r"""Whether `\delta_{ij}` is given a value or a bound, or is summed over `i < j` where Kronecker's is 0."""
    transposing: Counter[str] = field(default_factory=Counter)
    """How often a prime or a `t` stands as in `X'X`."""
    is_time_raised: bool = False
    """Whether `t + 1` or the like stands as a superscript."""
    turning: int = 0
    r"""How often `\top` stands as a superscript."""

    def note(self, tree: Node) -> None:
        """Count a tree as written, here and in the wider stretches."""
        own = Usage()
        own.count(tree)
        usage: Usage | None = self
        while usage:
            for kept, found in zip(usage._tallies, own._tallies, strict=True):
                kept.update(found)
            usage.has_horizon |= own.has_horizon
            usage.has_own_delta |= own.has_own_delta
            usage.is_time_raised |= own.is_time_raised
            usage.turning += own.turning
            for index, limits in own.ranges.items():
                usage.ranges.setdefault(index, set()).update(limits)
            for index, sets in own.sets.items():
                usage.sets.setdefault(index, set()).update(sets)
            usage = usage.wider

    @property
    def _tallies(self) -> tuple[Counter[str] | set[Any], ...]:
        sets = self.numbered, self.subjects, self.exponents, self.listing, self.measuring
        return self.called, self.alone, self.raised, self.level, self.transposing, self.integrated, self.iterated, *sets

    @property
    def whole(self) -> Usage:
        """That of the whole document."""
        return self.wider.whole if self.wider else self

    def note_comparison(self, left: Node, sign: str, right: Node) -> None:
        is_delta = left.kind == "sub" and left.parts[0].text == r"\delta" and len(left.parts[1].names) == 2
        is_kronecker = sign in ("=", ":=") and (not right.names or bool(right.kinds & {"cases", "relation", "inner"}))
        self.whole.has_own_delta |= is_delta and not is_kronecker
        is_interval = sign == "in" and right.kind == "group" and right.parts[0].kind == "list"
        if is_interval or (sign in INEQUALITIES and ONE in (left, right)):
            self.whole.bounded |= {head_key(each) for each in (*items(left), right) if each.kind in ("name", "sub")}
        elif sign in ("=", ":=", "gets", "in") and _is_recurrence(left, right):
            self.whole.iterated.add(head_key(left))
            self.whole.steps |= left.parts[1].names
        elif sign in ("=", ":="):
            self.whole.own |= _redefined(left, right)

    def note_subject(self, key: str) -> None:
        self.subjects.add(key)
        if self.wider:
            self.wider.note_subject(key)

    def count(self, node: Node, following: Node | None = None) -> None:
        """Count a tree as written, here alone."""
        self.has_horizon |= node.kind in ("sub", "fold") and "T" in node.parts[1].names
        if key := head_key(node):
            self._count_name(node, key, following)
        elif node.kind == "mul":
            for factor, after in zip(node.parts, (*node.parts[1:], None), strict=True):
                self.count(factor, after)
                if after and factor.kind == "sup" and factor.parts[1].text in (r"\prime", "t"):
                    is_array = root(factor).text.isupper() or root(factor).text.startswith(BOLD)
                    self.transposing[factor.parts[1].text] += is_array and factor.parts[0] in (after, node.parts[-1])
        else:
            self.has_own_delta |= node.kind == "fold" and _sums_delta_off_diagonal(node)
            if node.kind == "fold" and node.parts[1] and node.parts[0].text == "=":
                index, first = node.parts[0].parts
                self.ranges.setdefault(index.text, set()).add((first, node.parts[1]))
            elif node.kind == "fold" and node.text == "sum" and node.parts[0].text == "in":
                index, members = node.parts[0].parts
                if members.kind == "name":
                    self.sets.setdefault(index.text, set()).add(members)
            elif node.kind == "integral":
                self.integrated |= node.binds
                if node.parts[0].kind == "sup" and node.parts[0].parts[1].names:
                    self.iterated.add(head_key(node.parts[0]))
            if node.kind in ("fold", "integral", "derivative"):
                self.variables |= indices(node.parts[-1 if node.kind == "derivative" else 0])
            # The `f` under `\sup_{f \in F}` is only mentioned.
            is_over_set = node.kind == "fold" and node.parts[0].text == "in"
            for part in (*node.parts[0].parts[1:], *node.parts[1:]) if is_over_set else node.parts:
                self.count(part)

    def _count_name(self, node: Node, key: str, following: Node | None) -> None:
        bracket = root(following) if following else None
        if bracket is None or bracket.kind != "group":
            self.alone[key] += 1
        elif bracket.text in ROUND and is_simple(bracket.parts[0]):
            # The brackets of `c (x^k)^2` are there for the square, and those of `c (x_n)_i` for the entry.
            self.called[key] += not (following and following.kind == bracket.parts[0].kind != "group")
        if bracket is not None and bracket.kind == "group" and "list" in bracket.kinds:
            self.listing.add(key)
        if bracket and bracket.kind in ("group", "set") and _is_event(bracket.parts[0]):
            self.measuring.add(key)
        if node.kind == "sup" and node.parts[1].text in ("0", "1") and key not in ("e", r"\mathrm{e}"):
            self.numbered.add(key)
        if node.kind == "sup" and node.parts[1].text in TRANSPOSES:
            self.subjects.add(key)
        self.turning += node.kind == "sup" and node.parts[1].text == r"\top"
        if node.kind == "sup" and node.parts[1].names:
            self.raised[key] += 1
            negated = (term.parts[0] for term in terms(node.parts[1]) if term.kind == "neg")
            self.exponents |= {(key, each.text) for each in negated if each.text in REALS and key != "e"}
            self.is_time_raised |= node.parts[1].kind == "add" and "t" in node.parts[1].names
            for item in items(node.parts[1]):
                self.count(item)
        elif node.kind != "sup" or node.parts[1].kind != "sign":
            self.level[key] += 1

    def is_function(self, key: str) -> bool | None:
        """By the narrowest stretch that shows it, or `None` if none does."""
        if key in self.declared:
            return self.declared[key]
        if self.called[key] or self.alone[key]:
            return 3 * self.called[key] >= self.alone[key]
        return self.wider.is_function(key) if self.wider else None

    def is_exponent(self, key: str, letters: frozenset[str]) -> bool:
        """Whether they are negated in some superscript here, or in one of this name anywhere."""
        known = {text for _, text in self.exponents} | {text for base, text in self.whole.exponents if base == key}
        return not known.isdisjoint(letters)

    def is_often_called(self, key: str) -> bool:
        return bool(self.wider and self.wider.called[key] > 1)

    def counts_in_superscript(self, key: str) -> bool:
        """Whether the name always has a superscript, which then counts, as in `x^{k+1} = x^k - g^k`."""
        usage = self.wider or self
        return usage.raised[key] >= 3 and usage.raised[key] > 4 * usage.level[key]

    def integrated_among(self, names: frozenset[str]) -> frozenset[str]:
        """By the narrowest stretch that integrates over one of them."""
        return names & self.integrated or (self.wider.integrated_among(names) if self.wider else frozenset())

    def is_numbered(self, key: str) -> bool:
        return key in (self.wider or self).numbered

    def knows_euler(self) -> bool:
        """Whether `e` has an exponent here, or has one elsewhere and is never given a value or a range."""
        whole = self.whole
        is_known = self.raised["e"] or (whole.raised["e"] and "e" not in {*whole.subjects, *whole.sets})
        return bool(is_known) and "e" not in self.variables

    def transposes(self, script: str) -> bool:
        """Whether the document transposes with a prime, or with a `t`."""
        if self.wider:
            return self.whole.transposes(script)
        count = self.transposing[script]
        is_usual = count >= 2 or count > sum(self.called.values())
        return is_usual and count > self.turning and not (script == "t" and self.is_time_raised)
