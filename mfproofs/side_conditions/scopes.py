"""Scopes: what follows at once from a goal's facts.

A scope is the context of a search. It answers "does this hold?" by inspection, the normal form, the rules of signs and
z3, and keeps the reason for each `True`. `False` means nothing.

>>> from mfproofs.terms.tree import Sym
>>> p, q = Sym("p"), Sym("q")
>>> scope = scope_of((q > 0, q < p, p < 1))
>>> scope.holds(p * (1 - q) > q * (1 - p)), scope.holds(p + q < 1)
(True, False)
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache

from mfproofs.budgets import attempt, unmetered
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra import lowering
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.opening import facts_of
from mfproofs.kernel.rules.theorems import Instance, concluded
from mfproofs.kernel.signs import Signs
from mfproofs.side_conditions import relations, statements, suggestions
from mfproofs.side_conditions.base import GLANCE, Scope
from mfproofs.side_conditions.entailment import entailment
from mfproofs.side_conditions.instances import Fact, relevant
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.plans import Reason
from mfproofs.side_conditions.suggestions import Suggestion
from mfproofs.terms.analysis import Exists, Integral
from mfproofs.terms.entries import shape_of
from mfproofs.terms.probability import JointLaw, RandomSymbol
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    FALSE,
    Array,
    Evaluates,
    Expr,
    Fold,
    FunctionSymbol,
    Index,
    MatrixOp,
    Rel,
    Simplifies,
    Sym,
    all_of,
    conjuncts,
    eq,
    whole,
)

_FOR_A_SIZE = 60_000


class _Prover(Scope):
    def _reason(self, statement: Expr) -> Reason | None:
        return statements.reason_for(statement, self)

    def _suggestion(self, kind: type[Simplifies | Evaluates], term: Expr) -> Suggestion:
        return suggestions.FINDERS[kind](term, self)

    def _signs_of_leaf(self, part: Expr) -> Signs:
        return relations.signs_of_leaf(part, self)

    def entailment(
        self, statement: Expr, units: float = GLANCE, linked: bool = True, among: Callable[[Fact], bool] = bool
    ) -> Reason | None:
        describing = self.is_describing
        facts = [fact for fact in self.parts if among(fact) and not (describing and Fold in fact.statement.kinds)]
        if self.has_unknowns and units <= GLANCE and statement.free:
            # Among unknowns, a fact about a kind of term that the statement lacks costs much, and seldom helps.
            foreign = {Fold, FunctionSymbol, Index} - statement.kinds
            facts = [f for f in facts if foreign.isdisjoint(f.statement.kinds) or _bounds(f.statement, statement)]
        facts = [fact for fact in facts if not _is_idle(fact.statement, statement, describing)]
        facts = facts if statement is FALSE else relevant(facts, statement.free)
        with suppress(Unsupported):
            return entailment(statement, self, facts, linked and not describing, units)
        return None


def _bounds(fact: Expr, statement: Expr) -> bool:
    """Whether one side of a fact is made of a statement's names alone, as `G` is in `norm(g) <= G`."""
    return isinstance(fact, Rel) and any(side.free and side.free <= statement.free for side in fact.children)


def _is_idle(fact: Expr, statement: Expr, describing: bool) -> bool:
    """Whether a fact about random variables is one that z3 could not use for a statement."""
    if RandomSymbol not in fact.kinds:
        return False
    return any(kind in fact.kinds - statement.kinds for kind in (Exists, JointLaw)) or (
        describing and Integral in fact.kinds
    )


@lru_cache(maxsize=1 << 12)
def scope_of(facts: tuple[Expr, ...]) -> Scope:
    """The scope of lowered facts."""
    return _root().of(facts)


def lowered(expr: Expr, problem: Problem) -> Expr:
    """A tree of a problem as the kernel lowers it."""
    return lowering.lowered(expr, problem, scope_of(problem.inferred))


def lowered_facts(problem: Problem) -> tuple[Expr, ...]:
    """The facts with which a problem is opened."""
    facts = facts_of(problem, _root(), plural_sizes(problem))
    further = (part for each in opening_instances(problem) for part in concluded(each, scope_of(facts)))
    return tuple(dict.fromkeys((*facts, *further)))


def opening_instances(problem: Problem) -> list[Instance]:
    """What is worth knowing from the start: that square matrices whose product is the identity are inverses."""
    instances = []
    for part in conjuncts(all_of(problem.assumptions)):
        match part:
            case Rel("==", MatrixOp("matmul", factors), MatrixOp("eye")):
                left, right = (bare(lowered(factor, problem)) for factor in factors)
                if isinstance(left, Array) and isinstance(right, Array) and shape_of(left) == shape_of(right):
                    with suppress(Inapplicable):
                        instances.append(matrix_instance("one_sided_inverse", A=left, B=right))
    return instances


def plural_sizes(problem: Problem) -> list[str]:
    """The sizes at which the assumptions about sums are quickly seen not to hold with a single term."""
    return _plural_sizes(facts_of(problem, _root()), _root())


@lru_cache(maxsize=16)
def _plural_sizes(facts: tuple[Expr, ...], root: Scope) -> list[str]:
    folds = (node for fact in facts for node in fact.walk() if isinstance(node, Fold) and node.kind != "all")
    plural = []
    for size in dict.fromkeys(loop.stop for fold in folds for loop in fold.loops):
        if isinstance(size, Sym) and (size >= 1) in facts and whole(size) in facts:
            with unmetered(), attempt(_FOR_A_SIZE):
                plural += [size.name] if root.of(facts).assuming(eq(size, 1)).holds(FALSE) else []
    return plural


def forget() -> None:
    """Drop all that scopes remember, so that one claim's memory and work do not depend on the claims before it."""
    scope_of.cache_clear()
    _root.cache_clear()


@cache
def _root() -> Scope:
    return _Prover()
