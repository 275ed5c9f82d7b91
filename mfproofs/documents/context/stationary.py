"""The equation that "setting the derivative to zero" stands for, and the name that the step gives to its solution."""

import re
from collections.abc import Iterator, Sequence

from mfproofs.documents.context.links import Link
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.formulas.nodes import ZERO, Node, make, without_spans
from mfproofs.documents.jobs import Premise
from mfproofs.documents.meaning.patterns import occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem

_VANISHING = re.compile(
    r"\b(?:set(?:ting)?|equat(?:e|ing)|put(?:ting)?)\b"
    r"(?: (?:this|that|it|these|them|the above|(?:the|this|its|their|these)(?: \w+)? (?:derivative|gradient|score)s?))"
    r"(?: [^.;]{0,50}?)? (?:equal )?(?:to|with) (?:be )?(?:zero\b|0\b|§(?P<value>\d+))"
    r"|\bfirst[- ]order (?:optimality |necessary )?conditions?\b",
    re.IGNORECASE,
)
_DERIVATIVES = ("derivative", "gradient")
_OPTIMAL = ("*", "star", "ast", "opt", "ml", "mle", "map", "new", "ls", "ols", "min", "max")


def stationarity(link: Link, earlier: Sequence[PlacedPremise], passages: Sequence[Passage]) -> Iterator[PlacedPremise]:
    """From the nearest formula for a derivative, or else for an objective. `passages` are all of the document's."""
    said = _VANISHING.search(link.passage.around[0])
    if not said or link.position or link.relation.text != "=":
        return
    if said["value"] and [token.text for token in passages[int(said["value"])].formula.tokens] != ["0"]:
        return
    before = [each for each in earlier if each.links and each.passage is not link.passage]
    equations = [each.premise.relation for each in before if each.premise.near and each.premise.relation.text == "="]
    solved = link.relation.parts[0]
    slopes = [each.parts[0] for each in equations if each.parts[0].kind in _DERIVATIVES]
    for slope in slopes[:1] or list(_slopes(equations, solved))[:1]:
        statements = [relation(slope, "=", ZERO)]
        operands = {node for node, _ in occurrences(link.relation)}
        if _is_optimum_of(solved, variable := slope.parts[1]) and variable not in operands:
            statements.append(relation(solved, "=", variable))
        for statement in statements:
            premise = Premise(without_spans(statement), given=True, near=True, is_implicit=True)
            yield PlacedPremise(premise, link.passage)


def _slopes(equations: Sequence[Node], solved: Node) -> Iterator[Node]:
    """The derivatives of objectives by the variable that a step solves for."""
    for objective, value in (each.parts for each in equations):
        for variable, _ in occurrences(objective) if objective.kind == "call" else ():
            if variable.kind == "name" and (variable == solved or _is_optimum_of(solved, variable)):
                yield make("derivative", value, variable)


def _is_optimum_of(term: Node, variable: Node) -> bool:
    r"""Whether it is as `\hat\theta`, `\theta^*` or `\hat\theta_{ML}` is to `\theta`."""
    if not stem(term) or not stem(variable) or term == variable:
        return False
    if term.kind in ("label", "sub") and "".join(letter(each.text) for each in term.parts[1:]).lower() in _OPTIMAL:
        return term.parts[0] == variable or _is_optimum_of(term.parts[0], variable)
    if term.kind == variable.kind == "sub":
        return term.parts[1:] == variable.parts[1:] and _is_optimum_of(term.parts[0], variable.parts[0])
    return term.kind == "name" and term.text.replace(r"\hat{", "", 1).replace("}", "") == variable.text.replace("}", "")
