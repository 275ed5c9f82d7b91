"""Trees as claim language, with no more brackets than are needed. The text reads back to the same meaning.

>>> x = Sym("x")
>>> to_text(1 - 2 * x + x**2 / 2 >= -(x + 1))
'1 - 2*x + x**2/2 >= -(x + 1)'
"""

from collections.abc import Iterable
from itertools import pairwise

from mfproofs.language.array_text import array_text
from mfproofs.language.display import (
    as_membership,
    digits,
    domain_of,
    keyed,
    readable_names,
    set_of,
    without_coefficient,
)
from mfproofs.language.function_text import as_whole, declared_head, declared_type
from mfproofs.language.grammar import AND, ATOM, CASES, NOT, OR, POWER, PRODUCT, RELATION, SIGN, SUM
from mfproofs.language.probability_text import as_typed, is_indicator, probability_text
from mfproofs.terms.analysis import Exists, Extreme, Integral, Interval, Optimiser, Product, Space, Tail
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.functionals import Applied, Derivative, Differentiable, Projection, Property, Reference
from mfproofs.terms.laws import Draw, Drawn, NamedLaw
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import (
    OO,
    TRUE,
    ZERO,
    Add,
    And,
    Array,
    Assignment,
    At,
    Binding,
    Call,
    Chain,
    Const,
    Diff,
    Div,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Given,
    If,
    Index,
    Lambda,
    Limit,
    Loop,
    MatrixOp,
    Member,
    Moment,
    Mul,
    Multiset,
    Named,
    Neg,
    Not,
    Num,
    Or,
    Order,
    Pow,
    Rel,
    Sym,
    Variable,
    all_of,
)


def to_text(expr: Expr) -> str:
    return _Writer(expr).text(expr)


