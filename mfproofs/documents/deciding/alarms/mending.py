"""The edits with which a step that fails looks true, the likeliest first."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile

from mfproofs.documents.deciding.alarms import collation, slips
from mfproofs.documents.deciding.alarms.credibility import is_credible, is_plausible, mends_nonsense, ordered
from mfproofs.documents.deciding.alarms.cross_terms import squares_within, without_cross_terms
from mfproofs.documents.deciding.alarms.sites import Slip
from mfproofs.documents.deciding.attempts import NEARLY_ALL, Attempt
from mfproofs.documents.deciding.cruxes import crux
from mfproofs.documents.deciding.posing import Posed, atoms
from mfproofs.documents.deciding.unsaid import remainders
from mfproofs.documents.formulas.nodes import ONE, TWO, Node, factors, make, number, terms, unsigned
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation

BY_CHANCE = 0.1
"""The share of points at which a false equation may seem true, where both sides are tiny."""

_TIES = 0.3
"""The share of points at which the sides of a reversed inequality may be equal."""

_OFTEN = 0.7
"""A bound that holds at no more than this share of the points does not just lack a side condition."""

_USUAL_SIZES = dict.fromkeys((r"\eta", r"\epsilon", r"\varepsilon", r"\delta", r"\gamma"), "< 1")
_USUAL_SIZES |= dict.fromkeys((*"dmnBDGHKLMNRT", r"\kappa", r"\sigma"), "> 1")
_LOSSY = ("derivative", "gradient", "remainder", "matrix", "integral")
"""What may lose one of its operands altogether."""

_OF_PIECES = ("lost", "dropped", "name")
_MOST_COLLATED, _MOST_COPIED = 30, 40
_MOST_WORK, _MOST_NODES = 200_000, 20_000


def mendings(attempt: Attempt) -> Iterator[Slip]:
    """Each is credible, and makes the step look true under the same premises."""
    found = _of_equation(attempt) if attempt.job.goal.text in ("=", "∝") else _of_inequality(attempt)
    found = chain(slips.rebound(attempt.job.goal), found)
    return (slip for slip in found if attempt.bears_out_step(slip.step) and is_credible(attempt, slip))


def _of_equation(attempt: Attempt) -> Iterator[Slip]:
    goal = attempt.job.goal
    reordered = slips.reordered(goal) if 2 in attempt.lowering.sheet.ranks.values() else ()
    collated = _collated(attempt)
    likeliest = chain(islice(collated, _MOST_COLLATED // 3), slips.plain(goal), _lost_letters(attempt))
    edits = chain(likeliest, collated, slips.misplaced(goal), reordered)
    edits = chain(edits, slips.removals(goal), slips.insertions(goal, _pieces(attempt)))
    # Otherwise what is missing may be part of the constant.
    knows_variables = remainders.knows_variables(goal, attempt.head)
    yield from _worth_trying(attempt, (slip for slip in edits if knows_variables or slip.kind not in _OF_PIECES))
    yield from _bounds_for_equation(attempt)
    if goal.text == "=" and not attempt.posed.loose:
        copied = islice(slips.repeated(goal), _MOST_COPIED)
        yield from (slip for slip in copied if ordered(slip.step.parts[0]) != ordered(slip.step.parts[1]))


def _collated(attempt: Attempt) -> Iterator[Slip]:
    job, posed = attempt.job, attempt.posed
    used = (each.relation for each in attempt.premises)
    premises = [each for each in (*used, *posed.assumptions) if each.kind == "relation"]
    yield from islice(collation.miscopied(job.goal, [*job.neighbours, *premises]), _MOST_COLLATED)
    yield from islice(collation.lost_terms(job.goal, [*squares_within(posed.goal), *premises]), _MOST_COLLATED)


def _worth_trying(attempt: Attempt, edits: Iterable[Slip]) -> Iterator[Slip]:
    """As many as can be afforded, of those that could make the step true and could then be credible."""
    job, posed, lone = attempt.job, attempt.posed, _lone_unknowns(attempt)
    has_neighbour = any(_may_share_slip(attempt, neighbour) for neighbour in job.neighbours)
    seen = {job.goal}

    def is_worth(slip: Slip) -> bool:
        if slip.step in seen or (lone and not lone <= _touched(attempt, slip)):
            return False
        seen.add(slip.step)
        is_plain = slip.kind not in _OF_PIECES
        return is_plain or has_neighbour or mends_nonsense(job.goal, slip) or is_plausible(attempt, slip)

    # Most steps that only lack a fact leave some unknown loose, so the others are worth more effort.
    effort = 1 if posed.loose or job.goal.text != "=" else 4
    few = islice(filter(is_worth, edits), effort * _MOST_NODES // posed.goal.size)
    return takewhile(lambda _: attempt.sample.work + attempt.edge.work < effort * _MOST_WORK, few)


def _lone_unknowns(attempt: Attempt) -> frozenset[str]:
    """No edit makes the step true that leaves one of them standing alone."""
    posed = attempt.posed
    may_vanish = any(node.kind in _LOSSY or node.text in ("Var", "Cov") for node in posed.goal.walk())
    return frozenset() if attempt.exactly or posed.goal.text == "∝" or may_vanish else _written_once(attempt)


def _written_once(attempt: Attempt) -> frozenset[str]:
    posed = attempt.posed
    loose = (str(key[0] if isinstance(key, tuple) else key).rstrip("_()") for key in posed.loose)
    return frozenset(text for text in loose if _count(text, posed.goal, *posed.assumptions) == 1)


def _touched(attempt: Attempt, slip: Slip) -> frozenset[str]:
    return attempt.posed.rewritten(slip.piece).names if slip.piece else frozenset()


def _count(text: str, *trees: Node) -> int:
    return sum(1 if tree.kind == "name" else _count(text, *tree.parts) for tree in trees if text in tree.names)


def _bounds_for_equation(attempt: Attempt) -> Iterator[Slip]:
    """In a chain of inequalities, an `=` that only applies a bound was meant to be one of them."""
    job, posed = attempt.job, attempt.posed
    signs = {neighbour.text for neighbour in job.neighbours} & {"<=", ">="}
    used = {each.relation.text for each in attempt.premises}
    is_applied = len(posed.used) == 1 and used == signs and not posed.loose and job.goal.text == "="
    if is_applied and (attempt.edge.share_true(attempt.problem.claim) or 0) >= NEARLY_ALL:
        yield slips.with_sign(job.goal, min(signs), "write an inequality")


def _may_share_slip(attempt: Attempt, neighbour: Node) -> bool:
    is_alike = neighbour.text == "=" and len(Posed(attempt.posed.rewritten(neighbour)).loose) <= 1
    return is_alike and not attempt.bears_out_step(neighbour)


def _of_inequality(attempt: Attempt) -> Iterator[Slip]:
    """Many edits make a false bound true, so one counts only if it leaves no room, or if the bound fails everywhere."""
    goal, share = attempt.job.goal, attempt.share_true or 0
    at_edge = attempt.edge.share_true(attempt.problem.claim)
    if goal.text in ("<", ">") and not share and attempt.bears_out_step(relation(goal.parts[0], "=", goal.parts[1])):
        yield slips.with_sign(goal, goal.text + "=", "allow the sides to be equal")
    if share < _TIES and at_edge:
        yield from slips.reversal(goal)
    if (uncrossed := without_cross_terms(goal)) != goal and _is_attained(attempt, uncrossed):
        return
    collated = list(_collated(attempt))
    yield from (slip for slip in collated if mends_nonsense(goal, slip))
    usual = _at_usual_sizes(attempt)
    shares = (usual.edge.share_true(usual.problem.claim), at_edge) if attempt.posed.used else ()
    if not share or usual.share_true == 0 or any(each is not None and each <= BY_CHANCE for each in shares):
        edits = _worth_trying(attempt, chain(slips.plain(goal), collated, _lost_letters(attempt)))
        yield from islice((slip for slip in edits if _is_attained(attempt, slip.step)), 1)
    if not _written_once(attempt):
        edits = _worth_trying(attempt, _beyond_order(attempt, usual, collated))
        yield from (slip for slip in edits if attempt.bears_out_step(slip.step) and _is_sharp(attempt, slip.step))
    signs = (slip for slip in slips.plain(goal) if slip.kind == "sign" and _is_within_a_side(slip))
    likely = islice((slip for slip in _worth_trying(attempt, signs) if attempt.bears_out_step(slip.step)), not share)
    reversal = slips.reversal(goal) if share < _TIES and not at_edge else ()
    yield from chain(likely, reversal) if attempt.posed.used else chain(reversal, likely)


def _at_usual_sizes(attempt: Attempt) -> Attempt:
    r"""With all unknowns positive, a step size or a tolerance below 1, and a count or a named constant above it.

    Authors use such facts unsaid, as in `\eta^2 \le \eta`. A bound that fails even so is not short of one of them.
    """
    signs = attempt.written.signs
    sizes = [sign.replace("> 0", _USUAL_SIZES[term.text]) for sign, term in signs.items() if term.text in _USUAL_SIZES]
    wider = (attempt.assuming(extra) for extra in ([*signs, *sizes], list(signs)))
    return next((each for each in wider if each.share_true is not None), attempt)


def _lost_letters(attempt: Attempt) -> Iterator[Slip]:
    letters = [piece for piece in _pieces(attempt) if piece.text in _USUAL_SIZES]
    return slips.coefficients(attempt.job.goal, letters)


def _beyond_order(attempt: Attempt, usual: Attempt, collated: list[Slip]) -> Iterator[Slip]:
    r"""Edits for which no unread order, such as `x \le 1` or `a_{t+1} \le a_t`, could make up."""
    goal = attempt.job.goal
    raised = {part for node in goal.walk() if node.kind == "power" for part in node.parts[1].walk()}
    yield from (slip for slip in collated if slip.kind in ("sign", "number") and slip.old not in raised)
    yield from slips.squares(goal)
    if not attempt.posed.assumptions and _splits_into_squares(goal):
        yield from slips.constants(goal)
    has_model = attempt.written.stand_ins & {"series", "integral"}
    if attempt.posed.assumptions or has_model or (usual.share_true or 0) > _OFTEN:
        return
    # A bound that is too good by a factor on the whole, or by the length of a sum, may rest on terms that cancel.
    summands = {term for node in goal.walk() if node.kind == "add" for term in node.parts}
    numbers = (slip for slip in slips.plain(goal) if slip.kind == "number")
    yield from (slip for slip in numbers if not slip.old.names or slip.old in summands)
    if not goal.kinds & {"fold", "moment"}:
        powers = (slip for slip in slips.plain(goal) if slip.kind == "power" and slip.old.names)
        yield from (slip for slip in powers if slip.old.names <= _USUAL_SIZES.keys())
        yield from _lost_letters(attempt)


def _ordered_crux(step: Node) -> tuple[Node, ...]:
    """The lesser and the greater side of what is left of an inequality."""
    left_over = crux(step).step
    return left_over.parts[:: 1 if left_over.text in ("<", "<=") else -1]


def _splits_into_squares(step: Node) -> bool:
    """Whether it bounds cross terms by multiples of squares, as Young's inequality does.

    Without any multiple, or under a mean, the cross terms may be known to vanish.
    """
    lesser, greater = _ordered_crux(step)
    if step.text not in ("<=", ">=") or step.kinds & {"moment", "integral"} or greater.kind != "add":
        return False
    squares = [[each.parts[0] for each in factors(term) if each.parts[1:] == (TWO,)] for term in greater.parts]
    bases = [found[-1].parts[0] if found[-1].kind in ("norm", "abs") else found[-1] for found in squares if found]
    parts = set(lesser.walk())
    has_multiple = any(term.kind == "mul" for term in greater.parts)
    return has_multiple and len(set(bases)) == len(squares) and all(parts >= set(terms(base)) for base in bases)


def _is_sharp(attempt: Attempt, step: Node) -> bool:
    """Whether the sides come within a tenth of each other somewhere."""
    lesser, greater = _ordered_crux(step)
    room = make("mul", number(10), make("add", greater, make("neg", lesser)))
    with suppress(Misfit):
        claim = attempt.claim_for(relation(room, ">=", make("abs", greater)))
        return any(sample.share_true(claim) not in (None, 1) for sample in (attempt.sample, attempt.edge))
    return False


def _is_attained(attempt: Attempt, step: Node) -> bool:
    sample = attempt.edge or attempt.sample
    with suppress(Misfit):
        claim = attempt.claim_for(relation(step.parts[0], "=", step.parts[1]))
        return (sample.share_true(claim, hurry=True, roughly=True) or 0) >= NEARLY_ALL
    return False


def _is_within_a_side(slip: Slip) -> bool:
    """To negate a whole side of an inequality between positive terms always gives a true one, and shows nothing."""
    return all(side.kind != "neg" for side in slip.step.parts)


def _pieces(attempt: Attempt) -> list[Node]:
    """What stands in one place alone, the limits of sums, 1, and then the other unknowns and small terms."""
    posed = attempt.posed
    found = {key: atom for tree in (posed.goal, *posed.assumptions) for key, atom in atoms(tree).items()}
    limits = [node.parts[2] for node in posed.goal.walk() if node.kind == "range" and node.parts[2].kind == "name"]
    summands = [term for node in posed.goal.walk() if node.kind == "add" for term in terms(node) if 1 < term.size < 7]
    loose = [atom for key, atom in found.items() if key in posed.loose]
    small = map(unsigned, summands)
    functions = [node for node in posed.goal.walk() if node.kind == "function" and node.size < 6]
    return list(dict.fromkeys([*loose, *limits, ONE, *found.values(), *small, *functions]))
