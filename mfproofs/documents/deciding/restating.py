"""Simpler problems for a step that looks true but was not proved. Each implies the step."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.cruxes import layers
from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, fresh, make, name
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import BINDERS, instance, occurrences, relation
from mfproofs.documents.meaning.ranks import stem, stems

_MOST_PRUNED, _MOST_LAYERS = 4, 4
_OPERATIONS = ("relation", "list", "forall", "add", "neg", "mul", "div", "function", "abs", "power")


def restatements(stuck: Attempt) -> Iterator[Attempt]:
    """Without what only stands in the provers' way, peeled, with whole parts named, and with means as such."""
    with suppress(Misfit):
        lean = _pruned(stuck)
        peeled = _from_zero(_peeled(lean))
        yield from _with_parts_named(peeled)
        if peeled is not lean or (lean is not stuck and stuck.posed.used):
            yield peeled
        if "expectation" in lean.written.stand_ins and (exact := replace(lean, exactly=True)).problem.random:
            yield exact


def simplest(attempt: Attempt) -> Iterator[Attempt]:
    """One restatement, if there is any."""
    peeled = _peeled(attempt)
    yield from islice(chain(_with_parts_named(peeled), [peeled] * (peeled is not attempt)), 1)


def _peeled(attempt: Attempt) -> Attempt:
    """At the innermost layer that still looks true."""
    if attempt.exactly or len(attempt.claims) > 1 or "remainder" in attempt.posed.goal.kinds:
        return attempt
    is_whole = attempt.claims and attempt.claims[0].kind == "relation"
    _, *inner = layers(attempt.claims[0] if is_whole else attempt.posed.goal, attempt.job.lexicon.random)
    for layer in [each for each in inner[::-1] if each.step.kind == "relation"][:_MOST_LAYERS]:
        with suppress(Misfit):
            if (peeled := _at_one_index(replace(attempt, claims=layer.claims))).looks_true:
                return peeled
    return attempt


def _from_zero(attempt: Attempt) -> Attempt:
    """With sums from 1 as sums from 0. The normal form would add and take away their end terms, at every depth."""
    nodes = [node for tree in (attempt.posed.goal, *attempt.with_facts.assumptions) for node in tree.walk()]
    starts = {node.parts[1] for node in nodes if node.kind == "range"}
    # An index such as `t - 1` would be taken to be at least 1, and that is more than the step may assume.
    has_offsets = any(script.kind == "add" for node in nodes if node.kind == "sub" for script in node.parts[1:])
    if starts <= {ONE} and not (has_offsets or attempt.exactly or attempt.extra):
        with suppress(Misfit):
            if (shifted := replace(attempt, from_zero=True)).problem != attempt.problem and shifted.looks_true:
                return shifted
    return attempt


def _at_one_index(attempt: Attempt) -> Attempt:
    """Claims for all indices of one range, at a new free index. The provers do better with numbers than with arrays."""
    claims = attempt.claims
    binder = claims[0].parts[0] if claims[0].kind == "forall" else NOTHING
    if binder.kind != "fold" or binder.parts[0].kind != "range" or binder.parts[1] or attempt.debts:
        return attempt
    index, first, last = binder.parts[0].parts
    statements = (*claims, *attempt.with_facts.assumptions)
    point = name(fresh(index.text, frozenset[str]().union(*(each.names for each in statements))))

    def at_point(statement: Node) -> Node:
        inner = statement.parts[0] if statement.kind == "forall" else NOTHING
        if inner.kind != "fold" or inner.parts[0].parts[1:] != (first, last) or inner.parts[1]:
            return statement
        return instance(inner.parts[-1], {inner.parts[0].parts[0].text: point})

    claims = [at_point(claim) for claim in claims]
    if any(claim.kinds.intersection(BINDERS) for claim in claims) or "sign" in binder.parts[0].kinds:
        return attempt
    assumed = [each for each in map(at_point, attempt.with_facts.assumptions) if each.kinds.isdisjoint(BINDERS)]
    assumed += [relation(first, "<=", point), relation(point, "<=", last)]
    lexicon = attempt.job.lexicon
    job = replace(attempt.job, lexicon=replace(lexicon, integers=(*lexicon.integers, point.text)))
    return Attempt(job, replace(attempt.with_facts, assumptions=tuple(assumed)), claims=claims)


