"""Solves for the extremes and optimisers in an expression. Each formula is proved.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(solved(read("argmin(x**2 - 2*a*x for x in reals)", statement=False)).claim)
'a'
"""

from dataclasses import replace

from mfproofs.budgets import remaining
from mfproofs.errors import Unsupported
from mfproofs.language.source import shortened
from mfproofs.language.text import to_text
from mfproofs.provers.extremes.closed_forms import finding, is_value, outermost, unnamed
from mfproofs.terms import substitution
from mfproofs.terms.entries import free_in
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Add, Diff, Expr, Limit, Member, Mul, Neg, Num, Rel, Sym, conjuncts

_SHARE = 0.8


def solved(problem: Problem) -> Problem:
    """The problem with a formula in place of each extreme that uses no loop's index."""
    claim = unnamed(problem.claim)
    if Limit in claim.kinds:
        return problem
    nearby = _around_derivatives(problem)
    for term in list(outermost(claim)):
        formula, fault = finding(term, nearby)
        if not (formula and is_value(term, formula, nearby, _SHARE * remaining())):
            raise Unsupported(_advice(shortened(to_text(term)), to_text(formula) if formula else "", fault))
        claim = substitution.replace(claim, {term: formula})
    return problem if claim is problem.claim else replace(problem, claim=claim)


def _around_derivatives(problem: Problem) -> Problem:
    """The problem with only those assumptions that still hold after a small step in what is differentiated by."""
    moving = free_in(*(node.variable for node in problem.claim.walk() if isinstance(node, Diff)))
    parts = (part for each in problem.assumptions for part in conjuncts(each))
    kept = (part for part in parts if part.free.isdisjoint(moving) or _is_open(part))
    return replace(problem, assumptions=tuple(kept)) if moving else problem


def _is_open(statement: Expr) -> bool:
    if isinstance(statement, Member):
        return statement.space == "reals"
    is_strict = isinstance(statement, Rel) and statement.op in ("<", ">", "!=")
    return is_strict and statement.kinds <= {Rel, Add, Neg, Mul, Sym, Num}


def _advice(term: str, formula: str, fault: str) -> str:
    if fault:
        return f"`{term}` seems to be undefined, as {fault}"
    if formula:
        return f"`{term}` may be `{formula}`, but that was not proved. It may need assumptions, such as signs"
    return f"no formula was found for `{term}`. It may need assumptions, such as signs"
