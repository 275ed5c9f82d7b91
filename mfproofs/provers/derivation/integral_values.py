"""The closed forms of the integrals in an expression, by cases where they depend on the parameters. Each is proved.

>>> from mfproofs.language.reader import read
>>> problem = without_integrals(read("integral(x**(-p), x, 1, oo)", statement=False))
>>> to_text(problem.assumptions[-1])
'1 - p < 0'
"""

from dataclasses import replace

from mfproofs.calculus.cases import Case, Lack, cases
from mfproofs.calculus.integrator import closed_form, has_integrals
from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.goals import Goal
from mfproofs.language.text import to_text
from mfproofs.provers.certification.certifying import is_replayed
from mfproofs.provers.derivation.obligations import is_proved
from mfproofs.provers.integrals.values import reduction
from mfproofs.provers.reductions import Derivation
from mfproofs.refutation.integrals import steady_facts
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Integral, Interval, Space
from mfproofs.terms.entries import tabulated
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, Add, Call, Diff, Div, Expr, If, Mul, Named, Neg, Pow, all_of, conjuncts


def without_integrals(problem: Problem) -> Problem:
    """The expression with closed forms for its explicit integrals, and with the assumptions that those exist."""
    if not has_integrals(problem.claim):
        return problem
    lowering, facts = Lowering(problem, scope_of(problem.inferred)), steady_facts(problem)
    necessary: list[Expr] = []

    def entry(node: Integral, is_reached: bool, *indices: Expr) -> Expr:
        lower = lowering.entry(node, *indices)
        integral, known = bare(lower), Goal(TRUE, facts)
        asked = all_of(part for part in conjuncts(conditions(lower)) if part not in conjuncts(conditions(integral)))
        if not (isinstance(integral, Integral) and is_proved(known.asking(asked))):
            raise Unsupported(f"the integrand of `{to_text(node)}` may not be defined")
        *others, last = _convergent(integral, node, facts)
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
        is_strict = isinstance(node, (Add, Neg, Mul, Div, Pow, Call, Diff))
        return node.map(lambda child: visit(child, is_reached and is_strict))

    claim = visit(problem.claim, True)
    return replace(problem, claim=claim, assumptions=(*problem.assumptions, *necessary))


def _convergent(integral: Integral, typed: Expr, facts: tuple[Expr, ...]) -> list[Case]:
    found = [case for case in cases(integral, facts, with_sympy=True) if case.value is not Lack.DIVERGES]
    if not found:
        raise ClaimError(f"`{to_text(typed)}` does not exist under the assumptions, so it has no formula.")
    if any(case.value is Lack.UNKNOWN for case in found):
        known = [all_of(case.statements) for case in found if case.value is not Lack.UNKNOWN]
        advice = f" unless `{to_text(known[0])}`. Add that to the assumptions" if known else ""
        raise Unsupported(f"no closed form was found for `{to_text(typed)}`{advice}")
    return found


def _proved(integral: Integral, case: Case, known: Goal) -> Expr:
    """The value in a case, once the kernel has replayed its steps."""
    argument = closed_form(integral, known.asking(TRUE, *case.statements).facts, with_sympy=True)
    if not is_replayed(Derivation(reduction(argument)), lambda _: None):
        raise Unsupported(f"the closed form of `{to_text(integral)}` was not proved")
    return argument.value
