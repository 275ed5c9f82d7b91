"""All that is needed to decide one step. It holds no places, and it waits for no other step."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cached_property

from mfproofs.cache import digest
from mfproofs.documents.formulas.nodes import NOTHING, TWO, Node
from mfproofs.documents.meaning.ranks import stem


class Role(Enum):
    GIVEN = "given"
    """A definition or a hypothesis."""
    STATED = "stated"
    """Perhaps derived and perhaps laid down. It is given unless it is proved, and is never refuted."""
    CLAIMED = "claimed"


@dataclass(frozen=True)
class Lexicon:
    """What the document shows of the names of a step.

    `ranks` and `spaces` go by stem; a space is one of the claim language, such as `symmetric`. `varying` has the pairs
    of a stem and a variable on which it may depend. `constants` are the names that a mean is equated to.
    `densities` are called laws in the prose, and `kinds` pairs names with such words for them as "point mass".
    `laws` has each random term that has a named one, and `independent` the
    statements of independence. `conditionals` are the premises with a conditional mean, which show what is known.
    """

    ranks: Mapping[str, int] = field(default_factory=dict)
    dimensions: Mapping[str, tuple[Node, ...]] = field(default_factory=dict)
    spaces: Mapping[str, str] = field(default_factory=dict)
    random: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    varying: tuple[tuple[str, str], ...] = ()
    constants: tuple[str, ...] = ()
    densities: tuple[str, ...] = ()
    laws: Mapping[Node, Node] = field(default_factory=dict)
    independent: tuple[Node, ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()
    conditionals: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Premise:
    """An earlier statement, which holds for all values of the `generic` names where its `conditions` do.

    A `fact` is a small hypothesis, such as a sign, that every attempt assumes. `hypotheses` are those of the theorem
    that it concludes. It is `near` if it is cited or stands just before the step, and `stale` if a later statement has
    the same left side. One that `needs_proof` is used only if it is proved or given itself. One that `is_implicit`
    is not typed, but is what a word such as "convex" stands for. The `is_setting` ones are laid down by the step's own
    theorem, or are conditions of the step. One that `is_definition` has the sign `:=`. One that
    `introduces` a name is a formula for it that is laid down or stated, and not derived.
    """

    relation: Node
    generic: tuple[str, ...] = ()
    conditions: tuple[Node, ...] = ()
    hypotheses: tuple[Node, ...] = ()
    given: bool = False
    fact: bool = False
    near: bool = False
    stale: bool = False
    needs_proof: bool = False
    is_implicit: bool = False
    is_setting: bool = False
    is_cited: bool = False
    is_definition: bool = False
    introduces: bool = False

    @property
    def defined(self) -> Node:
        """The named term for which, or for whose square, it is a formula, or `NOTHING`."""
        left = self.relation.parts[0]
        left = left.parts[0] if left.kind == "power" and left.parts[1] == TWO and self.given else left
        return left if self.relation.text == "=" and stem(left) else NOTHING

    def restates(self, step: Node) -> bool:
        """Whether it is a definition or a hypothesis that the step only repeats."""
        return self.given and self.relation == step and not self.is_implicit


@dataclass(frozen=True)
class Job:
    """A link, with the premises that may bear on it, the likeliest first.

    `head` is the first side of its chain, unless the link is the first. `neighbours` are the links before and after it,
    or `NOTHING`. It is `derived` if the text says that it follows, and `is_in_case` if its sentence has an "if".
    `constrained` are its names of which something is said that was not read, and `strays` those that stand in
    no other formula near it. `support` has, for each premise, the jobs of the links that it rests on.
    It `is_hedged` if the text says that it holds only loosely, as "up to a constant" does, or does not assert it.
    `why_not_real` is set if a proof for real numbers would not be one of the step.
    """

    goal: Node
    role: Role = Role.CLAIMED
    why: str = ""
    head: Node = NOTHING
    neighbours: tuple[Node, Node] = (NOTHING, NOTHING)
    derived: bool = False
    is_in_case: bool = False
    premises: tuple[Premise, ...] = ()
    lexicon: Lexicon = field(default_factory=Lexicon)
    constrained: tuple[str, ...] = ()
    strays: tuple[str, ...] = ()
    base_is_open: bool = False
    is_hedged: bool = False
    why_not_real: str = ""
    support: tuple[tuple[Job, ...], ...] = ()

    @property
    def facts(self) -> tuple[int, ...]:
        """The numbers of the premises that are facts."""
        return tuple(number for number, premise in enumerate(self.premises) if premise.fact)

    @property
    def is_lone(self) -> bool:
        """Whether it is a single link that is not said to follow, and so may be a definition."""
        return not (self.head or self.derived or self.neighbours[1])

    @cached_property
    def key(self) -> str:
        """A digest of all but the support."""
        spans = [node.span for node in self.goal.walk()]
        return digest([spans, *(getattr(self, each.name) for each in fields(self) if each.name != "support")])
