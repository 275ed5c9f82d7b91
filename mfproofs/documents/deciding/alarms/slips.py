"""The small edits that undo common slips, each as a changed step and as a change to its tokens.

A slip of sign, number, power, limit or index is *plain*: if the step held as printed and also after the edit, some term
would have to vanish, which an author would not write so. Adding, dropping or exchanging a term is not plain, since
that is just what a fact that was not read would do.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise, product

from mfproofs.documents.deciding.alarms.sites import EditSite, Piece, Slip, sites_of
from mfproofs.documents.findings import FormulaEdit
from mfproofs.documents.formulas import nodes
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ONE, TWO, Node, factors, joined, make, name, number, terms, unsigned
from mfproofs.documents.meaning.patterns import BINDERS, affine, script_names, tidied
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.shapes import infer

_REVERSED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_TYPED = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}
_SQUARED = ("add", "norm", "abs", "inner", "div", "fold", "moment", "mul", "function", "integral")
_OPEN = ("label", "div", "fold", "mul", "function", "integral")
_TIMES, _COUNTERS = frozenset("tkn"), frozenset("ijklmnrst")
_MOST_PIECES = 8


def with_sign(step: Node, sign: str, description: str) -> Slip:
    return Slip(
        "direction", make("relation", *step.parts, text=sign), FormulaEdit(description, "relation", (_TYPED[sign],))
    )


def reversal(step: Node) -> Iterator[Slip]:
    if sign := _REVERSED.get(step.text):
        yield with_sign(step, sign, "reverse the inequality")


def plain(step: Node) -> Iterator[Slip]:
    sites = sites_of(step)
    for kind in (_signs, _numbers, _limits, _indices, _powers, _factors_of_two, _exchanges, _diagonals):
        for site in sites:
            yield from kind(site)


def rebound(step: Node) -> Iterator[Slip]:
    r"""`\sum_i a_j` for `\sum_j a_j`: sums whose terms lack their index, and have one that is bound nowhere."""
    idle = [node for node in step.walk() if node.kind == "fold" and node.binds and not node.binds & node.parts[-1].free]
    for stray in sorted({text for node in idle for text in script_names(node.parts[-1]) & step.free & _COUNTERS}):
        mended = step
        for node in (each for each in idle if stray in each.parts[-1].free and each.parts[0].parts[0].kind == "name"):
            index = node.parts[0].parts[0]
            body = nodes.substitute(node.parts[-1], {stray: index})
            mended = nodes.replace(mended, node, node.having(*node.parts[:-1], body))
        if stray not in mended.free:
            yield Slip("binding", mended, FormulaEdit(f"write the index of its sum for each free {stray}", None, ()))


def misplaced(step: Node) -> Iterator[Slip]:
    """Something was moved into or out of a sum, an integral or a mean, though that is not allowed."""
    for site in sites_of(step):
        yield from chain(_logarithm_taken_inside(site), _terms_taken_out(site))


def _logarithm_taken_inside(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if _is_total(node) and any(part.text == "log" for part in node.parts[-1].walk()):
        body = node.parts[-1]
        inside = body.parts[0] if body.text == "log" else make("function", body, text="exp")
        outside = make("function", node.having(*node.parts[:-1], inside), text="log")
        yield site.slip("power", "take the logarithm outside", outside, latex(outside))


def _terms_taken_out(site: EditSite) -> Iterator[Slip]:
    """A constant has a sum or an integral other than itself."""
    *constants, last = terms(site.node)
    scaled = unsigned(last)
    *scale, total = factors(scaled)
    has_measure = total.kind == "integral" and total.parts[1] and not total.parts[2]
    if constants and _is_total(total) and total.binds and site.node.free.isdisjoint(total.binds) and not has_measure:
        term = joined("mul", [*scale, total.parts[-1]])
        whole = total.having(*total.parts[:-1], make("add", *constants, term if scaled is last else make("neg", term)))
        kind, what = ("limit", "integral") if total.kind == "integral" else ("number", "sum")
        yield site.slip(kind, f"keep the constant terms under the {what}", whole, latex(whole))


def _is_total(node: Node) -> bool:
    return node.kind in BINDERS and node.text in ("sum", "E", "")


def reordered(step: Node) -> Iterator[Slip]:
    """Two factors were taken to commute: they stand in each other's places, or `2AB` stands for `AB + BA`."""
    for site in sites_of(step):
        found = factors(site.node)
        for place, pair in enumerate(pairwise(found)):
            if all(factor.names for factor in pair):
                swapped = [*found[:place], *pair[::-1], *found[place + 2 :]]
                typed = [piece for factor in swapped for piece in (" ", *_as_factor(factor))][1:]
                description = f"exchange {latex(pair[0])} and {latex(pair[1])}"
                yield site.slip("order", description, joined("mul", swapped), *typed, piece=make("list", *pair))
        if len(found) == 3 and found[0] == TWO and all(factor.names for factor in found[1:]):
            both = make("add", make("mul", *found[1:]), make("mul", *found[:0:-1]))
            first, second = map(_as_factor, found[1:])
            typed = [*first, " ", *second, " + ", *second, " ", *first]
            typed = ["(", *typed, ")"] if site.parent.kind == "neg" else typed
            description = f"write {latex(both)} for {latex(site.node)}"
            yield site.slip("order", description, both, *typed, piece=make("list", *found[1:]))


