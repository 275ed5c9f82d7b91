"""The assumptions on unknown functions, sets, sequences and random variables that authors tend to leave out.

Each comes with a cost on the scale of `typos`: the weaker and the more usual an assumption, the less it costs.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

from mfproofs.language.properties import applied, membership
from mfproofs.language.shapes import same_shape, shape_of
from mfproofs.language.text import to_text
from mfproofs.refutation.one_value import about_one_value
from mfproofs.refutation.repairs.sites import Edit
from mfproofs.terms.functionals import Derivative, Property, Reference
from mfproofs.terms.probability import ANY_LAW, Conditional, Dependence, Each, Joint
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    Array,
    Chain,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Index,
    Loop,
    Member,
    Moment,
    Named,
    Sym,
    Variable,
    all_of,
    eq,
    for_all,
    whole,
)

Proposal: TypeAlias = tuple[float, Expr]

_MOST_READS = 6


class _Read(NamedTuple):
    """A tree in the claim, with those of the loops around it that it needs."""

    tree: Expr
    loops: tuple[Loop, ...]


def missing(problem: Problem, scalars: Sequence[Sym]) -> Iterator[Edit]:
    """`scalars` are the real numbers that the problem names."""
    for slip in about_one_value(problem):
        names = " and one ".join(slip.names)
        words = f"`{to_text(slip.assumption)}` is about one {names}: it needs `{to_text(slip.for_all)}`"
        yield Edit(1 if slip.is_likely else 2, words, problem.claim, (slip.for_all,))
    proposals = (
        *_on_variables(problem),
        *_on_functions(problem, scalars),
        *_on_steps(problem, scalars),
        *_on_points(problem),
        *_on_sequences(problem),
    )
    for cost, assumption in proposals:
        if assumption not in problem.assumptions and assumption is not problem.claim:
            yield Edit(cost, f"it needs {_in_words(assumption)}", problem.claim, (assumption,))


def _in_words(assumption: Expr) -> str:
    match assumption:
        case Dependence("independent", (Joint((first,)), Joint((second,)))):
            return f"`{to_text(first)}` and `{to_text(second)}` to be independent"
        case Property(name, (function,), _, ()):
            return f"`{to_text(function)}` to be {name}"
    return f"the assumption `{to_text(assumption)}`"


def _reads(node: Expr, problem: Problem, loops: tuple[Loop, ...] = ()) -> Iterator[_Read]:
    """Each random variable and conditional moment that stands in no binder but finite loops."""
    match node:
        case Sym(name) | Index(Sym(name)) if name in problem.random:
            rank = len(problem.random[name].indices)
            yield from _placed(
                Index(Sym(name), node.indices[:rank]) if isinstance(node, Index) and rank else Sym(name), loops, problem
            )
        case Fold(_, own, body) | Array(own, body) | Each(own, body):
            yield from _reads(body, problem, loops + own)
        case Named(body=body):
            yield from _reads(body, problem, loops)
        case _ if not node.free.isdisjoint(problem.random):
            yield from _placed(node, loops, problem) if isinstance(node, Conditional) else ()
            for child in node.children:
                yield from _reads(child, problem, loops)


def _placed(tree: Expr, loops: tuple[Loop, ...], problem: Problem) -> Iterator[_Read]:
    needed = _needed(loops, tree)
    if for_all(needed, eq(tree, tree)).free <= problem.claim.free:
        yield _Read(tree, needed)


def _needed(loops: Sequence[Loop], tree: Expr) -> tuple[Loop, ...]:
    names, kept = set(tree.free), list[Loop]()
    for loop in reversed(list(dict.fromkeys(loops))):
        if loop.index.name in names and all(loop.index is not other.index for other in kept):
            kept.insert(0, loop)
            names |= loop.free
    return tuple(kept)


def _throughout(statement: Expr, *reads: _Read) -> Expr:
    return for_all(_needed([loop for read in reads for loop in read.loops], statement), statement)


def _may_coincide(read: _Read, other: Expr, problem: Problem) -> bool:
    """Whether a variable is part of another tree, or may be so at some values of its indices."""
    shares_name = not other.free.isdisjoint(read.tree.free & problem.random.keys())
    return shares_name and (len(read.tree.free | other.free) > 1 or read.tree in other.walk())


def _on_variables(problem: Problem) -> Iterator[Proposal]:
    reads = list(dict.fromkeys(_reads(problem.claim, problem)))
    variables = [read for read in reads if not isinstance(read.tree, Conditional)][:_MOST_READS]
    unknown = [
        read
        for read in variables
        if any(problem.random[name].law == ANY_LAW for name in read.tree.free & problem.random.keys())
    ]
    for read in unknown:
        x = read.tree
        bounds = (
            (1.6, x >= 0),
            (1.7, x > 0),
            (2.4, x <= 1),
            (2.5, Chain((x >= 0, x <= 1))),
            (2.6, x <= 0),
            (1.8, eq(Moment("E", (x,)), 0)),
        )
        yield from ((cost, _throughout(statement, read)) for cost, statement in bounds)
        for place in range(len(read.loops)):
            members = (Each(read.loops[place:], Joint((x,))),)
            yield 1.3, _throughout(Dependence("independent", members), read._replace(loops=read.loops[:place]))
            yield 1.9, _throughout(Dependence("iid", members), read._replace(loops=read.loops[:place]))
    for first, second in combinations(variables, 2):
        if (first in unknown or second in unknown) and not _may_coincide(first, second.tree, problem):
            pair = Joint((first.tree,)), Joint((second.tree,))
            yield 1.2, _throughout(Dependence("independent", pair), first, second)
            if same_shape(shape_of(first.tree, problem), shape_of(second.tree, problem)):
                yield 2, _throughout(Dependence("same_law", pair), first, second)
    if len(variables) > 2:
        yield 1.6, _throughout(Dependence("independent", tuple(Joint((read.tree,)) for read in variables)), *variables)
    for moment in reads:
        if isinstance(moment.tree, Conditional) and isinstance(known := moment.tree.given, Joint):
            for read in variables:
                if not _may_coincide(read, known, problem):
                    yield 1.4, _throughout(Dependence("measurable", (Joint((read.tree,)), known)), moment, read)
                    yield 1.5, _throughout(Dependence("independent", (Joint((read.tree,)), known)), moment, read)


def _on_functions(problem: Problem, scalars: Sequence[Sym]) -> Iterator[Proposal]:
    constants = [scalar for scalar in scalars if scalar.name in problem.claim.free]
    for name, kind in problem.functions.items():
        if name not in problem.claim.free or kind.members or len(kind.domains) > 1:
            continue
        function, [sizes] = Reference(FunctionSymbol(name), ()), kind.domains
        yield from ((2, Property("lipschitz", (function,), sizes, (constant,))) for constant in constants)
        if kind.value:
            continue
        plain = {"convex": 1.4, "concave": 1.8} | ({} if sizes else {"increasing": 1.6, "decreasing": 1.9})
        yield from ((cost, Property(each, (function,), sizes, ())) for each, cost in plain.items())
        for each in ("smooth", "strongly_convex"):
            yield from ((1.7, Property(each, (function,), sizes, (constant,))) for constant in constants)
        x = fresh("x", {*all_of((problem.claim, *problem.hypotheses)).free, *(let.name for let in problem.lets)})
        yield (
            2.2,
            ForAll((Variable(x, Member(x, "reals", sizes) if sizes else TRUE),), applied(function, kind, (x,)) >= 0),
        )


def _on_steps(problem: Problem, scalars: Sequence[Sym]) -> Iterator[Proposal]:
    """That a step is short beside a constant of smoothness."""
    for fact in all_of(problem.assumptions).walk():
        match fact:
            case Property("smooth", _, _, (bound,)):
                for step in (scalar for scalar in scalars if scalar.name not in bound.free):
                    limits = (
                        (1.1, step <= 2 / bound),
                        (1.15, step < 2 / bound),
                        (1.2, step <= 1 / bound),
                        (1.5, step <= 1 / (2 * bound)),
                    )
                    yield from limits
                    yield 1.9, Chain((step > 0, step <= 1 / bound))


def _on_points(problem: Problem) -> Iterator[Proposal]:
    """That a point lies in a set, or is stationary."""
    names = sorted(problem.claim.free - problem.unknowns - problem.random.keys())
    points = [(Sym(name), problem.shapes[name]) for name in names if name in problem.shapes]
    for point, shape in points:
        for name, size in problem.sets.items():
            if same_shape(shape, (size,)):
                yield 1.3, membership(point, Reference(FunctionSymbol(name), ()), (size,))
        for name, kind in problem.functions.items():
            if not (kind.members or kind.value) and len(kind.domains) == 1 and same_shape(shape, kind.domains[0]):
                yield 3, eq(Derivative(ONE, Reference(FunctionSymbol(name), ()), point), 0)


def _on_sequences(problem: Problem) -> Iterator[Proposal]:
    t = fresh("t", {*all_of((problem.claim, *problem.hypotheses)).free, *(let.name for let in problem.lets)})
    for name in sorted(problem.sequences & problem.claim.free):
        if len(problem.shapes[name]) == 1:
            now, later = Index(Sym(name), (t,)), Index(Sym(name), (t + 1,))
            for cost, statement in (
                (2, now >= 0),
                (2.1, now > 0),
                (2.3, later <= now),
                (2.3, later >= now),
                (2.6, now <= 1),
            ):
                yield cost, ForAll((Variable(t, all_of((whole(t), t >= 0))),), statement)
