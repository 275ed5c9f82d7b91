"""The rules that take a mean by a density, and by one variable after another, against formulas that are not theirs."""

import pytest

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.algebra.densities import by_density, iterated
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules import means
from mfproofs.language.reader import read
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.laws import UnderLaws
from mfproofs.terms.tree import Evaluates

HIERARCHY = {"z": "Normal(0, var=1)", "y": "Normal(z, var=1)"}


def term_of(kind, body, random, assume=()):
    problem = read(f"E({body})", assume, random=random, statement=False)
    lowering = Lowering(problem, scope_of(()))
    return UnderLaws(kind, lowering.laws(problem.claim), *lowering.integrands(problem.claim, ()))


def test_density_gives_the_integral_only_with_its_absolute_convergence():
    term = term_of("moment", "sin(X)", {"X": "Cauchy(0, scale=1)"})
    formula = by_density(term, scope_of(()))
    assert means.density(Goal(Evaluates(term, formula)), scope_of(())) == ()
    with pytest.raises(Inapplicable):
        means.density(Goal(Evaluates(term, bare(formula))), scope_of(()))


@pytest.mark.parametrize(
    ("body", "random"),
    [
        ("tanh(X[0]*X[1])", {"X[i]": "Laplace(0, scale=1)"}),
        ("tanh(y)", HIERARCHY),
        ("tanh(X[0])", {"X": "Dirichlet(a)"}),
    ],
)
def test_density_takes_one_number_whose_law_is_fixed(body, random):
    with pytest.raises(Unsupported):
        by_density(term_of("moment", body, random, "a in reals(2)"), scope_of(()))


def test_tower_takes_the_last_variable_first_and_a_true_majorant():
    term = term_of("mean", "y", HIERARCHY)
    assert means.tower(Goal(Evaluates(term, iterated(term, "square", scope_of(())))), scope_of(()), "square") == ()
    for wrong, majorant in ((term, "itself"), (UnderLaws("mean", term.laws[::-1], term.body), "square")):
        with pytest.raises(Unsupported):
            iterated(wrong, majorant, scope_of(()))


def test_expectation_does_not_take_dependent_variables_to_be_independent():
    term = term_of("mean", "y*z", HIERARCHY)
    with pytest.raises(Unsupported):
        means.expectation(Goal(Evaluates(term, term.body)), scope_of(()))
