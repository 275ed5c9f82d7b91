"""Difference substitution: the orthant is cut into cones, on each of which a polynomial has no negative coefficient."""

from collections.abc import Sequence

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.polynomial import Poly, common_measure
from mfproofs.kernel.goals import Goal, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.work import spend


@rule
def difference_substitution(goal: Goal, context: Context, splits: Sequence[tuple[int, int]]) -> Premises:
    """⊢ a >= b, where a - b is a polynomial in nonnegative atoms, and the splits leave no negative coefficient.

    Each split is of the last form that has one.
    """
    difference, op = difference_of(goal.claim)
    poly = context.normal(difference)
    require(op == ">=" and all(context.holds(atom >= 0) for atom in poly.atoms))
    forms = with_negative_terms(homogenised(poly))
    for i, j in splits:
        require(forms and {i, j} <= set(range(len(poly.atoms) + 1)))
        forms += with_negative_terms(*halves(forms.pop(), i, j))
    require(not forms)
    return ()


def homogenised(poly: Poly) -> fmpz_mpoly:
    """A positive multiple of the polynomial, as a form in its atoms and in one more variable, which stands for 1."""
    rows = [[dict(monomial).get(atom, 0) for atom in poly.atoms] for monomial in poly.terms]
    require(poly and all(k >= 0 and k.denominator == 1 for row in rows for k in row))
    degree, unit = max(map(sum, rows)), common_measure(poly.terms.values())
    terms = {(*map(int, row), int(degree - sum(row))): int(c / unit) for row, (_, c) in zip(rows, poly, strict=True)}
    return fmpz_mpoly_ctx.get(("x", len(poly.atoms) + 1), "lex").from_dict(terms)


def halves(form: fmpz_mpoly, i: int, j: int) -> list[fmpz_mpoly]:
    """The form where x[i] >= x[j], with their difference for x[i], and likewise where x[j] >= x[i]."""
    spend(20 + len(form) * int(form.total_degree()) / 2)
    x = form.context().gens()
    return [form.compose(*(x[i] + x[j] if each == larger else each for each in x)) for larger in (x[i], x[j])]


def with_negative_terms(*forms: fmpz_mpoly) -> list[fmpz_mpoly]:
    return [form for form in forms if min(form.coeffs()) < 0]
