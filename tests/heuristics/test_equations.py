import pytest

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import evaluate
from mfproofs.heuristics.equations import INVERSES, roots
from mfproofs.language.reader import read
from mfproofs.terms.tree import Sym, call, lift


def values_of_roots(text):
    found = roots(read(text, statement=False).claim, Sym("x"))
    return sorted(float(evaluate(root, {}, FLOATS)) for root in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x**2 - 5*x + 6", [2, 3]),
        ("3/(x + 1) - 2", [0.5]),
        ("2**(1 - x) - 8", [-2]),
        ("abs(2*x - 1)**3 - 27", [-1, -1, 2, 2]),
        ("log(x)*sqrt(x - 4)", [1, 4]),
        ("x + exp(x)", []),
    ],
)
def test_an_equation_is_solved_by_undoing_its_operations(text, expected):
    assert values_of_roots(text) == pytest.approx(expected)


@pytest.mark.parametrize("name", INVERSES)
def test_each_function_takes_the_value_at_what_its_inverse_proposes(name):
    value = lift(5) / 4 if name == "cosh" else lift(3) / 4
    images = [evaluate(call(name, argument), {}, FLOATS) for argument in INVERSES[name](value)]
    assert images
    assert images == pytest.approx([float(value.value)] * len(images))
