r"""Sums, products and extremes, and finite models for expectations, integrals, series and suprema.

An integral or a series is written as a sum over finitely many points with positive weights, and an expectation as one
whose weights sum to 1. That loses nothing: given finitely many integrable functions, some measure on finitely many
points has the same integrals (Richter's theorem). So what is proved for all weights and points holds of the integrals,
where they converge absolutely. A supremum is likewise a maximum over finitely many points, where it is attained.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, Node, items, make, name
from mfproofs.documents.lowering.atoms import BoundVariable
from mfproofs.documents.lowering.conditioning import CELLS, over_cells
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.sheet import Sheet, UnnamedMeasure
from mfproofs.documents.lowering.values import POWER, PRODUCT, SUM, TIGHT, Misfit, Reread, Value, mark
from mfproofs.documents.meaning.bound import as_typed
from mfproofs.documents.meaning.patterns import affine, occurrences, relation
from mfproofs.documents.meaning.ranks import stem

_ANY = name(r"\mathrm{each}")
_OPERATORS = {"sum": "sum", "prod": "prod", "max": "max", "min": "min", "sup": "max", "inf": "min", "": "sum"}


def cardinality(writer: Writes, members: Node) -> Value | None:
    """That of a set over which some sum of the problem runs."""
    sheet, is_moving = writer.sheet, not members.free.isdisjoint(writer.sheet.bound)
    if ("set", members, is_moving) not in sheet.sizes.keys:
        return None
    if is_moving:
        return fold(writer, make("fold", make("member", _ANY, members), NOTHING, ONE, text="sum"))
    return Value(mark(sheet.sizes.of(("set", members, False))))


def fold(writer: Writes, node: Node) -> Value:
    if node.text == "column":
        with opened(writer, node) as (loop, _):
            entry = writer.scalar(node.parts[-1])
            size = writer.sheet.bound[node.parts[0].parts[0].text].size
        if not size:
            raise Misfit("a column does not count from 1")
        return Value(f"[{entry.text} {loop}]", TIGHT, size)
    if node.text not in _OPERATORS:
        raise Misfit("the language has no such operator")
    operator = _OPERATORS[node.text]
    with opened(writer, node) as (loop, weight):
        body = writer.value(node.parts[-1])
    if node.kind == "integral" and all(end and not end.kinds & {"sign", "list"} for end in node.parts[1:3]):
        low, high = (writer.scalar(end).within(PRODUCT) for end in node.parts[1:3])
        writer.sheet.require(f"sum({weight} {loop}) == {high} - {low}")
    elif weight and (count := _count(writer.sheet, node)):
        writer.sheet.require(f"sum({weight} {loop}) == {writer.scalar(count).within(SUM)}")
    if (body.rank or weight) and operator != "sum":
        raise Misfit("only sums take arrays or weights")
    return _summed(operator, weight, body, loop)


def _count(sheet: Sheet, total: Node) -> Node | None:
    """How many terms a sum between two limits has, if the problem reckons with those."""
    domain = total.parts[0]
    if domain.kind != "range" or total.parts[1] or "sign" in domain.kinds:
        return None
    _, first, last = domain.parts
    is_reckoned = any(
        node in sheet.operands for node, _ in occurrences(last) if stem(node) and node.text not in sheet.bound
    )
    return make("add", last, make("neg", first), ONE) if is_reckoned else None


def _summed(operator: str, weight: str, body: Value, loop: str) -> Value:
    text = f"{weight}*{body.within(POWER)}" if weight else body.within(SUM)
    return Value(f"{operator}({text} {loop})").shaped_like(body)


def everywhere(writer: Writes, binder: Node) -> str:
    """The statement that stands in place of a binder's body, at every point."""
    if writer.sheet.exactly and binder.kind == "moment":
        return writer.statement(binder.parts[-1])
    if writer.sheet.exactly and (binder.text not in ("sum", "prod") or "sign" in binder.parts[0].kinds):
        raise Misfit("it is over infinitely many points")
    with opened(writer, binder) as (loop, _):
        return f"all({writer.statement(binder.parts[-1])} {loop})"


