r"""What authors leave unsaid: that `p` is the law of the variable beside it, and that a hat marks a solution."""

from collections.abc import Iterator

from mfproofs.documents.deciding.posing import Posed, Rule
from mfproofs.documents.formulas.nodes import Node, factors, make, name, substitute
from mfproofs.documents.jobs import Job, Premise
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_LAWS = ("p", "P")


def starts(job: Job) -> Iterator[Posed]:
    """The step under each convention that applies to it."""
    for pattern, value in (*_means_as_sums(job.goal), *_estimates(job)):
        rule = Rule(pattern, value, Premise(relation(pattern, "=", value)))
        yield Posed(rule.applied(job.goal, []), rules=(rule,))


def _means_as_sums(goal: Node) -> Iterator[tuple[Node, Node]]:
    r"""`E[g(X)]` on one side is `\sum_x p(x) g(x)`, if the other side has a sum or integral with such weights."""
    for ours, theirs in (goal.parts, goal.parts[::-1]):
        means = [node for node in ours.walk() if node.kind == "moment"]
        sums = [node for node in theirs.walk() if node.binds and node.text in ("sum", "")]
        if len(means) != 1 or len(sums) != 1 or "moment" in theirs.kinds:
            continue
        (mean,), (total,) = means, sums
        if _has_limits(total):
            # Whether those cover the law is just what is not known.
            continue
        (index,) = total.binds
        weights = [factor for factor in factors(total.parts[-1]) if _is_law_at(factor, index)]
        variables = _variables(mean.parts[2], index, theirs)
        if mean.text == "E" and not any(mean.parts[:2]) and len(weights) == len(variables) == 1:
            body = _at(mean.parts[2], variables[0], index)
            yield mean, total.having(*total.parts[:-1], make("mul", weights[0], body))


def _has_limits(total: Node) -> bool:
    if total.kind == "integral":
        return any(limit and "sign" not in limit.kinds for limit in total.parts[1:3])
    return total.parts[0].kind == "range" or bool(total.parts[1])


def _is_law_at(factor: Node, index: str) -> bool:
    return factor.kind in ("call", "sub") and letter(stem(factor)) in _LAWS and factor.parts[1:] == (name(index),)


def _variables(body: Node, index: str, other_side: Node) -> list[str]:
    """The names in a mean that the sum lacks, other than as the subscript of a law."""
    subscripts = {text for node in other_side.walk() if node.kind == "call" for text in node.parts[0].free}
    heads = {root(node.parts[0]).text for node in body.walk() if node.kind == "call"}
    return sorted(
        text for text in body.free - heads - (other_side.free - subscripts) if text.isupper() or text == index
    )


def _at(body: Node, variable: str, index: str) -> Node:
    if body.kind == "call":
        return body.having(body.parts[0], *(_at(part, variable, index) for part in body.parts[1:]))
    return (
        substitute(body, {variable: name(index)})
        if body.kind == "name"
        else body.map(lambda p: _at(p, variable, index))
    )


def _estimates(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""A new `\hat\theta` is the `\theta` of the equation before it."""
    left = job.goal.parts[0]
    if job.head or not job.derived or job.goal.text != "=" or not left.text.startswith(r"\hat{"):
        return
    plain = name(left.text.removeprefix(r"\hat{").removesuffix("}"))
    is_new = not any(left.text in premise.relation.free for premise in job.premises)
    if (
        is_new
        and plain.text not in job.goal.free
        and any(p.near and plain.text in p.relation.free for p in job.premises)
    ):
        yield left, plain
