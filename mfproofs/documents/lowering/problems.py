r"""A step with its assumptions, as a problem in the claim language.

>>> from mfproofs.documents.formulas.nodes import ONE, make, name
>>> from mfproofs.documents.meaning.patterns import relation
>>> step = relation(make("div", name(r"\eta"), name(r"\eta")), "=", ONE)
>>> ProblemBuilder([step], [], Lexicon()).first.problem
ProblemText(claim='eta/eta == 1', assume=('eta != 0',), let={}, random={})
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mfproofs.documents.findings import ProblemText
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node, items
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.jobs import Lexicon
from mfproofs.documents.lowering import arrays, chance, derivatives
from mfproofs.documents.lowering.analysis import functions_in, is_probability
from mfproofs.documents.lowering.conditioning import tower
from mfproofs.documents.lowering.counts import counts, with_counts
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import SUM, Misfit, Reread
from mfproofs.documents.lowering.writer import ClaimWriter
from mfproofs.documents.meaning.patterns import later_terms, occurrences, outside_moments, relation
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.shapes import shapes_of
from mfproofs.documents.meaning.usage import root

_MOST_READINGS, _LARGEST_RANGE = 200, 9
_COUNTERS = frozenset("ijkmnst")


@dataclass(frozen=True)
class Written:
    """`signs` has, for each number or array of numbers, the assumption that it is positive, and the term.

    `bounds` are the assumptions that bound one term by another, and `conventions` those that only make it all defined.
    """

    problem: ProblemText
    terms: dict[str, Node]
    signs: dict[str, Node]
    stand_ins: frozenset[str]
    bounds: frozenset[str]
    conventions: frozenset[str]

    @property
    def legend(self) -> dict[str, str]:
        """The LaTeX for each name of the problem that is more than a letter."""
        spoken = set(re.findall(r"\w+", " ".join([self.problem.claim, *self.problem.assume])))
        return {key: latex(term) for key, term in self.terms.items() if term.parts and spoken & {key, f"{key}_at"}}


class ProblemBuilder:
    """One reading of the names of some claims and assumptions, in which they and their edits can be written.

    Raises `Misfit` if the claims cannot. What is written `exactly` has no finite models. In that, the `functions`, and
    those that are taken along a real variable, are written as functions. `from_zero`, each index is one less than the
    author's, as it must be anyway where an array is used both whole and by entries.
    """

    def __init__(
        self,
        claims: Sequence[Node],
        assumptions: Sequence[Node],
        lexicon: Lexicon,
        exactly: bool = False,
        functions: frozenset[str] = frozenset(),
        from_zero: bool = False,
    ) -> None:
        self._from_zero = from_zero
        self.tower, self.exactly = tower([*claims, *assumptions], lexicon), exactly
        self.counts = counts([*claims, *assumptions])
        claims, assumptions = self._counted(claims), self._counted(assumptions)
        assumptions += [relation(named, "=", count) for count, named in self.counts.items() if not stem(count)]
        trees = [*claims, *assumptions]
        self.assumptions = assumptions
        self.functions = functions.union(*map(functions_in, trees)) if exactly else functions
        self.counters = sorted(set(_counters(claims)), key=repr)
        try:
            self.first = self._started(claims, lexicon)
            fits = "misfit" not in self.first.stand_ins
        except Misfit:
            if not lexicon.dimensions:
                raise
            fits = False
        if lexicon.dimensions and not fits:
            # The sizes may have been declared for other things with the same letters.
            self.first = self._started(claims, replace(lexicon, dimensions={}))

    def _counted(self, trees: Sequence[Node]) -> list[Node]:
        trees = [self.tower.applied(tree, self.exactly) for tree in trees] if self.tower else trees
        return [with_counts(tree, self.counts) for tree in trees]

    def _started(self, claims: Sequence[Node], lexicon: Lexicon) -> Written:
        trees = [*claims, *self.assumptions]
        shapes = shapes_of(claims, self.assumptions, lexicon.ranks, lexicon.dimensions)
        ranks = shapes.ranks
        constants = frozenset(lexicon.constants).union(*map(outside_moments, trees)) - set(lexicon.random)
        later = {term: root(term).text for term in later_terms(trees)}
        # What holds of a real variable holds of an integer, and only the first has a derivative.
        real = {node.parts[1].text for tree in trees for node in tree.walk() if node.kind == "derivative"}
        integers = tuple(text for text in lexicon.integers if text not in real)
        integers += tuple(named.text for named in self.counts.values())
        varying = (*lexicon.varying, *derivatives.implicit(trees, lexicon.varying))
        self.sheet = Sheet(replace(lexicon, ranks=ranks, integers=integers, varying=varying), shapes, constants)
        self.sheet.moduli = frozenset[str]().union(
            *(n.names for each in claims for n in each.walk() if n.kind == "abs")
        )
        self.sheet.operands = frozenset(node for tree in trees for node in _operands(tree))
        self.sheet.cones = dict(arrays.cones(self.assumptions))
        self.sheet.counts_from_one = self._from_zero
        self.sheet.later = frozenset(later)
        if self.exactly:
            self.sheet.exactly, self.sheet.functions = True, self.functions
            means = [node for tree in trees for node in tree.walk() if node.kind == "moment" or is_probability(node)]
            given = {text for mean in means if mean.kind == "moment" for text in _roots(mean.parts[1])}
            parameters = {text for law in lexicon.laws.values() for text in law.free} - set(lexicon.random)
            inside = {text for mean in means for part in mean.parts[1:] for text in part.free}
            heads = {key.rstrip("_()") for key in self.functions}
            self.sheet.averaged = frozenset((inside - constants - parameters - heads) | given | {*later.values()})
        return self._settled(self.sheet, claims, self.assumptions)

    def written(self, claims: Sequence[Node]) -> Written:
        """Raises `Misfit` if a claim cannot be written. An assumption that cannot is left out."""
        return self._settled(self.sheet.copy(), self._counted(claims), self.assumptions)

    def claim(self, claims: Sequence[Node]) -> str:
        return self._settled(self.sheet.copy(), self._counted(claims), ()).problem.claim

    def _settled(self, sheet: Sheet, claims: Sequence[Node], assumptions: Sequence[Node]) -> Written:
        for _ in range(_MOST_READINGS):
            sheet.clear()
            with suppress(Reread):
                return self._written(sheet, claims, assumptions)
        raise Misfit("its indices have no settled reading")

    def _written(self, sheet: Sheet, claims: Sequence[Node], assumptions: Sequence[Node]) -> Written:
        writer = ClaimWriter(sheet)
        sets = len(sheet.sizes.keys)
        claim = " and ".join(_claim(writer, claim) for claim in claims)
        assumed = {}
        for assumption in assumptions:
            with suppress(Misfit):
                assumed[writer.statement(assumption)] = assumption
        if any(isinstance(key, tuple) and key[0] == "set" for key in list(sheet.sizes.keys)[sets:]):
            raise Reread
        chance.settle_laws(writer)
        for index in self.counters:
            sheet.require(f"{writer.scalar(index).text} >= 0")
        fill = sheet.sizes.filled
        sizes = sheet.sizes.not_empty([claim, *sheet.declarations, *sheet.let.values()])
        assume = tuple(dict.fromkeys(map(fill, [*sheet.declarations, *sizes, *assumed, *sheet.conditions])))
        let, random = ({key: fill(text) for key, text in table.items()} for table in (sheet.let, sheet.random))
        problem = ProblemText(fill(claim), assume, let, random)
        signs = {fill(text): term for text, term in sheet.scalars.items()}
        bounds = frozenset(fill(text) for text, assumption in assumed.items() if _is_bound(assumption))
        conventions = frozenset(map(fill, sheet.conditions.keys() - assumed.keys()))
        return Written(problem, sheet.names.terms, signs, frozenset(sheet.stand_ins), bounds, conventions)


def _is_bound(statement: Node) -> bool:
    """Whether it says more than a sign or a range."""
    while statement.kind == "forall":
        statement = statement.parts[0].parts[-1]
    is_inequality = statement.kind == "relation" and statement.text in INEQUALITIES
    return is_inequality and (all(side.names for side in statement.parts) or statement.size > _LARGEST_RANGE)


def _claim(writer: ClaimWriter, claim: Node) -> str:
    if claim.kind == "order":
        left, right, bound, variable, point = (writer.scalar(part).within(SUM) for part in claim.parts)
        return f"{left} == {right} + {claim.text}({bound}, ({variable}, {point}))"
    return (
        writer.statement(claim)
        if claim.kind in ("relation", "forall", "list", "or", "property")
        else writer.value(claim).text
    )


def _counters(claims: Sequence[Node]) -> Iterator[Node]:
    """The free names that number the terms of a sequence and are operands too, as `t` in `t x_{t+1}`."""
    for claim in claims:
        operands = {node for node, around in occurrences(claim) if node.text in _COUNTERS & claim.free and not around}
        scripts = [part for node in claim.walk() if node.kind == "sub" for part in node.parts[1:]]
        yield from (node for node in operands if any(each.kind == "add" and node in each.parts for each in scripts))


def _roots(condition: Node) -> Iterator[str]:
    return (root(part).text for part in items(condition) if stem(part))


def _operands(node: Node) -> Iterator[Node]:
    """The named things, gradients and powers that stand as operands, and not only under a subscript."""
    if stem(node) or node.kind in ("gradient", "power"):
        yield node
    for part in node.parts[1:] if stem(node) or node.kind in ("moment", "fold") else node.parts:
        yield from _operands(part)
