"""Lemmas: each is used as it stands, and at the values that make one of its parts a part of the claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.algebra.sums import solved_for
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.methods import IMMEDIATE
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Method, Search
from mfproofs.side_conditions.scopes import lowered, scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Call, Expr, Loop, Member, Num, Pow, Rel, Sym
from mfproofs.theories.library import Theorem

_MOST_INSTANCES = 6

Values = dict[str, Expr]


def using(lemmas: Sequence[Theorem]) -> Method:
    """The method that states instances of the lemmas, and then goes on with the claim.

    A proof should cite only what it needs. So where the instances make the claim immediate, the idle ones are left
    out; and where they do not, the other methods get a round without them first.
    """
    met: set[Goal] = set()

    def propose(goal: Goal, search: Search) -> Iterator[Reduction]:
        if len(search.path) > 1:
            return
        instances = [
            (proved, values)
            for proved in lemmas
            for values in islice(_instances(proved.problem, goal), _MOST_INSTANCES)
        ]
        uses = _uses(goal, instances, search)
        if uses and search.solve(uses[-1].premises[-1], 0.5, IMMEDIATE):
            for instance in instances[::-1]:
                others = [other for other in instances if other is not instance]
                fewer = _uses(goal, others, search)
                if fewer and search.solve(fewer[-1].premises[-1], 0.2, IMMEDIATE):
                    instances, uses = others, fewer
        elif goal not in met:
            met.add(goal)
            search.interruptions += 1
            return
        if uses and all(map(search.close, uses[:0:-1])):
            yield uses[0]

    return Method("lemma", propose, share=0.6)


def _uses(goal: Goal, instances: Sequence[tuple[Theorem, Values]], search: Search) -> list[Reduction]:
    """A step for each instance whose hypotheses can be proved. Each adds a fact to the goal that the last one left."""
    uses: list[Reduction] = []
    for proved, values in instances:
        with suppress(Inapplicable, Unsupported):
            use = _use(uses[-1].premises[-1] if uses else goal, proved, values)
            *hypotheses, rest = use.premises
            if rest != use.goal and all(search.plausible(h) and search.solve(h, 0.2) for h in hypotheses):
                uses.append(use)
    return uses


def _use(goal: Goal, lemma: Theorem, values: Values) -> Reduction:
    """An instance of a lemma. An index of its own, which nothing else constrains, ranges over all its values."""
    problem, taken, loops = lemma.problem, goal.free | set(values), []
    for hypothesis in problem.hypotheses:
        elsewhere = taken.union(*(other.free for other in problem.hypotheses if other is not hypothesis))
        match hypothesis:
            case Member(Sym(name) as index, "range", ends) if name not in elsewhere.union(*(end.free for end in ends)):
                start, stop = (substitute(bare(lowered(end, problem)), values) for end in ends)
                loops.append(Loop(index, start, stop, TRUE))
    return rules.theorem(goal, Instance(lemma, tuple(values.items())), tuple(loops))


def _instances(proved: Problem, goal: Goal) -> Iterator[Values]:
    statement = bare(lowered(proved.claim, proved))
    variables = statement.free - set(proved.ranks)
    found: list[Values] = [{}] if proved.claim.free & variables <= goal.free or proved.ranks else []
    yield from found
    for pattern in (node for node in statement.walk() if isinstance(node, (Call, Pow, Rel)) and node.free & variables):
        for target in goal.claim.walk():
            values = _matched(pattern, target, variables, {}) if target.free <= goal.free else None
            if values is not None and variables <= goal.free | set(values):
                values = {name: value for name, value in values.items() if value is not Sym(name)}
                if values not in found:
                    found.append(values)
                    yield values


def _matched(pattern: Expr, target: Expr, variables: frozenset[str], values: Values) -> Values | None:
    """Values under which the pattern is the target. An argument such as `1 + x` is solved for its one variable."""
    if isinstance(pattern, Sym) and pattern.name in variables:
        return values | {pattern.name: target} if values.get(pattern.name, target) is target else None
    if not pattern.free & variables or isinstance(pattern, Num):
        return values if pattern is target else None
    if pattern.order[1:3] != target.order[1:3] or len(pattern.children) != len(target.children):
        return None
    for part, other in zip(pattern.children, target.children, strict=True):
        extended = _matched(part, other, variables, values)
        if extended is None and isinstance(pattern, Call):
            extended = _solved(part, other, variables - set(values), values)
        if extended is None:
            return None
        values = extended
    return values


def _solved(pattern: Expr, target: Expr, unknown: frozenset[str], values: Values) -> Values | None:
    if len(pattern.free) != 1 or not pattern.free <= unknown:
        return None
    [name] = pattern.free
    marker = Sym("_target")
    value = solved_for(Sym(name), scope_of(()).normal(pattern - marker))
    return None if value is None else values | {name: substitute(value, {marker.name: target})}
