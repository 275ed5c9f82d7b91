"""Syntax to trees, exactly as typed: names get their meanings, and each `let` is expanded without capture."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from mfproofs.language import arrays, calls, declarations, relations, sets
from mfproofs.language.ambiguity import refuse_ambiguous, refuse_square_expectation
from mfproofs.language.capture import refuse_parameter_of_law, without_capture
from mfproofs.language.definitions import Definition, Environment, Lets
from mfproofs.language.grammar import Syntax
from mfproofs.language.input_limits import DEPTH, DIGITS, NODES, TOO_DEEP, TOO_LARGE, TOO_MANY_DIGITS, Ceilings
from mfproofs.language.laws import Reader
from mfproofs.language.probability import MOMENTS
from mfproofs.language.relations import is_spectrum, is_statement
from mfproofs.language.source import Place
from mfproofs.terms.probability import Conditional
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import (
    FALSE,
    PI,
    TRUE,
    ZERO,
    Add,
    And,
    Array,
    Assignment,
    At,
    Const,
    Div,
    Expr,
    If,
    Loop,
    MatrixOp,
    Moment,
    Mul,
    Multiset,
    Named,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Sym,
)

CONSTANTS = {"pi": PI, "E": Const("E"), "EulerGamma": Const("EulerGamma"), "True": TRUE, "False": FALSE}


class Builder:
    """Builds the trees of one problem, and remembers where each was first typed.

    - `arrays`: the names that are declared as arrays or as random, which hide a constant of the same name.
    - `reserved`: the names that no bound index may have, because a later pass would confuse the two.
    - `spoken`: every name in the input.
    - `read`: reads the formulas in the table of laws.
    - `assumed`: the names that an assumption mentions.
    - `laws`: the names that the law of each random variable uses.
    - `functions`: the declaration of each unknown function and convex set.
    - `sets`: the start and the stop of the range in which each set of indices lies.
    - `declared`: the shapes and laws read so far.
    """

    def __init__(self, lets: Lets, arrays: set[str], reserved: set[str], spoken: set[str], read: Reader) -> None:
        self.read = read
        self.lets, self.arrays, self.reserved, self.spoken = lets, arrays, reserved, spoken
        self.assumed: set[str] = set()
        self.densities: set[str] = set()
        self.laws: dict[str, set[str]] = {}
        self.functions: dict[str, Syntax] = {}
        self.sets: dict[str, tuple[Expr, Expr]] = {}
        self.declared = Problem(TRUE)
        self.places: dict[Expr, Place] = {}
        self._uses: dict[tuple[Definition, tuple[Expr, ...]], Expr] = {}
        self._ceilings = Ceilings()
        self._depth = self._steps = 0

    def build(self, syntax: Syntax, scope: Environment) -> Expr:
        self._steps += 1
        if self._depth >= DEPTH or self._steps > NODES:
            raise syntax.place.error(TOO_DEEP if self._depth >= DEPTH else TOO_LARGE)
        self._depth += 1
        try:
            node = self._node(syntax, scope)
        finally:
            self._depth -= 1
        refuse_ambiguous(syntax, node, self.declared)
        if node not in self.places:
            self.places[node] = syntax.place
            self._ceilings.check(node, syntax.place)
        return node

    def value(self, syntax: Syntax, scope: Environment) -> Expr:
        """A number or an array."""
        node = self.build(syntax, scope)
        relations.require_value(node, syntax)
        return node

    def values(self, parts: Iterable[Syntax], scope: Environment) -> tuple[Expr, ...]:
        return tuple([self.value(part, scope) for part in parts])

    def statement(self, syntax: Syntax, scope: Environment) -> Expr:
        node = self.build(syntax, scope)
        if not is_statement(node):
            raise syntax.place.error(f"a statement is needed here, such as `{syntax.place.text} > 0`.")
        return node

    def place(self, node: Expr) -> Place | None:
        """Where `node` was first typed, or else the first of its parts that was."""
        return next((self.places[part] for part in node.walk() if part in self.places), None)

    def _node(self, syntax: Syntax, scope: Environment) -> Expr:
        parts = syntax.parts
        match syntax.kind:
            case "name":
                return self._name(syntax, scope)
            case "number":
                return _number(syntax)
            case "sum":
                return Add(self.values(parts, scope))
            case "product":
                return Mul(self.values(parts, scope))
            case "minus" | "negative":
                operand = self.value(parts[0], scope)
                is_literal = syntax.kind == "negative" and isinstance(operand, Num) and operand.value > 0
                return -operand if is_literal else Neg(operand)
            case "/":
                return Div(*self.values(parts, scope))
            case "**":
                return Pow(*self.values(parts, scope))
            case "@" | "T":
                return MatrixOp("matmul" if syntax.kind == "@" else "transpose", self.values(parts, scope))
            case "index" if any(part.kind == "slice" for part in parts):
                return arrays.sliced(self, syntax, scope)
            case "items":
                return arrays.listed(self, syntax, scope)
            case "index":
                return self._entry(syntax, scope)
            case "call" | "apply" if syntax.kind == "apply" or syntax.text in self.functions:
                return declarations.application(self, syntax, scope)
            case "relation" if declarations.is_declaration(syntax):
                return declarations.declaration(self, syntax)
            case "call":
                definition = self.lets.visible(f"{syntax.text}()", scope)
                return self._call(definition, syntax, parts, scope) if definition else calls.build(self, syntax, scope)
            case "relation":
                return relations.build(self, syntax, scope)
            case "and" | "or":
                return (And if syntax.kind == "and" else Or)(tuple([self.statement(part, scope) for part in parts]))
            case "not":
                return Not(self.statement(parts[0], scope))
            case "cases":
                return self._cases(syntax, scope)
            case "multiset":
                return Multiset(self.values(parts[::2], scope), self.values(parts[1::2], scope))
            case "list":
                return self._array(syntax, scope)
        raise syntax.place.error(_MISPLACED[syntax.kind])

    def _name(self, syntax: Syntax, scope: Environment) -> Expr:
        name = syntax.text
        if name in scope.values:
            return scope.values[name]
        definition = self.lets.visible(name, scope)
        if definition and not definition.brackets:
            return self.use(definition, ())
        if name in CONSTANTS and name not in self.arrays and name not in self.functions:
            return CONSTANTS[name]
        if definition:
            raise syntax.place.error(f"`{name}` is defined entry by entry. Write `{definition.head.place.text}`.")
        return self._free(syntax)

    def _free(self, syntax: Syntax) -> Sym:
        if syntax.text in self.functions:
            raise syntax.place.error(declarations.misuse(self, syntax.text))
        if syntax.text in self.lets.by_key:
            raise syntax.place.error(f"`{syntax.text}` is not defined yet. A `let` may use only those before it.")
        return Sym(syntax.text)

    def _entry(self, syntax: Syntax, scope: Environment) -> Expr:
        array, *indices = syntax.parts
        definition = self.lets.visible(array.text, scope)
        if array.text in MOMENTS and not definition and array.text not in self.declared.shapes:
            refuse_square_expectation(syntax, self.declared)
        if array.kind != "name" or (array.text in scope.values and array.text not in scope.indices):
            base = self.value(array, scope)
        elif definition is None:
            base = self._free(array)
        else:
            count = len(definition.parameters)
            base, indices = self._call(definition, syntax, indices[:count], scope), indices[count:]
            relations.require_value(base, array)
        return calls.entry(base, self.values(indices, scope))

    def _cases(self, syntax: Syntax, scope: Environment) -> Expr:
        then, test = self.build(syntax.parts[0], scope), self.statement(syntax.parts[1], scope)
        if is_statement(then):
            otherwise = self.build(syntax.parts[2], scope)
            if not is_statement(otherwise):
                raise syntax.place.error("`if` binds more loosely than a relation. Write `y == (a if c else b)`.")
            return Or((And((test, then)), And((Not(test), otherwise))))
        relations.require_value(then, syntax.parts[0])
        otherwise = self.build(syntax.parts[2], scope)
        if is_statement(otherwise):
            raise syntax.place.error("`if` binds more loosely than a relation. Write `(a if c else b) == y`.")
        relations.require_value(otherwise, syntax.parts[2])
        return If(test, then, otherwise)

    def _array(self, syntax: Syntax, scope: Environment) -> Expr:
        loops, inner = self.loops(syntax, scope)
        if len(loops) > 1 or loops[0].where is not TRUE or loops[0].start is not ZERO:
            raise syntax.place.error("an array is written `[f for i in range(n)]`, with one list to each axis.")
        body = self.value(syntax.parts[0], inner)
        if isinstance(body, Array):
            if any(loops[0].index.name in loop.stop.free for loop in body.loops):
                raise syntax.place.error("the rows of an array have one length.")
            return Array(loops + body.loops, body.body)
        return Array(loops, body)

    def loops(self, generator: Syntax, scope: Environment) -> tuple[tuple[Loop, ...], Environment]:
        """The loops of a generator, and the scope of its body."""
        names = frozenset().union(*(part.free for part in generator.parts))
        loops = []
        for loop in generator.parts[1:]:
            subset = sets.named(self, loop.parts[0], scope)
            start, stop = self.sets[subset.name] if subset else relations.bounds(self, loop.parts[0], scope)
            index = self.index(loop.text, names, scope)
            scope = scope.with_index(loop.text, index)
            tests = tuple([self.statement(test, scope) for test in loop.parts[1:]])
            tests = (sets.is_marked(self, index, subset), *tests) if subset else tests
            loops.append(Loop(index, start, stop, tests[0] if len(tests) == 1 else And(tests)))
        return tuple(loops), scope

    def index(self, name: str, inside: frozenset[str], scope: Environment) -> Sym:
        """The variable that binds `name` over syntax with the names `inside`: itself, unless that would capture."""
        taken = self.reserved | self.lets.brought_in(inside - {name}, scope)
        return fresh(name, taken | self.spoken) if name in taken else Sym(name)

    def own_parameters(self, definition: Definition) -> tuple[Sym, ...]:
        """Variables for a definition's parameters, which differ from the other free names of its body."""
        taken = self.lets.brought_in(definition.body.free - set(definition.parameters), Environment(within=definition))
        variables = []
        for name in definition.parameters:
            variables.append(fresh(name, taken | self.spoken) if name in taken else Sym(name))
            taken.add(variables[-1].name)
        return tuple(variables)

    def _call(self, definition: Definition, syntax: Syntax, parts: Iterable[Syntax], scope: Environment) -> Expr:
        args = self.values(parts, scope)
        if len(args) != len(definition.parameters):
            raise syntax.place.error(f"this does not match its definition, `{definition.head.place.text}`.")
        return self.use(definition, args)

    def use(self, definition: Definition, args: tuple[Expr, ...]) -> Expr:
        """A use of a definition. One that names a statement leaves no trace of its name."""
        if (definition, args) not in self._uses:
            expand = partial(self._expand, definition)
            body = without_capture(definition, args, expand, self.assumed | self.reserved, self.spoken)
            if not body.kinds.isdisjoint((Moment, Conditional)):
                refuse_parameter_of_law(definition, args, body, self.laws)
            is_plain = is_statement(body) or is_spectrum(body)
            self._uses[definition, args] = body if is_plain else Named(definition.name, definition.brackets, args, body)
        return self._uses[definition, args]

    def _expand(self, definition: Definition, args: tuple[Expr, ...]) -> Expr:
        scope = Environment(dict(zip(definition.parameters, args, strict=True)), within=definition)
        held: list[tuple[Sym, Expr]] = []
        for parameter, use in definition.moving.items():
            value, others = scope.values[parameter], definition.body.free - {parameter}
            mentioned = others - scope.values.keys() | self.lets.brought_in(others, scope)
            # A whole array that nothing else in the body mentions can itself be the variable.
            if use == "diff" and isinstance(value, Sym) and value.name in self.declared.shapes.keys() - mentioned:
                continue
            variable = fresh(parameter, self.spoken.union(*(known.free for known in (*args, *scope.values.values()))))
            held.append((variable, value))
            scope = replace(scope, values={**scope.values, parameter: variable})
        body = self.build(definition.body, scope)
        if held:
            relations.require_value(body, definition.body)
        for variable, value in held:
            body = At((Assignment(variable, value),), body)
        return body


_MISPLACED = {
    "oo": "`oo` is no number. It is only the point or value of a limit or an order, or ends a range or an integral.",
    "string": 'quotation marks are used only for the side of a limit: `limit(f, x, 0, "+")`.',
    "tuple": "a list in brackets has no value. Write an interval as `0 < x < 1`, and a decimal with a point.",
    "slice": "a slice stands only among the indices of an array, as in `x[a:b]`.",
    "generator": "a loop belongs directly inside `sum`, `prod`, `max`, `min`, `all` or `any`.",
}


def _number(syntax: Syntax) -> Expr:
    text = syntax.text
    if text.isdigit():
        return Num(Fraction(int(text)))
    if abs(int(text.lower().partition("e")[2] or 0)) > DIGITS:
        raise syntax.place.error(TOO_MANY_DIGITS)
    return Named(text, "", (), Num(Fraction(text)))
