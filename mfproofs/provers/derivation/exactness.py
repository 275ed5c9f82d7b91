"""Shows that the formulas for an expression's derivatives and moments hold wherever those exist.

Each such formula comes with conditions, which may fail where the derivative or the moment does exist: that for the
mean of `sqrt(X**2)` asks that `X` be positive. So each condition is proved, from the assumptions and from the existence
of the form itself. One that is not proved is kept as a need.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("E(sqrt(X**2)) + diff(sqrt(x), x)", random={"X": "Uniform(a, 2)"}, statement=False)
>>> [to_text(need) for need in exact_form(problem.claim, problem).needs]
['0 <= a']
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.goals import Goal
from mfproofs.language.shapes import shape_of
from mfproofs.provers.derivation.lines import derivative_along_line
from mfproofs.provers.derivation.necessity import is_plain, lowered_loops, necessary
from mfproofs.provers.derivation.obligations import doubts, is_proved, narrowed
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms.entries import axes, free_in, indices_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh, rebind, substitute
from mfproofs.terms.tree import (
    TRUE,
    Array,
    Assignment,
    At,
    Diff,
    Expr,
    Fold,
    If,
    Loop,
    Moment,
    Named,
    Sym,
    all_of,
    eq,
    for_all,
    implies,
    negate,
)


class ExactForm(NamedTuple):
    """Where an expression is defined and the needs hold, `tree` equals it and meets all its conditions once lowered."""

    tree: Expr
    needs: tuple[Expr, ...] = ()


def exact_form(expr: Expr, problem: Problem) -> ExactForm:
    return _Place(problem, Goal(TRUE, lowered_facts(problem))).form(expr)


@dataclass(frozen=True)
class _Place:
    """Where a part of an expression stands. The facts of `known` hold wherever it is evaluated."""

    problem: Problem
    known: Goal

    def form(self, expr: Expr) -> ExactForm:
        if is_plain(expr):
            return ExactForm(expr)
        match expr:
            case Moment():
                return ExactForm(expr, self._unproved(expr))
            case Diff():
                if self._is_exact(expr):
                    return ExactForm(expr)
                return self._along_lines(expr) or ExactForm(expr, self._unproved(expr))
            case Named(name, brackets, args, body):
                tree, needs = self.form(body)
                return ExactForm(Named(name, brackets, args, tree), needs)
            case At():
                return self._call(expr)
            case Fold(_, loops, body) | Array(loops, body) if all(map(is_plain, loops)):
                loops, body = rebind(loops, body, self._names)
                tree, needs = self._under(loops).form(body)
                needs = tuple(for_all(lowered_loops(loops, self.problem), need) for need in needs)
                return ExactForm(Fold(expr.kind, loops, tree) if isinstance(expr, Fold) else Array(loops, tree), needs)
            case Fold() | Array():
                return ExactForm(expr, self._unproved(expr))
            case If(test, then, otherwise) if is_plain(test):
                chosen = bare(lowered(test, self.problem))
                place = self._assuming(necessary(test, self.problem))
                first, second = place._guarded(chosen, then), place._guarded(negate(chosen), otherwise)
                return ExactForm(If(test, first.tree, second.tree), first.needs + second.needs)
        forms = {child: self.form(child) for child in expr.children}
        needs = tuple(need for form in forms.values() for need in form.needs)
        return ExactForm(expr.map(lambda child: forms[child].tree), needs)

    @property
    def _names(self) -> frozenset[str]:
        laws = (parameter for variable in self.problem.random.values() for parameter in variable.parameters)
        return self.known.free | free_in(self.problem.claim, *laws)

    def _assuming(self, *facts: Expr) -> "_Place":
        return replace(self, known=narrowed(self.known, all_of(facts)))

    def _under(self, loops: Iterable[Loop]) -> "_Place":
        return self._assuming(*(fact for loop in lowered_loops(tuple(loops), self.problem) for fact in loop.facts))

    def _guarded(self, guard: Expr, branch: Expr) -> ExactForm:
        tree, needs = self._assuming(guard).form(branch)
        return ExactForm(tree, tuple(implies(guard, need) for need in needs))

    def _unproved(self, expr: Expr) -> tuple[Expr, ...]:
        """Those of a tree's conditions that were not shown to follow from its being defined."""
        return tuple(goal.claim for goal in self._doubts(expr) if not is_proved(goal))

    def _is_exact(self, expr: Expr) -> bool:
        return not any(self._doubts(expr))

    def _doubts(self, expr: Expr) -> Iterator[Goal]:
        return doubts(conditions(lowered(expr, self.problem)), narrowed(self.known, necessary(expr, self.problem)))

    def _call(self, call: At) -> ExactForm:
        [assignment] = call.assignments
        value, needs = self.form(assignment.value)
        variable, problem = fresh(assignment.index.name, self._names | call.body.free), self.problem
        if shape := shape_of(value, problem):
            problem = replace(problem, shapes={**problem.shapes, variable.name: shape})
        equation = lowered(eq(variable, value), problem)
        place = _Place(problem, self.known.asking(TRUE, conditions(equation), bare(equation)))
        body, inner = place.form(substitute(call.body, {assignment.index.name: variable}))
        return (
            ExactForm(call, self._unproved(call))
            if needs or inner
            else ExactForm(At((Assignment(variable, value),), body))
        )

    def _along_lines(self, derivative: Diff) -> ExactForm | None:
        """Each partial derivative as that of a function of one number, if that then needs nothing.

        A derivative looks at points nearby, where nothing that is assumed of its variable need hold.
        """
        body, variable = derivative.body, derivative.variable
        if not is_plain(variable):
            return None
        moving = variable if isinstance(variable, Sym) else variable.children[0]
        unmoved = tuple(fact for fact in self.known.facts if fact.free.isdisjoint(moving.free))
        exact, needs = _Place(self.problem, Goal(TRUE, unmoved)).form(body)
        if needs:
            return None
        if exact is body and self._assuming(conditions(lowered(body, self.problem)))._is_exact(derivative):
            return ExactForm(derivative)
        tree = self._by_entries(derivative, exact)
        if tree is None:
            return None
        # What the lines have shown may be all that the derivative as typed needs, and that has the shorter formula.
        place = self._assuming(conditions(lowered(tree, self.problem)))
        return ExactForm(derivative if place._is_exact(derivative) else tree)

    def _by_entries(self, derivative: Diff, exact_body: Expr) -> Expr | None:
        loops = axes(shape_of(derivative, self.problem), map(Sym, self._names | derivative.free))
        lowering, indices, rank = (
            Lowering(self.problem, scope_of(self.problem.inferred)),
            indices_of(loops),
            len(shape_of(exact_body, self.problem)),
        )
        function = lowering.entry(exact_body, *indices[:rank])
        variable = lowering.entry(derivative.variable, *indices[rank:])
        domain = all_of((necessary(derivative.body, self.problem), conditions(function)))
        known = self._under(loops)._assuming(conditions(variable), domain).known
        entry = derivative_along_line(bare(function), domain, bare(variable), known, self.problem)
        return Array(loops, entry) if entry and loops else entry
