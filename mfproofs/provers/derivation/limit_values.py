"""The values of the limits in an expression, by cases where they depend on the parameters. Each is proved.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(without_limits(read("limit(sin(x)/x, x, a)", statement=False)))
'sin(a)/a if a != 0 else 1'
"""

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.expansion.approaches import limit_of, limits_in
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.goals import Goal
from mfproofs.provers.derivation.obligations import is_immediate, is_proved
from mfproofs.provers.limits import MOST_QUESTIONS, open_cases
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import OO, TRUE, Expr, If, Limit, all_of, eq, negate


def without_limits(problem: Problem) -> Expr:
    """The problem's expression with the value of each limit in its place."""
    values: dict[Expr, Expr] = {}
    for typed in limits_in(problem.claim):
        node, known = lowered(typed, problem), Goal(TRUE, lowered_facts(problem))
        if not isinstance(node, Limit):
            raise Unsupported("the limit of an array can be proved, but is derived only for one entry")
        values[typed] = _proposed(node, known, MOST_QUESTIONS)
        if typed is not problem.claim and OO in values[typed].walk():
            raise Unsupported("an infinite limit stands inside a larger expression")
        if not _is_value(node, values[typed], known):
            raise Unsupported("the value that the expansion suggests for the limit was not proved")
    return replace(problem.claim, values)


def _proposed(node: Limit, known: Goal, questions: int) -> Expr:
    try:
        return limit_of(node, scope_of(known.facts))
    except Question as question:
        if not questions or node.variable.name in question.cases[0].free:
            raise
        cases = open_cases(question, scope_of(known.facts))
    *earlier, (_, value) = ((case, _proposed(node, known.asking(TRUE, case), questions - 1)) for case in cases)
    for case, other in reversed(earlier):
        is_finite = OO not in eq(other, value).walk()
        serves = other is value or (is_finite and is_immediate(known.asking(_is_equal(value, other), case)))
        value = value if serves else If(case, other, value)
    return value


def _is_equal(value: Expr, other: Expr) -> Expr:
    return all_of((conditions(value), eq(value, other)))


def _is_value(node: Limit, value: Expr, known: Goal) -> bool:
    if isinstance(value, If):
        branches = (value.then, value.test), (value.otherwise, negate(value.test))
        return is_proved(known.asking(conditions(value.test))) and all(
            _is_value(node, branch, known.asking(TRUE, case)) for branch, case in branches
        )
    return is_proved(known.asking(conditions(value))) and is_proved(known.asking(eq(node, value)))
