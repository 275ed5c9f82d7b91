"""An equation up to a constant, as a problem about two points that differ only in the names that it lists.

A function is constant on a set just if it has one value at any two of its points. And `f` is a positive multiple of
`g` just if the two have one sign everywhere, and `f(x)*g(y) == f(y)*g(x)` at any two points.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = at_two_points(read("log(2*x) == log(x) + const(x)", "x > 0"))
>>> to_text(problem.claim), to_text(problem.assumptions[-1])
('log(2*x) - log(x) == log(2*x1) - log(x1)', 'x1 > 0')
"""

from dataclasses import replace

from mfproofs.language.calls import entry
from mfproofs.language.second_point import SecondPoint
from mfproofs.language.shapes import shape_of
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.entries import axes, indices_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Index, all_of, call, conjuncts, eq, for_all


def at_two_points(problem: Problem) -> Problem:
    """An equivalent problem with no `const`. All entries of an array share the one constant."""
    parts = conjuncts(problem.claim)
    if not (equation := next((part for part in parts if isinstance(part, UpToConstant)), None)):
        return problem
    second, f, g = SecondPoint(problem, equation.varying), equation.left, equation.right
    loops = axes(shape_of(f - g, problem), (f, g, second.of(f - g)))
    f2, g2 = (entry(second.of(side), indices_of(loops) if shape_of(side, problem) else ()) for side in (f, g))
    same = for_all(loops, eq(f - g, f2 - g2) if equation.op == "+" else eq(f * g2, f2 * g))
    signs = [eq(call("sign", f), call("sign", g))] if equation.op == "*" else []
    entries = [eq(part, part) for part in equation.varying if isinstance(part, Index)]
    stated = all_of((*entries, *signs, same))
    changed = replace(second.problem, claim=all_of(stated if part is equation else part for part in parts))
    changed.typed.update(problem.typed)
    return changed
