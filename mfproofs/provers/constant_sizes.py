"""Constant sizes as names. The normal form writes a sum over `range(3)` out, which hides the formula in it."""

from dataclasses import replace

from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Loop, MatrixOp, Member, Named, Num, Sym, whole


def with_named_sizes(problem: Problem) -> tuple[Problem, dict[str, Expr]]:
    """The problem for all sizes from its own constant ones upwards, and the values that give it back."""
    declared = (
        fact.args[-1:] if fact.space == "range" else fact.args
        for fact in problem.assumptions
        if isinstance(fact, Member)
    )
    sizes = (size for args in declared for size in args if isinstance(size, Num) and size.value > 1)
    names: dict[Expr, Expr] = {size: Sym(f"size {size.value}") for size in sizes}
    if problem.random or not names:
        return problem, {}

    def named(expr: Expr) -> Expr:
        match expr.map(named):
            case Loop(index, start, stop, where):
                return Loop(index, start, names.get(stop, stop), where)
            case Member(element, "range", (start, stop)):
                return Member(element, "range", (start, names.get(stop, stop)))
            case Member(element, space, shape):
                return Member(element, space, tuple(names.get(size, size) for size in shape))
            case MatrixOp("eye" | "ones") as shaped:
                return shaped.map(lambda part: names.get(part, part))
            case other:
                return other

    general = replace(
        problem,
        claim=named(problem.claim),
        assumptions=tuple(map(named, problem.assumptions)),
        inferred=(*problem.inferred, *(fact for size, name in names.items() for fact in (whole(name), name >= size))),
        shapes={array: tuple(names.get(size, size) for size in shape) for array, shape in problem.shapes.items()},
        lets=tuple(Named(let.name, let.brackets, let.args, named(let.body)) for let in problem.lets),
    )
    return general, {name: size for size, symbol in names.items() for name in symbol.free}
