"""What a name is said in words to stand for: a formula, a moment of one, a count or a probability."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.declarations import Declaration
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.formulas.nodes import NOTHING, ONE, ZERO, Node, fresh, items, make, name, without_spans
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem, stems

_OPENING = re.compile(r"(?:^|\b(?:let|where|here|and|use|write|define)|,)\s*$", re.IGNORECASE)
_MEANS = r"\s*(?:be|is|(?:to )?denotes?|(?:to )?stands? for|(?:is|as) short(?:hand)? for)"
_NOUN = r"(?: the (?:quantity|ratio|sum|difference|product|value|constant|term|expression))?"
_END = r"\s*(?:$|[,;)]|and §\d+ (?:be|is|for|denote))"
_FORMULA = re.compile(rf"{_MEANS}{_NOUN} §(\d+){_END}")
_WRITE, _FOR = re.compile(r"\b(?:write|use)\s*$", re.IGNORECASE), re.compile(rf"\s*for{_NOUN} §(\d+){_END}")
_DENOTE_BY = re.compile(rf"\b(?:denot|abbreviat)\w+{_NOUN} §(\d+) (?:by|as)\s*$", re.IGNORECASE)
_MOMENT = re.compile(rf"{_MEANS} the (mean|expectation|expected value|variance) of §(\d+){_END}")
_SIZE = re.compile(
    rf"{_MEANS} the (?:(?:total|maximum|expected|average) )?(?:number|cardinality"
    r"|size|length|diameter|radius|variance) of"
)
_SHARE = re.compile(
    rf"{_MEANS} (?:the|a) (?:(?:(?:success|failure|error) )?probability(?: of| that|\s*$|,)|discount factor)"
)
_SHARE_BEFORE = re.compile(r"\b(?:discount factor|(?:success|failure) probability)\s*$")


def naming(passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]) -> Node:
    """The equation that "let `m` denote `a + b`" or "where `m` is the mean of `X`" stands for, or `NOTHING`."""
    passage = passages[position]
    before, after = passage.around
    moment = _MOMENT.match(after) if _OPENING.search(before) else None
    said = moment or _DENOTE_BY.search(before) or (_WRITE.search(before) and _FOR.match(after))
    said = said or (_OPENING.search(before) and _FORMULA.match(after))
    other = passages[int(said.groups()[-1])] if said else None
    if not other or any(len(each.clauses) != 1 or each.clauses[0].signs for each in (passage, other)):
        return NOTHING
    term, value = without_spans(meant(passage)), without_spans(meant(other))
    if not stem(term) or stem(term) in stems(value) or value.kinds & {"remainder", "unread", "set", "list", "dots"}:
        return NOTHING
    if not moment:
        # "Let `A` be `n \times n`" gives a shape, and "let `X` be `N(0, 1)`" a law.
        is_formula = not stem(value) and all(each.text != r"\times" for each in other.formula.tokens)
        return relation(term, "=", value) if is_formula and value.names else NOTHING
    # The mean of anything but a random variable may be that of its entries.
    is_random = moment[1].startswith("expect") or (value.kind == "name" and letter(value.text) in ("X", "Y", "Z"))
    value = make("moment", NOTHING, NOTHING, value, text="Var" if moment[1] == "variance" else "E")
    return relation(term, "=", value) if is_random else NOTHING


def range_in_words(passage: Passage, meant: Callable[[Passage], Node]) -> Iterator[Node]:
    """The bounds on what is called a count, a size, a probability or a discount factor."""
    before, after = passage.around
    is_subject = _OPENING.search(before)
    is_share = _SHARE_BEFORE.search(before) or (is_subject and _SHARE.match(after))
    if is_share or (is_subject and _SIZE.match(after)):
        term = without_spans(meant(passage))
        if stem(term) and term.kind != "call":
            yield relation(term, ">=", ZERO)
            yield from [relation(term, "<=", ONE)] * bool(is_share)


def probability_vectors(listed: Node) -> Iterator[Declaration]:
    r"""What it is for tuples such as `(p_1, \dots, p_k)` to be called distributions."""
    for entries in (items(each.parts[0]) for each in items(without_spans(listed)) if each.kind == "group"):
        first, last = entries[:1], entries[-1:]
        is_run = [(each.kind, len(each.parts)) for each in (*first, *last)] == [("sub", 2)] * 2
        if is_run and entries[-2:-1] == (make("dots"),) and entries[0].parts[0] == entries[-1].parts[0]:
            index = name(fresh("i", listed.names))
            entry, ends = make("sub", entries[0].parts[0], index), (entries[0].parts[1], entries[-1].parts[1])
            total = make("fold", make("range", index, *ends), NOTHING, entry, text="sum")
            yield Declaration(entry, facts=[relation(entry, ">=", ZERO)], equations=[relation(total, "=", ONE)])
