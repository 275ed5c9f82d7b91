"""Guesses where an explicit objective is best. Samples choose among the candidates, and nothing here is believed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias, cast

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.sums import solved_for
from mfproofs.kernel.expansion.approaches import INFINITIES, limit_of
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.provers.extremes import scalars
from mfproofs.provers.extremes.arrays import ArrayProblem
from mfproofs.provers.extremes.scalars import Candidate, T
from mfproofs.provers.extremes.terms import (
    KINDS,
    Point,
    Term,
    axes_of,
    closed_terms,
    function_of,
    is_numeric,
    read,
    seems_true,
    sense,
    term_by_term,
)
from mfproofs.provers.extremes.zeros import tidied
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Extreme, Optimiser
from mfproofs.terms.entries import at, free_in, indices_of
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import rebind, replace, substitute
from mfproofs.terms.tree import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Expr,
    Fold,
    If,
    Index,
    Lambda,
    Limit,
    Loop,
    Num,
    Rel,
    Sym,
    Variable,
    all_of,
    conjuncts,
    eq,
    for_all,
    implies,
    lift,
    negate,
    whole,
)

_MOST_SPLITS = 3
_MOST_ENTRIES = 4
_FAR = 1000


class Best(NamedTuple):
    """The best value and a point with it, or else a path in `T` along which it is approached. It may be infinite.

    `ties` are other points that seem as good, and `on_the_way` is a short form of the objective along the path.
    """

    point: Point
    value: Expr
    ties: tuple[Point, ...] = ()
    on_the_way: Expr | None = None

    @property
    def is_attained(self) -> bool:
        return T.name not in free_in(*self.point)


class Split(NamedTuple):
    """The answer depends on this test."""

    test: Expr


class Corner(NamedTuple):
    """The answer is at the index where a finite extreme is attained."""

    extreme: Fold


Guess: TypeAlias = Best | Split | Corner | None


def guess(term: Term, facts: tuple[Expr, ...]) -> Guess:
    known = tuple(fact for fact in facts if fact.kinds.isdisjoint(KINDS))
    with suppress(Unsupported, Inapplicable, ZeroDivisionError, OverflowError):
        return _guess(term, scope_of(known), known)
    return None


def solution(term: Term, facts: tuple[Expr, ...], splits: int = _MOST_SPLITS) -> Best | None:
    """The guess as one formula, with a choice for each test."""
    match guess(term, facts):
        case Best() as best:
            return best
        case Split(test) if splits:
            yes, no = (solution(term, (*facts, *conjuncts(case)), splits - 1) for case in (test, negate(test)))
            if yes and no and INFINITIES.keys().isdisjoint((yes.value, no.value)):
                point = tuple(_choice(test, a, b) for a, b in zip(yes.point, no.point, strict=True))
                return Best(point, _choice(test, yes.value, no.value))
        case Corner(extreme):
            place, value = rebind(extreme.loops, extreme.body, free_in(term, *facts))
            beyond = extreme.body <= value if extreme.kind == "max" else extreme.body >= value
            if corner := solution(term, (*facts, *place[0].facts, Fold("all", extreme.loops, beyond)), 0):
                scope = scope_of(())
                offset = tidied(corner.value - value, scope)
                scaled = tidied(corner.value / value, scope) * extreme
                formula = scaled if place[0].index.name in offset.free else extreme + offset
                return None if place[0].index.name in formula.free else Best((T,), formula)
    return None


def _choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(then, Lambda) and isinstance(otherwise, Lambda):
        return Lambda(then.variables, _choice(test, then.body, at(otherwise, *indices_of(then.variables))))
    return then if then is otherwise else If(test, then, otherwise)


@lru_cache(maxsize=256)
def _guess(term: Term, scope: Scope, facts: tuple[Expr, ...]) -> Guess:
    """The scope is that of the facts. As a key it keeps one claim's guesses from the next."""
    (variable, *later), body = rebind(term.objective.variables, term.body, free_in(term, *facts))
    inside = (*facts, *variable.facts)
    if later:
        return _by_elimination(term, variable, Extreme("sup" if sense(term) > 0 else "inf", tuple(later), body), facts)
    x, body = variable.index, _without_extremes(body, inside)
    if not _is_explicit(And((variable.where, body)), x):
        return None
    choosing = _Choosing(Lambda((variable,), body), sense(term), Goal(TRUE, facts))
    loops = axes_of(x, And((variable.where, body)), scope.names)
    if loops is None or (isinstance(term, Optimiser) and len(loops) != len(term.axes)):
        return None
    if not loops:
        tests = (node.test for node in body.walk() if isinstance(node, If) and node.test.free <= scope.names - x.free)
        if test := next((test for test in tests if not scope.holds(test) and not scope.holds(negate(test))), None):
            return Split(test)
        return choosing.among(scalars.candidates(x, variable.where, body, scope))
    if all(isinstance(loop.stop, Num) for loop in loops):
        return _entry_by_entry(Extreme("sup" if sense(term) > 0 else "inf", (variable,), body), loops, facts)
    problem = ArrayProblem(x, loops, variable.where, body, scope)
    if not problem.constraints and (summand := problem.summand(body) or problem.summand(log(body))):
        one = Extreme("sup" if sense(term) > 0 else "inf", (Variable(problem.u, problem.each),), summand)
        if best := solution(one, (*facts, *(fact for loop in loops for fact in loop.facts))):
            ties = (Candidate(function_of(loops, tie[0])) for tie in best.ties)
            return choosing.among([Candidate(function_of(loops, best.point[0])), *ties])
    found = choosing.among([Candidate(function_of(loops, each.value)) for each in problem.candidates()])
    if not isinstance(found, Best) and (coefficient := problem.largest_coefficient()):
        is_largest = sense(term) > 0 or problem.constraints[0].op != "=="
        return Corner(Fold("max" if is_largest else "min", loops, coefficient))
    return found


