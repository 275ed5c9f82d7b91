"""From the tree as typed to the tree that the provers work on.

A lowered tree has only numbers, entries, functions, choices and folds. An array is written by its entries, and stands
whole only under `inv`, `det` and a claim of definiteness. Where a form was replaced by a formula that is valid only
under a condition, the condition stays with it in a `Given` node.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("x @ x >= 0", assume="x in reals(n)")
>>> from mfproofs.side_conditions.scopes import scope_of
>>> to_text(lowered(problem.claim, problem, scope_of(problem.inferred)))
'sum(x[k]*x[k] for k in range(n)) >= 0'
"""

from dataclasses import replace
from typing import Literal, cast

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra import outcomes
from mfproofs.kernel.algebra.array_lowering import ArrayLowering, Indices
from mfproofs.kernel.algebra.array_statements import PROPERTIES, has_spectrum
from mfproofs.kernel.algebra.chain_rule import Outer
from mfproofs.kernel.algebra.chain_rule import outer as outer_derivative
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions, given
from mfproofs.kernel.algebra.densities import bayes, exactly
from mfproofs.kernel.algebra.existence import is_taken_to_exist, still_to_show
from mfproofs.kernel.algebra.matrices import by_cofactors
from mfproofs.language.properties import is_plain_derivative, is_stated_by_meaning, meaning
from mfproofs.language.random_variables import law_shown
from mfproofs.language.reader import read
from mfproofs.language.relations import is_statement
from mfproofs.language.shapes import SPACES, Shapes, scoped
from mfproofs.terms.analysis import Exists, Extreme, Integral, Optimiser, Product
from mfproofs.terms.entries import (
    at,
    axes,
    free_in,
    indices_of,
    over,
    size_of,
    tabulated,
    within,
    written_out,
)
from mfproofs.terms.functionals import Applied, Derivative, Differentiable, Projection, Property, Reference, section
from mfproofs.terms.functions import exp, log
from mfproofs.terms.laws import Distribution, Drawn, UnderLaws
from mfproofs.terms.probability import OUTCOME, Conditional, Dependence, RandomSymbol, surely
from mfproofs.terms.problem import Problem, RandomVariable, Shape
from mfproofs.terms.substitution import fresh, rebind, substitute
from mfproofs.terms.tree import (
    OO,
    TRUE,
    UNDEFINED,
    Add,
    And,
    Array,
    At,
    Binder,
    Chain,
    Diff,
    Div,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Given,
    If,
    Index,
    Limit,
    MatrixOp,
    Member,
    Moment,
    Mul,
    Multiset,
    Named,
    Neg,
    Num,
    Order,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    conjuncts,
    eq,
    for_all,
    implies,
    is_equation,
    mul,
    whole,
)


def lowered(expr: Expr, problem: Problem, context: Context, is_assumed: bool = False) -> Expr:
    """A statement or a number, lowered in the context of the inferred facts. An array becomes an `Array`.

    A random statement is said of every outcome.
    """
    lowering = Lowering(problem, context)
    outcomes.refuse_uncountable(expr, is_assumed)
    if problem.is_random(expr) and is_statement(expr):
        return all_of(surely(lowering.entry(part)) for part in (expr.parts if isinstance(expr, And) else (expr,)))
    return lowering.claim() if expr is problem.claim and Multiset in expr.kinds else lowering.whole(expr)


def assumed(statement: Expr, problem: Problem, context: Context) -> Expr:
    """A lowered statement, with no `Given`, that holds wherever the typed one is defined and holds."""
    lower = lowered(statement, problem, context, is_assumed=True)
    is_exact = outcomes.is_exact(statement, problem)
    if not problem.has_outcomes:
        return bare(lower) if is_exact else implies(conditions(lower), bare(lower))
    existence = (part for part in conjuncts(conditions(lower)) if Exists in part.kinds)
    return implies(TRUE if is_exact else still_to_show(conditions(lower), problem), all_of((*existence, bare(lower))))


