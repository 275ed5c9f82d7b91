"""A proof that is printed as LaTeX is a paper, whose lines are proved again."""

import pytest

import mfproofs as mf
from mfproofs.papers.runner import check_paper


def verdicts(text, folder):
    (folder / "proof.tex").write_text(text)
    return {step["verdict"] for step in check_paper(folder / "proof.tex", use_cache=False).to_dict()["checks"]}


@pytest.mark.parametrize(
    ("claim", "assume", "right", "wrong"),
    [
        ("log(1 + d) >= 2*d/(d + 2)", ["d > 0"], r"\frac{d^{2}}", r"\frac{d^{3}}"),
        (
            "sum(A[a, b] for a in range(n) for b in range(n) if b != a)"
            " == 2*sum(A[a, b] for a in range(n) for b in range(n) if b < a)",
            ["A in symmetric(n)"],
            r"2 \, \sum",
            r"3 \, \sum",
        ),
    ],
)
def test_each_line_is_proved_again(claim, assume, right, wrong, tmp_path):
    text = mf.prove(claim, assume=assume).to_latex()
    assert verdicts(text, tmp_path) == {"proved"}
    assert verdicts(text.replace(right, wrong), tmp_path) != {"proved"}