def moment(writer: Writes, node: Node) -> Value:
    law, condition, *arguments = node.parts

    def mean(body: Node) -> Node:
        return make("moment", law, condition, body, text="E")

    if len(arguments) > (2 if node.text == "Cov" else 1) or not arguments:
        raise Misfit("a moment has too many arguments")
    if node.text != "E":
        centred = [make("add", argument, make("neg", mean(argument))) for argument in arguments]
        if writer.value(centred[0]).rank:
            return writer.value(mean(make("mul", centred[0], make("transpose", centred[-1]))))
        return writer.value(mean(make("mul", *centred) if len(centred) == 2 else make("power", centred[0], TWO)))
    if law.kind == "tower":
        return writer.value(over_cells(node))
    inner = arguments[0]
    is_nested = inner.kind == "moment" and inner.text == "E" and not (law or condition or inner.parts[0])
    if is_nested and all(each.kind != "relation" or each.text == "=" for each in items(inner.parts[1])):
        # The tower rule, which is not for an event such as `X > 0`.
        return writer.value(mean(inner.parts[2]))
    with opened(writer, node) as (loop, weight):
        return _summed("sum", weight, writer.value(inner), loop)


@contextmanager
def opened(writer: Writes, node: Node) -> Iterator[tuple[str, str]]:
    """Within a binder. Gives its loop, and the weight of each point if it has weights."""
    sheet = writer.sheet
    with ExitStack() as stack:
        if node.kind == "moment" or (node.kind == "integral" and node.parts[0].text not in node.parts[-1].free):
            yield stack.enter_context(_over_outcomes(sheet, node))
            return
        if not node.binds:
            raise Misfit("the domain was not read")
        (text,) = node.binds
        binding, measure, filters = _binding(sheet, node, text)
        loop = f"for {binding.variable} in {binding.loop}"
        stack.enter_context(sheet.within(loop, {text: binding}))
        weight = _weight(sheet, measure, text) if measure else ""
        first = node.parts[0].parts[1] if node.parts[0].kind == "range" else NOTHING
        if measure and first and affine(first) is not None and _is_operand(text, node.parts[-1]):
            sheet.require(writer.statement(relation(name(text), ">=", first)))
        if filters:
            test = " and ".join(map(writer.statement, filters))
            stack.enter_context(sheet.within(f"if {test}"))
            loop += f" if {test}"
        yield loop, weight


def _is_operand(text: str, body: Node) -> bool:
    """Whether a name stands for its value somewhere, and not only for a place in an array."""
    return body == name(text) or (not stem(body) and any(_is_operand(text, part) for part in body.parts))


def _binding(sheet: Sheet, node: Node, text: str) -> tuple[BoundVariable, Node, tuple[Node, ...]]:
    """How a variable is bound, the measure that weighs its points if one does, and the conditions on it."""
    variable = sheet.loop_variable(text)
    if node.kind == "integral":
        sheet.stand_ins.add("integral")
        limits = make("list", name(r"\int"), *node.parts[1:3])
        size = sheet.sizes.of(("integral", limits) if any(node.parts[1:3]) else ("integral", as_typed(text)))
        return BoundVariable(variable, latex(limits), size, f"range({mark(size)})"), limits, ()
    domain, filters = node.parts[0], items(node.parts[1])
    ends = domain.parts[1:] if domain.kind == "range" else ()
    is_random = any(end.free.intersection(sheet.lexicon.random) - sheet.bound.keys() for end in ends)
    if ends and not is_random and all(affine(end) is not None for end in ends):
        return _counting(sheet, variable, *domain.parts[1:]), NOTHING, filters
    is_extreme = node.text not in ("sum", "prod", "union", "intersection")
    members = make("list", *domain.parts[1:]) if domain.kind == "range" else domain.parts[1]
    if sheet.exactly and (is_random or (ends and sheet.is_random(members))):
        raise Misfit("the number of its terms is random")
    if is_extreme and filters:
        members, filters = make("list", members, *filters), ()
    if is_extreme or domain.kind == "range":
        sheet.stand_ins.add("extreme" if is_extreme else "series")
    if not members:
        size = sheet.sizes.of(("index", as_typed(text)))
        return BoundVariable(variable, "", size, _from_first(sheet, size)), NOTHING, filters
    is_moving = bool(members.free & sheet.bound.keys() - {text})
    size = sheet.sizes.of(("set", members, is_moving))
    measure = make("list", name(r"\sum"), members) if is_moving or domain.kind == "range" else NOTHING
    return BoundVariable(variable, latex(members), size, f"range({mark(size)})"), measure, filters


def _from_first(sheet: Sheet, size: int) -> str:
    return f"range({mark(size)})" if sheet.counts_from_one else f"range(1, {mark(size)} + 1)"


