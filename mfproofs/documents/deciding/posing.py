"""A step together with some premises, as claims and assumptions.

An equation for a term that occurs is used to rewrite it. Any other premise is assumed, at each index at which its terms
occur. The conditions of a premise must be shown for each such instance, so they join the claims.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from mfproofs.documents.formulas.nodes import Node, make, name
from mfproofs.documents.jobs import Premise
from mfproofs.documents.meaning.patterns import BINDERS, affine, everywhere, instance, match, occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_COMPOUND = ("add", "neg", "mul", "div", "number", "constant", "list", "unread", "remainder")
_WHOLES = ("unread", "infix", "matrix")
_DENSITIES = ("p", "q", "P", "pi", "Pr")
_MOST_INSTANCES, _LARGEST = 4, 600


@dataclass(frozen=True)
class Rule:
    """`pattern` may be written as `value`."""

    pattern: Node
    value: Node
    premise: Premise

    def applied(self, node: Node, debts: list[Node], around: tuple[Node, ...] = ()) -> Node:
        """The conditions of the instances that were used are added to `debts`."""
        if node.kind != self.pattern.kind and self.pattern.kind not in node.kinds:
            return node
        values: dict[str, Node] = {}
        generic = frozenset(self.premise.generic)
        if match(self.pattern, node, generic, values) and self._is_in_place(values, around):
            if any(name(key) != value or value.names & _bound(around) for key, value in values.items()):
                debts += [everywhere(instance(each, values), around) for each in self.premise.conditions]
            return instance(self.value, values)
        if node.kind in ("derivative", "gradient"):
            is_safe = node.parts[1] and self.value.names and stem(self.pattern) != stem(node.parts[1])
            return node.having(self.applied(node.parts[0], debts, around), node.parts[1]) if is_safe else node
        fixed = {"sub": 1, "label": 2, "call": 1, "range": 1, "member": 1, "integral": 1, "moment": 1}.get(node.kind, 0)
        inside = (*around, node) if node.kind in BINDERS else around
        return node.having(*node.parts[:fixed], *(self.applied(part, debts, inside) for part in node.parts[fixed:]))

    def _is_in_place(self, values: dict[str, Node], around: tuple[Node, ...]) -> bool:
        if (self.pattern.free - values.keys()) & _bound(around):
            return False
        variables = [n.parts[1] for n in self.value.walk() if n.kind in ("derivative", "gradient")]
        if any(variable.text in values and not stem(values[variable.text]) for variable in variables):
            return False
        if self.pattern.kind == "call" and letter(stem(self.pattern)) in _DENSITIES:
            # `p(x)` and `p(y)` are as a rule two different densities.
            return all(root(value).text == key or (key in "ijkmn" and affine(value)) for key, value in values.items())
        return True


def _bound(around: tuple[Node, ...]) -> frozenset[str]:
    return frozenset[str]().union(*(binder.binds for binder in around))


@dataclass(frozen=True)
class Posed:
    """`goal` is the step after the rules, `debts` must be shown with it, and `used` numbers the premises."""

    goal: Node
    assumptions: tuple[Node, ...] = ()
    debts: tuple[Node, ...] = ()
    rules: tuple[Rule, ...] = ()
    used: tuple[int, ...] = ()

    def rewritten(self, node: Node) -> Node:
        for rule in self.rules:
            node = rule.applied(node, [])
        return node

    def using(self, number: int, premise: Premise) -> Posed | None:
        """`None` if the premise has nothing to do with the step."""
        statement = self.rewritten(premise.relation)
        if statement.text == "∝":
            scale = name(rf"\mathrm{{scale}}_{number}")
            statement = relation(statement.parts[0], "=", make("mul", scale, statement.parts[1]))
        if statement.kind == "relation" and statement.parts[0] == statement.parts[1]:
            return None
        debts = (*self.debts, *map(self.rewritten, premise.hypotheses))
        posed = replace(self, used=(*self.used, number), debts=debts)
        if statement.text == "=":
            for pattern, value in (statement.parts, statement.parts[::-1]):
                if changed := posed._by_rule(Rule(pattern, value, premise)):
                    return changed
        return posed._assuming(statement, premise)

    def _by_rule(self, rule: Rule) -> Posed | None:
        if rule.pattern.kind in _COMPOUND or rule.pattern.text in rule.premise.generic:
            return None
        if any(node == rule.pattern for node, _ in occurrences(rule.value)):
            return None
        debts = list(self.debts)
        goal = rule.applied(self.goal, debts)
        assumptions = tuple(rule.applied(each, debts) for each in self.assumptions)
        if (goal, assumptions) == (self.goal, self.assumptions) or goal.size > _LARGEST:
            return None
        kept = () if len(debts) > len(self.debts) else rule.premise.conditions
        return Posed(goal, (*assumptions, *kept), tuple(dict.fromkeys(debts)), (*self.rules, rule), self.used)

    def _assuming(self, statement: Node, premise: Premise) -> Posed | None:
        if not atoms(statement).keys() & self.counts.keys() and not statement.free <= self.goal.free:
            return None
        generic = frozenset(premise.generic)
        patterns = [node for node, _ in occurrences(statement) if stem(node) and node.parts and node.free & generic]
        patterns += [side for side in statement.parts if premise.fact and side.kind == "name"]
        found: dict[Node, list[Node]] = {}
        for tree in (self.goal, *self.assumptions):
            for node, around in occurrences(tree):
                for pattern in patterns:
                    values: dict[str, Node] = {}
                    if match(pattern, node, generic, values) and not (statement.free - values.keys()) & _bound(around):
                        owed = [everywhere(instance(each, values), around) for each in premise.conditions]
                        found.setdefault(everywhere(instance(statement, values), around), owed)
        if statement in found or not found:
            found[statement] = []
        chosen = list(found)[:_MOST_INSTANCES]
        assumptions = (*self.assumptions, *chosen, *(premise.conditions if statement in chosen else ()))
        debts = (*self.debts, *(debt for each in chosen for debt in found[each]))
        return replace(self, assumptions=tuple(dict.fromkeys(assumptions)), debts=tuple(dict.fromkeys(debts)))

    @cached_property
    def counts(self) -> Counter[object]:
        """In how many of the two sides and the assumptions each atom stands."""
        return Counter(key for tree in (*self.goal.parts, *self.assumptions) for key in atoms(tree))

    @cached_property
    def loose(self) -> frozenset[object]:
        """The atoms that stand in one place alone. A step seldom holds while there are any."""
        return frozenset(key for key, count in self.counts.items() if count == 1)


def atoms(node: Node) -> dict[object, Node]:
    """The unknowns of a term, each under a key that its other entries share."""
    if key := stem(node):
        if node.kind == "call":
            return {(key, tuple(tuple(atoms(part)) for part in node.parts[1:] if not affine(part))): node}
        return {letter(key) if key.startswith(r"\mathbf") else key.rstrip("_") if node.kind == "sub" else key: node}
    if node.kind in ("derivative", "gradient") and stem(node.parts[0]):
        return {(node.kind, stem(node.parts[0])): node}
    if node.kind in _WHOLES:
        return {node: node}
    parts = node.parts[2:] if node.kind == "moment" else node.parts[-1:] if node.kind in BINDERS else node.parts
    return {key: atom for part in parts for key, atom in atoms(part).items() if key not in node.binds}
