"""Sets of indices. A subset of `range(a, b)` is the array of zeros and ones that marks its members.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("sum(x[i] for i in S) <= len(S) or j in S", ["S in subsets(range(1, n))", "j in integers"])
>>> to_text(problem.claim), to_text(problem.assumptions[0])
('sum(x[i] for i in S) <= len(S) or j in S', 'S in subsets(range(1, n))')
"""

from mfproofs.language.definitions import Environment
from mfproofs.language.display import MARK
from mfproofs.language.grammar import Syntax
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import ONE, ZERO, And, Expr, Fold, Index, Loop, Member, Named, Rel, Sym, eq


def declaration(builder: SubtermBuilder, element: Expr, space: Syntax, scope: Environment) -> Member:
    """`element in subsets(range(...))`. From here on, that name is a set."""
    universe = space.parts[0] if len(space.parts) == 1 else space
    if (universe.kind, universe.text) != ("call", "range") or len(universe.parts) not in (1, 2):
        raise space.place.error("write `S in subsets(range(n))`. That `S` lies in a set `T` is `S <= T`.")
    *first, stop = builder.values(universe.parts, scope)
    start = first[0] if first else ZERO
    if isinstance(element, Sym) and builder.sets.setdefault(element.name, (start, stop)) != (start, stop):
        raise space.place.error(f"`{element.name}` is a subset of another range elsewhere. Give it another name.")
    return Member(element, "subsets", (start, stop))


def named(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Sym | None:
    """The set that a name stands for, if it does."""
    if syntax.kind != "name":
        return None
    value = scope.values.get(syntax.text, Sym(syntax.text))
    if isinstance(value, Sym) and value.name in builder.sets:
        return value
    if syntax.text in scope.values.keys() - scope.indices:
        raise TreeError(f"`{syntax.text}` is used as a set, so this argument must be one.", value)
    return None


def membership(builder: SubtermBuilder, element: Expr, subset: Sym) -> Expr:
    return And((Member(element, "range", builder.sets[subset.name]), is_marked(builder, element, subset)))


def is_marked(builder: SubtermBuilder, element: Expr, subset: Sym) -> Rel:
    """That an element of the whole range is a member."""
    start, _ = builder.sets[subset.name]
    return eq(Named(MARK, "()", (element, subset), Index(subset, (element - start,))), 1)


def size(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """`len(S)`."""
    if len(syntax.parts) != 1 or not (subset := named(builder, syntax.parts[0], scope)):
        raise syntax.place.error("`len` counts a set, as of `S in subsets(range(n))`. For an array, write its size.")
    index = fresh("_i", Index(subset, builder.sets[subset.name]).free)
    members = Loop(index, *builder.sets[subset.name], is_marked(builder, index, subset))
    return Named("len", "()", (subset,), Fold("sum", (members,), ONE))
