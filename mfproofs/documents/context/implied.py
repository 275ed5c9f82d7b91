r"""Equations that words stand for: a mean, a variance, or that the outer factors of a decomposition are orthogonal."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.declarations import members, orthogonality
from mfproofs.documents.context.laws import named_law
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, ZERO, Node, factors, make, without_spans
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem, stems
from mfproofs.documents.meaning.usage import root

_PREDICATE = re.compile(
    r" (?:is|are|be|has|have)\b((?:(?!\b(?:is|are|be|then|let|if|where|so|we|not)\b)(?:i\.i\.d\.?|[^.;:]))*)"
)
_CENTRED = re.compile(r"zero[- ]mean|mean[- ]zero|\bcent(?:ere|re)d\b(?! at| around| on)")
_SIGNS = re.compile(r"Rademacher (?:random )?(?:variable|sign)|Rademacher\W*$")
_MEAN = re.compile(r"(?:\bmean|expectation|unbiased estimat\w+ (?:of|for)) §(\d+)")
_VARIANCE = re.compile(r"\b(?:co)?variance(?: matrix)? §(\d+)")
_DECOMPOSITION = re.compile(r"\bSVD\b|(?:singular[- ]value|spectral|eigen(?:value)?)[- ]?decomposition", re.IGNORECASE)


def moments_in_words(passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]) -> Iterator[Node]:
    """What a sentence such as "Let `X` have mean `m` and variance `v`" says of its first formula."""
    before, after = passages[position].around
    said = _PREDICATE.match(after)
    if not said or passages[position].cue is Cue.AIMS or re.search(r"condition|given|\bof $", before + said[1]):
        return
    mean, variance = (pattern.search(said[1]) for pattern in (_MEAN, _VARIANCE))
    values = [without_spans(meant(passages[int(found[1])])) if found else NOTHING for found in (mean, variance)]
    if _SIGNS.search(said[1]):
        for term in members(without_spans(meant(passages[position]))):
            yield from (
                relation(make("moment", law, NOTHING, term, text="E"), "=", ZERO) for law in (NOTHING, root(term))
            )
            yield relation(make("power", term, TWO), "=", ONE)
    centre = ZERO if _CENTRED.search(said[1]) else values[0]
    if centre or variance:
        for term in members(without_spans(meant(passages[position]))):
            yield from _moments(term, centre, values[1])


def moments_of_law(term: Node, law: Node) -> Iterator[Node]:
    """The mean and the variance under a law as it is written, which may be that of a normal vector."""
    if law.kind == "call" and letter(law.parts[0].text) == "N" and len(law.parts) == 3 and _is_matrix(law.parts[2]):
        yield from _moments(without_spans(term), *map(without_spans, law.parts[1:]))
    elif named := named_law(law):
        first, last = named.parts[0], named.parts[-1]
        chance = make("mul", last, make("add", ONE, make("neg", last)))
        moments = {
            "Normal": (first, last),
            "Poisson": (first, first),
            "Bernoulli": (first, chance),
            "Binomial": (make("mul", first, last), make("mul", first, chance)),
        }
        yield from _moments(without_spans(term), *moments.get(named.text, (NOTHING, NOTHING)))


def _is_matrix(spread: Node) -> bool:
    return any(letter(key) in ("Sigma", "I", "Lambda", "Omega", "K") for key in stems(spread))


def _moments(term: Node, centre: Node, spread: Node) -> Iterator[Node]:
    def mean(node: Node) -> Node:
        return make("moment", NOTHING, NOTHING, node, text="E")

    if centre and stem(term) not in stems(centre):
        yield relation(mean(term), "=", centre)
    if spread and centre and _is_matrix(spread):
        squares = [make("mul", each, make("transpose", each)) for each in (term, centre)]
        yield relation(mean(squares[0]), "=", spread if centre == ZERO else make("add", spread, squares[1]))
    elif spread and stem(term) not in stems(spread):
        yield relation(make("moment", NOTHING, NOTHING, term, text="Var"), "=", spread)


def orthogonal_factors(passage: Passage, equation: Node) -> Iterator[Node]:
    r"""Of `A = U \Lambda V^\top`, where the words beside it call it a singular value or spectral decomposition."""
    found = factors(equation.parts[1])
    if len(found) == 3 and found[2].kind == "transpose" and _DECOMPOSITION.search(passage.before + passage.after):
        for factor in dict.fromkeys((found[0], found[2].parts[0])):
            yield from [orthogonality(without_spans(factor))] * bool(stem(factor))
