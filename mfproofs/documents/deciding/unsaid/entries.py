"""The terms of a step that are entries, rows or columns of the arrays beside them."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from mfproofs.documents.deciding.unsaid.laws import is_whole
from mfproofs.documents.formulas.marks import accented
from mfproofs.documents.formulas.nodes import NOTHING, ONE, WHOLE_AXIS, Node, make, name, replace
from mfproofs.documents.formulas.symbols import BOLD
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.patterns import occurrences
from mfproofs.documents.meaning.ranks import letter, stem

ROWS, COLUMNS = 0, 1


def entries(job: Job, ranks: Mapping[str, int]) -> Iterator[tuple[Node, Node]]:
    """Each number that is an entry of just one array of the step. A plain `x_i` is always read as one."""
    operands = dict(occurrences(job.goal))
    arrays = {node: rank for node in operands if (rank := ranks.get(stem(node)))}
    domains = set[Node]()
    for term, around in operands.items() if arrays else ():
        if not stem(term) or term in arrays or (term.kind == "sub" and len(term.parts) == 2):
            continue
        sums = {min(each.binds): each for each in around if each.text == "sum" and each.binds}
        found = {each for each in _places(term, {*"ijkl", *sums}) if arrays.get(each.parts[0]) == len(each.parts) - 1}
        if len(found) != 1:
            continue
        entry = found.pop()
        total = sums.get(entry.parts[1].text)
        if not (total and _has_other_end(job, total.parts[0])):
            yield term, entry
            domains |= {total.parts[0]} if total and term.kind == "call" and is_whole(total) else set()
    sets = [each for each in domains if each.kind == "member" and each.parts[1]]
    if len({each.parts[1] for each in sets}) == 1:
        # The one set that is as a whole space numbers the entries.
        yield from ((each, each.having(each.parts[0], NOTHING)) for each in sets)


def _has_other_end(job: Job, domain: Node) -> bool:
    """Whether a formula near it sums over the same letter to another end, so that it may not take every entry."""
    near = (job.goal, *job.neighbours, *(premise.relation for premise in job.premises if premise.near))
    ranges = (node for tree in near for node in tree.walk() if node.kind == "range" == domain.kind)
    return any(each.parts[0] == domain.parts[0] and each.parts[2] != domain.parts[2] for each in ranges)


def _places(term: Node, indices: set[str]) -> Iterator[Node]:
    r"""What it may be: `x_{t,i}` and `x_t(i)` as `(x_t)_i`, `Q(s, a)` as `Q(s, \cdot)_a`, and `a_{ij}` as `A_{ij}`."""
    if term.kind == "name":
        return
    head, *rest = term.parts
    if term.kind == "sub":
        if head.text.islower() and len(head.text) == 1 and len(rest) == 2:
            yield from (make("sub", each, *rest) for each in _spellings(name(head.text.upper())))
        for place, index in enumerate(rest):
            others = (*rest[:place], *rest[place + 1 :])
            yield from (make("sub", each, index) for each in _spellings(term.having(head, *others) if others else head))
        return
    yield from (entry.having(term.having(entry.parts[0], *rest), *entry.parts[1:]) for entry in _places(head, indices))
    for index in map(name, indices & term.free if term.kind == "call" else ()):
        opened = term.having(head, *(replace(each, index, WHOLE_AXIS) for each in rest))
        # The `x(t)` beside `x` is no entry.
        wholes = (*_spellings(opened), *(_spellings(head) if rest == [index] and index.text != "t" else ()))
        yield from (make("sub", whole, index) for whole in wholes)


def _spellings(term: Node) -> list[Node]:
    """Itself, and with its letter in each bold font."""
    if term.kind != "name":
        return [term.having(each, *term.parts[1:]) for each in _spellings(term.parts[0])] if stem(term) else []
    return [term, *(accented(font, term) for font in BOLD)]


def rows_and_columns(job: Job, ranks: Mapping[str, int]) -> Iterator[tuple[Node, Node]]:
    """Each vector `x_i` beside a matrix `X` that a sum from 1 runs over, with the slice that it is."""
    placed = list(occurrences(job.goal))
    matrices = {node for node, _ in placed if node.kind == "name" and ranks.get(node.text) == 2}
    defined = {stem(premise.relation.parts[0]) for premise in job.premises if premise.relation.text == "="}
    for member, around in placed if matrices else ():
        if member.kind != "sub" or len(member.parts) != 2 or not ranks.get(stem(member)) or stem(member) in defined:
            continue
        base, index = member.parts
        sums = [binder for binder in around if binder.text == "sum" and index.text in binder.binds]
        wholes = [each for each in matrices if letter(each.text) == letter(base.text).upper()]
        if sums and len(wholes) == 1 and (axis := _axis(job, wholes[0], member, sums[-1].parts[0], ranks)) is not None:
            yield member, make("sub", wholes[0], *((index, WHOLE_AXIS) if axis == ROWS else (WHOLE_AXIS, index)))


def _axis(job: Job, matrix: Node, member: Node, domain: Node, ranks: Mapping[str, int]) -> int | None:
    """By the declared sizes, or by a vector that both multiply. Under a Frobenius norm alone, either will do."""
    nodes, lengths = list(job.goal.walk()), job.lexicon.dimensions
    if (domain.kind == "range" and domain.parts[1] != ONE) or len(lengths.get(stem(member), ())) > 1:
        return None
    under_norms = sum(node.kind == "norm" and node.text == "F" and node.parts[0] == matrix for node in nodes)
    if matrix.text not in lengths and under_norms == sum(node == matrix for node, _ in occurrences(job.goal)):
        return ROWS
    if ranks[stem(member)] != 1:
        return None
    if shape := lengths.get(matrix.text):
        return shape.index(domain.parts[-1]) if shape.count(domain.parts[-1]) == 1 else None
    beside = {pair for node in nodes if node.kind == "mul" for pair in pairwise(node.parts)}
    beside |= {(make("transpose", node.parts[0]), node.parts[1]) for node in nodes if node.kind == "inner"}
    partners = {second for first, second in beside if first == make("transpose", member)}
    partners |= {first.parts[0] for first, second in beside if second == member and first.kind == "transpose"}
    acting = {ROWS: matrix, COLUMNS: make("transpose", matrix)}
    axes = [axis for axis, factor in acting.items() if any((factor, vector) in beside for vector in partners)]
    return axes[0] if len(axes) == 1 else None
