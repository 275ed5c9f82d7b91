"""Decides a claim from instances of theorems, with each sum and each function of a matrix as a plain number."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import cast

from mfproofs.budgets import remaining
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.consequences import Granted
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.folds import sign_of_terms
from mfproofs.kernel.rules.theorems import concluded, instantiation
from mfproofs.kernel.signs import ANY, NONNEGATIVE, signs
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.alphabet import tree_of
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    Add,
    And,
    Array,
    Call,
    Const,
    Div,
    Expr,
    Fold,
    If,
    MatrixOp,
    Member,
    Mul,
    Neg,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    eq,
)

Lemmas = dict[Expr, Reason]
"""Statements, each with its reason. A reason is followed up only if the statement is needed."""

Candidate = tuple[str, Mapping[str, Expr]]
"""The name of a statement, and its values."""

_SCALAR = (Num, Const, Sym, Add, Neg, Mul, Div, Pow, Call, If, Rel, And, Or)
_MOST_WORK = 60_000


def conclusions(candidates: Iterable[Candidate], scope: Scope) -> Lemmas:
    """Those of the statements whose hypotheses are granted."""
    lemmas: Lemmas = {}
    for name, values in candidates:
        with suppress(Inapplicable):
            instance = matrix_instance(name, **values)
            lemmas |= dict.fromkeys(concluded(instance, scope), by(instantiation, instance))
    return lemmas


def opaque_parts(tree: Expr) -> Iterator[Expr]:
    """The largest parts that are no arithmetic on numbers."""
    if isinstance(tree, Pow) and not isinstance(tree.exponent, Num):
        yield tree
    elif isinstance(tree, _SCALAR) or (isinstance(tree, Member) and tree.space in ("integers", "range")):
        yield from (part for child in tree.children for part in opaque_parts(child))
    else:
        yield tree


def about_numbers(facts: Iterable[Expr]) -> list[Expr]:
    """The facts that compare numbers, or say that one is whole."""
    return [f for f in facts if isinstance(f, Rel) or (isinstance(f, Member) and f.space in ("integers", "range"))]


def sums_in(trees: Iterable[Expr], algebra: Algebra) -> dict[Expr, Poly]:
    """The sums and entries of some statements, as polynomials in words."""
    parts = (part for tree in trees for part in opaque_parts(tree) if not isinstance(part, MatrixOp))
    return {part: algebra.number_of(part) for part in parts}


def simplest_forms(sums: Mapping[Expr, Poly], algebra: Algebra) -> Lemmas:
    lemmas: Lemmas = {}
    for part, number in sums.items():
        form, uses = algebra.simplified(number)
        if (tree := tree_of(form)) is not part:
            lemmas[eq(part, tree)] = algebra.reason(Array((), part - tree), uses)
    return lemmas


def _names(goal: Goal, lemmas: Lemmas) -> dict[Expr, Expr]:
    trees = (goal.claim, *about_numbers(goal.facts), *lemmas)
    parts = dict.fromkeys(part for tree in trees for part in opaque_parts(tree))
    return dict(zip(parts, (Sym(f"t{k}") for k in count(1) if f"t{k}" not in goal.free), strict=False))


def _named(goal: Goal, lemmas: Lemmas, names: Mapping[Expr, Expr]) -> Goal:
    """The claim given the lemmas, with a name for each opaque part."""
    facts = dict.fromkeys(replace(fact, names) for fact in (*about_numbers(goal.facts), *lemmas))
    return Goal(replace(goal.claim, names), tuple(facts))


def by_solver(goal: Goal, lemmas: Lemmas) -> Reduction | None:
    """If z3 derives the claim, from those lemmas alone that it needed."""
    lemmas = plain_signs(goal) | lemmas
    general = _named(goal, lemmas, names := _names(goal, lemmas))
    reason = scope_of(general.facts).entailment(general.claim, min(_MOST_WORK, remaining() / 4), linked=False)
    if not reason:
        return None
    plan = reason()
    told = (each for argument in plan.arguments if isinstance(argument, (list, tuple)) for each in argument)
    needed = {each.condition if isinstance(each, Granted) else each for each in told}
    step = given(goal, {lemma: why for lemma, why in lemmas.items() if replace(lemma, names) in needed}, names)
    scope_of(step.premises[-1].facts).reasons.setdefault(general.claim, lambda: plan)
    return chained(step, rules.side_condition(step.premises[-1]))


def plain_signs(goal: Goal) -> Lemmas:
    """That the sums and maxima of squares and absolute values are not negative."""
    parts = (part for tree in (goal.claim, *about_numbers(goal.facts)) for part in opaque_parts(tree))
    folds = (part for part in parts if isinstance(part, Fold) and part.kind in ("sum", "max"))
    plain = (fold for fold in folds if signs(fold.body, lambda _: ANY) <= NONNEGATIVE)
    return {part >= 0: by(sign_of_terms, [">="]) for part in plain}


def given(goal: Goal, lemmas: Lemmas, names: Mapping[Expr, Expr] | None = None) -> Reduction:
    """The claim as one about numbers, of which the lemmas are facts."""
    scope, names = scope_of(goal.facts), names or _names(goal, lemmas)
    for statement, reason in lemmas.items():
        plan = reason()
        require(not plan.rule(goal.asking(statement), scope, *plan.arguments))
        scope.reasons.setdefault(statement, reason)
    general = _named(goal, lemmas, names)
    values = {cast(Sym, name).name: part for part, name in names.items() if name.free <= general.free}
    return rules.special_case(goal, general, values)
