"""The forms of probability as LaTeX."""

from collections.abc import Callable

from mfproofs.language.probability_text import is_indicator
from mfproofs.printing.latex_symbols import MOMENTS
from mfproofs.terms.probability import Conditional, Dependence, Each, Joint
from mfproofs.terms.tree import Expr, If, Moment


def probability_latex(node: Expr, latex: Callable[[Expr], str], bracketed: Callable[[str, str, str], str]) -> str:
    """The LaTeX of an indicator, a probability, a conditional moment or a statement on joint laws. Else none."""

    def listed(parts: tuple[Expr, ...]) -> str:
        return ", ".join(map(latex, parts))

    def moment(kind: str, args: tuple[Expr, ...], condition: str = "") -> str:
        if kind == "E" and is_indicator(event := args[0]):
            return r"\mathbb{P}" + bracketed(latex(event.test) + condition, "(", ")")
        return MOMENTS[kind] + bracketed(listed(args) + condition, "[", "]")

    match node:
        case If(test) if is_indicator(node):
            return r"\mathbf{1}" + bracketed(latex(test), r"\{", r"\}")
        case Moment(kind, args):
            return moment(kind, args)
        case Conditional(kind, args, given):
            return moment(kind, args, rf" \mid {listed(given.parts if isinstance(given, Joint) else (given,))}")
        case Dependence("measurable", (value, known)):
            return rf"{latex(value)} \;\text{{is a function of}}\; {latex(known)}"
        case Dependence("same_law", (one, other)):
            return rf"{latex(one)} \overset{{d}}{{=}} {latex(other)}"
        case Dependence(kind, members):
            return rf"{listed(members)} \;\text{{are {'i.i.d.' if kind == 'iid' else kind}}}"
        case Each(loops, body):
            return f"{bracketed(latex(body), '(', ')')}_{{{listed(loops)}}}"
        case Joint(parts):
            return latex(parts[0]) if len(parts) == 1 else bracketed(listed(parts), "(", ")")
    return ""
