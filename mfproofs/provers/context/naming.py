"""Gives names to large subterms, so that a step is proved without looking inside them.

A subterm that recurs at several indices, such as `norm(x[t] - y)**2`, becomes the entries of one new sequence.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Method, Search
from mfproofs.provers.structure import at_once
from mfproofs.side_conditions.instances import parts_of
from mfproofs.side_conditions.matching import matched
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import fresh, replace
from mfproofs.terms.tree import (
    SIGNS,
    TRUE,
    ZERO,
    Add,
    Binding,
    Call,
    Div,
    Expr,
    Fold,
    ForAll,
    If,
    Index,
    Lambda,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
    Rel,
    Sym,
    Variable,
    is_universal,
)
from mfproofs.terms.unrolling import term_at
from mfproofs.terms.work import spend

NAMING = "names for large subterms"
_LEAST_NAMED = 5
_RELATIONS = {signs: op for op, signs in SIGNS.items()}
_PARAMETER = Sym("_place")
_LINEAR = (Method("normal form and sign rules", at_once, share=1),)


class Naming:
    """New names for some subterms of a goal. `values` says what each stands for."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.values: dict[str, Expr] = {}
        self._taken = {node.name for tree in (goal.claim, *goal.facts) for node in tree.walk() if isinstance(node, Sym)}
        self._names: dict[Expr, Sym] = {}

    def of(self, term: Expr, stem: str = "u") -> Sym:
        if term not in self._names:
            name = self._names[term] = fresh(stem, self._taken | self.values.keys())
            self.values[name.name] = term
        return self._names[term]

    def signs(self, terms: Iterable[Expr]) -> list[Expr]:
        """What the rules of signs say of some of the named terms."""
        scope = scope_of(self.goal.facts)
        known = ((term, _RELATIONS.get(scope.signs_by_form(term))) for term in terms)
        return [Rel(op, self.of(term), ZERO) for term, op in known if op]

    def reduction(self, goal: Goal, claim: Expr, facts: Iterable[Expr]) -> Reduction:
        """The goal as a special case of one about the names."""
        general = Goal(claim).asking(claim, *facts)
        return rules.special_case(goal, general, {x: value for x, value in self.values.items() if x in general.free})


def as_sequence(fold: Fold, naming: Naming) -> Fold:
    """The fold over its first range, with the entries of a new sequence as its terms."""
    index, start, stop, _ = fold.loops[0].fields
    sequence = naming.of(Lambda((Variable(index, TRUE),), term_at(fold, index)))
    return Fold(fold.kind, (Loop(index, start, stop, TRUE),), Index(sequence, (index,)))


def with_named_ends(loops: Sequence[Loop], naming: Naming) -> tuple[Loop, ...]:
    """Loops in which an end that moves with an outer index is an entry of a sequence, which is quick to expand."""

    def named(end: Expr) -> Expr:
        indices = tuple(loop.index for loop in loops if loop.index.name in end.free)
        sequence = Lambda(tuple(Variable(index, TRUE) for index in indices), end)
        return Index(naming.of(sequence), indices) if indices else end

    return tuple(Loop(loop.index, named(loop.start), named(loop.stop), loop.where) for loop in loops)


def arithmetic_facts(goal: Goal) -> list[Expr]:
    """The facts about plain numbers, which are all that a statement about ranges needs."""
    return [fact for fact in goal.facts if is_pointwise(fact) and fact.kinds.isdisjoint((Fold, Index, ForAll))]


def by_facts_alone(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A comparison that follows from the assumed ones by arithmetic, whatever their sums and functions are."""
    if not _is_comparison(goal.claim):
        return
    comparisons = [fact for fact in goal.facts if _is_comparison(fact)]
    stated = {atom for fact in comparisons for atom in _atoms(fact)}
    if not stated.intersection(_atoms(goal.claim)):
        return
    names = Naming(goal)

    def named(statement: Expr) -> Expr:
        return replace(statement, {atom: names.of(atom) for atom in _atoms(statement)})

    step = names.reduction(goal, named(goal.claim), map(named, comparisons))
    if search.solve(step.premises[-1], 1, _LINEAR):
        yield step


def by_names(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The claim with a name for each large subterm that recurs, in it or in the facts."""
    if not is_pointwise(goal.claim) or search.is_inside(NAMING):
        return
    facts = [fact for fact in goal.facts if is_pointwise(fact)]
    names = Naming(goal)
    claim, *others = _with_sequences([goal.claim, *facts], names)
    changes: dict[Expr, Expr] = {term: names.of(term) for term in _recurring(claim, others, goal.free)}
    if names.values:
        general = [*(replace(fact, changes) for fact in others), *names.signs(changes)]
        yield names.reduction(goal, replace(claim, changes), general)


def _is_comparison(statement: Expr) -> bool:
    return isinstance(statement, Rel) and is_pointwise(statement)


def _atoms(term: Expr) -> list[Expr]:
    """The largest subterms that are no sums, products or plain variables."""
    match term:
        case Rel() | Add() | Neg() | Mul() | Div(_, Num()):
            return [atom for child in term.children for atom in _atoms(child)]
    return [term] if term.free and term.children else []


def _recurring(claim: Expr, facts: Sequence[Expr], free: frozenset[str]) -> list[Expr]:
    """The largest subterms of the claim that stand twice in it, or in a fact too."""
    counts = Counter(node for tree in (claim, *facts) for node in _occurrences(tree))

    def largest(term: Expr) -> Iterator[Expr]:
        is_number = isinstance(term, (Add, Mul, Div, Pow, Call, If, Fold)) and not is_universal(term)
        if is_number and counts[term] > 1 and term.size >= _LEAST_NAMED and term.free and term.free <= free:
            yield term
        elif not isinstance(term, (Index, Binding)):
            yield from (found for child in term.children for found in largest(child))

    return list(dict.fromkeys(largest(claim)))


def _occurrences(term: Expr) -> Iterator[Expr]:
    spend(1)
    yield term
    yield from (node for child in term.children for node in _occurrences(child))


def _with_sequences(trees: list[Expr], names: Naming) -> list[Expr]:
    """The trees with an entry of a sequence for each fold of which a universal fact compares two members."""
    for template in dict.fromkeys(template for tree in trees[1:] for template in _templates(tree)):
        function = Lambda((Variable(_PARAMETER, TRUE),), template)
        entries = partial(_as_entries, template=template, sequence=names.of(function))
        changed = list(map(entries, trees))
        if changed[0] is not trees[0]:
            trees = changed
        else:
            del names.values[names.of(function).name]
    return trees


def _templates(fact: Expr) -> Iterator[Expr]:
    for part in parts_of(fact):
        if len(part.loops) == 1:
            index = part.loops[0].index
            folds = [atom for atom in _atoms(part.statement) if Fold in atom.kinds and index.name in atom.free]
            for fold in sorted(folds, key=lambda fold: fold.size)[: len(folds) > 1]:
                places = {place for node in fold.walk() for place in _places(node) if index.name in place.free}
                template = replace(fold, dict.fromkeys(places, _PARAMETER))
                if len(places) == 1 and index.name not in template.free:
                    yield template


def _places(node: Expr) -> tuple[Expr, ...]:
    return node.indices if isinstance(node, Index) else node.outer if isinstance(node, Loop) else ()


def _as_entries(term: Expr, template: Expr, sequence: Sym) -> Expr:
    if Fold not in term.kinds:
        return term
    if found := matched(template, term, _PARAMETER.free, {}, scope_of(())):
        return Index(sequence, (found[_PARAMETER.name],))
    return term.map(partial(_as_entries, template=template, sequence=sequence))
