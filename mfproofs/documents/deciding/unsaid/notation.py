r"""Two ways to write one thing: `Z(\beta)` and `Z`, `p(x_i)` and `p_i`, a definition's `m` and a step's `m_i`.

Each function gives pairs of a term and what it is read as, for the step and its premises alike.
"""

from collections import defaultdict
from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.laws import is_whole
from mfproofs.documents.formulas.nodes import Node, make, name, replace, substitute
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.patterns import occurrences
from mfproofs.documents.meaning.ranks import stem

_NEED_ARGUMENTS = frozenset({"derivative", "gradient", "integral", "moment", "remainder"})


def without_arguments(job: Job) -> Iterator[tuple[Node, Node]]:
    """A function with no entries that is only ever taken at the same plain arguments, and is also written bare."""
    near = [job.goal, *(premise.relation for premise in job.premises if premise.near)]
    if job.goal.kinds & _NEED_ARGUMENTS or job.goal.text == "∝":
        return
    calls: defaultdict[Node, set[Node]] = defaultdict(set)
    bare: set[Node] = set()
    mixed: set[Node] = set()
    for statement in (job.goal, *(premise.relation for premise in job.premises)):
        operands = [node for node, _ in occurrences(statement) if stem(node)]
        called = {node.parts[0] for node in operands if node.kind == "call"}
        for call in (node for node in operands if node.kind == "call"):
            calls[call.parts[0]].add(call)
        bare |= set(operands)
        mixed |= called & set(operands)
    for head, (call, *others) in calls.items():
        is_plain = call.kinds <= {"call", "name", "given", "list", "power", "sub", "number"}
        is_at_hand = any(call in tree.walk() and call.free <= tree.free for tree in near)
        is_fixed = is_plain and all(argument.names for argument in call.parts[1:]) and not others
        has_entries = any(other.kind == "sub" and other.parts[0] == head for other in calls)
        if head in bare - mixed and is_fixed and is_at_hand and not has_entries:
            yield call, head


def by_members(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""Beside `p_i`, `p(x_i)` is `p_i`, and a sum of terms in `p(x)` over all `x` is the step's sum over all `i`."""
    entries = {node for node in job.goal.walk() if node.kind == "sub" and len(node.parts) == 2}
    totals = [node for node in job.goal.walk() if _is_whole_sum(node)]
    for node in dict.fromkeys(node for premise in job.premises for node in premise.relation.walk()):
        if node.kind == "call" and len(node.parts) == 2 and node.parts[1].kind == "sub":
            if (entry := node.parts[1].having(node.parts[0], *node.parts[1].parts[1:])) in entries:
                yield node, entry
        elif totals and _is_whole_sum(node) and totals[0].binds.isdisjoint(node.names):
            body, member = node.parts[-1], name(min(node.binds))
            for entry in (entry for entry in entries if entry.parts[1].text in totals[0].binds):
                body = replace(body, make("call", entry.parts[0], member), entry)
            if member.text not in body.free and totals[0].binds <= body.free:
                yield node, totals[0].having(*totals[0].parts[:-1], body)


def _is_whole_sum(node: Node) -> bool:
    return node.text == "sum" and bool(node.binds) and is_whole(node)


def at_particular_index(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""A definition in terms of `\epsilon_m`, with no `m` on its left, is taken at the step's `\epsilon_{m_i}`."""
    for premise in job.premises:
        left, right = premise.relation.parts[0], premise.relation.parts[-1]
        if not premise.given or premise.relation.text != "=" or left != job.goal.parts[0]:
            continue
        scripts = {part for node in job.goal.walk() if node.kind == "sub" for part in node.parts[1:]}
        for text in sorted(set(premise.generic) - left.names):
            values = [script for script in scripts if script.kind == "sub" and script.parts[0] == name(text)]
            if len(values) == 1 and name(text) not in scripts:
                for term in dict.fromkeys(node for node in right.walk() if node.parts[1:] == (name(text),)):
                    yield from [(term, substitute(term, {text: values[0]}))] * (term.kind == "sub")
