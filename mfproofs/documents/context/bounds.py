"""Bounds on all the terms of a sequence or all the points of a set, which words or dots give."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.properties import difference
from mfproofs.documents.context.prose import Cue, affirmed, gives_reason
from mfproofs.documents.context.quantifiers import Universal
from mfproofs.documents.formulas.nodes import NOTHING, ONE, ZERO, Node, fresh, make, name, substitute, without_spans
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.usage import head_key

_END = r"\s*(?:$|[,;)]|and\b|for all\b)"
_BOUNDED = re.compile(
    rf"\s*(?:is|are|be) (?:uniformly )?(?:(lower )|upper )?bounded (?:from )?(?:(below )|above )?by §(\d+){_END}"
)
_DIAMETER = re.compile(
    rf"\s*(?:(?:is|be) [\w ,-]{{0,40}}\b(?:with|of)|ha(?:s|ve)) (?:an? )?"
    rf"(?:bounded |finite )?diameter (?:at most )?§(\d+){_END}"
)
_MONOTONE = re.compile(
    r"\s*(?:is|are|be) ((?:(?!\b(?:on|in|for|with|until|if|when|after|eventually)\b)[\w ,-])*)(?:$|[;)§])"
)
_RISING = re.compile(r"(?<![-\w])(?:increasing|non-?decreasing)")
_FALLING = re.compile(r"(?<![-\w])(?:decreasing|non-?increasing)")
_NOT_SUBJECT = re.compile(r"\b(?:of|in|on|to|by|with|at|over|from)\s*$")


def bounds_in_words(
    passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]
) -> Iterator[tuple[Node, Universal]]:
    """From "is bounded by `B`", "has diameter `D`" and "is a decreasing sequence"."""
    passage = passages[position]
    before, after = passage.around
    bounded, diameter, monotone = (pattern.match(after) for pattern in (_BOUNDED, _DIAMETER, _MONOTONE))
    words = affirmed(monotone[1]) if monotone and "creasing" in monotone[1] else ""
    is_claimed = passage.cue is Cue.AIMS or (passage.cue is Cue.DERIVES and not gives_reason(before))
    if not (bounded or diameter or words) or is_claimed or _NOT_SUBJECT.search(before):
        return
    subject = without_spans(meant(passage))
    if bounded and not passage.clauses[0].signs:
        sign, bound = ">=" if bounded[1] or bounded[2] else "<=", without_spans(meant(passages[int(bounded[3])]))
        yield relation(subject, sign, bound), Universal()
        if subject.kind != "call" and stem(subject) and passage.usage.is_function(stem(subject)) is not False:
            point = name(fresh("x", subject.names | bound.names))
            yield relation(make("call", subject, point), sign, bound), Universal({point: NOTHING})
    elif diameter and subject.kind == "name":
        size = without_spans(meant(passages[int(diameter[1])]))
        ends = [name(fresh(text, size.names)) for text in "uv"]
        yield relation(make("norm", difference(*ends)), "<=", size), Universal(dict.fromkeys(ends, subject))
    elif (term := _general_term(subject)) and bool(_RISING.search(words)) != bool(_FALLING.search(words)):
        index = term.parts[1]
        later = substitute(term, {index.text: make("add", index, ONE)})
        if "function" not in words and not passage.usage.is_function(head_key(term)):
            yield relation(later, ">=" if _RISING.search(words) else "<=", term), Universal()
            yield from [(relation(term, ">", ZERO), Universal())] * ("sequence of positive" in words)


def _general_term(sequence: Node) -> Node:
    r"""The `a_t` of `a_t`, `(a_t)_t` or `\{a_t\}`."""
    wrappers = ("sub", "label", "transpose", "set", *["power"] * ("set" in sequence.kinds))
    while sequence.kind in wrappers and sequence.parts[0].kind != "name":
        sequence = sequence.parts[0]
    is_term = sequence.kind == "sub" and [part.kind for part in sequence.parts] == ["name", "name"]
    return sequence if is_term else NOTHING


def in_order(signs: Sequence[str], sides: Sequence[Node]) -> Iterator[tuple[Node, Universal]]:
    r"""What `a_1 \ge a_2 \ge \dots \ge a_n` says of the terms that the dots leave out."""
    run = [without_spans(each) for each in sides if each.kind == "sub" and len(each.parts) == 2]
    directions = {sign[0] for sign in signs}
    if not run or len({each.parts[0] for each in run}) != 1 or directions not in ({"<"}, {">"}):
        return
    (base, first), last, sign = run[0].parts, run[-1].parts[1], f"{min(directions)}="
    if first.names or not last.names or last.kind != "name":
        return
    index = name(fresh("i", base.names | last.names))
    term, within = make("sub", base, index), [relation(first, "<=", index), relation(index, "<=", last)]
    if sides[-1].kind == "number":
        yield relation(term, signs[-1], sides[-1]), Universal(conditions=within)
    yield relation(term, sign, run[-1]), Universal(conditions=within)
    yield relation(run[0], sign, term), Universal(conditions=within)
