r"""What memberships such as `x \in \mathbb{R}^n` or `p \in (0, 1)`, hints, and words such as "symmetric" declare."""

import re
from dataclasses import dataclass, field

from mfproofs.documents.formulas.nodes import NOTHING, ONE, ZERO, Node, factors, items, make, name
from mfproofs.documents.meaning.folds import integer_range
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import BASIS, letter, stem

_CONES = {"": "symmetric", "+": "positive_semidefinite", "++": "positive_definite"}
_REALS = (r"\mathbb{R}", r"\mathbf{R}", r"\mathrm{Re}", r"\mathcal{R}")
_INTEGERS = {r"\mathbb{N}": ZERO, r"\mathbb{Z}": None}
_BASIS = re.compile(r"\b(?:standard|canonical|coordinate)(?: unit)? (?:basis|vectors?)\b")
_SPACES = ("positive definite", "positive semidefinite", "symmetric")
_RANKS = {"scalar": 0, "vector": 1, "matrix": 2} | dict.fromkeys(_SPACES, 2)


@dataclass
class Declaration:
    """What is declared of one term. `facts` are comparisons, and `equations` what some words stand for.

    It `is_law` if it is a density or a mass function, while `law` is the named law of a random variable.
    """

    term: Node
    rank: int | None = None
    dimensions: tuple[Node, ...] = ()
    space: str = ""
    is_integer: bool = False
    is_random: bool = False
    is_law: bool = False
    law: Node = NOTHING
    facts: list[Node] = field(default_factory=list)
    equations: list[Node] = field(default_factory=list)


def members(listed: Node) -> list[Node]:
    r"""The named terms of a list or a tuple. `x_1, \dots, x_n` stands for every `x_i`."""
    found = items(listed.parts[0] if listed.kind == "group" else listed)
    named = [term for term in found if stem(term)]
    if any(term.kind == "dots" for term in found) and all(
        term.kind == "sub" and len(term.parts) == 2 for term in named
    ):
        return list(dict.fromkeys(make("sub", term.parts[0], name("i")) for term in named))
    return [] if listed.kind == "group" else named


def from_words(term: Node, properties: set[str]) -> Declaration:
    declaration = Declaration(term, is_integer="integer" in properties, is_random="random" in properties)
    declaration.is_law = "law" in properties
    ranks = [rank for word, rank in _RANKS.items() if word in properties]
    if ranks and "function" not in properties and (max(ranks) < 2 or letter(stem(term))[:1].isupper()):
        declaration.rank = max(ranks)
    if declaration.rank == 2:
        spaces = [word.replace(" ", "_") for word in _SPACES if word in properties]
        declaration.space = spaces[0] if spaces else ""
        declaration.facts += _symmetry(term) if "symmetric" in properties else []
        if "orthogonal" in properties:
            declaration.equations.append(orthogonality(term))
    elif declaration.rank == 1 and "unit" in properties:
        declaration.equations.append(relation(make("inner", term, term), "=", ONE))
    elif not declaration.rank and properties & {"positive", "nonnegative"} and "function" not in properties:
        declaration.facts.append(relation(term, ">=" if "nonnegative" in properties else ">", ZERO))
    return declaration


def basis_vectors(subject: Node, sentence: str) -> list[Declaration]:
    """An `e_i` in a sentence that speaks of the standard basis."""
    vectors = [term for term in members(subject) if term.kind == "sub" and len(term.parts) == 2]
    return [
        Declaration(each, 1, space=BASIS) for each in vectors if letter(stem(each)) == "e" and _BASIS.search(sentence)
    ]


def from_membership(term: Node, domain: Node) -> Declaration | None:
    """`None` if the set is not one that is understood."""
    if ends := integer_range(domain):
        return Declaration(term, is_integer=True, facts=[relation(ends[0], "<=", term), relation(term, "<=", ends[1])])
    listed = items(domain.parts[0]) if domain.kind in ("group", "set") else ()
    if domain.kind == "group" and len(listed) == 2:
        return Declaration(term, 0, facts=_interval(term, domain.text, *listed))
    if (
        domain.kind == "set"
        and listed
        and not domain.names
        and "dots" not in domain.kinds
        and "unread" not in domain.kinds
    ):
        return Declaration(term, 0, facts=[make("or", *(relation(term, "=", value) for value in listed))])
    return _from_number_system(term, domain)


def orthogonality(matrix: Node) -> Node:
    return relation(make("mul", make("transpose", matrix), matrix), "=", name(r"\mathbf{I}"))


def _symmetry(matrix: Node) -> list[Node]:
    """For a step that has only the entries of a matrix."""
    i, j = name("i"), name("j")
    return [relation(make("sub", matrix, i, j), "=", make("sub", matrix, j, i))] if matrix.kind == "name" else []


def _interval(term: Node, brackets: str, low: Node, high: Node) -> list[Node]:
    facts = [relation(low, "<=" if brackets[:1] == "[" else "<", term)]
    facts.append(relation(term, "<=" if brackets[1:] == "]" else "<", high))
    return [fact for fact in facts if "sign" not in fact.kinds]


def _from_number_system(term: Node, domain: Node) -> Declaration | None:
    dimensions: tuple[Node, ...] = ()
    marks = ""
    while domain.kind in ("power", "label", "sub"):
        script = domain.parts[1]
        if domain.kind != "sub" and script.kind != "sign":
            dimensions = factors(script)
        else:
            marks += script.text
        domain = domain.parts[0]
    is_square = [length.kind for length in dimensions] == ["name"] and letter(stem(term))[:1].isupper()
    if domain.text == r"\mathbb{S}" and is_square and marks in _CONES:
        return Declaration(term, 2, dimensions * 2, _CONES[marks], facts=_symmetry(term))
    if domain.text in _REALS and len(dimensions) <= 2:
        rank = len([length for length in dimensions if length != ONE])
        declaration = Declaration(term, rank, tuple(length for length in dimensions if length != ONE))
    elif domain.text in _INTEGERS and not dimensions:
        least = _INTEGERS[domain.text]
        declaration = Declaration(
            term, 0, is_integer=True, facts=[] if least is None else [relation(term, ">=", least)]
        )
    else:
        return None
    entry = make("sub", term, name("i")) if dimensions else term
    if len(dimensions) < 2 and (marks in (">", "++") or ("+" in marks and ("*" in marks or r"\ast" in marks))):
        declaration.facts.append(relation(entry, ">", ZERO))
    elif len(dimensions) < 2 and marks in ("+", ">="):
        declaration.facts.append(relation(entry, ">=", ZERO))
    return declaration
