r"""Nested items, read into a tree of what is written. Whether `f(x)` is a call is left to the meaning.

A part that cannot be read becomes one `unread` node, as small as its brackets allow.

>>> from mfproofs.documents.loading import parse
>>> from mfproofs.documents.formulas.nesting import nest
>>> tree = expression(nest(next(parse(r"$\sum_i a_i b + 1$").formulas()).tokens))
>>> tree.kind, [part.kind for part in tree.parts]
('add', ['fold', 'number'])
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mfproofs.documents.formulas import calculus, reach
from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.indices import indices, unbound
from mfproofs.documents.formulas.marks import accented, axes, two_scripts, with_open_ends
from mfproofs.documents.formulas.nesting import EVALUATED, Item
from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, Unread, is_proper_fraction, items, joined, make
from mfproofs.documents.formulas.sets import as_set, limits, over_set
from mfproofs.documents.formulas.tables import row_of_blocks, table
from mfproofs.documents.formulas.words import OR, spelt_out, split
from mfproofs.language.input_limits import LITERAL

_ENCLOSURES = {"|": "abs", r"\|": "norm", r"\langle": "inner", r"\lfloor": "floor", r"\lceil": "ceil", r"\{": "set"}
_END = Item("", (0, 0), "end")
_MOST_LOOKS = 40
"""How often an item may be read on average, in looking ahead for the end of a sum or an integral."""


_STOPS = {"+", "-", r"\pm", r"\mp", OR, *signs.INFIXES}
_SEPARATORS = (
    ("given", (":", r"\colon")),
    ("given", ("|", r"\mid", r"\|", r"\parallel")),
    ("given", (";",)),
    ("list", (",", "\\\\")),
)
_CONNECTIVES = (("or", (OR, r"\vee", r"\cup")), ("list", (r"\wedge", r"\cap")))
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh", "tanh": "atanh", "logit": "sigmoid"}

_CUTS = {*signs.RELATIONS, *(mark for _, marks in _SEPARATORS for mark in marks)}


def expression(found: Sequence[Item]) -> Node:
    """The tree of some items, which may be lists and relations too."""
    found = spelt_out(found)
    while found and found[-1].is_symbol(".", "?"):
        found.pop()
    if not found:
        return NOTHING
    try:
        return _separated(found)
    except Unread as reason:
        return Node("unread", str(reason), (), (found[0].span[0], found[-1].span[1]))


def _separated(found: list[Item]) -> Node:
    if len(found) == 1 and found[0].kind == "symbol" and found[0].text in signs.SIGNS:
        return Node("sign", found[0].text, (), found[0].span)
    if found[0].is_symbol(*signs.QUANTIFIERS) and len(pieces := split(found[1:], (":", r"\colon", ","))[0]) == 2:
        fold = "union" if found[0].text == r"\exists" else "intersection"
        below, event = map(expression, pieces)
        return Node("fold", fold, (below, NOTHING, event), (found[0].span[0], found[-1].span[1]))
    if _CUTS.isdisjoint(item.text for item in found):
        return FormulaParser(found).whole()
    for kind, marks in _SEPARATORS:
        pieces, cuts = split(found, marks)
        if kind == "list" and cuts and any(item.is_symbol(OR) for item in found):
            raise Unread('it cannot be told whether "or" reaches past a comma')
        if cuts:
            text = "|" if cuts[0].text == r"\mid" else cuts[0].text if kind == "given" else ""
            return joined(kind, [expression(piece) for piece in pieces if piece] or [NOTHING], text)
    pieces, cuts = split(found, signs.RELATIONS)
    if len(cuts) > 1 and (compound := _connected(found)):
        return compound
    if cuts:
        sides = [expression(piece) for piece in pieces]
        sides[1:] = [as_set(side) if cut.text == r"\in" else side for cut, side in zip(cuts, sides[1:], strict=True)]
        links = [make("relation", *sides[k : k + 2], text=signs.RELATIONS[cut.text]) for k, cut in enumerate(cuts)]
        return joined("list", links).at((found[0].span[0], found[-1].span[1]))
    return FormulaParser(found).whole()


def _connected(found: list[Item]) -> Node | None:
    r"""Relations that "or", `\vee`, `\wedge` or the like joins."""
    for kind, marks in _CONNECTIVES:
        pieces, cuts = split(found, marks)
        if cuts and all(split(piece, signs.RELATIONS)[1] for piece in pieces):
            parts = list(map(expression, pieces))
            # The middle of `0 \le a \wedge b \le 1` is a minimum.
            is_chain = len({part.text[:1] for part in parts}) == 1 and all(side.names for side in parts[0].parts[1:])
            return None if is_chain and cuts[0].text != OR else joined(kind, parts)
    return None


class FormulaParser:
    """Recursive descent over items in which no separator or relation is left."""

    def __init__(self, found: list[Item]) -> None:
        self.items, self.position, self.taken = found, 0, 0
        self.integrals = 0
        """How many integral signs are open."""

    def peek(self, ahead: int = 0) -> Item:
        position = self.position + ahead
        return self.items[position] if position < len(self.items) else _END

    def take(self) -> Item:
        item = self.peek()
        if item.kind == "end":
            raise Unread("it ends where an operand is due")
        self.position, self.taken = self.position + 1, self.taken + 1
        if self.taken > _MOST_LOOKS * len(self.items):
            raise Unread("its sums and integrals are nested too deeply")
        return item

    def node(self, start: int, kind: str, *parts: Node, text: str = "") -> Node:
        return Node(kind, text, parts, (self.items[start].span[0], self.items[self.position - 1].span[1]))

    def whole(self) -> Node:
        node = self.sum()
        while self.peek().kind != "end":
            sign, scripts = self.take().text.replace(OR, r"\cup"), self.scripts()
            marks = "".join(mark for mark, script in zip("_^", scripts, strict=True) if script)
            node = self.node(0, "infix", node, self.sum(), *filter(None, scripts), text=sign + marks)
        return node

    def sum(self) -> Node:
        found = [self.signed()]
        while self.peek().is_symbol("+", "-", r"\pm", r"\mp"):
            found.append(self.signed())
        return joined("add", found)

    def signed(self) -> Node:
        start = self.position
        if not self.peek().is_symbol("+", "-", r"\pm", r"\mp"):
            return self._array_product()
        sign = self.take().text
        term = self.signed()
        if sign not in "+-":
            term = self.node(start, "mul", Node("sign", r"\pm"), term)
        return self.node(start, "neg", term) if sign in ("-", r"\mp") else term

    def _array_product(self, ends: Callable[[], bool] = lambda: False) -> Node:
        r"""`\otimes`, `\circ` and the like bind more tightly than a plus, and less than factors side by side."""
        start, node = self.position, self.product(ends)
        while self.peek().is_symbol(r"\otimes", r"\odot", r"\oslash", r"\bullet", r"\circ"):
            sign = self.take().text
            node = self.node(start, "infix", node, self.product(ends), text=sign)
        return node

    def product(self, ends: Callable[[], bool] = lambda: False) -> Node:
        """Factors side by side or joined by signs. A stroke divides by all the factors that follow it side by side."""
        start, found = self.position, [self.factor()]
        while not self._ends_product() and not ends():
            if self.peek().is_symbol("/", r"\div"):
                self.take()
                below = self.product(self._ends_denominator)
                found = [self.node(start, "div", joined("mul", found), below, text="/")]
            elif self.peek().is_symbol(*signs.TIMES):
                sign = self.take()
                if self.peek().is_symbol(sign.text):
                    # It is repeated after a line break.
                    self.take()
                found.append(Node("times", sign.text, (), sign.span))
                found.append(self.signed() if self.peek().is_symbol("-") else self.factor())
            else:
                found.append(self.factor())
                if len(found) == 2 and found[0] == ONE and is_proper_fraction(found[1]):
                    found = [self.node(start, "add", *found)]
        return calculus.with_operators_applied(found)

    def _ends_denominator(self) -> bool:
        r"""`L/2 \|x\|^2` is a multiple of the square."""
        before = self.items[self.position - 2 : self.position]
        is_number = before[0].is_symbol("/") and before[1].kind == "number"
        is_apart = is_number and self.peek().is_group(r"\|") and self.peek(1).is_symbol("^", "_")
        return is_apart or self.peek().is_symbol("/", *signs.TIMES) or self._at_operator()

    def _ends_product(self) -> bool:
        item = self.peek()
        return item.kind == "end" or (item.kind == "symbol" and item.text in _STOPS)

    def _at_operator(self) -> bool:
        item = self.peek()
        if item.kind == "name":
            is_starred = (self.peek(2).inside or [self.peek(2)])[0].is_symbol("*", r"\star", r"\ast")
            has_operand = self.peek(1).is_group("(", "[", r"\{") or (self.peek(1).is_symbol("_") and not is_starred)
            return item.text in signs.MOMENTS and (
                has_operand or item.text not in (r"\mathbf{E}", r"\boldsymbol{E}", r"\mathbb{V}", r"\mathsf{V}")
            )
        if item.is_symbol(*signs.ACCENTS):
            return self.peek(1).text == r"\mathbb{E}" and self.peek(2).kind != "end"
        return item.kind in ("function", "fold") or item.is_symbol(*signs.INTEGRALS)

    def factor(self) -> Node:
        start, item = self.position, self.peek()
        if item.kind == "function":
            return self._function()
        if item.kind == "fold":
            return self._fold()
        if item.is_symbol(*signs.INTEGRALS):
            return self._integral()
        if item.kind == "name" and self._at_operator() and self.peek(1).kind != "end" and self.peek(1).text != "+":
            return self._moment()
        if item.text in signs.ACCENTS and self._at_operator():
            return self._moment(self.take().text[1:]).at(self.node(start, "").span)
        return self._postfixed(start, self._primary())

    def _postfixed(self, start: int, node: Node) -> Node:
        while True:
            if self.peek().is_symbol("_", "^", "'"):
                node = self._scripted(start, node)
            elif self.peek().is_symbol("!"):
                self.take()
                if self.peek().is_symbol("!"):
                    raise Unread("`!!` is a double factorial")
                node = self.node(start, "function", node, text="factorial")
            elif self.peek().is_symbol(EVALUATED):
                self.take()
                node = self.node(start, "infix", node, *filter(None, self.scripts()), text="|")
            else:
                return node

    def _scripted(self, start: int, node: Node) -> Node:
        """The subscript binds first, whichever was typed first."""
        below = NOTHING
        above: list[Node] = []
        while self.peek().is_symbol("_", "^", "'"):
            mark = self.take()
            if mark.text == "_":
                below = self._subscript()
            elif mark.text == "^" and (pair := two_scripts(self.peek(), expression)):
                self.take()
                above += pair
            else:
                above.append(self.argument() if mark.text == "^" else Node("sign", r"\prime", (), mark.span))
        if below:
            node = self.node(start, "sub", node, below)
            if above and above[0].span and below.span and above[0].span < below.span:
                node = node.at(None)
            elif above and node.span and above[0].span:
                node = node.at((node.span[0], self._before_script(above[0].span[0])))
        for script in filter(None, above):
            node = self.node(start, "sup", node, script)
        return node

    def _subscript(self) -> Node:
        both = axes(self.peek(), expression)
        return Node("list", ",", both, self.take().span) if both else self.argument()

    def _before_script(self, position: int) -> int:
        return max(item.span[0] for item in self.items if item.is_symbol("^", "'") and item.span[0] <= position)

    def scripts(self) -> tuple[Node, Node]:
        found = {"_": NOTHING, "^": NOTHING}
        while self.peek().is_symbol("_", "^"):
            mark = self.take().text
            found[mark] = self.argument()
        return found["_"], found["^"]

    def argument(self) -> Node:
        """A group in braces, or one token."""
        item = self.take()
        if item.kind == "number" and len(item.text) > 1 and item.text.isascii():
            self.position -= 1
            self.items[self.position] = replace(item, text=item.text[1:], span=(item.span[0] + 1, item.span[1]))
            return Node("number", item.text[0], (), (item.span[0], item.span[0] + 1))
        if item.is_symbol(r"\frac", r"\sqrt"):
            self.position -= 1
            return self._primary()
        return _once(_argument, item)

    def _primary(self) -> Node:
        start, item = self.position, self.take()
        if item.kind == "number" and not (item.text.isascii() and len(item.text) <= LITERAL):
            raise Unread(f"a number has at most {LITERAL:,} digits, each from 0 to 9")
        if item.kind in ("number", "name"):
            return self.node(start, item.kind, text=item.text)
        if item.kind == "ref":
            return self.node(start, "reference", text=item.text)
        if item.kind == "group":
            return _once(_group, item)
        if item.kind != "symbol":
            raise Unread(f"the words `{item.text.strip()}` stand inside it")
        if item.text == r"\frac":
            return calculus.quotient(self.argument(), self.argument()).at(self.node(start, "").span)
        if item.text == r"\binom":
            return self.node(start, "function", self.argument(), self.argument(), text="binomial")
        if item.text == r"\sqrt":
            degree = expression(self.take().inside) if self.peek().is_group("[") else NOTHING
            radicand = self.argument()
            if degree:
                return self.node(start, "sup", radicand, make("div", Node("number", "1"), degree))
            return self.node(start, "function", radicand, text="sqrt")
        if item.text in signs.ACCENTS or item.text in signs.FONTS:
            is_stacked = self.peek().is_symbol(*signs.ACCENTS, *signs.FONTS)
            return accented(item.text, self._primary() if is_stacked else self.argument()).at(self.node(start, "").span)
        if item.text == r"\#" and self.peek().kind in ("name", "group"):
            return self.node(start, "abs", self.factor())
        if item.text == r"\neg":
            return self.node(start, "sup", self.factor(), Node("name", r"\mathrm{c}"))
        if item.text in signs.DOTS:
            return self.node(start, "dots")
        if item.text in (r"\infty", r"\nabla", r"\partial", r"\emptyset", r"\varnothing", r"\#"):
            return self.node(start, "sign", text=item.text)
        known = item.text in signs.SIGNS or not item.text.startswith("\\")
        raise Unread(f"`{item.text}` stands where an operand is due" if known else f"`{item.text}` is not known")

    def _operand(self, function: str, is_score: bool) -> Node:
        r"""What a function acts on: a bracket, or else the factors up to the next function, as in `\log 2x \sin y`.

        In a score, `\nabla \log p(x) f(x)`, it is the first call.
        """
        if self.peek().is_group("(", "[", r"\{") or (self.peek().is_group("{") and self.peek(1).text not in "^_"):
            return self._bracketed(function)
        if self._at_operator() and self.peek().text != "prod":
            return self.factor()
        start = self.position

        def ends() -> bool:
            item, taken = self.peek(), self.items[start : self.position]
            if self._at_operator():
                return not (function in reach.LOGARITHMS and reach.is_normalising(taken, item))
            is_differential = item.text in calculus.DIFFERENTIALS and self.peek(1).kind == "name"
            is_scored = is_score and any(each.is_group("(") for each in taken) and not item.is_symbol("/")
            is_apart = is_differential or is_scored or item.is_symbol(*signs.TIMES)
            return is_apart or reach.ends_argument(function, taken, item, self.peek(1))

        return self.signed() if self.peek().is_symbol("-") else self.product(ends)

    def _bracketed(self, operator: str) -> Node:
        """A bracket, with the script and the factors after it that the operator reaches."""
        start, found = self.position, [self._primary()]
        if self.peek().is_symbol("^", "_"):
            scripted = self._ahead(lambda: self._postfixed(start, found[0]))
            if reach.is_scripted_within(operator, scripted):
                found = [self._postfixed(start, found[0])]
        while not (self._ends_product() or self.peek().is_symbol("^", "_", "'", "/", *signs.TIMES)):
            if operator not in ("E", "trace") or not reach.continues_operand(
                operator, found[0], self._ahead(self.factor)
            ):
                break
            found.append(self.factor())
        return joined("mul", found)

    def _ahead(self, read: Callable[[], Node]) -> Node:
        """What would be read next."""
        position, found = self.position, list(self.items)
        try:
            return read()
        except Unread:
            return NOTHING
        finally:
            self.position, self.items = position, found

    def _averaged(self) -> Node:
        r"""The factors of a mean with no bracket: past `\frac1n`, and past `X` to `\log X`, up to the next mean."""
        start = self.position

        def ends() -> bool:
            if not self._at_operator():
                return False
            names, later = expression(self.items[start : self.position]).names, self._ahead(self.factor)
            is_weight = names <= reach.COUNTS and later.kind == "fold"
            return "moment" in later.kinds or (names.isdisjoint(later.names) and not is_weight)

        return self.factor() if self._at_operator() else self.product(ends)

    def _function(self) -> Node:
        start, function = self.position, self.take().text
        base, power = self.scripts()
        is_score = any(item.is_symbol(r"\nabla") for item in self.items[max(start - 3, 0) : start])
        operand = self._operand(function, is_score)
        if is_score and not power:
            operand, power = reach.without_transpose(operand)
        node = self.node(start, "function", operand, *filter(None, [base]), text=function)
        if power.kind == "group" and power.parts[0].kind in ("name", "number", "add"):
            raise Unread(f"`{function}` with a bracket above it may be iterated or differentiated")
        if power == make("neg", ONE) and function in _INVERSES:
            return self._postfixed(start, Node("function", _INVERSES[function], node.parts, node.span))
        if power.kind == "neg" and function not in reach.LOGARITHMS:
            raise Unread(f"`{function}` with a negative power may be an inverse or a reciprocal")
        return self._postfixed(start, self.node(start, "sup", node, power) if power else node)

    def _moment(self, mark: str = "") -> Node:
        """An accent or a prime marks another law, as a script does."""
        start, moment = self.position, signs.MOMENTS[self.take().text]
        while self.peek().is_symbol("'"):
            mark += self.take().text
        below, above = self.scripts()
        operand = self._bracketed(moment) if self.peek().is_group("(", "[", r"\{", "{") else self._averaged()
        power, above = (above, NOTHING) if above.kind == "div" or above.text == "2" else (NOTHING, above)
        law = make("list", below, above) if above else below
        law = make("list", *items(law), Node("words", rf"\text{{{mark}}}")) if mark else law
        node = self.node(start, "moment", law, NOTHING, operand, text=moment)
        return self._postfixed(start, self.node(start, "sup", make("group", node, text="[]"), power) if power else node)

    def _fold(self) -> Node:
        start, fold = self.position, self.take().text
        below, above = limits(*self.scripts())
        is_of_set = fold in ("sup", "inf") and self.peek().is_group(r"\{")
        if not below and (is_of_set or (fold in ("max", "min") and self.peek().is_group())):
            return self._postfixed(start, over_set(fold, self._primary()).at(self.node(start, "").span))
        bound = indices(below)
        bound |= {signs.unbolded(text) for text in bound}
        body = [self._summand(bound, fold)]
        while bound and (more := self._terms_that_need(bound, fold)):
            body += more
        return self.node(start, "fold", below, above, joined("add", body), text=fold)

    def _summand(self, bound: frozenset[str], fold: str) -> Node:
        r"""A product, up to where the index has had its last use before a sign, or is bound again.

        In `\prod_i p(x_i) p(\theta)` the bracket serves as such a sign.
        """
        start = self.position

        def ends() -> bool:
            ahead = int(self.peek().is_symbol("/", *signs.TIMES))
            is_closed = fold == "prod" and self.items[self.position - 1].is_group("(", "[") and bool(bound)
            is_closed &= self.items[self.position - 2].kind != "function"
            if not ahead and self.peek().kind != "fold" and not (is_closed and self._has_used(bound, start)):
                return False
            position, self.position = self.position, self.position + ahead
            try:
                return not bound & unbound(self.product()) and (bool(bound) or fold == "sum")
            finally:
                self.position = position

        return self.signed() if self.peek().is_symbol("-") else self._array_product(ends)

    def _has_used(self, bound: frozenset[str], start: int) -> bool:
        return not bound.isdisjoint(unbound(expression(self.items[start : self.position])))

    def _terms_that_need(self, bound: frozenset[str], fold: str) -> list[Node]:
        r"""In `\sum_i a_i - b_i` the sum runs past the minus, or else `i` would be free.

        It stops at another sum, which may have lost its index, while an extreme runs on. An optimiser takes every term.
        """
        position, found = self.position, []
        while self.peek().is_symbol("+", "-") and (self.peek(1).kind != "fold" or fold not in ("sum", "prod")):
            found.append(self.signed())
            is_objective = fold.startswith("arg") and all(node.text != fold for node in found[-1].walk())
            if is_objective or bound & unbound(found[-1]):
                return found
        self.position = position
        return []

    def _integral(self) -> Node:
        """One sign may serve for several differentials, if no other sign waits for them."""
        start, _ = self.position, self.take()
        while self.peek().is_symbol(*signs.DOTS) and self.peek(1).is_symbol(*signs.INTEGRALS):
            self.position += 2
        self.integrals += 1
        try:
            (below, above), integrand = self.scripts(), self._integrand()
        finally:
            self.integrals -= 1
        integral = calculus.integral(below, above, integrand)
        while not (self.integrals or above) and calculus.awaits_sign(integral):
            integral = calculus.integral(below, above, integral)
        return integral.at(self.node(start, "").span)

    def _integrand(self) -> Node:
        """The product after the sign, or the whole sum up to a differential that comes later."""
        position, found = self.position, [self.signed()]
        while not calculus.has_differential(found[-1]) and self.peek().is_symbol("+", "-"):
            found.append(self.signed())
        if len(found) > 1 and calculus.has_differential(found[-1]) and "integral" not in found[-1].kinds:
            return joined("add", found)
        self.position = position
        return self.signed()


def _once(read: Callable[[Item], Node], item: Item) -> Node:
    if read.__name__ not in item.trees:
        item.trees[read.__name__] = read(item)
    return item.trees[read.__name__]


def _argument(item: Item) -> Node:
    inside = spelt_out(item.inside) if item.is_group("{") else [item]
    if len(inside) == 1 and inside[0].kind in ("function", "fold"):
        return Node("name", rf"\mathrm{{{inside[0].text}}}", (), item.span)
    inside = inside[1:] if inside and inside[0].is_symbol(r"\forall") else inside
    if inside and all(part.is_symbol("'", *signs.SIGNS) for part in inside):
        return Node("sign", "".join(part.text for part in inside).replace("'", r"\prime"), (), item.span)
    return expression(with_open_ends(inside))


def _group(item: Item) -> Node:
    if item.text.startswith(r"\begin"):
        return table(item, expression)
    if item.text == "[" and (blocks := row_of_blocks(item, expression)):
        return blocks
    inside = expression(item.inside)
    if inside.kind in ("matrix", "cases") and item.text != "|":
        is_cases = item.text == r"\{" and item.closer == "." and inside.kind == "matrix"
        return table(replace(spelt_out(item.inside)[0], text="cases"), expression) if is_cases else inside.at(item.span)
    if item.text == "{" or (item.text == "." and item.closer in "|."):
        return inside if item.closer != "|" else Node("infix", "|", (inside,), item.span)
    if not inside:
        raise Unread("a bracket is empty")
    if {_ENCLOSURES.get(item.text), inside.kind} == {"abs", "norm"}:
        # Three bars make a norm of the author's own.
        return Node("sub", "", (make("norm", *inside.parts), Node("name", r"\mathrm{triple}")), item.span)
    if item.text == "|" and inside.kind == "abs":
        return Node("norm", "", inside.parts, item.span)
    kind = _ENCLOSURES.get(item.text, "group")
    return Node(kind, item.text + item.closer if kind == "group" else "", (inside,), item.span)
