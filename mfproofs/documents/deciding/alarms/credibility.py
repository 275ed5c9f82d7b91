"""Whether an edit that makes a step true shows that it has a slip, or only that a fact was not read.

If the step held both as printed and as edited, then what the edit takes out would equal what it puts in. So the edit is
credible if the text itself speaks against the printed form. Failing that, the edited step must keep its point, and no
ordinary fact may excuse the printed one: that a term is 0, a factor 1, two names equal, or two matrices commute.
"""

import re
from itertools import combinations

from mfproofs.documents.deciding.alarms.fairness import SMALLEST_IDENTITY, is_plain_name
from mfproofs.documents.deciding.alarms.sites import Slip
from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.posing import atoms
from mfproofs.documents.formulas.nodes import ONE, TWO, ZERO, Node, items, make
from mfproofs.documents.formulas.symbols import BOLD
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.patterns import occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem, stems
from mfproofs.documents.meaning.usage import root

_UNKNOWNS = frozenset({"call", "moment", "gradient", "derivative", "integral", "infix", "matrix", "transpose", "inner"})
_COEFFICIENTS = frozenset({"name", "number", "constant", "add", "neg", "mul", "div", "power", "function"})
_BITS = frozenset("yzDIYZ")
_PROJECTIONS = ("P", "Pi")
_FONT = re.compile(r"\\(?:math\w+|boldsymbol)\{(.*)\}")
_DELTAS = (r"\delta", r"\mathbf{1}", r"\mathbb{1}")


def is_credible(attempt: Attempt, slip: Slip) -> bool:
    if slip.kind == "order":
        return are_unrelated(attempt, slip.piece) and all(_is_surely_matrix(attempt, each) for each in slip.piece.parts)
    if _idle_binders(slip.step) > _idle_binders(attempt.job.goal) or _empties(attempt, slip):
        return False
    if slip.kind != "direction" and _rests_on_uncited_bound(attempt):
        return False
    if slip.kind == "name" and _are_spellings(*slip.piece.parts):
        return False
    if mends_nonsense(attempt.job.goal, slip) or _mends_neighbour(attempt, slip):
        return True
    return is_plausible(attempt, slip)


def is_plausible(attempt: Attempt, slip: Slip) -> bool:
    """Whether it would be credible by itself. That takes no sample, so it is asked before one."""
    return not _is_excusable(attempt, slip) and _keeps_point(attempt, slip)


def _idle_binders(step: Node) -> int:
    """How many sums, integrals and extremes do not use their variable."""
    return sum(bool(node.binds) and node.binds.isdisjoint(node.parts[-1].free) for node in step.walk())


def _empties(attempt: Attempt, slip: Slip) -> bool:
    """Whether it makes the step true by making 0 of sides that were not, as an empty sum or a factor 0 does."""
    pairs = zip(slip.step.parts, attempt.job.goal.parts, strict=True)
    return all(_vanishes(attempt, edited) and not _vanishes(attempt, printed) for edited, printed in pairs)


def _vanishes(attempt: Attempt, side: Node) -> bool:
    return attempt.bears_out_step(relation(side, "=", ZERO))


def _rests_on_uncited_bound(attempt: Attempt) -> bool:
    """Whether it is held to a bound that was claimed earlier and is not cited. A sharper one may have been meant."""
    return any(each.relation.text not in ("=", "∝") and not (each.given or each.is_cited) for each in attempt.premises)


def _are_spellings(printed: Node, meant: Node) -> bool:
    """Whether one is the other in another font, or with its index or its arguments left out."""
    is_refaced = printed.kind == meant.kind == "name" and _FONT.sub(r"\1", printed.text) == _FONT.sub(r"\1", meant.text)
    return is_refaced or printed in meant.parts[:1] or meant in printed.parts[:1]


def mends_nonsense(step: Node, slip: Slip) -> bool:
    """Whether a name or an index is put right, where a bracket took a term from itself or a sum missed its index."""
    return slip.kind == "binding" or (slip.kind in ("name", "index") and _zeros(slip.step) < _zeros(step))