def _by_elimination(term: Term, first: Variable, rest: Extreme, facts: tuple[Expr, ...]) -> Guess:
    """The later variables are solved for, as functions of the first."""
    inner = _pinned(rest, facts) or solution(rest, (*facts, *first.facts))
    if not (inner and inner.is_attained):
        return None
    reached = read(rest, inner.point)[0]
    outer = guess(Extreme(rest.kind, (Variable(first.index, all_of((first.where, reached))),), inner.value), facts)
    if not isinstance(outer, Best):
        return outer

    def joined(point: Point, later: Point) -> Point:
        return *point, *(read(Lambda((first,), value), point)[1] for value in later)

    ties = (*(joined(tie, inner.point) for tie in outer.ties), *(joined(outer.point, tie) for tie in inner.ties))
    return outer._replace(point=joined(outer.point, inner.point), ties=ties)


def _pinned(term: Extreme, facts: tuple[Expr, ...]) -> Best | None:
    """The one value that a linear equation leaves to one variable."""
    (variable, *others), scope = term.variables, scope_of(facts)
    equations = (fact for fact in variable.facts if isinstance(fact, Rel) and fact.op == "==" and not others)
    for equation in equations:
        if value := solved_for(variable.index, scope.normal(equation.left - equation.right)):
            return Best((value,), tidied(read(term, [value])[1], scope))
    return None


def _entry_by_entry(term: Extreme, loops: tuple[Loop, ...], facts: tuple[Expr, ...]) -> Guess:
    """An array of a few entries is so many numbers."""
    [variable], places = term.variables, list(product(*(range(int(cast(Num, loop.stop).value)) for loop in loops)))
    if len(places) > _MOST_ENTRIES:
        return None
    names = {Index(variable.index, tuple(map(lift, place))): Sym(f"_entry{k}") for k, place in enumerate(places)}
    changes = dict[Expr, Expr](names.items())
    body = replace(scope_of(facts).normal(term_by_term(term.body)).tree, changes)
    tests = conjuncts(replace(term_by_term(variable.where), changes))
    if variable.index.name in free_in(body, *tests):
        return None
    variables, waiting = list[Variable](), list(tests)
    for name in reversed(names.values()):
        variables.insert(0, Variable(name, all_of(test for test in waiting if name.name in test.free)))
        waiting = [test for test in waiting if name.name not in test.free]

    def as_array(point: Point) -> Point:
        entry = point[-1]
        for place, value in zip(places[:-1], point, strict=False):
            entry = _choice(all_of(map(eq, indices_of(loops), place)), value, entry)
        return (function_of(loops, entry),)

    found = guess(Extreme(term.kind, tuple(variables), body), facts)
    return (
        found._replace(point=as_array(found.point), ties=tuple(map(as_array, found.ties)))
        if isinstance(found, Best)
        else found
    )


def _without_extremes(body: Expr, facts: tuple[Expr, ...]) -> Expr:
    for inner in reversed(list(closed_terms(body))):
        if inner in body.walk() and isinstance(inner, Extreme) and (best := solution(inner, facts)):
            body = body if best.value in INFINITIES else replace(body, {inner: best.value})
    return body


def _is_explicit(tree: Expr, x: Sym) -> bool:
    """Whether all that depends on the variable can be evaluated."""
    if x.name not in tree.free:
        return True
    is_known = is_numeric(tree.map(lambda _: ZERO))
    if isinstance(tree, Index):
        is_known = is_numeric(tree.base) and x.name not in free_in(*tree.indices)
    return is_known and all(_is_explicit(child, x) for child in tree.children)


class _Option(NamedTuple):
    """A candidate, the statement that it may be taken, and its value."""

    point: Expr
    allowed: Expr
    value: Expr
    tests: tuple[Expr, ...] = ()
    on_the_way: Expr | None = None


