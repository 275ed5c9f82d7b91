"""The axioms about blocks, spectra, ranks and norms, attacked in balls at sparse matrices of small integers."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap, Truth
from mfproofs.evaluation.points import evaluate
from mfproofs.language.reader import read
from mfproofs.terms.tree import And, MatrixOp, Member, Rel, Sym, conjuncts
from mfproofs.theories import library

ENTRIES = {f"{s}.{key}": entry for s in ("blocks", "linear_algebra") for key, entry in library.entries(s).items()}
ATTAINED = [name for name in ENTRIES if name.endswith("_is_attained")]
ENOUGH, MOST_DRAWS = 6, 1500
NUMBERS = [-1, 0, 1, 1, 2, 2, 3, Fraction(3, 2)]
ROTATION = np.array([[Fraction(3, 5), Fraction(-4, 5)], [Fraction(4, 5), Fraction(3, 5)]])


def matrix(shape, space, is_orthonormal, rng):
    if is_orthonormal and shape[0] >= shape[1]:
        return (ROTATION if shape[0] == 2 else rng.permutation(np.eye(shape[0], dtype=int)))[:, : shape[1]]
    array = rng.choice([-2, -1, 1, 1, 2, 3], shape) * (rng.random(shape) < rng.choice([0, 0.5, 1, 1]))
    if len(shape) > 1 and shape[-1] == shape[-2] and (space != "reals" or rng.random() < 0.4):
        other, ridge = np.swapaxes(array, -1, -2), np.eye(shape[-1], dtype=int)
        is_definite = space == "positive_definite" or (space == "reals" and rng.random() < 0.7)
        return array + other if space == "symmetric" else array @ other + is_definite * ridge
    return array


def drawn(problem, rng):
    """A name that an equation gives gets that value, once the names on its other side have theirs."""
    parts = conjuncts(And(problem.assumptions))
    given = [part for part in parts if isinstance(part, Rel) and part.op == "==" and isinstance(part.left, Sym)]
    values = {part.left.name: part.right for part in given if part.right.free}
    spaces = {part.element: part.space for part in parts if isinstance(part, Member)}
    frames = {part.left.args[1] for part in parts if getattr(getattr(part, "right", None), "name", "") == "eye"}
    sizes = {fact.left.name for fact in problem.inferred if isinstance(fact, Rel)}
    names = sorted(And((problem.claim, *parts)).free - problem.shapes.keys() - values.keys())
    point = {name: int(rng.choice([1, 2, 2, 3])) if name in sizes else rng.choice(NUMBERS) for name in names}
    point |= {name: int(evaluate(values.pop(name), point, FLOATS)) for name in sorted(sizes & values.keys())}
    for name in sorted(problem.shapes.keys() - values.keys()):
        shape = [int(evaluate(size, point, FLOATS)) for size in problem.shapes[name]]
        point[name] = matrix(shape, spaces[Sym(name)], Sym(name) in frames, rng).tolist()
    while ready := [name for name in values if values[name].free <= point.keys()]:
        value = np.asarray(evaluate(values.pop(ready[0]), point, Balls(), problem), object)
        if any(isinstance(entry, Gap) for entry in value.flat):
            raise Unsupported("undefined here")
        point[ready[0]] = value.tolist()
    if "D" in point and rng.random() < 0.6:
        point["C"] = np.transpose(point["B"]).tolist()
        point["M"] = np.block([[np.array(point[name], object) for name in row] for row in ("AB", "CD")]).tolist()
    return point


def truths(problem):
    """The truth of the claim at each drawn point that meets the hypotheses."""
    rng = np.random.default_rng(0)
    for _ in range(MOST_DRAWS):
        try:
            point = drawn(problem, rng)
        except Unsupported:
            continue
        hypotheses = sorted(conjuncts(And(problem.hypotheses)), key=lambda part: part.size)
        met = (evaluate(part, point, Balls(), problem) for part in hypotheses)
        # An equation with an irrational side is known only to the width of the balls.
        if all(truth in (Truth.HOLDS, Truth.UNKNOWN) for truth in met):
            yield evaluate(problem.claim, point, Balls(), problem)


@pytest.mark.parametrize("name", [name for name in ENTRIES if name not in ATTAINED])
def test_an_axiom_holds_wherever_its_hypotheses_do(name):
    found = list(islice(truths(library.statement(name).problem), ENOUGH))
    assert len(found) == ENOUGH
    assert set(found) <= {Truth.HOLDS, Truth.UNKNOWN}


@pytest.mark.parametrize("name", ATTAINED)
def test_an_extreme_is_attained_at_the_vector_that_lapack_finds(name):
    claim, rng = library.statement(name).problem.claim, np.random.default_rng(0)
    square = rng.normal(size=(3, 3))
    array = square[:2] if "norm" in name else square + square.T
    vectors = np.linalg.eigh(array.T @ array if "norm" in name else array).eigenvectors
    point = {"M": array, "v": vectors[:, 0 if "eigmin" in name else -1]}
    equations = [node for node in claim.operand.body.walk() if isinstance(node, Rel) and MatrixOp in node.kinds]
    assert len(equations) == 3
    assert all(np.allclose(evaluate(each.left - each.right, point, FLOATS), 0) for each in equations)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("blocks.det_of_kronecker", "det(A)**m*det(B)**n", "det(A)**n*det(B)**m"),
        ("blocks.eigmax_of_kronecker", "positive_semidefinite", "symmetric"),
        ("blocks.det_of_triangular_blocks", "B == 0 or C == 0", "True"),
        ("blocks.inv_by_first_block", "-inv(A) @ B", "inv(A) @ B"),
        ("blocks.definite_by_first_block", "@ B in positive_definite", "@ B in symmetric"),
        ("linear_algebra.det_of_update", "/c**r", "/c"),
        ("linear_algebra.inverse_order", "inv(A) - inv(B)", "inv(B) - inv(A)"),
        ("linear_algebra.below_trace", "M in positive_semidefinite", "M in symmetric"),
        ("linear_algebra.rank_of_product", "- r", "- 1"),
        ("linear_algebra.hoelder", "p + q == p*q", "p + q <= p*q"),
        ("linear_algebra.operator_norm_of_multiple", "abs(c)", "c"),
    ],
)
def test_the_same_attack_finds_a_slip_in_an_axiom(name, old, new):
    texts = np.hstack([ENTRIES[name]["claim"], ENTRIES[name]["assume"]]).tolist()
    claim, *assume = (text.replace(old, new) for text in texts)
    assert not {Truth.FAILS, Truth.UNDEFINED}.isdisjoint(islice(truths(read(claim, assume)), 10 * ENOUGH))