def _counting(sheet: Sheet, variable: str, first: Node, last: Node) -> BoundVariable:
    """The ends of a range are taken to be in order, and an end that is a free name to be at least the first."""
    free = (first.names | last.names) - sheet.bound.keys()
    if not free <= sheet.limits:
        sheet.limits |= free
        sheet.shifted -= free
        raise Reread
    shift = sheet.counts_from_one
    start, stop = sheet.integer(first, -shift).text, sheet.integer(last, 1 - shift).text
    if free and not (first.names | last.names) & sheet.bound.keys():
        sheet.conditions[f"{stop} {'>' if last.kind == 'name' and not first.names else '>='} {start}"] = None
        sheet.conditions |= {f"{sheet.integer(name(text)).text} >= 0": None for text in sorted(first.names)}
    size = sheet.size_of(last) if first == ONE and not last.names & sheet.bound.keys() else 0
    return BoundVariable(variable, None, size, f"range({stop})" if start == "0" else f"range({start}, {stop})")


def order_ends(sheet: Sheet, unwritten: Node) -> None:
    """Take the ends of the ranges in a term to be in order, as if it were written out."""
    inner = frozenset[str]().union(*(node.binds for node in unwritten.walk()))
    for node in unwritten.walk():
        if node.kind == "range" and all(affine(end) is not None and not end.names & inner for end in node.parts[1:]):
            _counting(sheet, "", *node.parts[1:])


def _weight(sheet: Sheet, measure: Node, text: str) -> str:
    """The weights depend on the outer variables that the domain does."""
    binding = sheet.bound[text]
    outer = [sheet.bound[other].variable for other in sorted(measure.free & sheet.bound.keys() - {text})]
    outer += [outcomes.binding.variable for outcomes in sheet.outcomes if measure.free - {r"\int", r"\sum"}]
    weight = f"weight{len(outer) or ''}_{mark(binding.size)}[{', '.join([*outer, binding.variable])}]"
    sheet.require(f"{weight} {'>=' if outer else '>'} 0")
    return weight


def _drawn(subscript: Node) -> frozenset[str]:
    r"""The `z` of `z \sim q`, `q(z | x)` or `z | x`, which moves even if it also stands outside the mean."""
    if subscript.kind == "list":
        return frozenset[str]().union(*map(_drawn, subscript.parts))
    variables = subscript.parts[1] if subscript.kind == "call" else subscript
    variables = (
        variables.parts[0] if variables.text in ("~", "|") else variables if subscript.kind == "call" else NOTHING
    )
    return frozenset(each.text for each in items(variables) if each.kind == "name")


@contextmanager
def _over_outcomes(sheet: Sheet, node: Node) -> Iterator[tuple[str, str]]:
    """A mean within a mean under the same law is a constant. Under another, it may depend on the outer outcome."""
    is_mean = node.kind == "moment"
    conditions = items(node.parts[1]) if is_mean else ()
    written = [part for part in conditions if part.kind != "known"]
    key = make("list", *((node.parts[0], *written) if is_mean else node.parts[:3]), text=node.kind)
    if key.parts[0].text == "~" and key.parts[0].parts[0].free <= key.parts[0].parts[1].free:
        # `z \sim q(z)` is `q(z)`.
        key = key.having(key.parts[0].parts[1], *key.parts[1:])
    sheet.stand_ins.add("expectation" if is_mean else "integral")
    size, variable = sheet.sizes.of(("outcomes", key)), sheet.loop_variable(r"\omega")
    loop = f"for {variable} in range({mark(size)})"
    outer = [outcomes for outcomes in sheet.outcomes if outcomes.key != key]
    if key.parts[0] == CELLS:
        outer = list(takewhile(lambda outcomes: outcomes.key != key, sheet.outcomes))
    given = [sheet.bound[text].variable for text in sorted(key.free & sheet.bound.keys())]
    given += [outcomes.binding.variable for outcomes in outer]
    array = sheet.names.of(("chances", key, *(outcomes.key for outcomes in outer), len(given)), name("chance"))
    weight = f"{array}[{', '.join([*given, variable])}]"
    if is_mean and not given:
        sheet.declarations[f"{array} in simplex({mark(size)})"] = None
    else:
        sheet.require(f"all({weight} >= 0 {loop})")
        if is_mean:
            sheet.require(f"sum({weight} {loop}) == 1")
    known = tuple(filter(stem, written))
    implied = frozenset(term for part in conditions if part.kind == "known" for term in part.parts)
    constants = sheet.constants - _drawn(node.parts[0]) if is_mean else sheet.constants
    before = sheet.outcomes
    binding = BoundVariable(variable, key, size, "")
    sheet.outcomes = [*outer, UnnamedMeasure(key, binding, constants, known, implied)]
    try:
        with sheet.within(loop):
            yield loop, weight
    finally:
        sheet.outcomes = before
