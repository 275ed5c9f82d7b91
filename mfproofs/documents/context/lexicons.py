"""What the document shows of the names in one step: their shapes, which are random, and what depends on what."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mfproofs.documents.context.domains import DeclaredDomain
from mfproofs.documents.context.laws import described, independence_as_reason
from mfproofs.documents.context.links import Link
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.scopes import is_in_reach
from mfproofs.documents.context.shapes import ranks_at
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.statements import Contents
from mfproofs.documents.formulas.nodes import Node, without_spans
from mfproofs.documents.jobs import Lexicon, Role
from mfproofs.documents.meaning.patterns import outside_moments
from mfproofs.documents.meaning.ranks import letter, stem, stems
from mfproofs.documents.meaning.shapes import Witness
from mfproofs.documents.meaning.usage import root

_CONSTANT_LETTERS = frozenset({*"abcnstN", r"\lambda"})
"""Beside a random variable in capitals, these are not random."""

_NEIGHBOURS = 25
"""How many chains on either side of a step speak for its names."""


class Lexicons:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        trees = [[link.relation for link in chain.links] for chain in contents.chains]
        self.kinds = sorted({pair for passage in contents.stances for pair in described(passage)})
        self.declared = [(_base(each[2].term), each) for each in contents.declarations]
        self.witnesses = [Witness(relations) for relations in trees]
        self.names = [frozenset[str]().union(*(tree.free for tree in relations)) for relations in trees]
        self.random = [{text for tree in relations for text in _averaged(tree)} for relations in trees]
        self.constants = [{text for tree in relations for text in _constants(tree)} for relations in trees]
        self.differentiated = [{pair for tree in relations for pair in _differentiated(tree)} for relations in trees]

    def _around(self, link: Link) -> list[int]:
        """The numbers of the chains near a link, the nearest first."""
        number = link.chain.number
        nearby = range(max(number - _NEIGHBOURS, 0), min(number + _NEIGHBOURS, len(self.witnesses)))
        return sorted(nearby, key=lambda other: (abs(other - number), other))

    def of(self, link: Link, sources: Sequence[PlacedPremise]) -> Lexicon:
        trees = [link.relation, *(source.premise.relation for source in sources)]
        names = frozenset[str]().union(*(tree.names for tree in trees))
        ranks: dict[str, int] = {}
        dimensions: dict[str, tuple[Node, ...]] = {}
        spaces: dict[str, str] = {}
        random, integers, densities = set[str](), set[str](), set[str]()
        laws: dict[Node, Node] = {}
        for base, (number, passage, declared) in self.declared:
            if base in names and number <= link.chain.number + 2 and is_in_reach(passage, link.passage):
                key = stem(declared.term)
                ranks |= {} if declared.rank is None else {key: declared.rank}
                dimensions |= {key: declared.dimensions} if declared.dimensions else {}
                spaces |= {key: declared.space} if declared.space else {}
                random |= {base} if declared.is_random else set()
                integers |= {key} if declared.is_integer and declared.term.kind == "name" else set()
                densities |= {base} if declared.is_law else set()
                if declared.law and _is_at_hand(number, passage, link):
                    laws[without_spans(declared.term)] = declared.law
        independent = [
            said
            for number, passage, said in self.contents.independent
            if _is_at_hand(number, passage, link) and is_in_reach(passage, link.passage)
            if any(root(part).text in names for part in said.parts)
        ]
        independent = independent or list(independence_as_reason(link.passage, link.relation))
        around = self._around(link)
        for number in around:
            # `E[b] = b` nearby does not make `b` random in `E[a X + b]`.
            plain = self.constants[link.chain.number] & _CONSTANT_LETTERS if number != link.chain.number else set()
            random |= self.random[number] & names - plain
        witnesses = [(abs(number - link.chain.number), self.witnesses[number]) for number in around]
        ranks = ranks_at(link.relation, frozenset[str]().union(*map(stems, trees)), ranks, witnesses)
        dimensions = {key: lengths for key, lengths in dimensions.items() if len(lengths) == ranks.get(key)}
        spaces = dict.fromkeys(_covariances(link.relation), "symmetric") | spaces
        constants = {text for number in around for text in self.constants[number] & names} - random
        varying = _varying(trees, sources, {pair for number in around for pair in self.differentiated[number]})
        averaged = (tree for tree in trees[1:] if "moment" in tree.kinds)
        return Lexicon(
            dict(sorted(ranks.items())),
            dimensions,
            spaces,
            tuple(sorted(random)),
            tuple(sorted(integers)),
            varying,
            tuple(sorted(constants)),
            tuple(sorted(densities)),
            laws,
            tuple(dict.fromkeys(independent)),
            tuple(pair for pair in self.kinds if pair[0] in names),
            tuple(tree for tree in averaged if any(n.kind == "moment" and any(n.parts[:2]) for n in tree.walk())),
        )

    def domains(self, link: Link, lexicon: Lexicon) -> dict[str, DeclaredDomain]:
        """The names that are not real. A later declaration ends that, and a matrix is known not to commute."""
        found = {}
        for number, passage, text, domain in self.contents.domains:
            if number <= link.chain.number and is_in_reach(passage, link.passage):
                since = (each for base, each in self.declared if base == text and number < each[0] <= link.chain.number)
                is_matrix = domain is DeclaredDomain.NONCOMMUTATIVE and lexicon.ranks.get(text) == 2
                if not is_matrix and all(declared.rank is None for _, _, declared in since):
                    found[text] = domain
        return found

    def constrained(self, link: Link, names: frozenset[str]) -> tuple[str, ...]:
        near = [
            said for number, said in self.contents.constrained if -2 <= link.chain.number - number <= 2 * _NEIGHBOURS
        ]
        return tuple(sorted(names & frozenset[str]().union(*near)))

    def strays(self, link: Link) -> tuple[str, ...]:
        """The free names of a link that no other link near it has free."""
        counts = Counter(text for number in self._around(link)[1:] for text in self.names[number])
        sides = [link.chain.links[0].relation.parts[0], *(each.relation.parts[1] for each in link.chain.links)]
        counts.update(text for side in sides for text in side.free)
        return tuple(sorted(text for text in link.relation.free if counts[text] == 1))


def _base(term: Node) -> str:
    return root(term.parts[0] if term.kind == "call" else term).text


def _covariances(step: Node) -> Iterator[str]:
    r"""A `\Sigma` that has an inverse is a covariance, or else diagonal."""
    inverted = (stem(node.parts[0]) for node in step.walk() if node.kind == "power" and node.parts[1].kind == "neg")
    return (key for key in inverted if letter(key) == "Sigma")


def _is_at_hand(number: int, said: Passage, link: Link) -> bool:
    """What is said of a law in another section may be about another variable of the same name."""
    is_around = all(scope in link.passage.scopes for scope in said.scopes if scope.kind == "section")
    return is_around and -2 <= link.chain.number - number <= _NEIGHBOURS


def _averaged(tree: Node) -> Iterator[str]:
    """The names that are evidently random: those that are averaged alone, and capitals that are averaged at all."""
    for node in tree.walk():
        if node.kind == "moment":
            for argument in node.parts[1:]:
                if stem(argument) and argument.kind != "call":
                    yield root(argument).text
                yield from (text for text in argument.free if letter(text) in ("X", "Y", "Z"))
            if node.parts[0].text == "~":
                yield from node.parts[0].parts[0].names


def _constants(tree: Node) -> frozenset[str]:
    means = [node for node in tree.walk() if node.kind == "moment"]
    if any(part for mean in means for part in mean.parts[:2]):
        return frozenset()
    events = [node for node in tree.walk() if node.kind == "call" and node.parts[0].text == r"\mathbb{P}"]
    by_convention = [each.free & _CONSTANT_LETTERS for each in (*means, *events) if each.free & {"X", "Y", "Z"}]
    return (outside_moments(tree) if means else frozenset()).union(*by_convention)


def _differentiated(tree: Node) -> Iterator[tuple[str, str]]:
    for node in tree.walk():
        if node.kind in ("derivative", "gradient") and stem(node.parts[0]) and node.parts[1]:
            yield stem(node.parts[0]), root(node.parts[1]).text


def _varying(
    trees: list[Node], sources: Sequence[PlacedPremise], known: set[tuple[str, str]]
) -> tuple[tuple[str, str], ...]:
    """A name depends on a variable if it is differentiated by it, or if an equation gives one in terms of the other."""
    kinds = {"derivative", "gradient"}
    nodes = (node for tree in trees if tree.kinds & kinds for node in tree.walk())
    variables = {root(node.parts[1]).text for node in nodes if node.kind in kinds}
    pairs = {pair for pair in known if pair[1] in variables}
    equations = (
        [source for source in sources if source.subject and (source.premise.given or source.passage.formula.display)]
        if variables
        else []
    )
    equations = [source for source in equations if source.passage.cue is not Cue.SUPPOSES]
    for _ in range(3):
        for source in equations:
            right = source.premise.relation.parts[1]
            reached = {variable for key, variable in pairs if key in source.stems - {source.subject}}
            pairs |= {(source.subject, variable) for variable in (variables & right.free) | reached}
            if source.subject in variables and source.links and source.links[0].role is Role.GIVEN:
                pairs |= {(key, source.subject) for key in source.stems - {source.subject}}
    return tuple(sorted(pairs))
