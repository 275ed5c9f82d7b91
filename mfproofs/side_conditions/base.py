"""What a scope remembers: the reason for all that it has granted, and what it has tried in vain."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Self

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.consequences import Consequence
from mfproofs.kernel.contexts import LocalContext
from mfproofs.kernel.goals import Dependency, Goal, require
from mfproofs.kernel.signs import ANY, Signs, signs, signs_granted
from mfproofs.side_conditions.instances import Fact, parts_of
from mfproofs.side_conditions.lengths import is_sum_of_squares
from mfproofs.side_conditions.plans import Reason
from mfproofs.terms.analysis import Integral
from mfproofs.terms.probability import RandomSymbol
from mfproofs.terms.tree import TRUE, Add, Evaluates, Expr, Fold, ForAll, FunctionSymbol, Index, Member, Rel, Simplifies

GLANCE = 8_000
"""The work that z3 gets for a question in passing."""

_MANY_SUMS = 3
_DEAR = frozenset((Integral, RandomSymbol))


def _is_expanded(total: Expr) -> bool:
    """Whether it has many sums, like a squared norm that was multiplied out.

    The normal form asks for the sign of each radicand and needs no answer, which costs z3 more than most proofs.
    """
    return isinstance(total, Add) and sum(Fold in term.kinds for term in total.terms) >= _MANY_SUMS


def _may_exclude_zero(fact: Expr) -> bool:
    """Whether it is other than a type, a weak inequality or a statement about sums."""
    is_weak = isinstance(fact, Member) or (isinstance(fact, Rel) and fact.op in ("<=", ">="))
    return not is_weak and not any(isinstance(node, Fold) and node.kind == "sum" for node in fact.walk())


class Scope(LocalContext):
    """The context of a search. What it grants has a reason, and what it denies means nothing."""

    def __init__(self, parent: Self | None = None, fact: Expr = TRUE, index: str = "") -> None:
        super().__init__(parent, fact, index)
        self.reasons: dict[Expr, Reason] = {}
        self.descriptions: dict[tuple[Expr, bool], tuple[tuple[Consequence, Expr], ...]] = {}
        self.gives_up: Callable[[Expr], bool] = lambda _: False
        """A prover that has points in this scope may say which relations to give up on."""
        self.has_counterexample: Callable[[Goal], bool] = lambda _: False
        """That of the root speaks for all scopes, once a trial has given it the points of its problem."""
        self._is_describing = self._is_hasty = False
        self._in_passing: frozenset[type[Expr]] = frozenset()
        """The kinds of node in the trees that are being normalised."""
        self._denied: set[tuple[Expr, bool]] = set()
        self._suggested: dict[tuple[type, Expr], Expr | None] = {}
        self._signs: dict[Expr, Signs] = {}

    def grants(self, statement: Expr) -> bool:
        key = statement, self.is_describing or (self.is_normalising and bool(statement.kinds & _DEAR))
        if statement not in self.reasons and self._is_idle(statement):
            self.leave_open(statement)
        if statement not in self.reasons and key not in self._denied:
            self._denied.add(key)  # a statement is no help towards itself
            try:
                with suppress(Unsupported):
                    if reason := self._reason(statement):
                        self.reasons.setdefault(statement, reason)
            except BaseException:
                self._denied.discard(key)
                raise
        return statement in self.reasons

    def is_hopeless(self, statement: Expr) -> bool:
        """Most questions of a search have the answer no, which floats give far sooner than z3 does."""
        return self.gives_up(statement) or self.root.has_counterexample(Goal(statement, self.facts))

    def _is_idle(self, statement: Expr) -> bool:
        """Whether the normal form asks this in passing, and an answer is not worth its price."""
        root = self.root
        if not root._in_passing or not isinstance(statement, Rel) or is_sum_of_squares(statement.left):
            return False
        if root._is_hasty and not isinstance(statement.left, Index):
            return not statement.kinds.isdisjoint((Fold, Index))
        return _is_expanded(statement.left)

    def normal(self, expr: Expr) -> Poly:
        root, before = self.root, self.root._in_passing
        root._in_passing = before | expr.kinds
        try:
            return super().normal(expr)
        finally:
            root._in_passing = before

    @property
    def is_normalising(self) -> bool:
        """The normal form asks in passing whether integrals exist and events happen, which is not worth a search."""
        return not self.root._in_passing.isdisjoint(_DEAR)

    def leave_open(self, statement: Expr) -> None:
        """Denies a statement untried, so that a rule which needs it leaves it as a premise."""
        if not self.evident(statement):
            self._denied.update(((statement, False), (statement, True)))

    def recalls(self, statement: Expr) -> bool:
        """As `holds`, but a statement that was ever denied is not tried again."""
        if (outer := self.outside(statement)) and outer.recalls(statement):
            return True
        was_denied = (statement, True) in self._denied or (statement, False) in self._denied
        return statement in self.reasons or (not was_denied and self.holds(statement))

    def reason_for(self, statement: Expr) -> tuple[Reason, Scope]:
        """Why a statement is granted, and the scope that found it so. Raises `Inapplicable` if it is not.

        A reason of the scope's own comes first: one that was found outside its loop is later, and may rest on it.
        """
        if statement not in self.reasons and (outer := self.outside(statement)) and outer.recalls(statement):
            return outer.reason_for(statement)
        require(statement in self.reasons or self.grants(statement), "a side condition is not granted")
        return self.reasons[statement], self

    def suggests(self, kind: type[Simplifies | Evaluates], term: Expr) -> Expr | None:
        if (kind, term) not in self._suggested:
            self._suggested[kind, term] = None  # a term is no help towards its own form
            try:
                if found := self._suggestion(kind, term):
                    self._suggested[kind, term], self.reasons[kind(term, found[0])] = found
            except BaseException:
                del self._suggested[kind, term]
                raise
        return self._suggested[kind, term]

    def relies_on(self, dependency: Dependency) -> None:
        """Only a replay keeps the list."""

    @abstractmethod
    def entailment(
        self, statement: Expr, units: float = GLANCE, linked: bool = True, among: Callable[[Fact], bool] = bool
    ) -> Reason | None:
        """How z3 derives the statement from the facts `among` those given, if it does.

        If `linked`, it is also told the normal form of each atom.
        """

    @abstractmethod
    def _reason(self, statement: Expr) -> Reason | None: ...

    @abstractmethod
    def _suggestion(self, kind: type[Simplifies | Evaluates], term: Expr) -> tuple[Expr, Reason] | None: ...

    @abstractmethod
    def _signs_of_leaf(self, part: Expr) -> Signs: ...

    def entails(self, statement: Expr, units: float = GLANCE, linked: bool = True) -> bool:
        """Whether z3 derives the statement. If it does, the statement is granted from then on."""
        if reason := self.entailment(statement, units, linked):
            self.reasons.setdefault(statement, reason)
        return bool(reason)

    def signs(self, expr: Expr) -> Signs:
        """The signs that the tree may have. One that may have both may be 0, unless a fact could say otherwise."""
        is_mixed = not (self.holds(expr >= 0) or self.holds(expr <= 0))
        if is_mixed and not any(fact.subjects & expr.free and _may_exclude_zero(fact.statement) for fact in self.parts):
            return ANY
        return signs_granted(expr, self.holds)

    def signs_by_form(self, expr: Expr) -> Signs:
        """The signs of a tree as it stands, from those of its variables and of the terms of its sums."""
        if outer := self.outside(expr):
            return outer.signs_by_form(expr)
        if expr not in self._signs:
            self._signs[expr] = signs(expr, self._signs_of_leaf)
        return self._signs[expr]

    @property
    def is_describing(self) -> bool:
        root = self.root
        return root._is_describing or (root._is_hasty and bool(root._in_passing))

    @contextmanager
    def describing(self, state: bool = True) -> Iterator[None]:
        """While an atom is described to z3, further questions leave out the facts that have sums, and so end."""
        before, self.root._is_describing = self.root._is_describing, state
        try:
            yield
        finally:
            self.root._is_describing = before

    @contextmanager
    def in_haste(self) -> Iterator[None]:
        """The normal form is told only the signs of names and entries. That will do where it need only cancel."""
        before, self.root._is_hasty = self.root._is_hasty, True
        try:
            yield
        finally:
            self.root._is_hasty = before

    @cached_property
    def path(self) -> tuple[tuple[Expr, str], ...]:
        """The facts in the order in which they were taken in, each with its index."""
        return (*self.parent.path, (self.fact, self.index)) if self.parent else ()

    @cached_property
    def has_unknowns(self) -> bool:
        """Whether a fact is about an unknown function, or about infinitely many values."""
        is_inherited = self.parent is not None and self.parent.has_unknowns
        return is_inherited or not self.fact.kinds.isdisjoint((FunctionSymbol, ForAll))

    @cached_property
    def parts(self) -> tuple[Fact, ...]:
        return (*self.parent.parts, *parts_of(self.fact)) if self.parent else ()