class Lowering(ArrayLowering):
    """The lowered entries of one problem's trees.

    The context confirms statements that hold at all values of the parameters. Such a condition on a law, as that a
    softmax adds up to 1, is left out, since an equation among the conditions would forbid taking derivatives.
    """

    def __init__(self, problem: Problem, context: Context) -> None:
        self.problem, self._context = problem, context
        self._shapes = Shapes(problem)
        self._done: dict[tuple[Expr, Indices], Expr] = {}

    def laws(self, tree: Expr) -> tuple[Distribution, ...]:
        """The laws that a moment is taken under, in order. Raises `Unsupported` if one of them is not known."""
        if drawn := _drawn(tree):
            [draw] = drawn.draws
            return (self._law(draw.index.name, law_shown(draw.law, self._shapes, read).variable(())),)
        if (names := self.problem.ancestors(tree.free)) & self.problem.unknowns or Conditional in tree.kinds:
            raise Unsupported("no formula gives a mean under a law that is unknown or conditional")
        laws = (self._law(name, variable) for name, variable in self.problem.random.items() if name in names)
        return tuple(cast(Distribution, outcomes.without_outcome(law)) for law in laws)

    def shape(self, node: Expr) -> Shape:
        """The lowered sizes. One that is not plainly a size is given only where it is not negative."""
        sizes = map(self.entry, self._shapes.of(node))
        inferred = self.problem.inferred
        return tuple(s if isinstance(s, Num) or s is OO or (s >= 1) in inferred else given(s >= 0, s) for s in sizes)

    def integrands(self, moment: Moment, indices: Indices) -> list[Expr]:
        """The trees whose means make up a moment. That of an entropy stands for the validity of its law."""
        if drawn := _drawn(moment):
            inner = Lowering(scoped(self.problem, drawn.draws[0]), self._context)
            body = drawn.body if moment.kind == "entropy" else inner.entry(drawn.body, *indices)
            return [body * body, body, body] if moment.kind == "Var" else [body]
        if moment.kind == "entropy":
            return [outcomes.without_outcome(self._variable(moment.args[0]))]
        first, last = (outcomes.without_outcome(self.entry(moment.args[k], *indices)) for k in (0, -1))
        return [first] if moment.kind == "E" else [first * last, first, last]

    def claim(self) -> Expr:
        """The claim, in which alone a spectrum may be stated, since that brings in a variable of its own."""
        claim = self.problem.claim
        parts = claim.parts if isinstance(claim, And) else (claim,)
        return all_of(self._spectrum(part) if Multiset in part.kinds else self.entry(part) for part in parts)

    def whole(self, node: Expr) -> Expr:
        return self.array(node) if self.shape(node) else self.entry(node)

    def array(self, node: Expr) -> Array:
        return tabulated(self.shape(node), lambda *indices: self.entry(node, *indices), [node])

    def entry(self, node: Expr, *indices: Expr) -> Expr:
        """The entry at lowered indices, which are taken to be in range. A number is the same at all indices."""
        key = node, indices if indices and self.shape(node) else ()
        if key not in self._done:
            self._done[key] = self._lower(*key)
        return self._done[key]

    def _lower(self, node: Expr, indices: Indices) -> Expr:
        if isinstance(node, (Index, MatrixOp, Diff, At, Moment, Conditional, Dependence, Integral, Extreme, Optimiser)):
            _refuse_limits(node)
        if isinstance(node, (Diff, Limit, Order)) and self.problem.has_outcomes:
            outcomes.refuse_moving_law(node, self.whole, self.problem)
        is_explicit = FunctionSymbol not in node.kinds
        match node:
            case Named(name, body=body):
                return self.entry(self._context.evaluated(node) if name.isidentifier() else body, *indices)
            case Member(FunctionSymbol() as symbol, "convex_sets", sizes):
                return Property("convex_set", (section(symbol, (), ()),), tuple(map(self.entry, sizes)), ())
            case If(test, then, otherwise) if otherwise is UNDEFINED:
                return given(self.entry(test), self.entry(then, *indices))
            case Member(FunctionSymbol()):
                return TRUE
            case Index(FunctionSymbol() as symbol, arguments):
                return Index(symbol, tuple(map(self.whole, arguments)))
            case Applied() | Derivative() | Differentiable() | Projection() | Property():
                return self._functional(node, indices)
            case Sym():
                return self._read(node, indices)
            case Index():
                return self._indexed(node, indices)
            case Fold(kind, loops, body):
                if (taken := free_in(*indices)) & {loop.index.name for loop in loops}:
                    loops, body = rebind(loops, body, taken, stems=("_k",))
                return Fold(kind, loops, body).map(lambda child: self.entry(child, *indices))
            case ForAll() | Integral() | Extreme():
                return self._bound(node, indices)
            case Product() if not self.problem.unknowns.isdisjoint(node.free):
                raise Unsupported("no rule reads an infinite product of unknown factors")
            case Product(measures, body):
                logarithm = self.entry(Integral(measures, log(body)), *indices)
                return Given(conditions(logarithm), exp(logarithm))
            case Optimiser():
                lower = cast(Optimiser, self._bound(node, ()))
                lower = lower.rebuilt((*lower.variables, *axes(self.shape(node), lower.children)), lower.body)
                return Index(lower, indices) if indices else lower
            case Array(loops):
                positions = (loop.start + index for loop, index in zip(loops, indices, strict=False))
                return self.entry(at(node, *positions), *indices[len(loops) :])
            case Pow(MatrixOp("norm", (operand,)), Num(power)) if power > 0 and power % 2 == 0:
                return self._squared_norm(operand) ** (power / 2)
            case MatrixOp():
                return self._operation(node, indices)
            case Diff(body, Sym(name)) if is_plain_derivative(node, self.problem):
                return cast(Outer, outer_derivative(self.entry(body), name)).derivative
            case Diff(Diff(_, x) as first, variable) if x is variable and not self.shape(x) and is_explicit:
                # Along one line, analytic pieces meet only at isolated points: so the first derivative holds nearby.
                formula = self.entry(first, *indices)
                return Given(conditions(formula), self._derivative(bare(formula), self.entry(variable)))
            case Diff(body, variable):
                rank = len(self.shape(body))
                variable = self.entry(variable, *indices[rank:])
                function = _small_determinants_opened(self.entry(body, *indices[:rank]))
                return Given(conditions(variable), self._derivative(function, variable))
            case At():
                return self._called(node, indices)
            case Moment(kind, (Drawn(draws, body) as drawn,)) if draws[0].index.name in free_in(drawn, *indices):
                return self.entry(Moment(kind, (drawn.rebuilt(*rebind(draws, body, free_in(*indices))),)), *indices)
            case Moment("entropy"):
                return self._under_laws("entropy", self.laws(node), *self.integrands(node, indices))
            case Moment() | Conditional():
                return self._moment(node, indices)
            case Dependence():
                return outcomes.dependence(node, self.whole)
            case Limit(variable=variable) if indices and variable.name in free_in(*indices, *self.shape(node)):
                raise Unsupported("the shape of an array may not vary on the way to its limit")
            case Rel(op, left, right):
                shape = self.shape(left) or self.shape(right)
                return over("all", shape, lambda *ks: Rel(op, self.entry(left, *ks), self.entry(right, *ks)), [node])
            case Chain(links) if not all(isinstance(self.entry(link), Rel) for link in links):
                parts = tuple(map(self.entry, links))
                return Given(all_of(map(conditions, parts)), And(parts))
            case Member(element, space) if space in SPACES or self.shape(element):
                return self._membership(node)
            case Multiset():
                raise Unsupported("a spectrum can be proved only as a claim, or as a part of one that `and` joins")
        return node.map(lambda child: self.entry(child, *indices))

    def _moment(self, node: Moment | Conditional, indices: Indices) -> Expr:
        """The formula that named laws give, or else an integral over the outcomes."""
        if isinstance(node, Moment):
            try:
                laws = self.laws(node)
                joint, *separate = (self._under_laws("mean", laws, body) for body in self.integrands(node, indices))
                return joint - mul(separate) if separate else joint
            except Unsupported:
                if not self.problem.has_outcomes or _drawn(node):
                    raise
        elif posterior := self._posterior(node, indices):
            return posterior
        first, last = (self.entry(node.args[k], *indices) for k in (0, -1))
        return outcomes.moment(node, first, last, self.whole, self.problem)

    def _posterior(self, node: Conditional, indices: Indices) -> Expr | None:
        """Bayes' formula, for a moment that exists, given some whole variables of laws that depend on each other."""
        if not (terms := bayes(node, self.problem)):
            return None
        hidden, likelihood, bodies = terms
        laws = tuple(cast(Distribution, outcomes.without_outcome(self._law(*pair), hidden)) for pair in hidden.items())
        lower = (outcomes.without_outcome(self.entry(body, *indices), hidden) for body in (likelihood, *bodies))
        evidence, joint, *separate = (self._under_laws("mean", laws, exactly(body)) for body in lower)
        value = joint / evidence - (mul(separate) / evidence**2 if separate else 0)
        return Given(conditions(self.entry(Moment(node.kind, node.args), *indices)), value)

    def _under_laws(self, kind: Literal["mean", "entropy"], laws: tuple[Distribution, ...], body: Expr) -> Expr:
        formula = self._context.evaluated(UnderLaws(kind, laws, body))
        unwritten = set(formula.walk()).difference(body.walk(), bare(body).walk()) if Integral in formula.kinds else ()
        if any(is_taken_to_exist(term, self.problem) for term in unwritten):
            raise Unsupported("this mean is an integral of an unknown. Write it as `E(f for z in LAW)`")
        return formula

    def _read(self, symbol: Sym, indices: Indices) -> Expr:
        """A name at all its indices. A variable that has a value at each outcome has one only if its law is valid."""
        if not (self.problem.has_outcomes and (variable := self.problem.random.get(symbol.name))):
            return Index(symbol, indices) if indices else symbol
        member = {index.name: bare(value) for index, value in zip(variable.indices, indices, strict=False)}
        valid = substitute(self.entry(variable.valid), member)
        return given(valid, Index(RandomSymbol(symbol.name), (*indices, OUTCOME)))

    def _bound(self, node: Binder, indices: Indices) -> Expr:
        """Each part is lowered with the shapes of the variables that are bound around it."""
        bindings, body = node.bindings, node.scope
        if (taken := free_in(*indices)) & {binding.index.name for binding in bindings}:
            bindings, body = rebind(bindings, body, taken)
        inner, lower = self, []
        for binding in bindings:
            outer = tuple(map(inner.entry, binding.outer))
            if (problem := scoped(inner.problem, binding)) is not inner.problem:
                inner = Lowering(problem, self._context)
            lower.append(type(binding)(binding.index, *outer, *map(inner.entry, binding.inner)))
        return node.rebuilt(tuple(lower), inner.entry(body, *indices))

    def _functional(self, node: Expr, indices: Indices) -> Expr:
        """An unknown function takes the indices in its family, its arguments, and then the indices of its value."""
        _refuse_limits(node)
        match node:
            case Applied(symbol, members, args):
                return Index(symbol, (*self._members(members), *map(self.whole, args), *indices))
            case Derivative(times, Reference(symbol, members), point):
                rank = len(self.problem.functions[symbol.name].value)
                operator = Derivative(times, section(symbol, self._members(members), indices[:rank]), self.whole(point))
                return Index(operator, indices[rank:]) if indices[rank:] else operator
            case Differentiable(Derivative(times, Reference(symbol, members), point)):
                loops = axes(tuple(map(self.entry, self.problem.functions[symbol.name].value)), [node])
                entry = section(symbol, self._members(members), indices_of(loops))
                return for_all(loops, Differentiable(Derivative(times, entry, self.whole(point))))
            case Projection(Reference(symbol), point):
                return Index(Projection(section(symbol, (), ()), self.array(point)), indices)
            case Property("density") if node in self.problem.claim.walk():
                raise Unsupported("`density` can only be assumed, since its integral would be taken to exist")
            case Property() if is_stated_by_meaning(node, self.problem):
                return self.entry(meaning(node, self.problem))
            case Property(name, functions, sizes, args):
                sections = (section(f.symbol, self._members(f.members), ()) for f in cast(list[Reference], functions))
                return Property(name, tuple(sections), tuple(map(self.entry, sizes)), tuple(map(self.whole, args)))
        raise Unsupported(f"no rule reads this {type(node).__name__}")

    def _members(self, indices: Indices) -> Indices:
        return tuple(given(within([index], (OO,)), index) for index in map(self.entry, indices))

    def _derivative(self, function: Expr, variable: Expr) -> Expr:
        return self._context.evaluated(Diff(function, bare(variable)))

    def _indexed(self, node: Index, rest: Indices) -> Expr:
        base, first = node.base, tuple(map(self.entry, node.indices))
        if not isinstance(base, Sym):
            entry = self._with_every_entry(base, self.entry(base, *map(bare, first), *rest))
            return given(within(first, self.shape(base)), entry)
        if base.name in self.problem.shapes:
            return given(within(first, self.shape(base)), Index(base, first + rest))
        rank = len(self.problem.random[base.name].indices) if base.name in self.problem.random else len(first)
        natural = (fact for index in first[:rank] for fact in (whole(index), index >= 0))
        shape = self.shape(Index(base, node.indices[:rank]) if rank else base) if first[rank:] else ()
        return given(all_of((*natural, within(first[rank:], shape))), self._read(base, first + rest))

    def _variable(self, node: Expr) -> Expr:
        """A random variable, whole."""
        while isinstance(node, Named):
            node = node.body
        return self._indexed(node, ()) if isinstance(node, Index) else node

    def _law(self, name: str, variable: RandomVariable) -> Distribution:
        _refuse_limits(*variable.parameters)
        parameters, typed = tuple(map(self.whole, variable.parameters)), self.entry(variable.valid)
        sizes = (bare(size_of(array)) >= 1 for array in parameters if isinstance(array, Array))
        parts = conjuncts(all_of((*map(conditions, (*parameters, typed)), bare(typed), *sizes)))
        about_sizes = (part for part in parts if Fold in part.kinds and part.free <= self._context.names)
        granted = set(filter(self._context.holds, (*about_sizes, *filter(_equates, parts))))
        valid = all_of(part for part in parts if part not in granted)
        shape, support = tuple(map(self.entry, variable.shape)), self.entry(variable.support)
        law = Distribution(name, variable.law, variable.indices, parameters, shape, valid, support)
        return cast(Distribution, bare(law))

    def _called(self, node: At, indices: Indices) -> Expr:
        """The body is lowered while its variable is still a name, and then each use of that name takes the value."""
        [assignment] = node.assignments
        value, shape = self.whole(assignment.value), self.shape(assignment.value)
        name = fresh("_u", free_in(node.body, *indices))
        shapes = {**self.problem.shapes, name.name: shape}
        inner = Lowering(replace(self.problem, shapes=shapes), self._context) if shape else self
        body = inner.entry(substitute(node.body, {assignment.index.name: name}), *indices)
        return Given(conditions(value), written_out(substitute(body, {name.name: bare(value)})))

    def _membership(self, node: Member) -> Expr:
        _refuse_limits(node)
        array, sizes = self.array(node.element), tuple(map(self.entry, node.args))
        if node.space not in SPACES:
            return Fold("all", array.loops, Member(array.body, node.space, sizes))
        bounds = (size.condition for size in self.shape(node.element) if isinstance(size, Given))
        properties = all_of((*bounds, PROPERTIES[node.space](Array(array.loops, bare(array.body)))))
        return properties if conditions(array.body) is TRUE else Given(conditions(array), properties)

    def _spectrum(self, node: Expr) -> Expr:
        match node:
            case Rel("==", Multiset() as multiset, other):
                return self._spectrum(eq(other, multiset)) if isinstance(other, MatrixOp) else self.entry(node)
            case Rel("==", MatrixOp(_, (operand,)), Multiset() as multiset):
                matrix = self.array(operand)
            case _:
                return self.entry(node)
        values, counts = ([folded(self.entry(part)) for part in side] for side in (multiset.values, multiset.counts))
        x = fresh("x", free_in(self.problem.claim, *self.problem.hypotheses, matrix, *values, *counts))
        return has_spectrum(matrix, list(zip(values, counts, strict=True)), x)


