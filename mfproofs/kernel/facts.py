"""Scopes: what follows at once from a goal's facts.

A scope answers "does this hold?" by inspection, the normal form, the rules of signs and z3, and never by search.
`True` means that the statement holds wherever the facts hold and it is defined. `False` means nothing.

>>> from mfproofs.terms.tree import Sym
>>> p, q = Sym("p"), Sym("q")
>>> scope = scope_of((q > 0, q < p, p < 1))
>>> scope.holds(p * (1 - q) > q * (1 - p)), scope.holds(p + q < 1)
(True, False)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, reduce

from mfproofs.errors import Unsupported
from mfproofs.kernel import bounds, relations
from mfproofs.kernel.algebra import zero
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Rewrite
from mfproofs.kernel.algebra.definiteness import is_definite
from mfproofs.kernel.algebra.normal import normal_form
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.rewriting import rewrites_of
from mfproofs.kernel.entailment import Background, entailed
from mfproofs.kernel.instances import Fact, parts_of, relevant
from mfproofs.kernel.signs import ANY, Signs, is_whole, signs
from mfproofs.terms.tree import (
    FALSE,
    FLIPPED,
    SIGNS,
    ZERO,
    And,
    Array,
    Call,
    Chain,
    Const,
    Expr,
    Fold,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Member,
    Not,
    Num,
    Or,
    Order,
    Pow,
    Rel,
    Relation,
    any_of,
    conjuncts,
    eq,
    negate,
    whole,
)
from mfproofs.terms.work import spend

GLANCE = 8_000
"""The work that z3 gets for a question in passing."""

_AGAINST: tuple[tuple[int, Relation], ...] = ((-1, ">="), (1, "<="), (0, "!="))


@dataclass
class _Progress:
    """What all the scopes of one tree are in the middle of, which keeps their recursion finite."""

    rewriting: set[Expr] = field(default_factory=set)
    explaining: bool = False


class Scope:
    """The facts of a parent scope, and one more. If that one is about a loop's index, `index` names it."""

    def __init__(self, parent: Scope | None = None, fact: Expr | None = None, index: str = "") -> None:
        self._parent, self._fact, self._index = parent, fact, index
        self._progress: _Progress = parent._progress if parent else _Progress()
        self.facts: tuple[Expr, ...] = (*parent.facts, fact) if parent and fact else ()
        self.names: frozenset[str] = parent.names | fact.free if parent and fact else frozenset()
        self._children: dict[tuple[Expr, str], Scope] = {}
        self._forms: dict[Expr, Poly] = {}
        self._answers: dict[tuple[Expr, bool], bool] = {}
        self._signs: dict[Expr, Signs] = {}
        self._bounds: dict[Expr, tuple[Expr, ...]] = {}
        self.is_hopeless: Callable[[Expr], bool] = lambda _: False
        """A prover that has points in this scope may say which relations to give up on. That can only lose proofs."""

    def assuming(self, fact: Expr) -> Scope:
        """The scope with one more fact, which must be defined wherever the new scope is relied on."""
        return reduce(lambda scope, part: scope._child(part, ""), conjuncts(fact), self)

    def under(self, loops: Iterable[Loop]) -> Scope:
        scope = self
        for loop in loops:
            if loop.index.name in scope.names:
                raise Unsupported(f"the index {loop.index.name} is not fresh")
            for fact in loop.facts:
                scope = scope._child(fact, loop.index.name)
        return scope

    def normal(self, expr: Expr) -> Poly:
        if outer := self._outside(expr):
            return outer.normal(expr)
        if expr not in self._forms:
            self._forms[expr] = normal_form(expr, self)
        return self._forms[expr]

    def is_zero(self, expr: Expr) -> bool:
        """Whether algebra alone shows the tree to be 0."""
        with suppress(Unsupported):
            return zero.is_zero(self.normal(expr), self)
        return False

    def holds(self, statement: Expr) -> bool:
        if outer := self._outside(statement):
            if outer.holds(statement):
                return True
            if isinstance(statement, Rel) and Array in statement.kinds:
                return statement in self.facts  # asking afresh would open the matrix's own loops, without end
        key = (statement, self.is_explaining)
        if key not in self._answers:
            self._answers[key] = False  # a statement is no help towards itself
            try:
                with suppress(Unsupported):
                    self._answers[key] = not {Limit, Order} & statement.kinds and self._decide(statement)
            except BaseException:
                del self._answers[key]
                raise
        return self._answers[key]

    def evident(self, statement: Expr) -> bool:
        spend(5)
        match statement:
            case _ if statement in self.facts:
                return True
            case And(parts) | Chain(parts):
                return all(map(self.evident, parts))
            case Or(parts):
                return any(map(self.evident, parts))
            case Rel(op, left, right):
                return self.stated(left, right) & signs(left - right, lambda part: self.stated(part, ZERO)) <= SIGNS[op]
            case Member(element, "integers"):
                return self.is_whole(element)
            case Not(Member(Num(value), "integers")):
                return value.denominator != 1
        return False

    def entails(
        self, statement: Expr, units: float = GLANCE, linked: bool = True, among: Callable[[Fact], bool] = bool
    ) -> bool:
        """Whether z3 derives the statement from the facts `among` those given.

        If `linked`, it is also told the normal form of each atom.
        """
        explaining = self.is_explaining
        facts = [fact for fact in self.parts if among(fact) and not (explaining and Fold in fact.statement.kinds)]
        facts = facts if statement is FALSE else relevant(facts, statement.free)
        about = self._with_normal_form if linked and not explaining else self._about
        with suppress(Unsupported):
            return entailed(statement, Background(facts, about, self._holds_aside, self.is_whole), units)
        return False

    def signs(self, expr: Expr) -> Signs:
        """The signs that the tree may have."""
        return frozenset(sign for sign, op in _AGAINST if not self.holds(Rel(op, expr, ZERO)))

    def signs_by_form(self, expr: Expr) -> Signs:
        """The signs of a tree as it stands, from those of its variables and of the terms of its sums."""
        if outer := self._outside(expr):
            return outer.signs_by_form(expr)
        if expr not in self._signs:
            self._signs[expr] = signs(expr, lambda part: relations.signs_of_leaf(part, self))
        return self._signs[expr]

    def stated(self, left: Expr, right: Expr) -> Signs:
        """The signs that the facts, read one at a time, allow `left - right`."""
        return self._stated.get((left, right), ANY)

    def is_whole(self, expr: Expr) -> bool:
        """Whether the tree is an integer by its form."""
        return is_whole(expr, self._integers.__contains__, lambda exponent: self.holds(exponent >= 0))

    @cached_property
    def rewrites(self) -> tuple[Rewrite, ...]:
        if not (self._parent and self._fact):
            return ()
        with suppress(Unsupported):
            return (*self._parent.rewrites, *rewrites_of(self._fact, self._parent))
        return self._parent.rewrites

    @property
    def rewriting(self) -> set[Expr]:
        return self._progress.rewriting

    @property
    def is_explaining(self) -> bool:
        return self._progress.explaining

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """While an atom is being explained to z3, further questions leave out the facts that have sums."""
        before, self._progress.explaining = self._progress.explaining, True
        try:
            yield
        finally:
            self._progress.explaining = before

    def _outside(self, expr: Expr) -> Scope | None:
        """The scope around this one's loop, if the tree does not depend on its index."""
        return self._parent if self._index and self._index not in expr.free else None

    def _child(self, fact: Expr, index: str) -> Scope:
        if (fact, index) not in self._children:
            self._children[fact, index] = Scope(self, fact, index)
        return self._children[fact, index]

    @cached_property
    def parts(self) -> tuple[Fact, ...]:
        return (*self._parent.parts, *parts_of(self._fact)) if self._parent and self._fact else ()

    @cached_property
    def _stated(self) -> dict[tuple[Expr, Expr], Signs]:
        """For pairs of trees that a fact compares, the signs that their difference may have."""
        stated = dict(self._parent._stated) if self._parent else {}
        relations = [self._fact] if isinstance(self._fact, Rel) else []
        if isinstance(self._fact, Member) and self._fact.space == "range":
            relations = [self._fact.element >= self._fact.args[0], self._fact.element < self._fact.args[1]]
        for rel in relations:
            for op, left, right in ((rel.op, rel.left, rel.right), (FLIPPED[rel.op], rel.right, rel.left)):
                stated[left, right] = stated.get((left, right), ANY) & SIGNS[op]
                if isinstance(right, Num) and right is not ZERO and (-1 if right.value > 0 else 1) not in SIGNS[op]:
                    stated[left, ZERO] = stated.get((left, ZERO), ANY) & signs(right, lambda _: ANY)
        return stated

    @cached_property
    def _integers(self) -> frozenset[Expr]:
        inherited = self._parent._integers if self._parent else frozenset()
        return inherited | {self._fact.element} if isinstance(self._fact, Member) else inherited

    def _decide(self, statement: Expr) -> bool:
        if self.evident(statement):
            return True
        match statement:
            case And(parts) | Chain(parts):
                return all(map(self.holds, parts))
            case Or((Rel(_, left, right), *_) as parts) if all(part.children == (left, right) for part in parts):
                covered = frozenset().union(*(SIGNS[part.op] for part in parts if isinstance(part, Rel)))
                return all(self.holds(Rel(op, left, right)) for sign, op in _AGAINST if sign not in covered)
            case Or((first, *rest)):
                others = any_of(rest)
                if isinstance(first, Rel) and self.signs_by_form(first.left - first.right) <= SIGNS[first.op]:
                    return True
                return self.holds(others) or self.assuming(negate(first)).holds(others) or self.holds(first)
            case Fold(_, loops, body):
                loops, body = opened(loops, body, self)
                return self.under(loops).holds(body)
            case Member(element, "range", (start, stop)):
                return self.holds(And((whole(element), element >= start, element < stop)))
            case Member(element, "integers"):
                simpler = self.normal(element).tree
                return self.is_whole(simpler) or (Index in element.kinds and self._whole_entries(simpler))
            case Member(Array() as matrix, "positive_definite"):
                return is_definite(matrix, self)
            case Rel():
                return not self.is_hopeless(statement) and relations.confirmed(statement, self)
        return self.entails(statement)

    def _whole_entries(self, expr: Expr) -> bool:
        return is_whole(expr, lambda part: isinstance(part, Index) and self.entails(whole(part)), lambda _: False)

    def _about(self, atom: Expr) -> tuple[Expr, ...]:
        if outer := self._outside(atom):
            return outer._about(atom)
        if atom not in self._bounds:
            with self.explaining():
                if isinstance(atom, Member) or (isinstance(atom, Fold) and atom.kind == "all"):
                    proved = (atom,) if isinstance(atom, Fold) and self.holds(atom) else ()
                    self._bounds[atom] = (*proved, *bounds.of_statement(atom, self))
                else:
                    self._bounds[atom] = tuple(bounds.bounds(atom, self))
        return self._bounds[atom]

    def _with_normal_form(self, atom: Expr) -> Iterator[Expr]:
        yield from self._about(atom)
        if isinstance(atom, (Call, Const, Index, Pow, MatrixOp)) or (isinstance(atom, Fold) and atom.kind != "all"):
            form: Expr = atom
            with self.explaining(), suppress(Unsupported):
                form = self.normal(atom).tree
            if form is not atom:
                yield eq(atom, form)

    def _holds_aside(self, statement: Expr) -> bool:
        with self.explaining():
            return self.holds(statement)


@lru_cache(maxsize=1 << 12)
def scope_of(facts: tuple[Expr, ...]) -> Scope:
    """The scope of lowered facts. Equations go last, so that the other facts help to solve them."""
    parts = [part for fact in facts for part in conjuncts(fact) if not {Limit, Order} & part.kinds]
    return reduce(Scope.assuming, sorted(parts, key=_lateness), _root())


def forget() -> None:
    """Drop all that scopes remember, so that one claim's memory and work do not depend on the claims before it."""
    scope_of.cache_clear()
    _root.cache_clear()


@cache
def _root() -> Scope:
    return Scope()


def _lateness(fact: Expr) -> int:
    equations = [
        part.statement for part in parts_of(fact) if isinstance(part.statement, Rel) and part.statement.op == "=="
    ]
    return 0 if not equations else 2 if any(Fold in equation.kinds for equation in equations) else 1
