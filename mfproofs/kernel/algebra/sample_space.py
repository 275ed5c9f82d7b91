"""Which random variables a lowered tree reads, and when two reads are of different, and so independent, variables."""

from __future__ import annotations

from collections.abc import Sequence

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions, given
from mfproofs.language.laws import LAWS
from mfproofs.terms.entries import free_in, indices_of, tabulated, within
from mfproofs.terms.laws import ENTRY, Distribution
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    Array,
    Binder,
    Expr,
    Fold,
    Given,
    Index,
    Loop,
    Sym,
    all_of,
    any_of,
    for_all,
    ne,
)


class Read(Binder):
    """A random name at some indices, perhaps none, under the loops that stand around it in a tree."""

    law: Distribution
    loops: tuple[Loop, ...]
    place: Index

    @property
    def tree(self) -> Expr:
        return self.place if self.place.indices else self.place.base

    @property
    def member(self) -> tuple[Expr, ...]:
        return self.place.indices[: len(self.law.indices)]

    @property
    def entry(self) -> tuple[Expr, ...]:
        return self.place.indices[len(self.law.indices) :]

    @property
    def spellings(self) -> tuple[tuple[Expr, ...], ...]:
        """The indices that tell its variable from those independent of it. An edge has them in both orders."""
        edge = self.entry if LAWS[self.law.law].edges else ()
        return (self.member + edge, self.member + edge[::-1]) if edge else (self.member,)

    @property
    def valid(self) -> Expr:
        """The statement, defined everywhere, that each member read has its parameters in range, and has this entry."""
        entry = () if self.is_bound(*self.entry) else self.entry
        of_law = all_of((*map(conditions, self.member), self.of_member(self.law.valid)))
        needs = Given(of_law, given(within(entry, self.shape), ONE))
        return conditions(Array(self.loops if self.is_bound(*self.member) else (), needs))

    def support(self, avoided: Sequence[Expr]) -> Expr:
        """What then holds almost surely. A variable with no atoms misses any values that are given beforehand."""
        loops = self.loops if self.is_bound(*self.member) else ()
        avoided = avoided if LAWS[self.law.law].atomless and not loops else ()

        def of_entry(*indices: Expr) -> Expr:
            x = Read(self.law, (), Index(self.place.base, self.member + indices)).tree
            return all_of((self.of_member(self.law.support, x), *(ne(x, value) for value in avoided)))

        entries = tabulated(self.shape, of_entry, (self.law, self.place, *avoided))
        return for_all(loops + entries.loops, entries.body)

    @property
    def shape(self) -> tuple[Expr, ...]:
        return tuple(map(self.of_member, self.law.shape))

    def of_member(self, tree: Expr, entry: Expr = ENTRY) -> Expr:
        """A part of the law, for the member of the family that is read."""
        return replace(tree, {ENTRY: entry, **dict(zip(self.law.indices, self.member, strict=True))})

    def is_bound(self, *trees: Expr) -> bool:
        return not free_in(*trees).isdisjoint(free_in(*indices_of(self.loops)))

    def renaming(self, kept: tuple[Expr, ...], ignored: int = 0) -> Expr:
        """This variable as a value for a name: it has the first indices `kept`, and takes the others as they come."""
        count = ignored + len(self.place.indices) - len(kept)
        array = tabulated((ONE,) * count, lambda *ks: Index(self.place.base, kept + ks[ignored:]), kept)
        return array if count else self.tree


class SampleSpace:
    def __init__(self, laws: tuple[Distribution, ...]) -> None:
        self.laws = {law.name: law for law in laws}
        self.names = free_in(*laws) | self.laws.keys()
        self._reads: dict[Expr, tuple[Read, ...]] = {}

    def is_random(self, *trees: Expr) -> bool:
        return any(not tree.free.isdisjoint(self.laws) for tree in trees)

    def reads(self, tree: Expr) -> tuple[Read, ...]:
        """All the reads in a tree. Their loops bind no name that a law uses."""
        if tree not in self._reads:
            self._reads[tree] = tuple(dict.fromkeys(self._new_reads(bare(tree)) if self.is_random(tree) else ()))
        return self._reads[tree]

    def fixed_reads(self, tree: Expr) -> tuple[Read, ...]:
        """The same, where no outcome may change which entries they are."""
        if any(self.is_random(*read.loops, *read.place.indices) for read in self.reads(tree)):
            raise Unsupported("no rule gives the mean of an entry whose index or range is random in this way")
        return self.reads(tree)

    def variable_of(self, tree: Expr) -> Read | None:
        """A read of the one variable of which a tree is a function, if there is only one."""
        first, *_ = reads = self.fixed_reads(tree)
        unit = first.spellings[0]
        is_one = all(r.law is first.law and r.spellings[0] == unit and not r.is_bound(*unit) for r in reads)
        return first if is_one else None

    def _new_reads(self, tree: Expr) -> list[Read]:
        match tree:
            case Sym(name):
                return [Read(self.laws[name], (), Index(tree, ()))]
            case Index(Sym(name), indices) if name in self.laws:
                return [Read(self.laws[name], (), tree), *(read for index in indices for read in self.reads(index))]
            case Fold(_, loops, body) | Array(loops, body):
                loops, body = rebind(loops, body, self.names)
                return [read.rebuilt(loops + read.loops, read.place) for p in (*loops, body) for read in self.reads(p)]
            case Binder():
                raise Unsupported(f"no rule takes a mean through this {type(tree).__name__}")
        return [read for child in tree.children for read in self.reads(child)]


def apart(first: Read, second: Read) -> Expr:
    """The statement that two reads, each under its loops, never meet one variable."""
    if first.law is not second.law:
        return TRUE
    first = first.rebuilt(*rebind(first.loops, first.place, second.free))
    second = second.rebuilt(*rebind(second.loops, second.place, first.free | free_in(*indices_of(first.loops))))
    differs = (any_of(map(ne, unit, second.spellings[0])) for unit in first.spellings)
    return for_all(first.loops + second.loops, all_of(differs))
