r"""Integrals, series, limits and extremes as the claim language has them, with no finite model.

What is to be defined at each value of a variable that runs over infinitely many is not assumed: the provers show it, or
take it to exist if it holds an unknown function.
"""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import ONE, ZERO, Node, factors, items, make, name, substitute, unsigned
from mfproofs.documents.jobs import Lexicon
from mfproofs.documents.lowering import arrays
from mfproofs.documents.lowering.atoms import CONTINUOUS, BoundVariable
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.values import SUM, TIGHT, Misfit, Value, mark
from mfproofs.documents.meaning.patterns import affine
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.usage import root

EXTREMES = ("sup", "inf", "max", "min", "argmax", "argmin")
_REALS = r"\mathbb{R}"
_COUNTING = tuple("ijklmnNTK")
_OF_EVENTS = ("<", "<=", ">", ">=", r"\cup", "union", "intersection", "c")
_UNKNOWNS = frozenset({"call", "moment", "gradient", "unread", "infix"})


def has_exact_form(step: Node, lexicon: Lexicon) -> bool:
    """Whether writing it exactly may settle what its finite model cannot."""
    extremes = [node for node in step.walk() if node.binds and node.text in EXTREMES]
    if len(extremes) > 1 and not all(node.parts[0].parts[1] or node.parts[1] for node in extremes):
        # It rearranges them, and should hold over any set.
        return False
    for node in step.walk():
        if node.kind == "integral" and all(node.parts[1:3]) and "sign" not in node.kinds:
            return True
        if node.binds and (node.kind == "integral" or is_series(node) or node.text in ("lim", *EXTREMES)):
            indexed = (part for part in node.parts[-1].walk() if part.kind in ("sub", "label", *_UNKNOWNS))
            if not any(part.free & node.binds for part in indexed) and node.parts[-1].free & node.binds:
                return True
        elif node.kind == "moment" or is_probability(node):
            known = {
                root(term).text for term in (*lexicon.laws, *(p for each in lexicon.independent for p in each.parts))
            }
            is_event = node.kind == "call" and any(part.text in _OF_EVENTS for part in node.walk())
            if known & node.free or is_event or (node.kind == "moment" and node.parts[1]):
                return True
        elif arrays.is_spectral(node, lexicon.ranks):
            return True
    return False


def is_probability(node: Node) -> bool:
    return node.kind == "call" and node.parts[0].text == r"\mathbb{P}"


def is_series(node: Node) -> bool:
    return node.kind == "fold" and node.parts[0].kind == "range" and node.parts[0].parts[2].text == r"\infty"


def functions_in(tree: Node) -> Iterator[str]:
    """The stems of the calls that are taken along a real variable."""
    for node in tree.walk():
        if node.kind == "integral" or node.text == "lim":
            yield from (stem(part) for part in node.walk() if part.kind == "call" and part.free & node.binds)


def is_infinite(node: Node) -> bool:
    return unsigned(node).text == r"\infty"


def end(writer: Writes, node: Node) -> str:
    """A number that may be infinite."""
    if is_infinite(node):
        return "-oo" if node.parts else "oo"
    return writer.scalar(node).within(SUM)


def _under(writer: Writes, node: Node, domain: str) -> tuple[str, Value, str]:
    """The variable, the body and the test of a binder over real numbers or vectors."""
    sheet, body = writer.sheet, node.parts[-1]
    if not node.binds:
        raise Misfit("its variable is not named")
    (text,) = node.binds
    if any((stem(part), text) in sheet.lexicon.varying for part in body.walk() if part.kind != "call"):
        raise Misfit("a name in it may depend on its variable")
    variable, size = sheet.loop_variable(text), sheet.sizes.of((text, 0)) if sheet.ranks.get(text) else 0
    with sheet.within(f"for {variable} in {domain}", {text: BoundVariable(variable, CONTINUOUS, size, domain)}):
        tests = _tests(writer, node) if node.kind == "fold" else []
        return variable, writer.value(body), f" if {' and '.join(tests)}" if tests else ""


def integral(writer: Writes, node: Node) -> Value:
    """One with no limits is over the whole line."""
    variable, below, above, body = node.parts
    if variable.text not in body.free and not body.free <= writer.sheet.constants:
        raise Misfit("its integrand may depend on its variable")
    if writer.sheet.ranks.get(variable.text):
        raise Misfit("it is over an array")
    if not above and (not below or below.text == _REALS):
        limits = "-oo, oo"
    elif below and above:
        limits = f"{end(writer, below)}, {end(writer, above)}"
    else:
        raise Misfit("its domain is not an interval")
    bound, integrand, _ = _under(writer, node, "reals")
    return Value(f"integral({integrand.text}, {bound}, {limits})").shaped_like(integrand)


