"""Vectors, matrices, norms and derivatives in a paper. Each true step has a false neighbour."""

import pytest
from verdicts import verdict

from mfproofs.documents.deciding.attempts import ask_provers
from mfproofs.documents.deciding.sampling.samples import StepSample
from mfproofs.documents.findings import ProblemText
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps

BASIS = r"Let $e_i$ be the $i$-th @ vector. "
LOSS = r"Let $L(w) = \frac12 \|Xw - y\|^2$. "
PAIRS = {
    "side by side": (r"\[ \|x\|^2 + \|y\|^2 - \|x - y\|^2 = @ x y \]", "2", "3"),
    "a row": (r"\[ \|\pi P (P - I)\| = \|\pi P^2 @ \pi P\| \]", "-", "+"),
    "a capital vector": (r"\[ (Y - X^\top b)^2 = Y^2 - @ Y b^\top X + b^\top X X^\top b \]", "2", "3"),
    "an entrywise function": (r"\[ f(a^\top x) (u + v)^\top f(W x) = f(a^\top x) f(W x)^\top (v @ u) \]", "+", "-"),
    "a triangle": (r"\[ \|A - C\|_* \le \|A - B\|_* @ \|B - C\|_* \]", "+", "-"),
    "rows by a vector": (r"\[ \|X b - y\|^2 = \sum_{i=1}^n (x_i^\top b @ y_i)^2 \]", "-", "+"),
    "rows by sizes": (r"Let $X \in \mathbb{R}^{n \times d}$. \[ @ = \sum_{i=1}^n x_i x_i^\top \]", "X^T X", "X X^T"),
    "a slice": (r"\[ \|A x\|^2 = \sum_{i=1}^n \langle A_{@}, x \rangle^2 \]", "i,:", ":,i"),
    "basis vectors": (BASIS + r"So \[ e_i^\top A e_j = A_{ij} \]", "standard basis", "error"),
    "ones": (r"\[ \mathbf{1}_@^\top x = \sum_i x_i \]", "n", "S"),
    "powers": (r"With $Q x$, $Q y$, \[ x^\top Q^{k} Q^{n - k @} y = x^\top Q^{n} y \]", "", "- 1"),
    "a singular value": (r"\[ \|A x\| \le \sigma_{\@}(A) \|x\| \]", "max", "min"),
    "two uses of sigma": (
        r"\[ \sigma_{\min}(A) \|\sigma_1(B) + C\|_F = \sigma_{\min}(A) \|C @ \sigma_1(B)\|_F \]",
        "+",
        "-",
    ),
    "a modulus of a sum": (r"\[ |\sum_{i=1}^K (a_i - b_i)| = |\sum_{i=1}^K (b_i @ a_i)| \]", "-", "+"),
    "a multiple": (r"\[ \|\eta (f - g)\|_{TV} = @ \|g - f\|_{TV} \]", r"|\eta|", r"\eta^2"),
    "a count of entries": (r"\[ \|2 (f - g)\|_{@} = 2 \|g - f\|_{@} \]", "TV", "0"),
    "a product": (r"\[ \|\mathbf{A} \mathbf{B}\|_@ \le \|\mathbf{A}\|_@ \|\mathbf{B}\|_@ \]", "{op}", r"{\max}"),
    "a weighted pair": (r"\[ x^\top y \le \|x\|_{V_@} \|y\|_{V_t} \]", "t^{-1}", "{t-1}"),
    "a weighted square": (r"\[ \|x + y\|_A^2 = \|x\|_A^2 + @ x^\top A y + \|y\|_A^2 \]", "2", "3"),
    "stacked columns": (r"\[ \mathrm{vec}(A)^\top \mathrm{vec}(B) = \mathrm{tr}(@ B) \]", r"A^\top", "A"),
    "a diagonal": (r"\[ \mathrm{tr}(\mathrm{diag}(A) @) = \mathrm{tr}(A @) \]", "", "B"),
    "a Hessian": (LOSS + r"So \[ \nabla^2 L(w) = @ X^\top X \]", "", "2"),
    "a bare function": (LOSS + r"So \[ \frac{\partial L}{\partial w} = X^\top (Xw @ y) \]", "-", "+"),
    "a symmetric Hessian": (r"\[ u^\top @ v = v^\top @ u \]", r"\nabla^2 f(z)", "M(z)"),
    "the chain rule": (r"\[ \nabla_x f(Ax + b) = @ \nabla f(Ax + b) \]", r"A^\top", "A"),
    "along a line": (r"\[ \frac{d}{dt} f(x + t v) = \nabla f(x + t v)^\top @ \]", "v", "x"),
    "a coordinate": (r"\[ \|\nabla f(x)\|^2 = \sum_{i=1}^d (\nabla_i f(@))^2 \]", "x", "y"),
    "an odd root": (r"\[ \sqrt[3]{x^3} = @ \]", "x", "|x|"),
}
NEVER_PROVED = {
    "a lost transpose": r"\[ (A x)^\top y + x^\top y = x A^\top y + x^\top y \]",
    "a matrix as a number": r"Let $A \in \mathbb{R}^{n \times n}$. \[ x^\top A x = A \|x\|^2 \]",
    "a vector of the formula before": r"\[ u = x^\top z \] and \[ (A x)^\top y = x A^\top y \]",
    "two parts of a sum": r"\[ \mathbf{I}_1 x = \mathbf{I}_j x \]",
    "a norm of a space": r"\[ B \|f + g\|_B^2 + B \|f - g\|_B^2 = 2 B \|f\|_B^2 + 2 B \|g\|_B^2 \]",
    "a product of random variables": r"\[ \|X Y\|_1 \le \|X\|_1 \|Y\|_1 \]",
    "a row for a column": r"\[ \|A_{i,:}\| = \|A_{:,i}\| \]",
    "a function as a factor": r"If $\|f\|_{TV} \le \|g\|_{TV}$, then \[ \|h f\|_{TV} \le \|h g\|_{TV} \]",
    "a function that moves": r"\[ \frac{d}{dt} f_t(x + t v) = \nabla f_t(x + t v)^\top v \]",
}


@pytest.mark.parametrize("kind", PAIRS)
def test_a_true_step_is_proved_and_its_neighbour_is_not(kind):
    text, true, false = PAIRS[kind]
    assert verdict(text.replace("@", true)) == "proved"
    assert verdict(text.replace("@", false), ask_provers) != "proved"


@pytest.mark.parametrize("kind", NEVER_PROVED)
def test_no_shape_is_chosen_because_it_proves(kind):
    assert verdict(NEVER_PROVED[kind]) != "proved"


@pytest.mark.parametrize(
    ("before", "rank"), [(r"\[ u = (y - X^\top b)^2 \] and", 1), (r"\[ u = \det(X^\top X) \] and", 2)]
)
def test_a_neighbouring_formula_settles_what_a_step_leaves_open(before, rank):
    step = steps(parse(before + r"\[ v = X^\top b \]"))[-1]
    assert step.job.lexicon.ranks["X"] == rank


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("n*x > 9*x", ("n in integers", "n >= 10", "x > 0")),
        ("norm(x) < 1/20", ("x in reals(size1)", "norm(x - y*ones(size1)) < 1/100", "y**2 < 1/10000")),
    ],
)
def test_points_are_found_where_chance_would_miss_them(claim, assume):
    sample = StepSample(ProblemText(claim, assume))
    assert (sample.share_true(claim), sample.share_true(f"not ({claim})")) == (1, 0)
    assert not StepSample(ProblemText(claim, (*assume, claim.translate(str.maketrans("<>", "><")))))