class _Writer:
    """Each form is written as its text, with how tightly that text binds."""

    def __init__(self, root: Expr) -> None:
        self._names = readable_names(root)
        self._written: dict[Expr, tuple[str, int]] = {}

    def text(self, node: Expr, least: int = CASES) -> str:
        """The text of `node`, in brackets if it binds more loosely than `least`."""
        text, binding = self._form(node)
        return text if binding >= least else f"({text})"

    def _form(self, node: Expr) -> tuple[str, int]:
        node = as_typed(node)
        if node not in self._written:
            self._written[node] = self._arithmetic(node) or self._statement(node) or (self._atom(node), ATOM)
        return self._written[node]

    def _listed(self, nodes: Iterable[Expr]) -> str:
        return ", ".join([self.text(node) for node in nodes])

    def _arithmetic(self, node: Expr) -> tuple[str, int] | None:
        match node:
            case Num(value) if value.denominator != 1:
                return f"{digits(value.numerator)}/{digits(value.denominator)}", PRODUCT
            case Num(value):
                return digits(value.numerator), SIGN if value < 0 else ATOM
            case Add(terms):
                return self.text(terms[0], SUM) + "".join([self._term(term) for term in terms[1:]]), SUM
            case Neg(operand):
                return f"-{self._unsigned(operand)}", PRODUCT if self._form(operand)[1] == PRODUCT else SIGN
            case Mul():
                return self._product(node)
            case Div(numerator, denominator):
                return f"{self.text(numerator, PRODUCT)}/{self.text(denominator, POWER)}", PRODUCT
            case Pow(base, exponent):
                return f"{self.text(base, ATOM)}**{self.text(exponent, ATOM)}", POWER
            case MatrixOp("matmul", (left, right)):
                return f"{self.text(left, PRODUCT)} @ {self.text(right, POWER)}", PRODUCT
            case If(test, then, otherwise) if not is_indicator(node):
                return f"{self.text(then, OR)} if {self.text(test, OR)} else {self.text(otherwise)}", CASES
            case Given(condition, body):
                return f"{self.text(body, OR)} if {self.text(condition, OR)} else 0/0", CASES
        return None

    def _unsigned(self, node: Expr) -> str:
        text = self.text(node, PRODUCT)
        return f"({text})" if text.startswith("-") else text

    def _term(self, term: Expr) -> str:
        text = self.text(term, PRODUCT)
        return f" - {text[1:]}" if text.startswith("-") else f" + {text}"

    def _product(self, node: Mul) -> tuple[str, int]:
        if plain := without_coefficient(node):
            return self._form(plain)
        first, *others = node.factors
        texts = [self.text(first, POWER if isinstance(first, MatrixOp) else PRODUCT)]
        for factor in others:
            # `a*(x @ y)` is not `a*x @ y` when `a` is an array, and `a*1/x` is hard to read.
            is_apart = MatrixOp in factor.kinds or self._form(factor)[0][0] in "-0123456789"
            texts.append(self.text(factor, POWER if is_apart else PRODUCT))
        return "*".join(texts), PRODUCT

    def _statement(self, node: Expr) -> tuple[str, int] | None:
        match node:
            case And() | Rel() if pair := as_membership(node):
                return f"{self.text(pair[0], SUM)} in {self.text(pair[1])}", RELATION
            case UpToConstant(op, left, right, varying):
                constant = f"const({self._listed(varying)})"
                side = f"{self.text(right, SUM)} + {constant}" if op == "+" else f"{constant}*{self._unsigned(right)}"
                return f"{self.text(left, SUM)} == {constant if op == '+' and right is ZERO else side}", RELATION
            case Rel(op, left, right):
                return f"{self.text(left, SUM)} {op} {self.text(right, SUM)}", RELATION
            case Chain(links) if all(a.right is b.left for a, b in pairwise(links)):
                rest = "".join(f" {link.op} {self.text(link.right, SUM)}" for link in links)
                return self.text(links[0].left, SUM) + rest, RELATION
            case And(()) | Or(()):
                return str(node is TRUE), ATOM
            case And(parts) | Chain(parts):
                return " and ".join([self.text(part, AND) for part in parts]), AND
            case Or(parts):
                return " or ".join([self.text(part, OR) for part in parts]), OR
            case Member(FunctionSymbol(), "functions"):
                kind = declared_type(node)
                spaces = [*map(self._reals, kind.domains), *([f"to={self._reals(kind.value)}"] if kind.value else [])]
                return f"{self.text(declared_head(node))} in functions({', '.join(spaces)})", RELATION
            case Property("member", (region,), _, (point,)):
                return f"{self.text(as_whole(point), SUM)} in {self.text(as_whole(region))}", RELATION
            case Property("convex_set", (region,), sizes):
                return f"{self.text(as_whole(region))} in convex_sets({self._listed(sizes)})", RELATION
            case Member(element):
                return f"{self.text(element, SUM)} in {self._space(node)}", RELATION
            case Not(Member(element) as member):
                return f"{self.text(element, SUM)} not in {self._space(member)}", RELATION
            case Not(Fold("all", loops, Not(body))):
                return f"any({self.text(body)} {self._loops(loops)})", ATOM
            case Not(ForAll(variables, Not(body))):
                return f"any({self.text(body)} {self._loops(variables)})", ATOM
            case ForAll(variables, body):
                return f"all({self.text(body)} {self._loops(variables)})", ATOM
            case Not(operand):
                return f"not {self.text(operand, NOT)}", NOT
            case Order(kind, left, main, bound, variable, point):
                known = "" if main is ZERO else f"{self.text(main, SUM)} + "
                rest = f"{kind}({self.text(bound)}, ({self._listed((variable, point))}))"
                return f"{self.text(left, SUM)} == {known}{rest}", RELATION
        return None

    def _space(self, member: Member) -> str:
        if member.space == "subsets":
            return f"subsets({self._range(*member.args)})"
        if member.space == "range":
            return self._range(*member.args)
        return f"{member.space}({self._listed(member.args)})" if member.args else member.space

    def _reals(self, shape: Shape) -> str:
        return f"reals({self._listed(shape)})" if shape else "reals"

    def _wholes(self, *arguments: Expr) -> str:
        return self._listed(map(as_whole, arguments))

    def _functional(self, node: Expr) -> str:
        match node:
            case Reference(symbol, members):
                return f"{symbol.name}[{self._listed(members)}]" if members else symbol.name
            case Applied(symbol, members, args):
                return f"{self.text(Reference(symbol, members))}({self._listed(args)})"
            case Derivative(Num(1 | 2 as times), function, point):
                return f"{'grad' if times == 1 else 'hessian'}({self._wholes(function, point)})"
            case Derivative(times, function, point):
                return f"derivative({self._wholes(function, point, times)})"
            case Differentiable(Derivative(Num(1), function, point)):
                return f"differentiable({self._wholes(function)}, at={self._wholes(point)})"
            case Differentiable(term):
                return f"exists({self.text(term)})"
            case Projection(region, point):
                return f"project({self._wholes(point, region)})"
            case Property(name, (function, *regions), _, args):
                return f"{name}({self._wholes(function, *args)}{''.join(f', on={self._wholes(C)}' for C in regions)})"
        raise TypeError(f"{type(node).__name__} has no text")

    def _range(self, start: Expr, stop: Expr) -> str:
        return f"range({self._listed((stop,) if start is ZERO else (start, stop))})"

    def _loops(self, loops: Iterable[Binding]) -> str:
        return " ".join([self.text(loop) for loop in loops])

    def _loop(self, index: Sym, domain: str, where: Expr) -> str:
        return f"for {self.text(index)} in {domain}" + ("" if where is TRUE else f" if {self.text(where, OR)}")

    def _analytic(self, node: Expr) -> str:
        match node:
            case Integral((Interval() as interval,), body):
                return f"integral({self._listed((body, *interval.children))})"
            case Integral((Space(x, size),), body):
                return f"integral({self._listed((body, x))}, reals({self.text(size)}))"
            case Integral((Tail(index, start, where),), body):
                return f"sum({self.text(body)} {self._loop(index, self._range(start, OO), where)})"
            case Product((Tail(index, start, where),), body):
                return f"prod({self.text(body)} {self._loop(index, self._range(start, OO), where)})"
            case Extreme(kind) | Optimiser(kind):
                return f"{kind}({self.text(node.body)} {self._loops(node.objective.variables)})"
            case Exists(term):
                return f"exists({self.text(term)})"
        raise TypeError(f"{type(node).__name__} has no text")

    def _atom(self, node: Expr) -> str:
        match node:
            case _ if text := probability_text(node, self.text):
                return text
            case Sym(name) | Const(name):
                return self._names.get(name, name)
            case Named(name, ""):
                return name
            case Named(name, brackets, args):
                return f"{name}{brackets[:1]}{self._listed(args)}{brackets[1:]}"
            case Index(FunctionSymbol(name), arguments):
                return f"{name}({self._wholes(*arguments)})"
            case Reference() | Applied() | Derivative() | Differentiable() | Projection() | Property():
                return self._functional(node)
            case Variable(index, And((Member(one, "integers"), Rel(">=", other, start), *tests))) if (
                one is other is index and index.name not in start.free
            ):
                return self._loop(index, self._range(start, OO), all_of(tests))
            case Variable(index):
                domain, where = domain_of(node)
                return self._loop(index, self._space(domain) if domain else "reals", where)
            case Integral() | Product() | Extreme() | Optimiser() | Exists():
                return self._analytic(node)
            case Drawn((Draw(index, law),), body):
                return f"{self.text(body)} {self._loop(index, self.text(law), TRUE)}"
            case NamedLaw(called, keyword, arguments):
                return f"{called}({', '.join(keyed(keyword, [self.text(each) for each in arguments]))})"
            case Lambda(variables, body):
                return f"({self._listed(variable.index for variable in variables)} -> {self.text(body)})"
            case Index(base, indices):
                return f"{self.text(base, ATOM)}[{self._listed(indices)}]"
            case MatrixOp():
                return array_text(node, self.text)
            case Call(name, args) | Moment(name, args):
                return f"{name}({self._listed(args)})"
            case Loop(index) if found := set_of(node):
                return self._loop(index, self.text(found[0]), found[1])
            case Loop(index, start, stop, where):
                return self._loop(index, self._range(start, stop), where)
            case Fold(kind, loops, body):
                return f"{kind}({self.text(body)} {self._loops(loops)})"
            case Array(loops, body):
                return "[" * len(loops) + self.text(body) + "".join(f" {self.text(loop)}]" for loop in reversed(loops))
            case Multiset(values, counts):
                pairs = (f"{self.text(value)}: {self.text(count)}" for value, count in zip(values, counts, strict=True))
                return f"{{{', '.join(pairs)}}}"
            case Diff(Diff() as inner, variable):
                return f"{self.text(inner)[:-1]}, {self.text(variable)})"
            case Diff():
                return f"diff({self._listed(node.children)})"
            case At((Assignment(variable, value),), body):
                return f"at({self._listed((body, variable, value))})"
            case Limit(side=side):
                return f"limit({self._listed(node.children)}" + (")" if side == "both" else f', "{side}")')
        raise TypeError(f"{type(node).__name__} has no text")
