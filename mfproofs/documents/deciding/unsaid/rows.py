"""The vectors `x_i` beside a matrix `X` as its rows or its columns, where the text shows which."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from mfproofs.documents.formulas.nodes import ONE, WHOLE_AXIS, Node, make
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.patterns import occurrences
from mfproofs.documents.meaning.ranks import letter, stem

ROWS, COLUMNS = 0, 1


def rows_and_columns(job: Job, ranks: Mapping[str, int]) -> Iterator[tuple[Node, Node]]:
    """Each member that a sum from 1 runs over, with the slice that it is."""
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
