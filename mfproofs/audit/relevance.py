"""Leaving out the standing assumptions that have no bearing on a claim.

A paper assumes much that most of its steps never mention, and which would clutter their counterexamples. A proof from
fewer assumptions holds under all. A counterexample does not, until `extends` has found values for the other names.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mfproofs.budgets import metered
from mfproofs.heuristics.relevance import reached
from mfproofs.language.definitions import define
from mfproofs.language.grammar import parse
from mfproofs.language.reader import read
from mfproofs.language.source import Source
from mfproofs.language.text import to_text
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, ZERO, Expr, Fold, Index, MatrixOp, Member, Named, Sym, all_of, eq

SECONDS_TO_EXTEND = 2.0

_TIED_TO_SIZE = ("range", "simplex")
"""The spaces in which even a bound on single values is a bound on the size."""


def relevant(problem: Problem, also: Iterable[str] = ()) -> Problem:
    """The problem with only what is linked to the names in its claim, or in `also`."""
    links = {assumption: _links(assumption, problem) for assumption in problem.assumptions}
    about: dict[Expr, frozenset[str]] = links | {Sym(name): frozenset({name}) for name in problem.random}
    mentions = {assumption: assumption.free for assumption in links}
    mentions |= {Sym(name): _law_names(problem, name) for name in problem.random}
    start = problem.claim.free.union(also)
    names = start.union(*map(mentions.__getitem__, reached(about, start, about.__getitem__, mentions.__getitem__)))
    return replace(
        problem,
        assumptions=tuple(assumption for assumption, linked in links.items() if linked & names or not linked),
        inferred=tuple(assumption for assumption in problem.inferred if assumption.free <= names),
        shapes={name: shape for name, shape in problem.shapes.items() if name in names},
        ranks={name: rank for name, rank in problem.ranks.items() if name in names},
        random={name: variable for name, variable in problem.random.items() if name in names},
        lets=tuple(let for let in problem.lets if let.free <= names.union(*(arg.free for arg in let.args))),
    )


def retyped(part: Problem, whole: Problem) -> Problem:
    """A part of a problem, read from text of its own, which a certificate can hold."""
    if part.assumptions == whole.assumptions and part.random == whole.random:
        return whole
    laws = zip(whole.random, whole.typed["random"].items(), strict=True)
    random = dict(entry for name, entry in laws if name in part.random)
    trees = (
        part.claim,
        *part.assumptions,
        *(tree for law in part.random.values() for tree in (law.valid, *law.parameters)),
    )
    used = {node.name for tree in trees for node in tree.walk() if isinstance(node, Named)}
    let = {key: text for key, text in whole.typed["let"].items() if _defined_by(key) in used}

    def assuming(*statements: Expr) -> Problem:
        return read(whole.typed["claim"], list(map(to_text, statements)), let, random)

    # A name may have been a size only by an assumption that is left out.
    problem = assuming(*part.assumptions)
    lost = [fact for fact in part.inferred if fact not in problem.inferred]
    return assuming(*lost, *part.assumptions) if lost else problem


def _defined_by(key: str) -> str:
    head = parse(Source(key, "a key of `let`"))
    return define(head, head).name


def extends(point: Mapping[str, object], part: Problem, whole: Problem) -> bool:
    """Whether a point of `part`, which was `relevant` in `whole`, certainly extends to one that meets all of that."""
    from mfproofs.refutation.admissible_points import admissible
    from mfproofs.refutation.closed_forms import evaluable

    omitted = tuple(assumption for assumption in whole.assumptions if assumption not in part.assumptions)
    shared = {name: value for name, value in point.items() if name in all_of(omitted).free}
    sizes = tuple(eq(Sym(name), value) for name, value in shared.items() if isinstance(value, int))
    rest = replace(whole, claim=TRUE, assumptions=omitted + sizes)
    with metered(SECONDS_TO_EXTEND):
        return len(sizes) == len(shared) and bool(admissible(evaluable(rest), 1))


def _links(assumption: Expr, problem: Problem) -> frozenset[str]:
    """The names that an assumption constrains. `i in range(n)` says nothing of `n`, but `i != j` may."""
    match assumption:
        case Member(Sym(name), space, args) if _is_met_at_every_size(space, args, problem):
            return frozenset((name,))
        case Fold("all", loops, body) if not body.kinds & {Fold, MatrixOp}:
            names = body.free - {loop.index.name for loop in loops} or assumption.free
            entrywise = True
        case _:
            names, entrywise = assumption.free, not assumption.kinds & {Fold, MatrixOp, Index}
    declarations = (other for other in problem.assumptions if isinstance(other, Member) and other.element.free & names)
    return names.union(*(other.free for other in declarations if not entrywise or other.space in _TIED_TO_SIZE))


def _is_met_at_every_size(space: str, args: tuple[Expr, ...], problem: Problem) -> bool:
    """`range(n)` has a member if `n` is a size, which is at least 1. `range(i)` and `reals(n - 1)` may have none."""
    if space == "range" and args[0] is not ZERO:
        return False
    return all(not arg.free or (arg >= 1) in problem.inferred for arg in args)


def _law_names(problem: Problem, name: str) -> frozenset[str]:
    variable = problem.random[name]
    names = variable.valid.free.union(*(part.free for part in (*variable.parameters, *variable.shape)))
    return names - {index.name for index in variable.indices}
