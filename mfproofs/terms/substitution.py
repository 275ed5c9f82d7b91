"""Substitution and renaming that never capture a bound index."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from mfproofs.terms.tree import Array, At, Expr, Fold, Loop, Sym


def fresh(stem: str, taken: Collection[str]) -> Sym:
    """The variable `stem`, or the first of `stem1`, `stem2`, ... that is not taken."""
    if stem not in taken:
        return Sym(stem)
    stem = stem.rstrip("0123456789")
    return next(Sym(name) for k in count(1) if (name := f"{stem}{k}") not in taken)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """`expr` with each free name replaced by its value, all at once."""
    return replace(expr, {Sym(name): value for name, value in values.items()})


def replace(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """`expr` with each subtree in `changes` replaced, wherever its names mean what they do outside.

    >>> from mfproofs.terms.tree import TRUE, ZERO
    >>> j, n, t = Sym("j"), Sym("n"), Sym("t")
    >>> sorted(replace(Fold("sum", (Loop(j, ZERO, n, TRUE),), t * j), {t: j}).free)
    ['j', 'n']
    """
    changes = {old: new for old, new in changes.items() if old is not new and old.free <= expr.free}
    done = dict(changes)

    def visit(node: Expr) -> Expr:
        if node not in done:
            done[node] = rebuild(node) if any(old.free <= node.free for old in changes) else node
        return done[node]

    def rebuild(node: Expr) -> Expr:
        match node:
            case Fold(kind, loops, body):
                return Fold(kind, *_through(loops, body, changes))
            case Array(loops, body):
                return Array(*_through(loops, body, changes))
            case At(variable, value, body):
                variable, inner = _enter(variable, body.free, changes)
                return At(variable, visit(value), replace(body, inner))
        return node.map(visit)

    return visit(expr)


def rebind(
    loops: tuple[Loop, ...], body: Expr, taken: Collection[str], stems: Sequence[str] = ()
) -> tuple[tuple[Loop, ...], Expr]:
    """The same loops and body, with indices that differ from each other, from `taken` and from every free name.

    Call it before moving a loop's index out of its loop, into the assumptions or under another sum. The new names
    come from `stems` if there are any. Else an index keeps its own if it can, and an internal one gets a letter.
    """
    used = {*taken, *Array(loops, body).free}
    renaming: dict[Expr, Expr] = {}
    renamed = []
    for loop in loops:
        start, stop = replace(loop.start, renaming), replace(loop.stop, renaming)
        choices = stems or ("jklm" if loop.index.name.startswith("_") else (loop.index.name,))
        renaming[loop.index] = index = fresh(next((stem for stem in choices if stem not in used), choices[0]), used)
        used.add(index.name)
        renamed.append(Loop(index, start, stop, replace(loop.where, renaming)))
    return tuple(renamed), replace(body, renaming)


def _through(loops: tuple[Loop, ...], body: Expr, changes: Mapping[Expr, Expr]) -> tuple[tuple[Loop, ...], Expr]:
    inside = body.free.union(*(loop.free for loop in loops))
    changed = []
    for loop in loops:
        start, stop = replace(loop.start, changes), replace(loop.stop, changes)
        index, changes = _enter(loop.index, inside, changes)
        changed.append(Loop(index, start, stop, replace(loop.where, changes)))
    return tuple(changed), replace(body, changes)


def _enter(index: Sym, inside: frozenset[str], changes: Mapping[Expr, Expr]) -> tuple[Sym, dict[Expr, Expr]]:
    """The changes that still apply under a binder, and its index, renamed if one of them would bring that name in."""
    inner = {old: new for old, new in changes.items() if index.name not in old.free and old.free <= inside}
    incoming = frozenset().union(*(new.free for new in inner.values()))
    if index.name not in incoming:
        return index, inner
    renamed = fresh(index.name, incoming | inside)
    return renamed, inner | {index: renamed}