def _as_factor(node: Node) -> tuple[Piece, ...]:
    return (node.span,) if node.span else ("(", latex(node), ")") if node.kind == "add" else (latex(node),)


def constants(step: Node) -> Iterator[Slip]:
    """Edits of one number, and then of a coefficient in each term of a sum."""
    yield from (slip for slip in plain(step) if slip.kind == "number")
    for site in (site for site in sites_of(step) if site.node.kind == "add"):
        first, *others = (factors(term)[0] for term in site.node.parts)
        if first.text.isdigit() and all(other == first for other in others) and "mul" in site.node.kinds:
            count = number(len(site.node.parts))
            rests = [factors(term)[1:] for term in site.node.parts]
            mended = site.node.having(*(make("mul", count, *rest) for rest in rests))
            edit = FormulaEdit(f"write {count.text} for each coefficient {first.text}", None, ())
            yield Slip("number", site.put(mended), edit)


def squares(step: Node) -> Iterator[Slip]:
    """A norm has lost its square, or a sign within a norm or a modulus is wrong."""
    for site in sites_of(step):
        if site.node.kind == "norm":
            yield from islice(_powers(site), 1)
        if site.parent.kind in ("norm", "abs") and site.node.kind == "add":
            inner = filter(None, map(site.inner, range(1, len(site.node.parts))))
            yield from (slip for each in inner for slip in _signs(each))


def repeated(step: Node) -> Iterator[Slip]:
    """A slip that was copied: the same edit of a term at each place where it stands, in the step or on its right."""
    for site in {site.node: site for site in sites_of(step) if site.node.parts}.values():
        counts = [sum(node == site.node for node in side.walk()) for side in step.parts]
        for first, is_repeated in ((0, all(counts)), (1, counts[1] > 1)):
            put = partial(_put_everywhere, step, first, site.node)
            for slip in chain(_signs(replace(site, put=put)), _powers(replace(site, put=put))) if is_repeated else ():
                description = f"{slip.edit.description} in each {latex(site.node)}"
                yield replace(slip, edit=FormulaEdit(description, None, ()))


def _put_everywhere(step: Node, first: int, old: Node, new: Node) -> Node:
    return step.having(*step.parts[:first], *(nodes.replace(side, old, new) for side in step.parts[first:]))


def stray_gradients(step: Node, said: list[Node]) -> Iterator[Slip]:
    r"""`\nabla g(x)` where the statements that were `said` define `g(x)` as a vector, and none has its gradient."""
    ranks = infer(said, {}) if "gradient" in step.kinds else {}
    defined = {each.parts[0] for each in said if each.text == "=" and ranks.get(stem(each.parts[0])) == 1}
    for node in dict.fromkeys(step.walk()):
        if node.kind == "gradient" and node.parts[0] in defined and not any(node in each.walk() for each in said):
            edit = FormulaEdit(f"write {latex(node.parts[0])} for each {latex(node)}", None, ())
            yield Slip("power", nodes.replace(step, node, node.parts[0]), edit, node)


