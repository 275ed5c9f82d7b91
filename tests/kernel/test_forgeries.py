"""Steps that no prover would write, but that a certificate can hold. Each once proved something false."""

import json

import pytest

from mfproofs.errors import InvalidCertificate, Unsupported
from mfproofs.kernel import replay
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.sorts import sort_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, ZERO, Array, Index, Loop, MatrixOp, Member, Sym, conjuncts, eq

i, j, m, n = map(Sym, "ijmn")
ENTRY = Index(Sym("A"), (i, j))


def axis(index, size):
    return Loop(index, ZERO, size, TRUE)


@pytest.mark.parametrize(
    "axes", [(axis(i, n), axis(i, n)), (axis(i, n), axis(j, i)), (axis(i, j), axis(j, n)), (axis(i, i), axis(j, n))]
)
def test_an_array_whose_axes_cannot_be_exchanged_is_no_term(axes):
    assert sort_of(Array((axis(i, n), axis(j, m)), ENTRY))
    with pytest.raises(Unsupported):
        sort_of(Array(axes, ENTRY))


@pytest.mark.parametrize(
    "use",
    [
        lambda matrix: MatrixOp("det", (matrix,)),
        lambda matrix: Index(MatrixOp("inv", (matrix,)), (ZERO, ZERO)),
        lambda matrix: Member(matrix, "positive_definite", (n,)),
    ],
)
def test_only_a_square_matrix_has_a_determinant_an_inverse_or_definiteness(use):
    needed = conditions(use(Array((axis(i, n), axis(j, m)), ENTRY)))
    assert eq(n, m) in conjuncts(needed)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("max(y[i, k] for i in range(n) for k in range(p))", "_1"),
        ("sum(x[i, p]*sum(y[i, k] for k in range(n)) for i in range(n))", "_j2"),
        ("loggamma(x/2)*(x - 2*p)", "_part"),
    ],
)
def test_a_free_name_that_the_algebra_also_uses_is_not_captured(text, name):
    term = substitute(read(text, "p in integers", statement=False).claim, {"p": Sym(name)})
    assert name in scope_of(()).normal(term).tree.free
    assert not scope_of(()).is_zero(term)


def test_a_step_cannot_hide_that_the_assumptions_keep_a_variable_from_its_point():
    certificate = json.loads(json.dumps(decide(read("limit(1/x, x, oo) == 0", "x > 5")).proof.certificate))
    for step in certificate["steps"]:
        step.update({"context": []} if step["rule"] == "expansion" else {})
    certificate["assume"] = ["x < 5"]
    certificate["terms"] = [["Rel", "<", *row[2:]] if row[:2] == ["Rel", ">"] else row for row in certificate["terms"]]
    with pytest.raises(InvalidCertificate, match="`expansion` does not apply"):
        replay(certificate)


@pytest.mark.parametrize("side", ["sin({})", "{} - {}", "0*{}"])
def test_an_infinite_limit_inside_an_expression_does_not_equal_itself(proves_only, side):
    finite, infinite = (side.replace("{}", f"limit({body}, x, oo)") for body in ("1/x", "x"))
    proves_only(f"{finite} == {finite}", f"{infinite} == {infinite}")
