"""Changes of variable after which the domain is an orthant."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from flint import fmpq, fmpq_mat

from mfproofs.heuristics.relevance import connected
from mfproofs.kernel.algebra.polynomial import Poly, Rational, term_tree
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import ONE, ZERO, Expr, Rel, Sym, add, eq, is_call, lift


def equations(goal: Goal) -> list[Rel]:
    return [fact for fact in goal.facts if isinstance(fact, Rel) and fact.op == "==" and fact.free & goal.claim.free]


def signs_of(goal: Goal) -> tuple[Expr, ...]:
    """That the claim's variables are positive, or not negative. Nothing, unless that is evident of all."""
    scope = scope_of(goal.facts)
    signs = tuple(x > 0 if scope.evident(x > 0) else x >= 0 for x in map(Sym, sorted(goal.claim.free)))
    return signs if all(map(scope.evident, signs)) else ()


def degree_of(expr: Expr) -> Rational | None:
    """The degree of a homogeneous function, where its variables are positive."""
    t = fresh("t", expr.free)
    scope = scope_of(tuple(Sym(name) > 0 for name in sorted(expr.free | t.free)))
    plain, scaled = scope.normal(expr), scope.normal(_scaled(expr, t))
    degrees = {
        sum(k * (Fraction(1, 2) if atom is not t else 1) for atom, k in monomial if atom.free == t.free)
        for monomial, _ in scaled
    }
    if len(degrees) != 1:
        return None
    [degree] = degrees
    return degree if scope.is_zero(scaled.tree - t ** lift(degree) * plain.tree) else None


def scale_of(constraint: Rel, slack: Expr = ONE) -> Expr | None:
    """The factor by which any point must be stretched, for one homogeneous side to be `slack` times the other."""
    left, right = degree_of(constraint.left), degree_of(constraint.right)
    if left is None or right is None or left == right:
        return None
    sides = constraint.left, slack * constraint.right
    high, low = sides if left > right else sides[::-1]
    return (low / high) ** lift(1 / Fraction(max(left, right) - min(left, right)))


def without_equations(goal: Goal) -> Iterator[Reduction]:
    if dropped := equations(goal):
        yield rules.weakening(goal, [fact for fact in goal.facts if fact not in dropped])


def homogenisation(goal: Goal) -> Iterator[Reduction]:
    """An equation that only fixes the scale is traded for a claim about every point of the orthant."""
    for equation in equations(goal):
        if equation.free <= goal.claim.free and (signs := signs_of(goal)) and (scale := scale_of(equation)):
            step, scaling = _stretched(goal, signs, scale, {})
            for premise in step.premises[:-1]:
                if premise.claim is scaling:
                    sides = sorted(equation.children, key=lambda side: -side.size)
                    step = chained(step, rules.substitution(premise, *sides))
            yield step


def homogenisation_with_slack(goal: Goal) -> Iterator[Reduction]:
    """The same for an inequality, where the ratio of its sides is 1 plus a new variable."""
    for fact in () if equations(goal) else goal.facts:
        if isinstance(fact, Rel) and fact.op in ("<=", ">=") and fact.free == goal.claim.free:
            larger, smaller = fact.children if fact.op == ">=" else fact.children[::-1]
            u = fresh("u", goal.free)
            if (signs := signs_of(goal)) and (scale := scale_of(eq(larger, smaller), 1 + u)):
                yield _stretched(goal, (*signs, u >= 0), scale, {u.name: larger / smaller - 1})[0]


def without_roots_of_variables(goal: Goal) -> Iterator[Reduction]:
    """A variable that stands alone under a root becomes a power."""
    scope = scope_of(goal.facts)
    orders: dict[str, int] = {}
    for monomial, _ in scope.normal(difference_of(goal.claim)[0]):
        for atom, exponent in monomial:
            if is_call(atom, "sqrt") and isinstance(x := atom.children[0], Sym):
                orders[x.name] = lcm(orders.get(x.name, 1), (Fraction(exponent) / 2).denominator)
    if orders and (signs := signs_of(goal)):
        general = Goal(substitute(goal.claim, {name: Sym(name) ** k for name, k in orders.items()}), signs)
        yield rules.special_case(goal, general, {name: Sym(name) ** Fraction(1, k) for name, k in orders.items()})


def barycentric(goal: Goal) -> Iterator[Reduction]:
    """On a product of simplices and simplicial cones, the distances from the facets become the variables."""
    facets = _facets(goal)
    values: dict[str, Expr] = {}
    formulas: dict[str, Expr] = {}
    signs: list[Expr] = []
    for name in sorted(goal.claim.free):
        if name in formulas:
            continue
        own = connected(list(facets), {name}, lambda fact: fact.free)
        variables = [Sym(each) for each in sorted({name}.union(*(fact.free for fact in own)))]
        coordinates: list[Expr] = []
        for fact in own:
            u = fresh("u", goal.free | set(values))
            values[u.name] = facets[fact].tree
            signs.append(Rel(difference_of(fact)[1], u, ZERO))
            coordinates.append(u)
        forms = [facets[fact] for fact in own]
        if len(own) == len(variables):
            forms, coordinates = [*forms, Poly.constant(1)], [*coordinates, ONE]
        if not (solved := _solved(forms, coordinates, variables)):
            return
        formulas |= solved
    if not all(isinstance(value, Sym) for value in values.values()):
        yield rules.special_case(goal, Goal(substitute(goal.claim, formulas), tuple(signs)), values)


def _stretched(goal: Goal, signs: tuple[Expr, ...], scale: Expr, values: dict[str, Expr]) -> tuple[Reduction, Expr]:
    """The reduction to the claim at each point times its scale, and the premise that the scale is 1 at the goal's."""
    t = fresh("t", goal.free)
    general, values = Goal(_scaled(goal.claim, t), (*signs, eq(t, scale))), {**values, t.name: ONE}
    step = chained(rules.special_case(goal, general, values), rules.substitution(general, t, scale))
    return step, substitute(eq(t, scale), values)


def _scaled(expr: Expr, t: Sym) -> Expr:
    return substitute(expr, {name: t * Sym(name) for name in expr.free})


def _facets(goal: Goal) -> dict[Expr, Poly]:
    """The linear inequalities about the claim's variables that the others do not imply, each with its function."""
    linear: dict[Expr, Poly] = {}
    for fact in goal.facts:
        if isinstance(fact, Rel) and fact.op not in ("==", "!=") and fact.free and fact.free <= goal.claim.free:
            poly = scope_of(()).normal(difference_of(fact)[0])
            if all(isinstance(term_tree(monomial), Sym) for monomial in poly.terms if monomial):
                linear[fact] = poly
    for fact in list(linear) if any(len(poly) > 1 for poly in linear.values()) else ():
        if scope_of(tuple(other for other in linear if other is not fact)).holds(fact):
            del linear[fact]
    return linear


def _solved(forms: list[Poly], coordinates: list[Expr], variables: list[Sym]) -> dict[str, Expr] | None:
    """The variables, from numbers that are in proportion to affine forms in them."""
    monomials = [frozenset(), *(frozenset({(x, 1)}) for x in variables)]
    rows = [[fmpq(*Fraction(form.terms.get(m, 0)).as_integer_ratio()) for m in monomials] for form in forms]
    if len(rows) != len(monomials) or not fmpq_mat(rows).det():
        return None
    one, *others = (
        add(Fraction(int(c.p), int(c.q)) * u for c, u in zip(row, coordinates, strict=True) if c)
        for row in fmpq_mat(rows).inv().tolist()
    )
    return {x.name: value / one for x, value in zip(variables, others, strict=True)}