def _zeros(step: Node) -> int:
    pairs = (node.parts for node in step.walk() if node.kind == "add" and len(node.parts) == 2)
    return sum(second.kind == "neg" and second.parts[0] == first for first, second in pairs)


def _mends_neighbour(attempt: Attempt, slip: Slip) -> bool:
    """Whether the other link of the side that is edited fails too, and holds after the same edit."""
    job = attempt.job
    for position, neighbour in enumerate(job.neighbours):
        side = slip.step.parts[position]
        if neighbour and neighbour.text == "=" and side != job.goal.parts[position]:
            mended = relation(side, "=", neighbour.parts[position])
            is_new = ordered(neighbour.parts[position]) != ordered(job.goal.parts[1 - position])
            return is_new and attempt.bears_out_step(mended) and not attempt.bears_out_step(neighbour)
    return False


def _keeps_point(attempt: Attempt, slip: Slip) -> bool:
    """If a step says nothing once it is edited, then the change may have been the very point of the step."""
    job, posed = attempt.job, attempt.posed
    if _undoes_term(attempt, slip):
        return False
    left, right = map(ordered, posed.rewritten(slip.step).parts)
    is_named = all(each.is_implicit for each in attempt.premises)
    is_restated = any({left, right} == set(map(ordered, each.parts)) for each in posed.assumptions)
    if left != right and (is_named or not is_restated):
        return True
    if slip.kind in ("sign", "number") or (slip.kind == "power" and slip.old.kind == "norm" and slip.step.text != "="):
        # No fact but a symmetry changes just a sign or a number, and none bounds a norm by its square.
        is_large = max(left.size, right.size) >= SMALLEST_IDENTITY or bool(job.head and posed.used)
        return is_large and (slip.step.text == "=" or is_restated) and not _may_be_symmetry(attempt, slip)
    # To write a definition out is the point of many a step.
    sides = set(map(ordered, slip.step.parts))
    is_quoted = any(sides == set(map(ordered, each.relation.parts)) for each in attempt.premises)
    is_argued = bool(job.head and posed.used) or len(posed.used) > 1
    return slip.step.text == "=" and is_argued and len(sides) > 1 and (not is_quoted or _stays_in_use(attempt, slip))


def _undoes_term(attempt: Attempt, slip: Slip) -> bool:
    r"""Whether it only gets rid of what is unaccounted for, by cancelling it or by making it 0.

    As `1 = n/\eta` does, the step may be solving for that very term.
    """
    posed = attempt.posed
    for printed, edited in ((attempt.job.goal, slip.step), (posed.goal, posed.rewritten(slip.step))):
        if _units(edited) > _units(printed) or _zeros(edited) > _zeros(printed):
            return True
    sums = (set(node.parts) for node in ordered(slip.step).walk() if node.kind == "add")
    if slip.kind == "lost" and slip.piece.names and any({slip.piece, make("neg", slip.piece)} <= each for each in sums):
        return True
    piece, side = posed.rewritten(slip.piece), posed.goal.parts[slip.step.parts[0] == attempt.job.goal.parts[0]]
    if slip.kind == "lost" and not posed.loose.isdisjoint(atoms(piece).keys() & atoms(side).keys()):
        return True
    return slip.kind in ("lost", "name") and not items(piece)[-1].names and piece != ONE


def _units(step: Node) -> int:
    return sum(node.kind == "div" and node.parts[0] == node.parts[1] for node in step.walk())


def _may_be_symmetry(attempt: Attempt, slip: Slip) -> bool:
    """A law or a domain may be symmetric, and an unknown function may be even."""
    is_summed = slip.bound and attempt.written.stand_ins & {"expectation", "integral", "extreme"}
    return slip.kind == "sign" and bool(is_summed or _negated(attempt.job.goal) != _negated(slip.step))


def _negated(step: Node) -> int:
    return sum(part.kind == "neg" for node in step.walk() if node.kind == "call" for part in node.parts[1:])


