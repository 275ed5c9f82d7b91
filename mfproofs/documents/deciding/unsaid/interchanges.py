r"""Operations that authors exchange without a word: an integral with a derivative, or with a mean."""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, make
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.ranks import letter
from mfproofs.documents.meaning.usage import root

_FIXED_LAWS = frozenset("DFINU")
_NOISE = frozenset({"epsilon", "varepsilon"})


def interchanges(job: Job) -> Iterator[tuple[Node, Node]]:
    yield from differentiated_within(job.goal)
    yield from _tails(job.goal)


def differentiated_within(step: Node) -> Iterator[tuple[Node, Node]]:
    """Under an integral whose limits stay, and under a mean of noise or of data, if the step has a derivative there."""
    binders = (node for node in step.walk() if node.kind in ("integral", "moment"))
    if not any(binder.parts[-1].kinds & {"derivative", "gradient"} for binder in binders):
        return
    for node in (node for node in step.walk() if node.kind in ("derivative", "gradient") and node.parts[1]):
        if (moved := _within(node)) != node:
            yield node, moved


def _within(derivative: Node) -> Node:
    total, variable = derivative.parts[0], root(derivative.parts[1]).text
    if total.kind == "integral":
        stays = bool(total.binds & total.parts[-1].free) and all(not limit.names for limit in total.parts[1:3])
    else:
        stays = total.kind == "moment" and total.text == "E" and not total.parts[1] and _is_under_fixed_law(total)
    if not stays or variable not in total.parts[-1].free or any(variable in part.names for part in total.parts[:-1]):
        return derivative
    return total.having(*total.parts[:-1], _within(derivative.having(total.parts[-1], derivative.parts[1])))


def _is_under_fixed_law(mean: Node) -> bool:
    r"""Whether it is as `E_\xi`, `E_{x \sim D}` or `E_{p(\epsilon)}` is. A `q` may have unwritten parameters."""
    subscript, body = mean.parts[0], mean.parts[-1]
    laws, drawn = (set(map(letter, names)) for names in (subscript.free - body.free, subscript.free & body.free))
    is_noise = bool(drawn) and drawn <= _NOISE
    return is_noise or (laws <= _FIXED_LAWS and (subscript.kind == "name" or bool(laws)))


def _tails(step: Node) -> Iterator[tuple[Node, Node]]:
    r"""`\int_0^\infty P(X > t) dt` is the mean of the positive part of `X`."""
    for integral in (node for node in step.walk() if node.kind == "integral" and is_probability(node.parts[3])):
        level, low, high, tail = integral.parts
        event = tail.parts[1]
        is_tail = len(tail.parts) == 2 and event.text in (">", ">=") and event.parts[1] == level
        if is_tail and (low, high.text) == (ZERO, r"\infty") and level.text not in event.parts[0].free:
            yield (
                integral,
                make("moment", NOTHING, NOTHING, make("function", event.parts[0], ZERO, text="max"), text="E"),
            )
