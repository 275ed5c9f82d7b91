"""The densities, distribution functions and point masses that every reader knows, written out."""

from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.laws import is_whole, rest_of_one
from mfproofs.documents.formulas.nodes import (
    ONE,
    TWO,
    ZERO,
    Node,
    factors,
    items,
    joined,
    make,
    name,
    substitute,
    terms,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_RATES = ("beta", "lambda", "b")


def named_densities(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`Gamma(x | a, \beta)` with a rate, `Beta(x | a, b)`, `Poisson(k | m)` and `Bernoulli(x | p)`."""
    for call in (node for node in job.goal.walk() if node.kind == "call" and len(node.parts) == 2):
        word, inside = letter(call.parts[0].text).lower(), call.parts[1]
        if inside.kind != "given" or len(inside.parts) != 2 or not stem(point := inside.parts[0]):
            continue
        match word, items(inside.parts[1]):
            case "gamma" | "gam" | "ga", (shape, rate) if any(letter(text) in _RATES for text in rate.names):
                decay = make("function", make("neg", make("mul", rate, point)), text="exp")
                above = make("mul", make("power", rate, shape), _lower_power(point, shape), decay)
                yield call, make("div", above, _gamma(shape))
            case "beta", (a, b) if call.parts[0] != name(r"\beta"):
                above = make(
                    "mul", _gamma(make("add", a, b)), _lower_power(point, a), _lower_power(rest_of_one(point), b)
                )
                yield call, make("div", above, make("mul", _gamma(a), _gamma(b)))
            case "poisson" | "pois" | "poi", (mean,):
                above = make("mul", make("power", mean, point), make("function", make("neg", mean), text="exp"))
                yield call, make("div", above, make("function", point, text="factorial"))
            case "bernoulli" | "bern" | "ber", (share,):
                yield (
                    call,
                    make("mul", make("power", share, point), make("power", rest_of_one(share), rest_of_one(point))),
                )


def described_laws(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`\Phi`, `\phi` and `\delta`, where they are called the standard normal law and a point mass, and `F_X`."""
    kinds = set(job.lexicon.kinds)
    for node in job.goal.walk():
        if node.kind == "integral" and (r"\delta", "point mass") in kinds and is_whole(node) and node.binds:
            yield from _at_point_mass(node)
        elif node.kind == "call" and len(node.parts) == 2 and node.parts[1].kind not in ("given", "relation"):
            head, point = node.parts
            if (head.text, "normal cdf") in kinds:
                error = make("function", make("div", point, make("function", TWO, text="sqrt")), text="erf")
                yield node, make("div", make("add", ONE, error), TWO)
            elif (head.text, "normal density") in kinds:
                bell = make("function", make("neg", make("div", make("power", point, TWO), TWO)), text="exp")
                yield node, make("div", bell, make("function", make("mul", TWO, Node("constant", "pi")), text="sqrt"))
            elif stem(head) == "F_" and (event := relation(head.parts[1], "<=", point)).parts[0] in _compared(job.goal):
                yield node, make("call", name(r"\mathbb{P}"), event)


def _compared(step: Node) -> Iterator[Node]:
    """The variables of which it has a probability."""
    return (node.parts[1].parts[0] for node in step.walk() if is_probability(node) and node.parts[1].kind == "relation")


def _at_point_mass(integral: Node) -> Iterator[tuple[Node, Node]]:
    r"""Against `\delta(t - a)`, `\delta(t)` or `\delta_a(t)`, it is the rest of its integrand at that point."""
    variable, found = integral.parts[0], list(factors(integral.parts[3]))
    for place, mass in enumerate(found):
        # It may have been read as a product.
        parts = found[place : place + 2] if mass.text == r"\delta" else list(mass.parts) * (mass.kind == "call")
        if len(parts) != 2 or root(parts[0]).text != r"\delta":
            continue
        others = [term for term in terms(parts[1]) if term != variable]
        point = joined("add", [*parts[0].parts[1:], *(make("neg", term) for term in others)] or [ZERO])
        rest = joined("mul", [ONE, *found[:place], *found[place + 1 + (mass.kind == "name") :]])
        is_single = len(others) == len(terms(parts[1])) - 1 and r"\delta" not in rest.names
        if is_single and variable.text not in point.free and parts[0].kind in ("name", "sub"):
            yield integral, substitute(rest, {variable.text: point})


def _gamma(argument: Node) -> Node:
    return make("function", argument, text="gamma")


def _lower_power(base: Node, shape: Node) -> Node:
    return make("power", base, make("add", shape, make("neg", ONE)))
