"""Reads the call of a law against the table of laws. What conventions disagree on must be typed by keyword."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mfproofs.language.grammar import Syntax
from mfproofs.language.laws import LAWS, Law, Reader, law_called
from mfproofs.language.shapes import Shapes, describe, same_shape
from mfproofs.language.source import suggestion
from mfproofs.terms.laws import NamedLaw
from mfproofs.terms.probability import ANY_LAW
from mfproofs.terms.problem import RandomVariable, Shape
from mfproofs.terms.tree import Expr, Sym

_NEEDS = ("a number (a family such as `z[i]` has one law for each index)", "a vector", "a square matrix")

_WRITTEN_AS = {
    **dict.fromkeys(("N", "Gaussian"), "Normal(m, var=v)"),
    "Exp": "Exponential(rate=b)",
    "Chi2": "ChiSquared(k)",
    "InvGamma": "InverseGamma(a, scale=s)",
}


@dataclass(frozen=True)
class TypedLaw:
    """A law with its arguments, as it is `shown`. `parameters` are in the table's own form, and `sizes` is theirs."""

    law: Law
    shown: NamedLaw
    parameters: tuple[Expr, ...]
    sizes: Shape
    read: Reader

    @property
    def shape(self) -> Shape:
        return self.sizes * self.law.rank

    @property
    def valid(self) -> Expr:
        return self.law.at(self.law.valid, self.shown.arguments, self.sizes, self.read)

    def density(self, x: Expr) -> Expr:
        """The density, or the mass, where the law is valid."""
        return self.law.density_at(x, self.parameters, self.sizes, self.read)

    def variable(self, indices: tuple[Sym, ...]) -> RandomVariable:
        """A variable with this law. A special case of another law becomes that one."""
        law, parameters = self.law.generalised(self.parameters, self.read)
        support = law.at(law.support, parameters, self.sizes, self.read)
        return RandomVariable(indices, law.name, parameters, self.valid, self.shape, support)


def typed_law(syntax: Syntax, value: Callable[[Syntax], Expr], shapes: Shapes, read: Reader) -> TypedLaw:
    """The law that `syntax` calls. `value` reads a parameter, and `read` the law's own formulas."""
    if syntax.text == ANY_LAW and syntax.kind in ("name", "call"):
        raise syntax.place.error("a named law is needed here. `any` is only the law of a variable in `random`.")
    law, arguments, is_alternative = _match(syntax)
    typed = tuple(map(value, arguments))
    sizes: Shape = ()
    for (name, rank), parameter, argument in zip(law.parameters.items(), typed, arguments, strict=True):
        shape = shapes.of(parameter)
        sizes = sizes or shape[:1]
        if len(shape) != rank or not same_shape(shape, sizes * rank):
            needs = describe(sizes * rank) if rank and sizes else _NEEDS[rank]
            mend = "" if shape else " An assumption such as `x in reals(n)` gives an array its shape."
            raise argument.place.error(f"`{name}` of `{law.called}` is {needs}, not {describe(shape)}.{mend}")
    keyword = law.alternative[0] if is_alternative else list(law.parameters)[-1] if law.by_keyword else ""
    return law_shown(NamedLaw(law.called, keyword, typed), shapes, read)


def law_shown(shown: NamedLaw, shapes: Shapes, read: Reader) -> TypedLaw:
    """The law of a call that has been read."""
    law, typed = law_called(shown), shown.arguments
    is_alternative = bool(shown.keyword) and shown.keyword not in law.parameters
    parameters = (*typed[:-1], law.converted(typed[-1], read)) if is_alternative else typed
    return TypedLaw(law, shown, parameters, shapes.of(typed[0])[:1] if typed else (), read)


def _match(syntax: Syntax) -> tuple[Law, list[Syntax], bool]:
    """The law that is called, its arguments in order, and whether the last has the alternative keyword."""
    laws = [law for law in LAWS.values() if syntax.kind == "call" and law.called == syntax.text]
    if not laws:
        names = sorted({law.called for law in LAWS.values()})
        nearest = suggestion(syntax.text, names) if syntax.kind == "call" else ""
        mend = f" Write `{_WRITTEN_AS[syntax.text]}`." if syntax.text in _WRITTEN_AS else nearest
        raise syntax.place.error(
            f"a law is `any`, `any(d)` for a vector, or a call of one of {', '.join(names)}.{mend}"
        )
    given = [syntax_and_keyword(part) for part in syntax.parts]
    for law, names in _signatures(laws):
        if len(given) == len(names) and (not law.by_keyword or any(keyword == names[-1] for _, keyword in given)):
            arguments = {keyword or name: part for (part, keyword), name in zip(given, names, strict=True)}
            if arguments.keys() == set(names):
                return law, [arguments[name] for name in names], not set(names) <= law.parameters.keys()
    typed = [part.place.text for part, _ in given]
    forms = (_form(law, names, typed if len(typed) == len(names) else names) for law, names in _signatures(laws))
    raise syntax.place.error(f"say what the parameters are. Write {' or '.join(forms)}.")


def syntax_and_keyword(argument: Syntax) -> tuple[Syntax, str]:
    """`v` and "var" for the argument `var=v`. The keyword is empty if there is none."""
    if argument.kind == "relation" and argument.text == "=" and argument.parts[0].kind == "name":
        return argument.parts[1], argument.parts[0].text
    return argument, ""


def _signatures(laws: list[Law]) -> Iterator[tuple[Law, list[str]]]:
    for law in laws:
        names = list(law.parameters)
        yield law, names
        if law.alternative:
            yield law, [*names[:-1], law.alternative[0]]


def _form(law: Law, names: list[str], values: list[str]) -> str:
    arguments = [*values[:-1], f"{names[-1]}={values[-1]}"] if law.by_keyword else values
    return f"`{law.called}({', '.join(arguments)})`"