def folded(expr: Expr) -> Expr:
    """The tree with its arithmetic on numbers done."""
    match expr:
        case Neg(operand):
            return -folded(operand)
        case Div(above, below):
            return folded(above) / folded(below)
        case Add(terms):
            return add(map(folded, terms))
        case Mul(factors):
            return mul(map(folded, factors))
    return expr


def _drawn(tree: Expr) -> Drawn | None:
    return tree.args[0] if isinstance(tree, Moment) and isinstance(tree.args[0], Drawn) else None


def _refuse_limits(*forms: Expr) -> None:
    """For forms whose rules drop some of their parts, and with those the question whether a limit exists."""
    if not all(form.kinds.isdisjoint((Limit, Order)) for form in forms):
        raise Unsupported("a limit may not stand inside a derivative, an integral, a mean, a law or an array")


def _small_determinants_opened(expr: Expr) -> Expr:
    """A determinant that is written out can be differentiated where it is 0 too."""
    if MatrixOp not in expr.kinds:
        return expr
    if isinstance(expr, MatrixOp) and expr.name == "det":
        expr = by_cofactors(expr) or expr
    return expr.map(_small_determinants_opened)


def _equates(statement: Expr) -> bool:
    return _equates(statement.body) if isinstance(statement, Fold) else is_equation(statement)
