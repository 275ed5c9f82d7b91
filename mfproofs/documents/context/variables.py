"""The variables of a statement: the terms for all of whose values it holds, each as a name that stands for no other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ONE, Node, fresh, name, terms, unsigned
from mfproofs.documents.meaning.patterns import occurrences, script_names, scripts
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

INDEX_LETTERS = frozenset("ijklmnst") | {r"\ell"}
_USUAL_NORMS = ("", "1", "F", r"\infty")
_TIMES = ("t", "T", "0")
_DERIVED = ("+", "-", r"\perp")
"""The marks of what is made anew from each value of a variable."""


class IndexLetters(NamedTuple):
    """The names in the upper limits of sums, and the small letters that sums run over or that sequences step by.

    `running` has all the names that are bound somewhere, or that a script shifts by a number.
    """

    limits: frozenset[str]
    summed: frozenset[str]
    running: frozenset[str]

    @classmethod
    def of(cls, trees: Iterable[Node]) -> IndexLetters:
        trees = list(trees)
        ranges = [node for tree in trees if "range" in tree.kinds for node in tree.walk() if node.kind == "range"]
        shifts = [each.parts for tree in trees for each in scripts(tree) if each.kind == "add" and len(each.names) == 1]
        stepped = {first.text for first, *rest in shifts if rest == [ONE]} - INDEX_LETTERS - set("dp")
        summed = (*(node.parts[0].text for node in ranges), *stepped)
        return cls(
            frozenset(text for node in ranges for text in node.parts[2].names),
            frozenset(text for text in summed if len(text) == 1 and text.islower()),
            frozenset(first.text for first, *_ in shifts).union(*(tree.names - tree.free for tree in trees)),
        )


def free_indices(statement: Node, conditions: Sequence[Node], letters: IndexLetters) -> frozenset[str]:
    """The limit of a sum is a fixed number, unless it is the index of a sequence on the left or of a recurrence."""
    if statement.kinds.isdisjoint(("sub", "label")):
        return frozenset()
    left = statement.parts[0]
    operands = {node.text for node, _ in occurrences(statement)}
    indices = script_names(statement) & statement.free
    indices &= INDEX_LETTERS | (letters.summed - operands)
    fixed = (letters.limits - (letters.summed - set("mn"))) | IndexLetters.of([statement]).limits
    fixed -= _own_scripts(left)
    fixed -= {text for script in scripts(statement) if script.kind == "add" for text in script.names} & set("kt")
    if left.kind == "sub" and statement.text == "=":
        # In `\pi_n = v^2` the letter may be short for a word.
        elsewhere = statement.parts[1].names.union(letters.summed, *(each.names for each in conditions))
        fixed |= set("lmns") - elsewhere
    return indices - fixed


def marks(definition: Node, letters: IndexLetters, is_laid_down: bool) -> list[Node]:
    r"""The scripts of a defined name that are variables of its value, and not short for words.

    Such are one that runs elsewhere, the end of a sum as in `R_T = \sum_{t=1}^T r_t`, and one that is handed on as a
    script, as in `\Delta_a = m - m_a`. In a formula that is only stated, the last must be an operand too.
    """
    left, right = definition.parts
    head = left.parts[0] if left.kind == "call" else left
    if not (own := [each for each in scripts(head) if each.kind == "name" and each.text in right.free]):
        return []
    ends = IndexLetters.of([right]).limits
    operands = {root(node.parts[0] if node.kind == "call" else node).text for node, _ in occurrences(right)}
    handed_on = {text for text in script_names(right) if text.islower() and "{" not in text}
    variables = letters.running | ends | (handed_on if is_laid_down else handed_on & operands)
    return [each for each in own if each.text in variables - (INDEX_LETTERS - ends)]


def _own_scripts(term: Node) -> frozenset[str]:
    if term.kind == "call":
        return _own_scripts(term.parts[0])
    return term.parts[-1].names | _own_scripts(term.parts[0]) if term.kind in ("sub", "label") else frozenset()


def has_variable_arguments(call: Node, letters: IndexLetters) -> bool:
    r"""Whether each is a bare letter or is bound elsewhere, unlike `\hat\theta` or `x^*`."""
    arguments = [part for each in call.parts[1:] for part in _separated(each)]
    return all(latex(each) in letters.running or (each.kind == "name" and "hat" not in each.text) for each in arguments)


def operands_of_bracket(definition: Node) -> list[Node]:
    r"""The `x` and `y` of `\langle x, y \rangle_w = \dots`, which defines a notation and no name."""
    left, right = definition.parts
    left = left.parts[0] if left.kind == "power" else left
    bracket = left.parts[0] if left.kind == "sub" else left
    is_new = (left.kind, bracket.kind) == ("sub", "inner") or (left.kind == "norm" and left.text not in _USUAL_NORMS)
    return list(bracket.parts) if is_new and all(each.text in right.free for each in bracket.parts) else []


def parameters(statement: Node, is_definition: bool) -> list[Node]:
    r"""The `x` of `f(x) = x^2`.

    A capital, an estimate or an entry is one thing in particular, unless the function is being defined, or has a small
    letter and plain arguments. Then the
    `\lambda` of `g_\lambda(x) = \lambda x` is a parameter too.
    """
    left, right = statement.parts[0], statement.parts[-1]
    while left.kind in ("derivative", "gradient") or left.text == "log" or (is_definition and left.kind == "power"):
        left = left.parts[0]
    if left.kind != "call" or statement.kind != "relation":
        return []
    is_small = letter(stem(left))[:1].islower() and all(each.kind == "name" for each in left.parts[1:])
    if (is_definition or (is_small and statement.text == "=")) and (own := _as_defined(left, right)):
        return own
    names = {text for part in left.parts[1:] for text in part.names}
    if entries := [node for part in left.parts[1:] for node in part.walk() if node.kind in ("sub", "label")]:
        # A density is one of its other arguments all the same.
        is_conditional = left.parts[0].text in ("p", "q") and "given" in left.kinds
        names = names.difference(*(entry.names for entry in entries)) if is_conditional else set()
    return [name(text) for text in sorted(right.free & names) if letter(text)[:1].islower() and "hat" not in text]


def is_density(term: Node) -> bool:
    """Whether it is called like a density, which is another function at another letter."""
    return term.kind == "call" and letter(stem(term)) in ("p", "q", "P", "Pr")


def _separated(argument: Node) -> list[Node]:
    return (
        [each for part in argument.parts for each in _separated(part)]
        if argument.kind in ("given", "list")
        else [argument]
    )


def _as_defined(call: Node, value: Node) -> list[Node]:
    """The arguments and scripts of a call that its value uses, if the value has their indices nowhere else."""
    head, *arguments = call.parts
    arguments = [part for each in arguments for part in _separated(each)]
    if is_density(call) or not all(stem(each) and each.kind != "call" for each in arguments):
        return []
    operands = {node for node, _ in occurrences(value)}
    marks = [each for each in scripts(head) if each.kind == "name" and each in operands]
    used = [each for each in arguments if (each in operands if each.parts else each.text in value.free)]
    variables = Variables.apart([head, value], [*used, *marks])
    left_over = variables.named(head).free | variables.named(value).free
    is_clean = all(script_names(each).isdisjoint(left_over) for each in used)
    return [*used, *marks] if is_clean and not any(each.free - value.free for each in used) else []


@dataclass(frozen=True)
class Variables:
    """A name for each of some terms. A name keeps its own, unless a particular thing, as `x^*`, is made from it."""

    names: dict[Node, str]
    particular: frozenset[Node]

    @classmethod
    def apart(cls, trees: Sequence[Node], variables: Iterable[Node]) -> Variables:
        taken = set[str]().union(*(tree.names for tree in trees))
        names, particular = {}, set[Node]()
        for variable in variables:
            own = {term for tree in trees for term in _made_from(variable, tree)}
            names[variable] = fresh(root(variable).text, taken) if own or variable.parts else variable.text
            taken.add(names[variable])
            particular |= own
        return cls(names, frozenset(particular - names.keys()))

    def named(self, tree: Node) -> Node:
        if all(term.text == text or root(term).text not in tree.names for term, text in self.names.items()):
            return tree
        if tree in self.names:
            return name(self.names[tree])
        if tree in self.particular or any(name(text) in self.names for text in tree.binds):
            return tree
        return tree.map(self.named)


def _made_from(variable: Node, tree: Node) -> Iterator[Node]:
    """The terms with its letter that are not its entries: `x^*`, an iterate `x_t`, or the `x_i` of `x - x_i`."""
    for node in tree.walk():
        if node.kind in ("sub", "label") and node.parts[0] == variable:
            index = node.parts[1]
            is_plain = index.kind == "number" or (index.kind == "name" and index.text in INDEX_LETTERS | set("abd"))
            if index.text not in _DERIVED and (node.kind == "label" or index.text in _TIMES or not is_plain):
                yield node
        elif node.kind == "add":
            added = [unsigned(each) for each in terms(node)]
            yield from (
                each for each in added if each.kind == "sub" and each.parts[0] == variable and variable in added
            )