def _is_excusable(attempt: Attempt, slip: Slip) -> bool:
    """Whether a fact that was left unread or unused could make the printed step say the same as the edited one."""
    job, piece = attempt.job, slip.piece
    if _may_project(attempt, slip.old if slip.kind == "power" else piece):
        return True
    if slip.kind == "power":
        # A label or an indicator is its own square.
        return is_plain_name(slip.old) and root(slip.old).text in _BITS and _is_spoken_of(attempt, slip.old)
    if not piece:
        # Variables may have the same law.
        return slip.kind in ("index", "limit") and slip.is_averaged
    if _comes_back(job, slip):
        return False
    is_loose = not attempt.posed.loose.isdisjoint(atoms(piece))
    if is_loose and job.is_lone and not attempt.posed.used:
        # The step may be what defines it.
        return True
    if is_loose and slip.kind != "name" and not _is_coefficient(attempt, piece):
        # It may be a sign, a weight, a projection or an operator, of which the step says just that it can be left out.
        return True
    # A term that stays in use may still have a mean or a sum of 0.
    may_average_out = slip.is_term and piece.parts[1:] != (TWO,) and job.goal.kinds & {"moment", "fold", "integral"}
    if _stays_in_use(attempt, slip) and not may_average_out:
        return False
    if slip.bound and attempt.posed.unsaid and slip.kind != "lost":
        # If one thing is only guessed to sum to 1, so may another.
        return True
    if slip.kind == "name":
        return _may_be_equal(attempt, *piece.parts)
    if slip.kind == "lost" and not slip.is_term and _is_coefficient(attempt, piece):
        return not _defined_aside(attempt).isdisjoint(stems(piece) - _limits(attempt.posed.goal))
    may_cancel = slip.kind == "dropped" and "fold" in piece.kinds
    return may_cancel or _has_unknowns(attempt, piece) or _is_spoken_of(attempt, piece)


def _may_project(attempt: Attempt, factor: Node) -> bool:
    """A projection is its own square and transpose, and may do nothing in one place and something in another."""
    return letter(stem(factor)) in _PROJECTIONS and attempt.lowering.sheet.ranks.get(stem(factor)) == 2


def _comes_back(job: Job, slip: Slip) -> bool:
    """Whether a piece that one side has lost stands in the sides before and after it."""
    sides = (job.neighbours[0].parts[:1], job.goal.parts[:1], job.goal.parts[1:], job.neighbours[1].parts[1:])
    has = [any(slip.piece in side.walk() for side in each) for each in sides]
    place = 1 if slip.step.parts[0] != job.goal.parts[0] else 2
    return slip.kind == "lost" and bool(slip.piece.names) and has[place - 1 : place + 2] == [True, False, True]


def _stays_in_use(attempt: Attempt, slip: Slip) -> bool:
    """An author who knew a name to be 0, or 1, or equal to another, would not go on writing it."""
    names = items(slip.piece.parts[0] if slip.piece.kind == "power" else slip.piece)
    if not names or not all(is_plain_name(each) and not root(each).text.startswith(_DELTAS) for each in names):
        return False
    for step in (attempt.job.goal, attempt.posed.goal):
        earlier, later = ({node for node, _ in occurrences(side)} for side in step.parts)
        # Under a sum, the same letter may be another index.
        if all(each in earlier & later and each.free <= step.free for each in names):
            return True
    return False


def _may_be_equal(attempt: Attempt, printed: Node, meant: Node) -> bool:
    job, posed, both = attempt.job, attempt.posed, make("list", printed, meant)
    if printed.kind == meant.kind == "name" and printed.text.swapcase() == meant.text and printed.text in posed.loose:
        return False
    is_renamed = not job.head and printed == job.goal.parts[0]
    is_defined = not stems(both).isdisjoint(_defined_aside(attempt)) or posed.rewritten(both) != both
    is_defined_in_words = printed.text in set(job.strays) - _limits(posed.goal)
    is_typical_entry = stem(printed) == stem(meant) and printed.kind == "sub" and printed.names != meant.names
    may_be_trace = "I" in map(letter, both.names)
    if is_renamed or is_typical_entry or is_defined or is_defined_in_words or may_be_trace:
        return True
    # One side would not tell apart two names that are known to be equal.
    sides = ({node for node, _ in occurrences(side)} for side in job.goal.parts)
    is_told_apart = job.goal.text == "=" and any({printed, meant} <= side for side in sides)
    return _has_unknowns(attempt, both) or (_is_spoken_of(attempt, both) and not (is_told_apart and job.head))