class _Choosing:
    """Picks the candidate that no sample shows to be beaten, or else a test that tells some candidates apart."""

    def __init__(self, objective: Lambda, sense: int, known: Goal) -> None:
        self._objective, self._sense, self._known = objective, sense, known
        self._scope = scope_of(known.facts)
        self._questions: list[Expr] = []

    def among(self, candidates: Sequence[Candidate]) -> Guess:
        options = [option for each in candidates for option in self._option(each)]
        for option in options:
            if INFINITIES.get(option.value) == self._sense:
                unbounded = Best((option.point,), option.value, (), option.on_the_way)
                return unbounded if self._seems(option.allowed) else Split(option.allowed)
        options = [option for option in options if option.value not in INFINITIES]
        if test := next(filter(self._is_open, self._questions), None):
            return Split(test)
        options.sort(key=lambda option: T.name in option.point.free)
        if winners := [option for option in options if self._wins(option, options)]:
            return self._best(winners)
        tests = [test for option in options for test in (*conjuncts(option.allowed), *option.tests)]
        tests += [node.test for node in self._objective.walk() if isinstance(node, If)]
        values = [tidied(option.value, self._scope) for option in options]
        tests += [a >= b for k, a in enumerate(values) for b in values[:k]]
        return next((Split(test) for test in dict.fromkeys(tests) if self._is_open(test)), None)

    def _best(self, winners: list[_Option]) -> Best | None:
        first, *others = winners
        [variable], body = self._objective.variables, self._objective.body
        if not seems_true(self._known.asking(self._no_better(body, first.value), *variable.facts)):
            return None
        point, attained = first.point, (other.point for other in others if T.name not in other.point.free)
        ties = tuple((other,) for other in attained if not self._seems(self._are_one(point, other)))
        entry = point.body if isinstance(point, Lambda) else point
        # A direction such as y/norm(y) may be any other where it is undefined.
        for need in conjuncts(conditions(entry)) if isinstance(point, Lambda) else ():
            is_about_all = need.free <= self._known.free | self._objective.free
            if isinstance(need, Rel) and need.op == "!=" and is_about_all and not self._scope.holds(need):
                entry = If(need, entry, ZERO) if self._scope.holds(conditions(need)) else entry
        return Best(
            (Lambda(point.variables, entry) if isinstance(point, Lambda) else point,),
            tidied(first.value, self._scope),
            ties,
            first.on_the_way,
        )

    def _are_one(self, point: Expr, other: Expr) -> Expr:
        if not (isinstance(point, Lambda) and isinstance(other, Lambda)):
            return eq(point, other)
        loops = (
            axes_of(self._objective.variables[0].index, And(self._objective.children), point.free | other.free) or ()
        )
        return for_all(loops, eq(*(at(each, *indices_of(loops)) for each in (point, other))))

    def _option(self, candidate: Candidate) -> Iterator[_Option]:
        point = candidate.value
        reached, value = read(self._objective, [point])
        with suppress(Unsupported, ZeroDivisionError):
            if T.name not in point.free:
                allowed = all_of((conditions(reached), reached, conditions(value)))
                if not isinstance(point, Lambda):
                    allowed = all_of((conditions(point), allowed))
                if self._may_be(allowed):
                    parts = () if self._seems(allowed) else conjuncts(allowed)
                    doubts = all_of(part for part in parts if not self._seems(part))
                    yield _Option(point, doubts, value, conjuncts(candidate.test))
            elif self._may_be(allowed := substitute(reached, {T.name: lift(_FAR**2)})):
                far = self._scope.assuming(all_of((T > _FAR, whole(T))))
                try:
                    short = min(value, tidied(value, far), key=lambda tree: tree.size)
                    yield _Option(point, allowed, limit_along(short, far), (), short)
                except Question as question:
                    self._questions += question.cases

    def _wins(self, option: _Option, options: Sequence[_Option]) -> bool:
        guards = (TRUE if self._seems(other.allowed) else other.allowed for other in options)
        others = (
            implies(guard, self._no_better(other.value, option.value))
            for guard, other in zip(guards, options, strict=True)
        )
        return self._seems(all_of((option.allowed, *others)))

    def _no_better(self, value: Expr, level: Expr) -> Expr:
        return value <= level if self._sense > 0 else value >= level

    def _seems(self, statement: Expr) -> bool:
        return seems_true(self._known.asking(_minding_ties(statement)))

    def _may_be(self, statement: Expr) -> bool:
        """Whether each part of a statement holds at some sample."""
        parts = () if self._seems(statement) else conjuncts(statement)
        return all(self._seems(part) or not self._seems(negate(part)) for part in parts)

    def _is_open(self, test: Expr) -> bool:
        is_outside = test.free <= self._known.free | self._objective.free
        return is_outside and not self._seems(test) and not self._seems(negate(test))


def _minding_ties(statement: Expr) -> Expr:
    """The same statement, in which a strict comparison clearly fails at a tie."""
    if isinstance(statement, Rel):
        is_nonzero = statement.op == "!=" and statement.right is ZERO
        return If(statement, ONE, ZERO) >= 1 if statement.op in ("<", ">") or is_nonzero else statement
    if isinstance(statement, Fold):
        return Fold("all", statement.loops, _minding_ties(statement.body))
    return statement.map(_minding_ties) if isinstance(statement, And) else statement


def limit_along(function: Expr, scope: Scope) -> Expr:
    return limit_of(Limit(function, T, OO, "both"), scope)
