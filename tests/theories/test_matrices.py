"""The axioms about matrices, attacked in exact arithmetic at sparse matrices of small integers.

Those are often singular, triangular or on the edge of definiteness, which is where a missing hypothesis shows.
"""

from collections import Counter
from itertools import islice

import numpy as np
import pytest

from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth
from mfproofs.language.reader import read
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import And, Member, Num, Rel, Sym, conjuncts
from mfproofs.theories import library

AXIOMS = [key for key, entry in library.entries("matrices").items() if "source" in entry]
ENOUGH, MOST_DRAWS = 20, 3000


def with_arrays_put_in(problem):
    """The claim and the hypotheses, with each array that one of those defines written out."""
    claim, hypotheses = problem.claim, conjuncts(And(problem.hypotheses))
    for place in range(len(hypotheses)):
        match hypotheses[place]:
            case Rel("==", Sym(name), value) if name in problem.shapes and value.free:
                claim, *hypotheses = (substitute(part, {name: value}) for part in (claim, *hypotheses))
    return claim, [part for part in hypotheses if not (isinstance(part, Rel) and part.left is part.right)]


def drawn(problem, rng):
    sizes = {fact.left.name for fact in problem.inferred if isinstance(fact, Rel)}
    names = sorted(And((problem.claim, *problem.hypotheses)).free - problem.shapes.keys())
    point = {name: int(rng.choice([1, 2, 2, 2, 3, 3]) if name in sizes else rng.integers(-1, 3)) for name in names}
    spaces = {part.element: part.space for part in conjuncts(And(problem.assumptions)) if isinstance(part, Member)}
    density = rng.choice([0.3, 0.6, 1])
    for name, declared in problem.shapes.items():
        shape = [int(size.value) if isinstance(size, Num) else point[size.name] for size in declared]
        array = rng.choice([-2, -1, 1, 1, 2, 3], shape) * (rng.random(shape) < density)
        if spaces[Sym(name)] == "symmetric":
            array = np.tril(array) + np.tril(array, -1).T + rng.choice([0, 3]) * np.eye(len(array), dtype=int)
        elif spaces[Sym(name)] != "reals":
            array = array @ array.T + (spaces[Sym(name)] == "positive_definite") * np.eye(len(array), dtype=int)
        point[name] = array.tolist()
    return point


def truths(problem):
    """The truth of the claim at each of the drawn points that meets the hypotheses."""
    claim, hypotheses = with_arrays_put_in(problem)
    doubtful = [part for part in hypotheses if getattr(part, "space", "") not in ("reals", "integers")]
    doubtful.sort(key=lambda part: (isinstance(part, Member), part.size))
    rng = np.random.default_rng(0)
    for point in (drawn(problem, rng) for _ in range(MOST_DRAWS)):
        if all(certain_truth(part, point) is Truth.HOLDS for part in doubtful):
            yield certain_truth(claim, point)


@pytest.mark.parametrize("key", AXIOMS)
def test_an_axiom_holds_wherever_its_hypotheses_do(key):
    found = Counter(islice(truths(library.statement(f"matrices.{key}").problem), ENOUGH))
    # Enclosures cannot show that two logarithms are equal.
    assert found[Truth.HOLDS] + found[Truth.UNKNOWN] == ENOUGH
    assert found[Truth.HOLDS] > ENOUGH / 2


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("det_of_lower_triangular", "if i < j", "if i + 1 < j"),
        ("det_of_multiple", "c**n", "c"),
        ("inv_of_product", "inv(B) @ inv(A)", "inv(A) @ inv(B)"),
        ("inv_of_multiple", "det(M) != 0", "det(A) != 0"),
        ("null_vector", "x @ x > 0", "x @ x >= 0"),
        ("woodbury", "@ R @ V", "@ V"),
        ("sylvester_identity", "n >= r", "n >= 1"),
        ("definite_by_dominance", "d > W", "d >= W"),
        ("semidefinite_by_dominance", "W >= 0", "W >= -2"),
        ("semidefinite_update", "M in symmetric(n)", "M in reals(n, n)"),
        ("definite_update_of_rank_one", "@ u > 0", "@ u >= 0"),
        ("det_of_definite_factors", "B in positive_definite", "B in positive_semidefinite"),
        ("trace_of_product", "B in positive_semidefinite", "B in symmetric"),
        ("det_increases", "C in positive_semidefinite", "C in symmetric"),
    ],
)
def test_the_same_attack_finds_a_slip_in_an_axiom(key, old, new):
    entry = library.entries("matrices")[key]
    claim, *assume = (text.replace(old, new) for text in np.hstack([entry["claim"], entry["assume"]]).tolist())
    assert not {Truth.FAILS, Truth.UNDEFINED}.isdisjoint(islice(truths(read(claim, assume)), 4 * ENOUGH))
