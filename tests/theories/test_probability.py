"""The axioms on the laws, and their derivatives, against enumeration and quadrature of densities written afresh."""

from fractions import Fraction
from itertools import combinations_with_replacement, islice
from random import Random

import numpy as np
import pytest
from scipy import special, stats

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.derivatives import partial
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.algebra.smoothness import derivative
from mfproofs.language.laws import LAWS
from mfproofs.refutation.second_opinion.grids import COARSE, FINE
from mfproofs.refutation.second_opinion.quadrature import Quadrature
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import axes, indices_of
from mfproofs.terms.laws import ENTRY
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import ONE, ZERO, Fold, If, Index, Moment, Sym, all_of
from mfproofs.theories import library

ENTRIES = {name: entry for name, entry in library.entries("probability").items() if "random" in entry}
AXIOMS = [name for name, entry in ENTRIES.items() if "source" in entry]
OF_ARRAYS = [
    name
    for name in AXIOMS
    if "entropy" in name and LAWS[library.statement(f"probability.{name}").problem.random["X"].law].rank
]
"""The second opinion has no entropy of an array. `test_expectations_against_brute_force` sets these against SciPy."""

# With a = 3/2, b = 2 and v = 1/2, these lie well inside each region of convergence, near its edge, and beyond it.
EXPONENTS = [0, 1, -1, 0.5, -0.75, -1.25, -1.75, -2.25, -2.75, -3.25]
VALUES = {
    "a": [1.5, 1.5, 0, -1],
    "b": [2, 2, 1],
    "p": [0, 0.25, 1],
    "v": [0.5],
    "s": EXPONENTS,
    "u": EXPONENTS,
    "t": [0, -1, 0.5, 1.75, 2.25],
    "w": [0, -1, 0.25, 0.75, 1.25],
    "c": [-2, 0, 0.75, 1, 1.75, 3],
    "k": [0, 1, 2, 5],
    "m": [-0.5, 1],
    "f": [[2, -3, 5]],
    **dict.fromkeys("ijl", (0, 1, 2)),
}
VECTORS = {
    2: {
        "m": [[0.5, -1]],
        "S": [[[1, 0.25], [0.25, 0.5]]],
        "W": [[[0.125, 0.25], [-0.125, -0.5]], [[0.25, 0], [0, 0]], [[1, 0], [0, 0]]],
        "t": [[0, 0], [0.25, -0.5]],
        "alpha": [[1.5, 2]],
        "s": [[0.5, 1], [-1, -1.25], [-1.75, 0]],
    },
    3: {"alpha": [[1.5, 2, 1]], "phi": [[0.25, 0, 0.75]], "P": [[[9, 0.25, 0.5], [9, 9, 0.875], [9, 9, 9]]]},
}


def exactly(value):
    return [exactly(entry) for entry in value] if isinstance(value, list) else Fraction(value)


def points(problem, needs):
    """Some points at which the law is valid and an axiom's conditions hold."""
    draws, variable = Random(0), problem.random["X"]
    names = sorted(all_of((problem.claim, variable.valid, *variable.parameters)).free - {"X", "n"})
    sizes = [size for size, arrays in VECTORS.items() if problem.shapes.keys() <= arrays.keys()]
    for _ in range(500):
        size = draws.choice(sizes)
        point = {name: draws.choice((VECTORS[size] if name in problem.shapes else VALUES)[name]) for name in names}
        point = {name: exactly(value) for name, value in point.items()} | {"n": size}
        if evaluate(all_of((variable.valid, *problem.hypotheses, needs)), point, Balls(), problem) is Truth.HOLDS:
            yield point


def by_quadrature(moment, point, problem):
    """The value by the finer rule, and how far the other is from it."""
    quadrature = Quadrature(problem, point)
    total = quadrature.written(moment)
    fine, coarse = (float(evaluate(total, quadrature.point(grid), FLOATS, problem)) for grid in (FINE, COARSE))
    return fine, abs(fine - coarse)


def above_threshold(moment, point, problem):
    """As `by_quadrature`, by Gauss's rule on each side of the jump, across which the trapezoidal rule is slow."""
    at = {name: float(value) for name, value in point.items()}
    law, low, high = {
        "Uniform": lambda: (stats.uniform(at["a"], at["b"] - at["a"]), at["a"], at["b"]),
        "Normal": lambda: (stats.norm(at["m"], at["v"] ** 0.5), -22, 22),
        "Gamma": lambda: (stats.gamma(at["a"], scale=1 / at["b"]), 0, 150),
    }[problem.random["X"].law]()

    def piece(start, stop, count):
        nodes, weights = special.roots_legendre(count)
        x = start + (stop - start) * (nodes + 1) / 2
        batch = {name: np.full(count, value) for name, value in at.items()} | {"X": x}
        values = evaluate(moment.args[0], batch, FLOATS, batch=True)
        return (stop - start) / 2 * weights @ (values * law.pdf(x)) if stop > start else 0

    jump = np.clip(at["c"], low, high)
    fine, coarse = (piece(low, jump, count) + piece(jump, high, count) for count in (200, 100))
    return fine, abs(fine - coarse)


def sides(name, slopes):
    problem = library.statement(f"probability.{name}").problem
    lowering, (moment, right) = Lowering(problem, scope_of(problem.inferred)), problem.claim.children
    integrand, value = bare(lowering.integrands(moment, ())[0]), lowering.entry(right)
    for slope in slopes:
        by = Index(Sym(slope), (ONE,)) if slope in problem.shapes else Sym(slope)
        integrand, value = partial(integrand, by), derivative(value, by)
    return problem, Moment(moment.kind, (integrand,)), value


def slopes_of(name):
    natural = ENTRIES[name].get("differentiable", ())
    return [(), *((slope,) for slope in natural), *islice(combinations_with_replacement(natural, 2), 2)]


@pytest.mark.parametrize(
    ("name", "slopes"), [(name, slopes) for name in AXIOMS if name not in OF_ARRAYS for slopes in slopes_of(name)]
)
def test_an_axiom_agrees_with_quadrature_closely_enough_to_tell_a_neighbour(name, slopes):
    problem, moment, value = sides(name, slopes)
    is_telling = False
    for count, point in enumerate(points(problem, conditions(value)), 1):
        with np.errstate(all="ignore"):
            expected, error = (above_threshold if If in moment.kinds else by_quadrature)(moment, point, problem)
        stated, allowed = float(evaluate(bare(value), point, FLOATS, problem)), 3 * error + 1e-6 * (1 + abs(expected))
        assert abs(stated - expected) <= allowed, point
        assert error <= 0.25 * (1 + abs(stated)), f"the integral seems to diverge at {point}"
        is_telling |= allowed < abs(stated) / 1000
        if is_telling and count >= (2 if slopes else 12):
            return
    assert is_telling


@pytest.mark.parametrize("law", sorted({library.statement(f"probability.{n}").problem.random["X"].law for n in AXIOMS}))
def test_a_law_lies_in_its_support(law):
    problems = (library.statement(f"probability.{name}").problem for name in AXIOMS)
    problem = next(problem for problem in problems if problem.random["X"].law == law)
    variable = problem.random["X"]
    loops = axes(variable.shape, [problem.claim])
    inside = substitute(variable.support, {ENTRY.name: Index(Sym("X"), indices_of(loops)) if loops else Sym("X")})
    chance = Moment("E", (If(Fold("all", loops, inside) if loops else inside, ONE, ZERO),))
    for point in islice(points(problem, all_of(())), 3):
        assert by_quadrature(chance, point, problem)[0] == pytest.approx(1, abs=1e-4)
