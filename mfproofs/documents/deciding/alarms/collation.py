r"""Slips of copying: the edits that make a part of a step agree with a near copy of it in some witness.

Most of a step is copied, from its other side, from the links beside it or from its premises. So a term, a factor, an
index or a constant that was lost or miscopied can be read off there, however large or odd it is.

>>> from mfproofs.documents.formulas.nodes import name
>>> a, b, c = map(name, "abc")
>>> step = make("relation", make("mul", a, b, c), make("mul", c, a), text="=")
>>> next(miscopied(step, [])).edit.description
'restore the factor b'
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from mfproofs.documents.deciding.alarms.sites import EditSite, Slip, sites_of
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, factors, joined, make, terms, unsigned
from mfproofs.documents.meaning.patterns import affine
from mfproofs.documents.meaning.ranks import stem

_INDICES = frozenset("ijklmnrstKNT") | {r"\ell"}
_MOST_CHANGES = 4
"""Two sums or products that differ in more parts than this are no copies of each other."""


def miscopied(step: Node, witnesses: Iterable[Node]) -> Iterator[Slip]:
    """The best attested first. The step is a witness too."""
    parts = dict.fromkeys(node for tree in (step, *witnesses) for node in tree.walk() if node.parts)
    by_kind = defaultdict[str, list[Node]](list)
    for node in parts:
        by_kind[node.kind].append(node)
    indices = frozenset[str]().union(*(node.binds for node in parts)) - step.free
    likely = {id(site.node) for site in sites_of(step)}
    found = [
        slip if id(site.node) in likely else replace(slip, attested=1 + slip.attested // 4)
        for site in sites_of(step, all_over=True)
        for kind in dict.fromkeys((site.node.kind, *_open_kinds(site)))
        for copy in by_kind[kind]
        if copy != site.node and copy.names & site.node.names
        for slip in _collated(site, copy, 0)
        if slip.attested
    ]
    best: dict[Node, Slip] = {}
    for slip in sorted(found, key=lambda slip: -slip.attested):
        best.setdefault(slip.step, slip)
    return (slip for slip in best.values() if indices.isdisjoint(slip.step.free))


def lost_terms(step: Node, witnesses: Iterable[Node]) -> Iterator[Slip]:
    """A side lacks a whole term of a witness, though nothing else of that witness is left as it was."""
    whole = [site for site in sites_of(step) if site.parent is step]
    found = (unsigned(term) for tree in (step, *witnesses) for side in tree.parts for term in terms(side))
    for term, site in product(dict.fromkeys(found), whole):
        if term.names and term not in map(unsigned, terms(site.node)) and term not in step.parts:
            yield from (_with_term(site, each) for each in (term, make("neg", term)))


def _open_kinds(site: EditSite) -> Iterator[str]:
    """One term may be what is left of a sum, and one factor of a product."""
    if site.is_term:
        yield "mul"
    if site.parent.kind not in ("add", "neg", "mul"):
        yield "add"


def _collated(site: EditSite | None, copy: Node, attested: int) -> Iterator[Slip]:
    if not site:
        return
    node = site.node
    if site.is_script or site.parent.kind == "range":
        if _is_index(node) and _is_index(copy) and bool(node.names) == bool(copy.names):
            yield replace(site.written_as("index" if site.is_script else "limit", copy), attested=attested)
    elif copy.kind in ("add", "mul") and (node.kind == copy.kind or copy.kind in _open_kinds(site)):
        yield from _of_lists(site, copy, attested)
    elif (node.kind, node.text, len(node.parts)) == (copy.kind, copy.text, len(copy.parts)) and (
        len(places := [place for place, part in enumerate(node.parts) if part != copy.parts[place]]) == 1
    ):
        around = node.size - node.parts[places[0]].size - 1
        yield from _collated(site.inner(places[0]), copy.parts[places[0]], attested + around)
    elif slip := _exchanged(site, copy):
        yield replace(slip, attested=attested)


def _is_index(script: Node) -> bool:
    """Any other script is a label, and two things with different labels may well be equal."""
    return affine(script) is not None and script.names <= _INDICES


def _exchanged(site: EditSite, copy: Node) -> Slip | None:
    """The edit between two parts that have nothing more in common, if it is a small one."""
    node = site.node
    if node.kind == copy.kind == "number":
        return site.written_as("power" if site.is_exponent else "number", copy)
    if stem(node) and stem(copy):
        return site.written_as("name", copy, make("list", node, copy))
    if copy.kind == "div" and copy.parts[0] == node and (divisor := copy.parts[1]).names:
        pieces = r"\frac{", site.typed, "}{", latex(divisor), "}"
        return site.slip("lost", f"restore the divisor {latex(divisor)}", copy, *pieces, piece=divisor)
    if unsigned(node) == unsigned(copy):
        return site.written_as("sign", copy)
    if copy.kind == "power" and copy.parts[0] == node:
        return site.written_as("power", copy)
    return None


def _of_lists(site: EditSite, copy: Node, attested: int) -> Iterator[Slip]:
    """Of two sums or two products, each part that the copy alone has was lost, or miscopied as one of ours."""
    ours = (terms if copy.kind == "add" else factors)(site.node)
    missing = [part for part in dict.fromkeys(copy.parts) if copy.parts.count(part) > ours.count(part) and part != ZERO]
    extra = [place for place, part in enumerate(ours) if ours.count(part) > copy.parts.count(part)]
    kept = sum(part.size for place, part in enumerate(ours) if place not in extra and part.names)
    if not kept or len(missing) + len(extra) > 2 * _MOST_CHANGES:
        return
    attested = max((attested + kept) // max(len(missing), len(extra), 1), 1)
    for part in missing:
        yield replace(
            _with_term(site, part) if copy.kind == "add" else _with_factor(site, copy, part), attested=attested
        )
        for place in extra if len(ours) > 1 else ():
            yield from _collated(site.inner(place), part, attested)


def _with_term(site: EditSite, term: Node) -> Slip:
    piece, sign = unsigned(term), "-" if term.kind == "neg" else "+"
    shown = f"({latex(piece)})" if piece.kind == "add" else latex(piece)
    is_open = site.parent.kind in ("fold", "integral", "function", "power") and site.node.kind != "add"
    pieces = "(" * is_open, site.typed, f" {sign} {shown}", ")" * is_open
    new = make("add", *terms(site.node), term)
    return replace(site.slip("lost", f"restore the term {sign} {shown}", new, *pieces, piece=piece), is_term=True)


def _with_factor(site: EditSite, copy: Node, factor: Node) -> Slip:
    """It goes back behind the factor that it follows in the copy, since factors need not commute."""
    ours, before = list(factors(site.node)), copy.parts[: copy.parts.index(factor)]
    place = max((ours.index(part) + 1 for part in before if part in ours), default=0)
    ours.insert(place, factor)
    new = joined("mul", ours).at(None)
    kind, piece = ("lost", factor) if factor.names else ("number", NOTHING)
    return site.slip(kind, f"restore the factor {latex(factor)}", new, latex(new), piece=piece)