def series(writer: Writes, node: Node) -> Value:
    sheet, (domain, condition, body) = writer.sheet, node.parts
    index, first, _ = domain.parts
    if sheet.counts_from_one or node.text not in ("sum", "prod"):
        raise Misfit("it runs over the entries of an array")
    variable, start = sheet.loop_variable(index.text), sheet.integer(first).text
    loop = f"range({start}, oo)"
    if node.text == "sum" and (ratio := _ratio(body, index.text)):
        # Only there does it converge.
        sheet.require(f"-1 < {writer.scalar(ratio).within(SUM)} < 1")
    with sheet.within(f"for {variable} in {loop}", {index.text: BoundVariable(variable, None, 0, loop)}):
        tests = " and ".join(map(writer.statement, items(condition)))
        term = writer.value(body)
    return Value(f"{node.text}({term.within(SUM)} for {variable} in {loop}{tests and ' if '}{tests})").shaped_like(term)


def _ratio(term: Node, index: str) -> Node | None:
    """The `r` of a term that is a polynomial times `r^index`, if it is not a plain number."""
    ratios = []
    for factor, is_above in _quotient_factors(term, True):
        exponent = factor.parts[-1] if factor.kind == "power" or factor.text == "exp" else ONE
        if index in exponent.free and (factor.text == "exp" or index not in factor.parts[0].free):
            if not _is_polynomial(exponent, index, linear=True):
                return None
            rise = (substitute(exponent, {index: ONE}), make("neg", substitute(exponent, {index: ZERO})))
            form = affine(exponent)
            is_plain = form is not None and form.get(index) == 1 and factor.kind == "power"
            ratio = factor.parts[0] if is_plain else factor.having(*factor.parts[:-1], make("add", *rise))
            ratios.append(ratio if is_above else make("div", ONE, ratio))
        elif index in factor.free and not (is_above and _is_polynomial(factor, index)):
            return None
    return make("mul", *ratios) if any(ratio.names for ratio in ratios) else None


def _quotient_factors(term: Node, is_above: bool) -> Iterator[tuple[Node, bool]]:
    for factor in factors(term):
        if factor.kind == "div":
            yield from _quotient_factors(factor.parts[0], is_above)
            yield from _quotient_factors(factor.parts[1], not is_above)
        elif factor.kind in ("mul", "neg"):
            yield from (found for part in factor.parts for found in _quotient_factors(part, is_above))
        else:
            yield factor, is_above


def _is_polynomial(node: Node, index: str, linear: bool = False) -> bool:
    if index not in node.free or node.kind == "name":
        return True
    moving = [part for part in node.parts if index in part.free]
    if node.kind == "power":
        return not linear and node.parts[1].text.isdigit() and _is_polynomial(node.parts[0], index)
    is_product = node.kind == "mul" and (len(moving) == 1 or not linear)
    return (is_product or node.kind in ("add", "neg")) and all(_is_polynomial(part, index, linear) for part in moving)


def limit(writer: Writes, node: Node) -> Value:
    """Its variable is a free name of the claim, which moves within the assumptions."""
    sheet, (approach, _, body) = writer.sheet, node.parts
    variable, point = approach.parts
    moving = [part for part in body.walk() if part.kind in ("sub", "label", *_UNKNOWNS) and variable.text in part.free]
    if (
        variable.text not in body.free
        or variable.text in sheet.bound
        or any(stem(p) not in sheet.functions for p in moving)
    ):
        raise Misfit("it is the limit of an unknown term")
    if any((stem(part), variable.text) in sheet.lexicon.varying for part in body.walk()):
        raise Misfit("a name in it may depend on its variable")
    if variable.text in _COUNTING and point.text == r"\infty":
        sheet.require(f"{sheet.integer(variable).text} >= 1")
    value, side = writer.scalar(body), f', "{approach.text}"' if approach.text else ""
    return Value(f"limit({value.text}, {writer.scalar(variable).text}, {end(writer, point)}{side})")


def extreme(writer: Writes, node: Node) -> Value:
    """One that names no set is over all real numbers, or all vectors."""
    sheet, (text,) = writer.sheet, node.binds
    if sheet.ranks.get(text, 0) > 1 or (text in _COUNTING and not node.parts[0].parts[1]):
        raise Misfit("it is over matrices, or over an unknown set")
    size = sheet.sizes.of((text, 0)) if sheet.ranks.get(text) else 0
    domain = f"reals({mark(size)})" if size else "reals"
    variable, body, test = _under(writer, node, domain)
    if body.rank:
        raise Misfit("arrays are compared by size")
    return Value(
        f"{node.text}({body.within(SUM)} for {variable} in {domain}{test})", TIGHT, size if "arg" in node.text else 0
    )


def _tests(writer: Writes, node: Node) -> list[str]:
    (variable, members), conditions = node.parts[0].parts, items(node.parts[1])
    ends = items(members.parts[0]) if members.kind == "group" else ()
    tests = [writer.statement(condition) for condition in conditions]
    if len(ends) == 2:
        low, high, value = end(writer, ends[0]), end(writer, ends[1]), writer.scalar(name(variable.text)).text
        tests += [f"{low} {'<=' if members.text[:1] == '[' else '<'} {value}"] * ("oo" not in low)
        tests += [f"{value} {'<=' if members.text[1:] == ']' else '<'} {high}"] * ("oo" not in high)
    elif members and not (
        root(members.parts[0] if members.kind == "power" else members).text == _REALS and "sign" not in members.kinds
    ):
        raise Misfit("its set is not known")
    return tests
