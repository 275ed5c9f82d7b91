"""A claim and its calculation as a small LaTeX document, which compiles, and which `mfproofs check` reads back."""

from collections.abc import Iterable, Mapping

from mfproofs.errors import ClaimError
from mfproofs.printing.latex import to_latex
from mfproofs.printing.latex_symbols import RELATIONS
from mfproofs.records import Decision
from mfproofs.teaching.lines import Line, Reason, numbered
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import Expr, Fold, is_call
from mfproofs.views import explanations

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath, amssymb, amsthm}
\newtheorem*{claim}{Claim}
\allowdisplaybreaks
\begin{document}"""
_SPECIAL = {ord(sign): f"\\{sign}" for sign in "&%$#_{}"} | {ord(sign): " " for sign in "\\^~"}
_POLYGAMMA = r"Here $\psi^{(k)}$ is the polygamma function."
_LONGEST_ROW = 170
"""In characters of source, which are about three to each one that is printed."""


def document(decision: Decision) -> str:
    problem = decision.problem
    if decision.calculation is None:
        cause = "its proof is too large to retell" if decision.outcome.proof else f"it is {decision.outcome.verdict}"
        raise ClaimError(f"the claim has no proof to write as LaTeX: {cause}")
    writer = _Writer(problem, numbered(decision.calculation))
    claim = [r"\begin{claim}", *writer.setting(), "Then", rf"\[ {writer.set(problem.claim)} . \]", r"\end{claim}"]
    proof = [r"\begin{proof}", *map(writer.display, writer.numbers), r"\end{proof}"]
    return "\n\n".join((_PREAMBLE, "\n".join(claim), "\n\n".join(proof), "\\end{document}\n"))


def _with_plain_indices(tree: Expr) -> Expr:
    """The tree with a single letter for each bound index that had a longer name."""
    if isinstance(tree, Fold) and any(len(loop.index.name) > 1 for loop in tree.loops):
        spoken = {name for node in tree.walk() for name in node.free}
        tree = tree.rebuilt(*rebind(tree.loops, tree.body, spoken, "ijklmrsuv"))
    return tree.map(_with_plain_indices) if Fold in tree.kinds else tree


class _Writer:
    def __init__(self, problem: Problem, numbers: Mapping[Line, int]) -> None:
        self._problem, self.numbers = problem, numbers

    def set(self, tree: Expr) -> str:
        return to_latex(_with_plain_indices(tree), self._problem)

    def setting(self) -> list[str]:
        problem = self._problem
        hypotheses = [f"Assume {self._listed(problem.hypotheses)}."] if problem.hypotheses else []
        laws = (f"Let ${self.set(variable)} \\sim {self.set(law)}$." for variable, law in explanations.laws(problem))
        lets = (f"Let ${self.set(let)} := {self.set(let.body)}$." for let in explanations.definitions(problem))
        return [*hypotheses, *laws, *lets, *([_POLYGAMMA] if self._has_polygamma() else [])]

    def _has_polygamma(self) -> bool:
        terms = (term for line in self.numbers for term in (line.first, *(link.term for link in line.links)))
        trees = (self._problem.claim, *self._problem.hypotheses, *terms)
        return any(is_call(node, "digamma", "polygamma") for tree in trees for node in tree.walk())

    def display(self, line: Line) -> str:
        first = self.set(line.first)
        rows = [(f"&{RELATIONS[link.op]} {self.set(link.term)}", link.reason) for link in line.links]
        if not rows:
            rows = [(f"&{first}", line.reason)]
        elif len(first) + max(len(formula) for formula, _ in rows) > _LONGEST_ROW:
            rows.insert(0, (f"&{first}", ()))
        else:
            rows[0] = f"{first} {rows[0][0]}", rows[0][1]
        body = " \\\\\n".join(f"  {formula}{self._beside(formula, reason)}" for formula, reason in rows)
        number = self.numbers[line]
        label = rf" \tag{{{number}}}\label{{line:{number}}}" if number < len(self.numbers) else ""
        lead = f"For {self._listed(line.given)}," if line.given else "So" if not label and number > 1 else "We have"
        return f"{lead}\n\\begin{{align*}}\n{body}{label}\n\\end{{align*}}"

    def _listed(self, statements: Iterable[Expr]) -> str:
        return ", ".join(f"${self.set(statement)}$" for statement in statements)

    def _beside(self, formula: str, reason: Reason) -> str:
        """A reason on the row of its formula, or under it if there is no room."""
        words = "".join(map(self._word, reason))
        if not words:
            return ""
        is_short = len(formula) + 3 * len(words) <= _LONGEST_ROW
        return rf" \qquad \text{{({words})}}" if is_short else f" \\\\\n  &\\qquad \\text{{({words})}}"

    def _word(self, part: str | Expr | Line) -> str:
        if isinstance(part, Line):
            return rf"\eqref{{line:{self.numbers[part]}}}"
        return f"${self.set(part)}$" if isinstance(part, Expr) else part.translate(_SPECIAL)