def _pruned(attempt: Attempt) -> Attempt:
    """Without the facts, and then each instance of a premise, that it seems not to need."""

    def better(leaner: Attempt) -> Attempt:
        return leaner if len(leaner.problem.assume) < len(attempt.problem.assume) and leaner.looks_true else attempt

    job = attempt.job
    signs = (n for n in attempt.facts if job.premises[n].relation.free <= job.goal.names)
    attempt = better(replace(attempt, facts=tuple(signs)))
    for spare in attempt.posed.assumptions[:0:-1][:_MOST_PRUNED]:
        rest = tuple(each for each in attempt.posed.assumptions if each != spare)
        attempt = better(replace(attempt, posed=replace(attempt.posed, assumptions=rest)))
    return attempt


def _with_parts_named(attempt: Attempt) -> Iterator[Attempt]:
    """The smallest that looks true, with these as unknowns: all products, the repeated parts, or the functions."""
    goal = attempt.posed.goal
    if attempt.exactly or goal.text == "∝" or goal.kinds & {"remainder", "derivative", "gradient"}:
        return
    claims = [_with_sums_in_means(claim) for claim in attempt.claims or [goal]]
    assumptions, ranks = attempt.posed.assumptions, attempt.lowering.sheet.ranks
    counts = Counter(
        node
        for tree in (*claims, *assumptions)
        for node, around in occurrences(tree)
        if _may_name(node, around) and is_number(node, ranks)
    )
    plain = {node for node in counts if node.kinds.isdisjoint(BINDERS)}
    repeated = {node for node, count in counts.items() if count > 1}
    functions = {node for node in plain if node.kind not in ("mul", "div")}
    choices = dict.fromkeys(frozenset(parts) for parts in (plain, repeated, functions) if parts)
    for parts in sorted(choices, key=lambda parts: sum(_size(_named(claim, parts)) for claim in claims)):
        posed = replace(attempt.posed, assumptions=tuple(_named(each, parts) for each in assumptions))
        named = replace(attempt, posed=posed, claims=[_named(claim, parts) for claim in claims])
        if named.looks_true:
            yield named
            return


def _with_sums_in_means(node: Node) -> Node:
    r"""With `\sum_i E[g]` as `E[\sum_i g]`, if the sum is finite and the step has it under a mean elsewhere."""

    def moved(part: Node) -> Node:
        mean = part.parts[-1] if part.text == "sum" and part.kind == "fold" else NOTHING
        if mean.kind == "moment" and mean.text == "E" and "sign" not in part.kinds and not any(mean.parts[:2]):
            total = part.having(*part.parts[:-1], mean.parts[2])
            if part.parts[0].kind == "range" and not part.parts[1] and total in node.walk():
                return mean.having(*mean.parts[:2], total)
        return part.map(moved)

    return moved(node)


def _size(node: Node) -> int:
    return 1 if node.kind == "named" else 1 + sum(map(_size, node.parts))


def _may_name(node: Node, around: tuple[Node, ...]) -> bool:
    """Whether it is more than a polynomial in one name. One that binds a variable must hold none bound outside it."""
    if node.kinds.intersection(BINDERS) and any(binder.binds & node.free for binder in around):
        return False
    if node.kind in ("mul", "div"):
        return len(stems(node)) > 1
    is_polynomial = node.kind == "power" and node.parts[1].text.isdigit()
    return bool(node.names) and not is_polynomial and node.kind in ("fold", "function", "abs", "norm", "power")


def is_number(node: Node, ranks: Mapping[str, int]) -> bool:
    if stem(node):
        return not ranks.get(stem(node))
    if node.kind in ("fold", "abs"):
        return not node.text.startswith(("arg", "column")) and is_number(node.parts[-1], ranks)
    if node.kind in ("add", "neg", "mul", "div", "power"):
        return all(is_number(part, ranks) for part in node.parts)
    return node.kind in ("number", "constant", "norm", "inner", "function", "named") and node.text != "diag"


def _named(node: Node, parts: frozenset[Node]) -> Node:
    if node in parts:
        return make("named", node)
    if node.kind in BINDERS:
        return node.having(*node.parts[:-1], _named(node.parts[-1], parts))
    return node.map(lambda part: _named(part, parts)) if node.kind in _OPERATIONS else node
