"""A step together with some premises, as claims and assumptions.

An equation for a term that occurs is used to rewrite it. Any other premise is assumed, at each index at which its terms
occur. The conditions of a premise must be shown for each such instance, so they join the claims.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from mfproofs.documents.deciding import instances
from mfproofs.documents.deciding.instances import COUNTERS, PremiseInstance, bound_by
from mfproofs.documents.formulas.nodes import ZERO, Node, make, name
from mfproofs.documents.formulas.nodes import replace as swapped
from mfproofs.documents.jobs import Premise
from mfproofs.documents.meaning.patterns import (
    BINDERS,
    affine,
    everywhere,
    instance,
    match,
    occurrences,
    outside_moments,
    relation,
)
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root
from mfproofs.documents.meaning.values_at import STEP

_COMPOUND = ("add", "neg", "mul", "div", "number", "constant", "list", "unread", "remainder")
_WHOLES = ("unread", "infix")
UNKNOWN_CONSTANT = r"\mathrm{constant}"
"""How the name starts of the constant in a premise with `\\propto` or `+ const`."""

_CONSTANT = Node("remainder", r"\mathrm{const}")
_DENSITIES = ("p", "q", "P", "pi", "Pr")
_LARGEST = 400


@dataclass(frozen=True)
class Rule:
    """`pattern` may be written as `value`, where its indices are shifted by at least `least`.

    Unless it `is_typed` in the paper, it is a convention, which reads all statements alike.
    """

    pattern: Node
    value: Node
    premise: Premise
    least: float = -math.inf
    is_typed: bool = False

    @cached_property
    def landmarks(self) -> frozenset[str]:
        """The names that every instance of the pattern has."""
        return self.pattern.names - set(self.premise.generic)

    @cached_property
    def kin(self) -> set[Node]:
        """The terms of its value that have the stem of its pattern."""
        return {node for node, _ in occurrences(self.value) if stem(node) and stem(node) == stem(self.pattern)}

    @cached_property
    def exceptions(self) -> set[Node]:
        """The kin that it says nothing of: the `x_0` of `x_t = x_0 + t v`, or the `V(s')` that goes with a `V(s)`."""
        return {node for node in self.kin if node.free != self.pattern.free}

    def applied(self, node: Node, debts: list[Node], around: tuple[Node, ...] = ()) -> Node:
        """The conditions of the instances that were used are added to `debts`."""
        if self.pattern.kind not in node.kinds or not self.landmarks <= node.names:
            return node
        values: dict[str, Node] = {}
        generic = frozenset(self.premise.generic)
        if match(self.pattern, node, generic, values) and self._is_in_place(values, around):
            if any(name(key) != value or value.names & bound_by(around) for key, value in values.items()):
                debts += [everywhere(instance(each, values), around) for each in self.premise.conditions]
            return instance(self.value, values)
        if node.kind in ("derivative", "gradient"):
            is_safe = node.parts[1] and self.value.names and stem(self.pattern) != stem(node.parts[1])
            return node.having(self.applied(node.parts[0], debts, around), node.parts[1]) if is_safe else node
        fixed = {"sub": 1, "label": 2, "call": 1, "range": 1, "member": 1, "integral": 1, "moment": 1}.get(node.kind, 0)
        inside = (*around, node) if node.kind in BINDERS else around
        parts = (*node.parts[:fixed], *(self.applied(part, debts, inside) for part in node.parts[fixed:]))
        return node if all(map(operator.is_, parts, node.parts)) else node.having(*parts)

    def _is_in_place(self, values: dict[str, Node], around: tuple[Node, ...]) -> bool:
        if (self.pattern.free - values.keys()) & bound_by(around) or _shift(values) < self.least:
            return False
        variables = [n.parts[1] for n in self.value.walk() if n.kind in ("derivative", "gradient")]
        if any(variable.text in values and not stem(values[variable.text]) for variable in variables):
            return False
        if self.exceptions and instance(self.pattern, values) in self.exceptions:
            return False
        if self.pattern.kind == "call" and letter(stem(self.pattern)) in _DENSITIES and not self.premise.is_definition:
            # `p(x)` and `p(y)` are as a rule two different densities.
            pairs = ((key.rstrip("'"), value) for key, value in values.items())
            return all(
                root(value).text.rstrip("'") == key or (key in COUNTERS and affine(value)) for key, value in pairs
            )
        return True


def _is_under_same_conditions(premise: Premise) -> bool:
    """Whether a step that uses a premise as it stands is within its conditions: the full range of an index."""
    starts = [each for each in premise.conditions if each.text == "<=" and each.parts[0].text in ("0", "1")]
    indices = {each.parts[1].text for each in starts} & set(premise.generic)
    indices &= instances.counters(premise.relation)
    return all(each.text == "<=" and each.names & indices for each in premise.conditions)


def _solutions(equation: Node, premise: Premise) -> Iterator[tuple[Node, ...]]:
    """Terms, each with the value that an equation gives it. `E[X_i] = m` gives none to `m`: that would pick an `i`."""
    left, right = equation.parts
    yield left, right
    if (left.free - right.free).isdisjoint(premise.generic):
        yield right, left
    if left.text == "log" and left.parts[0].kind == "call":
        yield left.parts[0], make("function", right, text="exp")


def _shift(values: dict[str, Node]) -> int:
    return sum((affine(value) or {}).get("", 0) for value in values.values())


@dataclass(frozen=True)
class Posed:
    """`goal` is the step after the rules, `debts` must be shown with it, and `used` numbers the premises.

    `unsaid` are assumptions that are made by convention.
    """

    goal: Node
    assumptions: tuple[Node, ...] = ()
    debts: tuple[Node, ...] = ()
    rules: tuple[Rule, ...] = ()
    used: tuple[int, ...] = ()
    unsaid: tuple[Node, ...] = ()

    def rewritten(self, node: Node, variables: Collection[str] = ()) -> Node:
        """A formula for the step's own `t` says nothing of a `t` that is among the `variables` of a premise."""
        for rule in self.rules:
            if not rule.is_typed or rule.landmarks.isdisjoint(variables):
                node = rule.applied(node, [])
        return node

    def using(self, number: int, premise: Premise) -> Posed | None:
        """`None` if the premise has nothing to do with the step."""
        left = premise.relation.parts[0]
        if premise.relation.text == "=" and number not in self.used and left in self.written_out:
            # A second formula for what has been written out says nothing of the step.
            return None
        if self._outlives(premise):
            return None
        statement = premise.relation if number in self.used else self.rewritten(premise.relation, premise.generic)
        subject = stem(premise.relation.parts[0]) if premise.given and premise.relation.text == "=" else ""
        if statement.text == "∝":
            scale = name(f"{UNKNOWN_CONSTANT}_{number}")
            statement = relation(statement.parts[0], "=", make("mul", scale, statement.parts[1]))
        statement = swapped(statement, _CONSTANT, name(f"{UNKNOWN_CONSTANT}_{number}"))
        if statement.kind == "relation" and statement.parts[0] == statement.parts[1]:
            return None
        posed = self._taking(number, premise)
        if statement.text == "=":
            for pattern, value in _solutions(statement, premise):
                if changed := posed._by_rule(Rule(pattern, value, premise, is_typed=True)):
                    return changed
        if subject in self.defined:
            # Of two definitions of one thing, one is out of date.
            return None
        return None if statement.kinds & {"remainder", "dots"} else posed._assuming(statement, premise)

    def _outlives(self, premise: Premise) -> bool:
        """Whether both sides go on writing a term that was supposed to be 0, so that this was another case."""
        term, value = premise.relation.parts[0], premise.relation.parts[-1]
        if premise.relation.text != "=" or value != ZERO or not premise.given or premise.is_setting or not stem(term):
            return False
        return term.kind != "call" and all(term in side.walk() for side in self.goal.parts)

    def opening(self, number: int, definition: Premise) -> Posed | None:
        """With a definition written out wherever it is used. `None` if that is nowhere."""
        pattern, value = definition.relation.parts
        if value.kinds & {"remainder", "dots"}:
            return None
        rule = Rule(pattern, self.rewritten(value, definition.generic), definition, is_typed=True)
        return self._taking(number, definition)._by_rule(rule)

    def _taking(self, number: int, premise: Premise) -> Posed:
        debts = (*self.debts, *map(self.rewritten, premise.hypotheses))
        return replace(self, used=(*self.used, number), debts=debts)

    def _by_rule(self, rule: Rule) -> Posed | None:
        if rule.pattern.kind in _COMPOUND or rule.pattern.text in rule.premise.generic:
            return None
        if any(node == rule.pattern for node, _ in occurrences(rule.value)):
            return None
        if rule.pattern.kind == rule.value.kind == "sub" and set(rule.pattern.parts) == set(rule.value.parts):
            # A symmetry would only swap the indices everywhere.
            return None
        if rule.kin - rule.exceptions:
            # A recurrence takes one step back, from the latest term.
            shifts = [_shift(each.values) for each in self._instances(rule.pattern, rule.premise)]
            rule = replace(rule, least=max(shifts, default=0))
        debts = list(self.debts)
        goal = rule.applied(self.goal, debts)
        assumptions = tuple(rule.applied(each, debts) for each in self.assumptions)
        if (goal, assumptions) == (self.goal, self.assumptions) or goal.size > _LARGEST:
            return None
        kept = () if len(debts) > len(self.debts) else rule.premise.conditions
        if not _is_under_same_conditions(rule.premise):
            kept, debts = (), [*debts, *kept]
        return Posed(
            goal, (*assumptions, *kept), tuple(dict.fromkeys(debts)), (*self.rules, rule), self.used, self.unsaid
        )

    def _assuming(self, statement: Node, premise: Premise) -> Posed | None:
        known = {*self.counts, *(key for debt in self.debts for key in atoms(debt))}
        if known.isdisjoint(atoms(statement)) and not (statement.free <= self.goal.free or premise.near):
            return None
        assumptions, debts = list(self.assumptions), list(self.debts)
        found = self._instances(statement, premise)
        if not found and "moment" not in statement.kinds and statement.free & self.averaged & self.counts.keys():
            # Outside a mean, it would make a constant of what the step averages.
            return None
        new = [each for each in found if each.of(statement) not in assumptions]
        for each in instances.fittest(new) if found else [PremiseInstance({})]:
            assumptions.append(each.of(statement))
            conditions = list(map(each.of, premise.conditions))
            is_presumed = assumptions[-1] == statement and _is_under_same_conditions(premise)
            (assumptions if is_presumed else debts).extend(conditions)
        if set(assumptions) == set(self.assumptions):
            return None
        return replace(self, assumptions=tuple(dict.fromkeys(assumptions)), debts=tuple(dict.fromkeys(debts)))

    def _instances(self, statement: Node, premise: Premise) -> list[PremiseInstance]:
        generic = frozenset(premise.generic)
        patterns = instances.triggers(statement, generic)
        patterns += [side for side in statement.parts if premise.fact and side.kind == "name"]
        if "moment" not in statement.kinds:
            # What is said of a random term holds at every outcome.
            patterns += [atom for atom in atoms(statement).values() if atom.free & self.averaged]
        return instances.best(statement, generic, patterns, self.operands)

    @cached_property
    def operands(self) -> instances.Operands:
        return instances.operands((self.goal, *self.assumptions))

    @cached_property
    def averaged(self) -> frozenset[str]:
        """The names that the step has only within means."""
        return self.goal.free - outside_moments(self.goal)

    @property
    def written_out(self) -> set[Node]:
        """The plain names that the rules have done away with."""
        return {rule.pattern for rule in self.rules if not rule.premise.generic and not rule.pattern.parts}

    @property
    def defined(self) -> set[str]:
        return {stem(rule.pattern) for rule in self.rules if rule.premise.given} - {""}

    @property
    def size(self) -> int:
        return sum(tree.size for tree in (self.goal, *self.assumptions, *self.debts))

    @cached_property
    def counts(self) -> Counter[object]:
        """In how many of the two sides and the assumptions each atom stands."""
        return Counter(key for tree in (*self.goal.parts, *self.assumptions) for key in atoms(tree))

    @cached_property
    def foreign(self) -> frozenset[object]:
        """The atoms that the assumptions bring in, and that the step lacks."""
        return frozenset(self.counts.keys() - atoms(self.goal).keys())

    @cached_property
    def loose(self) -> frozenset[object]:
        """The atoms that stand in one place alone. A step seldom holds while there are any.

        An assumption that has one says nothing of its other atoms, so it does not count as a place for them.
        """
        arguments = self.goal.free - atoms(self.goal).keys()
        alone = {key for key, count in self.counts.items() if count == 1} - arguments
        telling = [each for each in self.assumptions if alone.isdisjoint(atoms(each))]
        counts = Counter(key for tree in (*self.goal.parts, *telling) for key in atoms(tree))
        return frozenset(alone | {key for key, count in counts.items() if count == 1}) - arguments


@lru_cache(maxsize=20_000)
def atoms(node: Node) -> dict[object, Node]:
    """The unknowns of a term, each under a key that its other entries share."""
    if node.text.startswith((UNKNOWN_CONSTANT, STEP)):
        return {}
    if key := stem(node):
        if node.kind == "call":
            return {(key, tuple(tuple(atoms(part)) for part in node.parts[1:] if not affine(part))): node}
        return {letter(key) if key.startswith(r"\mathbf") else key.rstrip("_") if node.kind == "sub" else key: node}
    if node.kind in ("derivative", "gradient") and stem(node.parts[0]):
        return {} if node.parts[0] == node.parts[1] else {(node.kind, stem(node.parts[0])): node}
    if node.kind in _WHOLES:
        return {node: node}
    parts = node.parts[2:] if node.kind == "moment" else node.parts[-1:] if node.kind in BINDERS else node.parts
    return {key: atom for part in parts for key, atom in atoms(part).items() if key not in node.binds}
