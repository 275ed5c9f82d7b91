"""Refuses forms that have a meaning in the language, but were probably typed with another in mind."""

from mfproofs.language.grammar import Syntax
from mfproofs.language.shapes import Shapes
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import ONE, Chain, Const, Expr, Fold, If, Member, Mul, Num, Pow, Rel, Sym, conjuncts


def refuse_ambiguous(syntax: Syntax, node: Expr, declared: Problem) -> None:
    """Checks one form, which was typed as `syntax` and built as `node`, but not its parts."""
    match syntax.kind, node:
        case "product", Mul((Num(), Sym("pi"), *_)) if "pi" in declared.shapes:
            message = "`pi` was given a shape, so this could be the array or the constant. Rename the array."
            raise syntax.parts[1].place.error(message)
        case "**", Pow(base, exponent) if exponent in (Sym("T"), -ONE) and _has_caret(syntax):
            if len(Shapes(declared).of(base)) == 2:
                raise syntax.place.error(
                    "write `A.T` for a transpose, `inv(A)` for an inverse, or `**` for each entry's power."
                )
        case "cases", If(test) if declared.shapes:
            shapes = Shapes(declared)
            if shapes.of(node) and any(map(shapes.of, _sides(test))):
                message = "a condition on an array is about all its entries at once. Choose entry by entry, in a `let`"
                raise syntax.parts[1].place.error(f"{message} such as `r[i]`, or write `all(...)`.")
        case "call", Fold() if syntax.parts and syntax.parts[0].kind == "generator":
            _refuse_subscripts(syntax.parts[0])


def refuse_assumed_constant(syntax: Syntax, assumption: Expr) -> None:
    """`0 < pi < 1` speaks of a variable that the language takes for a constant."""
    for fact in conjuncts(assumption):
        sides = (fact.element,) if isinstance(fact, Member) else _sides(fact)
        for side in sides:
            if isinstance(side, Const) and side.name != "oo" and not any(other.free for other in sides):
                raise syntax.place.error(
                    f"`{side.name}` is a constant, so nothing can be assumed of it. "
                    f"For a variable, use another name, such as `{side.name}0`."
                )


def refuse_square_expectation(entry: Syntax, declared: Problem) -> None:
    """`E[X]` would be an entry of an array called `E`."""
    name = entry.parts[0].text
    has_event = any(part.kind in ("relation", "and", "or") for part in entry.parts[1:])
    is_averaged = name != "P" and entry.free & declared.random.keys()
    if name not in declared.random and (has_event or is_averaged):
        what = "a probability" if name == "P" else "an expectation" if name == "E" else "a moment"
        raise entry.place.error(f"{what} has round brackets: write `{name}(...)`.")


def _sides(statement: Expr) -> tuple[Expr, ...]:
    links = statement.links if isinstance(statement, Chain) else (statement,)
    return tuple(side for link in links if isinstance(link, Rel) for side in link.children)


def _has_caret(power: Syntax) -> bool:
    base, exponent = power.parts
    return "**" not in power.place.source.text[base.place.end : exponent.place.start]


def _refuse_subscripts(generator: Syntax) -> None:
    """In `sum(x_i for i in range(n))`, `x_i` is one name, and the index is never used."""
    body, *loops = generator.parts
    for index in (loop.text for loop in loops if loop.text not in body.free):
        for name in sorted(body.free):
            if name.endswith(f"_{index}"):
                mend = f"{name.rpartition('_')[0]}[{index}]"
                raise body.place.error(f"`{name}` is one name, which does not change with `{index}`. Write `{mend}`.")