def _signs(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if node.kind == "neg":
        inner = node.parts[0]
        plus = "+ " if site.parent.kind == "add" and site.position else ""
        yield site.slip("sign", "change a sign", inner, plus, inner.span or latex(inner))
    elif node.text != "0" and (site.parent.kind in ("add", "relation", "function") or site.is_exponent):
        yield site.slip("sign", "change a sign", make("neg", node), "-", *site.bracketed)


def _numbers(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if node.kind != "number" or not node.text.isdigit() or site.parent.kind == "range":
        return
    value, kind = int(node.text), "power" if site.is_exponent else "number"
    for other in dict.fromkeys((value + 1, value - 1, 2 * value, value // 2 if value % 2 == 0 else 0, value**2)):
        if 0 < other != value and site.parent.kind not in ("sub", "label"):
            is_dropped = other == 1 and site.parent.kind == "mul"
            yield site.slip(kind, f"write {other} for {value}", number(other), "" if is_dropped else str(other))


def _limits(site: EditSite) -> Iterator[Slip]:
    is_time = site.parent.kind == "call" and site.node.free <= _TIMES and affine(site.node) is not None
    if site.parent.kind == "range" or ((site.is_script or is_time) and site.node.kind in ("add", "name")):
        for shift in (1, -1):
            moved = tidied(make("add", site.node, number(shift)))
            kind = "limit" if site.parent.kind == "range" else "index"
            yield site.written_as(kind, moved)


def _indices(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if node.kind == "sub" and len(node.parts) == 3 and node.parts[1] != node.parts[2]:
        swapped = node.having(node.parts[0], node.parts[2], node.parts[1])
        yield site.slip("index", "exchange two indices", swapped, latex(swapped))
    if node.kind == "name" and site.parent.kind in ("sub", "label"):
        yield from (site.written_as("index", name(other)) for other in site.bound if other not in ("", node.text))


def _exchanges(site: EditSite) -> Iterator[Slip]:
    r"""Two entries of one array in each other's places, as in `a_1 x_1 - a_2 x_2` for `a_1 x_2 - a_2 x_1`."""
    node = site.node
    if node.kind != "add" or len(node.parts) != 2:
        return
    firsts, seconds = ([factor for factor in factors(unsigned(term)) if factor.kind == "sub"] for term in node.parts)
    for first, second in product(firsts, seconds):
        if stem(first) == stem(second) and first != second:
            mended = node.having(*map(nodes.replace, node.parts, (first, second), (second, first)))
            yield site.slip("index", f"exchange {latex(first)} and {latex(second)}", mended, latex(mended))


def _diagonals(site: EditSite) -> Iterator[Slip]:
    """An inner sum may have lost its condition that the indices differ. If another has it, the diagonal may be 0."""
    node, outer = site.node, [text for text in site.bound if text]
    if node.kind != "fold" or node.text != "sum" or not node.binds or not outer:
        return
    if not any(part.text == "!=" for part in site.put(node).walk()) and not node.parts[1]:
        domain, _, body = node.parts
        condition = make("relation", domain.parts[0], name(outer[-1]), text="!=")
        pieces = rf"\sum_{{{latex(condition)}}} ", body.span or latex(body)
        yield site.slip("term", f"sum only over {latex(condition)}", node.having(domain, condition, body), *pieces)


def _powers(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if site.parent.kind in ("sub", "label", "range") or not node.names:
        return
    if node.kind in ("power", "transpose") or node.text == "sqrt":
        inner = node.parts[0]
        what = {"power": "power", "function": "root"}.get(node.kind, node.kind)
        yield site.slip("power", f"drop a {what}", inner, inner.span or latex(inner))
    elif (stem(node) or node.kind in _SQUARED) and (site.parent.kind != "power" or site.is_exponent):
        is_bare = node.kind in _OPEN or (node.kind == "add" and site.parent.kind != "mul")
        base = ("(", site.typed, ")") if is_bare else (site.typed,)
        yield site.slip("power", "square a factor", make("power", node, TWO), *base, "^2")
        if site.parent.kind == "mul" and letter(stem(node))[:1].isupper():
            yield site.slip("power", "invert a factor", make("power", node, number(-1)), *base, "^{-1}")
            yield site.slip("power", "transpose a factor", make("transpose", node), *base, r"^\top")
    if node.text != "sqrt" and node.kind != "neg" and (site.parent.kind in ("div", "relation") or stem(node)):
        yield site.slip("power", "take a root", make("function", node, text="sqrt"), r"\sqrt{", site.typed, "}")
    if node.kind == "gradient" and not node.text:
        yield site.slip("power", "drop a gradient", node.parts[0], node.parts[0].span or latex(node.parts[0]))
    if node.kind == "div":
        below, above = (part.span or latex(part) for part in node.parts)
        yield site.slip(
            "power", "invert a fraction", node.having(*node.parts[::-1]), r"\frac{", above, "}{", below, "}"
        )


def _factors_of_two(site: EditSite) -> Iterator[Slip]:
    node = site.node
    numbers = [int(factor.text) for factor in factors(node) if factor.text.isdigit()]
    if site.is_term:
        if site.parent.kind != "div" and all(each % 2 for each in numbers):
            yield site.slip("number", "halve a term", make("div", node, TWO), r"\frac{1}{2} ", *site.bracketed)
        if not numbers and node.kinds - {"number", "div"} and (site.parent.kind != "power" or site.position):
            yield site.slip("number", "double a term", make("mul", TWO, node), "2 ", *site.bracketed)


def insertions(step: Node, pieces: list[Node]) -> Iterator[Slip]:
    """`pieces` are the terms that may have been lost or mistaken."""
    sites = sites_of(step)
    spans = {site.node: site.node.span for site in sites if site.parent.kind != "mul" or site.node.kind != "add"}
    for piece in pieces[:_MOST_PIECES]:
        for site in sites:
            yield from _insertions(site, piece, spans.get(piece) or latex(piece))


def coefficients(step: Node, letters: list[Node]) -> Iterator[Slip]:
    """The commonest of the insertions: one of some letters as a factor of a whole term of a side."""
    summands = {unsigned(term) for side in step.parts for term in terms(side)}
    for site, piece in product((site for site in sites_of(step) if site.node in summands), letters):
        yield from (slip for slip in _insertions(site, piece, latex(piece)) if slip.kind == "lost" and not slip.is_term)


def removals(step: Node) -> Iterator[Slip]:
    return (slip for site in sites_of(step) for slip in _removals(site))


def _removals(site: EditSite) -> Iterator[Slip]:
    node = site.node
    if node.kind in ("add", "mul") and site.parent.kind not in ("sub", "range"):
        for position, part in enumerate(node.parts):
            rest = joined(node.kind, [*node.parts[:position], *node.parts[position + 1 :]])
            edit = FormulaEdit(f"drop {latex(part)}", part.span, ("0" if node.kind == "add" else "",))
            yield Slip("dropped", site.put(rest), edit, part, is_term=node.kind == "add", bound=site.bound)


def _insertions(site: EditSite, piece: Node, typed: Piece) -> Iterator[Slip]:
    node, shown = site.node, latex(piece)
    if (
        piece.free - set(site.bound)
        and not piece.free <= site.put(node).free | set(site.bound)
        and piece.kind != "name"
    ):
        return
    if (stem(node) or node == ONE) and node != piece and stem(piece) and site.parent.kind not in ("sub", "label"):
        both = make("list", node, piece)
        yield site.slip("name", f"write {shown} for {latex(node)}", piece, typed, piece=both)
    is_term = site.is_term and (site.parent.kind != "power" or site.is_exponent)
    if is_term and stem(piece) and site.parent.kind not in ("div", "power"):
        quotient = make("div", node, piece)
        pieces: tuple[Piece, ...] = r"\frac{", site.typed, "}{", typed, "}"
        yield site.slip("lost", f"restore the divisor {shown}", quotient, *pieces, piece=piece)
    if is_term and (stem(piece) or piece.kind in ("add", "function")):
        typed_factor = ("(", typed, ")") if piece.kind == "add" else (typed,)
        product = make("mul", piece, node)
        yield site.slip(
            "lost", f"restore the factor {shown}", product, *typed_factor, " ", *site.bracketed, piece=piece
        )
    is_whole = node.kind == "add" or site.parent.kind in ("relation", "fold", "power", "div")
    if site.parent.kind != "add" and (
        is_whole if is_term else node.kind in ("add", "div") and site.parent.kind in ("mul", "power")
    ):
        opening, closing = ("(", ")") if not is_term or site.parent.kind in ("fold", "neg") else ("", "")
        for sign, term in (("+", piece), ("-", make("neg", piece)))[: 1 if piece in factors(node) else 2]:
            pieces = opening, site.typed, f" {sign} ", typed, closing
            slip = site.slip("lost", f"restore the term {sign} {shown}", make("add", node, term), *pieces, piece=piece)
            yield replace(slip, is_term=True)
