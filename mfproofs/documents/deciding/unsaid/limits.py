r"""Limits of unknown sequences, by the limit laws and the definition of a series."""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import NOTHING, Node
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_infinite

_CONTINUOUS = ("exp", "log", "sqrt", "max", "min")


def by_limit_laws(job: Job) -> Iterator[tuple[Node, Node]]:
    """A limit is moved in to the terms whose limits the step or a premise has, and which are so taken to exist."""
    statements = (job.goal, *(premise.relation for premise in job.premises))
    known = {node for each in statements for node in each.walk() if node.text == "lim" and node.binds}
    if any(is_infinite(side) for each in statements for side in each.parts):
        known = set()
    constants = _outside_limits(job.goal)
    for limit in (node for node in job.goal.walk() if node.text == "lim" and node.binds):
        if value := _series(limit) or _moved_in(limit, known, constants):
            yield limit, value


def _outside_limits(node: Node) -> frozenset[str]:
    if node.text == "lim" or not node.parts:
        return frozenset() if node.parts else node.names
    return frozenset[str]().union(*map(_outside_limits, node.parts))


def _series(limit: Node) -> Node:
    r"""`\lim_{n \to \infty} \sum_{k=a}^n g(k)` is the series of `g`."""
    (count, point), total = limit.parts[0].parts, limit.parts[2]
    if point.text != r"\infty" or total.text != "sum" or total.parts[0].parts[2:] != (count,):
        return NOTHING
    series = total.having(total.parts[0].having(*total.parts[0].parts[:2], point), *total.parts[1:])
    return NOTHING if count.text in series.free else series


def _moved_in(limit: Node, known: set[Node], constants: frozenset[str]) -> Node:
    """Into the operands of a continuous operation. A term without the variable must stand outside a limit too."""
    body = limit.parts[2]
    is_power = body.kind == "power" and body.parts[1].kind == "number"
    if not (body.kind in ("add", "neg", "mul", "div", "abs") or is_power or body.text in _CONTINUOUS) or body.binds:
        return NOTHING

    def of(part: Node) -> Node:
        if limit.binds.isdisjoint(part.free):
            return part if part.free <= constants else NOTHING
        inner = limit.having(*limit.parts[:2], part)
        return inner if inner in known else _moved_in(inner, known, constants)

    moved = body.map(of)
    return moved if all(moved.parts) and limit.binds & body.free else NOTHING
