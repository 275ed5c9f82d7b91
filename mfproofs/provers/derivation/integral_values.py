"""The closed forms of the integrals in an expression, by cases where they depend on the parameters. Each is proved.

>>> from mfproofs.language.reader import read
>>> problem = without_integrals(read("integral(x**(-p), x, 1, oo)", statement=False))
>>> to_text(problem.assumptions[-1])
'1 - p < 0'
"""

from contextlib import suppress
from dataclasses import replace

from mfproofs.calculus.cases import Case, Lack, cases
from mfproofs.calculus.integrator import closed_form, has_integrals
from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering, folded
from mfproofs.kernel.goals import Goal
from mfproofs.language.text import to_text
from mfproofs.provers.certification.certifying import is_replayed
from mfproofs.provers.derivation.obligations import is_immediate, is_proved
from mfproofs.provers.integrals.values import reduction
from mfproofs.provers.reductions import Derivation
from mfproofs.refutation.integrals import in_range, steady_facts
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Integral, Interval, Space
from mfproofs.terms.entries import tabulated
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Add,
    Call,
    Diff,
    Div,
    Expr,
    If,
    Mul,
    Named,
    Neg,
    Pow,
    Rel,
    all_of,
    conjuncts,
    eq,
    is_call,
    mul,
)


def without_integrals(problem: Problem) -> Problem:
    """The expression with closed forms for its explicit integrals, and with the assumptions that those exist."""
    if not has_integrals(problem.claim):
        return problem
    lowering, facts = Lowering(problem, scope_of(problem.inferred)), steady_facts(problem)
    necessary: list[Expr] = []

    def entry(node: Integral, is_reached: bool, *indices: Expr) -> Expr:
        lower = lowering.entry(node, *indices)
        integral, known = bare(lower), Goal(TRUE, (*facts, *in_range(indices, lowering.shape(node))))
        asked = all_of(part for part in conjuncts(conditions(lower)) if part not in conjuncts(conditions(integral)))
        if not (isinstance(integral, Integral) and is_proved(known.asking(asked))):
            raise Unsupported(f"the integrand of `{to_text(node)}` may not be defined")
        *others, last = _convergent(integral, node, known.facts)
        if is_reached and not others and not indices:
            necessary.extend(last.statements)
        formula = _proved(integral, last, known)
        for case in reversed(others):
            formula = If(all_of(case.statements), _proved(integral, case, known), formula)
        return formula

    def visit(node: Expr, is_reached: bool) -> Expr:
        """A node `is_reached` if it is defined wherever the whole is, at the same values of its names."""
        if not has_integrals(node):
            return node
        if isinstance(node, Integral) and isinstance(node.measure, (Interval, Space)):
            if not node.free.isdisjoint({*problem.unknowns, *problem.random}):
                return node
            array = tabulated(lowering.shape(node), lambda *indices: entry(node, is_reached, *indices), [node])
            return array if array.loops else array.body
        if isinstance(node, Named):
            return visit(node.body, is_reached)
        if isinstance(node, Diff):
            # Leibniz's rule may differentiate an integral that has no closed form.
            with suppress(Unsupported):
                return Diff(visit(node.body, is_reached), node.variable)
            return node
        is_strict = isinstance(node, (Add, Neg, Mul, Div, Pow, Call))
        return node.map(lambda child: visit(child, is_reached and is_strict))

    claim = visit(problem.claim, True)
    return replace(problem, claim=claim, assumptions=(*problem.assumptions, *necessary))


def _convergent(integral: Integral, typed: Expr, facts: tuple[Expr, ...]) -> list[Case]:
    found = [case for case in cases(integral, facts, with_sympy=True) if case.value is not Lack.DIVERGES]
    if not found:
        raise ClaimError(f"`{to_text(typed)}` does not exist under the assumptions, so it has no formula.")
    if any(case.value is Lack.UNKNOWN for case in found):
        known = [all_of(case.statements) for case in found if case.value is not Lack.UNKNOWN and _is_wide(case)]
        advice = f" unless `{to_text(known[0])}`. Add that to the assumptions" if known else ""
        raise Unsupported(f"no closed form was found for `{to_text(typed)}`{advice}")
    return found


def _is_wide(case: Case) -> bool:
    return not any(isinstance(each, Rel) and each.op == "==" for each in case.statements)


def _proved(integral: Integral, case: Case, known: Goal) -> Expr:
    """The value in a case, once the kernel has replayed its steps."""
    argument = closed_form(integral, known.asking(TRUE, *case.statements).facts, with_sympy=True)
    if not is_replayed(Derivation(reduction(argument)), lambda _: None):
        raise Unsupported(f"the closed form of `{to_text(integral)}` was not proved")
    value, plainer = argument.value, _plainer(argument.value)
    return plainer if is_immediate(argument.goal.asking(all_of((conditions(plainer), eq(plainer, value))))) else value


def _plainer(tree: Expr) -> Expr:
    """With its constants worked out, and its powers written as powers."""
    match tree := folded(tree.map(_plainer)):
        case Add() | Neg() | Mul() | Div() | Pow() | Call() if not tree.free:
            return min(tree, scope_of(()).normal(tree).tree, key=lambda form: form.size)
        case Mul(factors) if ZERO in factors:
            return ZERO
        case Call("exp", (Mul(factors),)) if len(logs := [each for each in factors if is_call(each, "log")]) == 1:
            return logs[0].children[0] ** mul(each for each in factors if each not in logs)
        case Pow(base, exponent):
            return base**exponent
    return tree
