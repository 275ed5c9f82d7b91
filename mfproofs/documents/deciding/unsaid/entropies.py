"""Entropies as the sums that they stand for, and the inequalities of Gibbs and Shannon."""

from collections.abc import Iterator
from itertools import combinations

from mfproofs.documents.deciding.unsaid.laws import values_of, weighted_totals
from mfproofs.documents.deciding.unsaid.means import is_relative_entropy
from mfproofs.documents.formulas.nodes import ZERO, Node, joined, make, name
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.patterns import everywhere, occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem


def as_sums(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`H(X, Y)` is `-\sum_x \sum_y p(x, y) \log p(x, y)`, in a step that has a logarithm under such sums."""
    sums = [
        each for each in weighted_totals(job.goal) if each.law.kind == "call" and each.law.parts[0].text in ("p", "P")
    ]
    frames = {
        value: total
        for each in sums
        for total in each.totals
        for value in values_of(each.law)
        if value.names == total.binds
    }
    for call in _joint_entropies(job.goal) if any(node.text == "log" for node in job.goal.walk()) else ():
        values = [name(each.text.lower()) for each in call.parts[1:]]
        if frames.keys() >= set(values):
            law = make("call", sums[0].law.parts[0], *values)
            total = make("mul", law, make("function", law, text="log"))
            for value in reversed(values):
                total = frames[value].having(*frames[value].parts[:-1], total)
            yield call, make("neg", total)


def inequalities(written: Node, step: Node) -> Iterator[Node]:
    """For a step in joint entropies, which was `written` with conditional ones or with informations.

    Entropy is submodular. A discrete one, in a capital, also grows with its variables.
    """
    if step.text == "=":
        return
    for node, around in occurrences(step):
        if is_relative_entropy(node):
            yield everywhere(relation(node, ">=", ZERO), around)
    if not any(
        node.kind == "call" and letter(stem(node)) in "HhI" and "given" in node.kinds for node in written.walk()
    ):
        return
    calls = [call for call, around in occurrences(step) if not around and call in _joint_entropies(call)]
    entropy = {frozenset(call.parts[1:]): call for call in calls if call.parts[0] == calls[0].parts[0]}
    is_discrete = bool(calls) and letter(stem(calls[0])) == "H"
    for first, second in combinations(entropy, 2):
        small, large = sorted((first, second), key=len)
        if small < large and is_discrete:
            yield relation(entropy[small], "<=", entropy[large])
        elif not small < large and small | large in entropy and (small & large in entropy or small.isdisjoint(large)):
            overlap = [entropy[each] for each in (small | large, small & large) if each]
            yield relation(joined("add", overlap), "<=", make("add", entropy[small], entropy[large]))


def _joint_entropies(step: Node) -> Iterator[Node]:
    for call in (node for node in step.walk() if node.kind == "call" and letter(node.parts[0].text) in ("H", "h")):
        if all(each.kind != "call" and letter(stem(each)).isupper() for each in call.parts[1:]):
            yield call