def _is_coefficient(attempt: Attempt, factor: Node) -> bool:
    """Whether it is made of plain numbers. Unlike a weight, a norm or a matrix, that is seldom 1 unsaid."""
    ranks, lexicon = attempt.lowering.sheet.ranks, attempt.job.lexicon
    is_fixed = factor.names.isdisjoint(lexicon.random) and not any(map(ranks.get, factor.names))
    return factor.kinds <= _COEFFICIENTS and is_fixed and not any(text.startswith(_DELTAS) for text in factor.names)


def _has_unknowns(attempt: Attempt, piece: Node) -> bool:
    """Whether it has an unknown function or a product of arrays, or may be random. Much is known of such unsaid."""
    return bool(piece.kinds & _UNKNOWNS) or "expectation" in attempt.written.stand_ins


def _is_spoken_of(attempt: Attempt, piece: Node) -> bool:
    """Whether something that was not read is said of one of its names."""
    names = {stem(node).rstrip("_") for node, _ in occurrences(piece)} - _limits(attempt.posed.goal)
    return not names.isdisjoint(attempt.job.constrained)


def _defined_aside(attempt: Attempt) -> set[str]:
    """The stems that have an equation among the premises that are not used."""
    unused = (each for number, each in enumerate(attempt.job.premises) if number not in attempt.posed.used)
    return {stem(each.relation.parts[0]) for each in unused if each.relation.text == "="}


def _limits(step: Node) -> set[str]:
    return {text for node in step.walk() if node.kind == "range" for text in node.parts[2].names}


def are_unrelated(attempt: Attempt, terms: Node) -> bool:
    """Whether nothing is said of the names in some terms that could make those commute, or their product 0."""
    job, keys = attempt.job, stems(terms)
    names = {key.rstrip("_") for key in keys}
    is_apart = all(a.names.isdisjoint(b.names) for a, b in combinations(terms.parts, 2))
    equations = (each.relation for each in job.premises if each.relation.text == "=" and not each.fact)
    # An equation that has them on both sides is a link of some calculation, and no condition on them.
    is_tied = any(keys & (stems(each.parts[0]) ^ stems(each.parts[1])) for each in equations if not _is_own(job, each))
    return is_apart and not is_tied and names.isdisjoint(job.constrained) and "call" not in terms.kinds


def _is_own(job: Job, equation: Node) -> bool:
    """Whether it only says that the head of the step's chain is one of its sides."""
    return equation.parts[0] == job.head and job.head.names.isdisjoint(job.goal.names)


def _is_surely_matrix(attempt: Attempt, factor: Node) -> bool:
    """A capital that is only guessed to be a matrix may be a number."""
    lexicon = attempt.job.lexicon
    transposed = {stem(node.parts[0]) for node in attempt.job.goal.walk() if node.kind == "transpose"}
    sure = {*lexicon.dimensions, *lexicon.spaces, *transposed}
    ranks = attempt.lowering.sheet.ranks
    return all(ranks.get(key) == 2 and (key in sure or key.startswith(BOLD)) for key in stems(factor))


def ordered(node: Node) -> Node:
    node = node.map(ordered)
    if node.kind == "power" and node.parts[1] == ONE:
        return node.parts[0]
    if node.kind not in ("add", "mul"):
        return node
    flat = [
        leaf
        for part in node.parts
        for leaf in (part.parts if part.kind == node.kind else [part])
        if leaf != (ZERO if node.kind == "add" else ONE)
    ]
    return flat[0] if len(flat) == 1 else Node(node.kind, "", tuple(sorted(flat, key=repr)))
