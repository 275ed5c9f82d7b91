"""Polynomial facts, from z3.

z3 sees only polynomials with exact rational coefficients. Anything else (a quotient, a root, a function, a sum) is
a new real variable, with some true statements about it that are guarded by its definedness. Unless the question
is linear, integers are relaxed to reals, but for the gap between neighbours. So every point that meets the facts gives
a model, and `unsat` is a proof.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any

import z3

from mfproofs.errors import Unsupported
from mfproofs.kernel.bounds import MOST_DEGREE
from mfproofs.terms.tree import (
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    If,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    call,
    mul,
    whole,
)
from mfproofs.terms.work import spend

_STEPS_A_UNIT = 2
_BACKSTOP_MILLISECONDS = 3000
_RESTART = 2000


class Question:
    """Statements in z3's language. `unknowns` lists the trees that became variables, in the order met."""

    def __init__(self, is_whole: Callable[[Expr], bool]) -> None:
        self.unknowns: list[Expr] = []
        self._is_whole = is_whole
        self._sorts: list[str] = []
        self._lines: list[str] = []
        self._texts: dict[Expr, str] = {}
        self._linear = True

    def assume(self, statement: Expr) -> None:
        text = self._statement(statement)
        self._lines.append(f"(assert {text})")

    @property
    def script(self) -> str:
        """The question in SMT-LIB, where the unknowns are `v0`, `v1` and so on."""
        return "".join((*map(self._declaration, range(len(self.unknowns))), *self._lines))

    def is_contradictory(self, units: float) -> bool:
        """Whether z3 shows, within about so much work, that the statements cannot all hold."""
        methods = ["(check-sat)"] if self._linear else ["(check-sat-using qfnra-nlsat)", "(check-sat)"]
        for method in methods:
            answer = _ask(self.script, method, units / len(methods))
            if answer != "unknown":
                return answer == "unsat"
        return False

    def _statement(self, statement: Expr) -> str:
        if statement not in self._texts:
            spend(5)
            self._texts[statement] = self._new_statement(statement)
        return self._texts[statement]

    def _new_statement(self, statement: Expr) -> str:
        match statement:
            case And(parts) | Chain(parts):
                return f"(and true {' '.join(map(self._statement, parts))})"
            case Or(parts):
                return f"(or false {' '.join(map(self._statement, parts))})"
            case Not(operand):
                return f"(not {self._statement(operand)})"
            case Rel(op, left, right):
                a, b = self._term(left), self._term(right)
                if self._is_whole(left) and self._is_whole(right):
                    self._lines.append(f"(assert (or (<= (+ {a} 1) {b}) (= {a} {b}) (>= {a} (+ {b} 1))))")
                return f"({ {'==': '=', '!=': 'distinct'}.get(op, op) } {a} {b})"
            case Member(element, "range", (start, stop)):
                return self._statement(And((whole(element), element >= start, element < stop)))
            case Member(element, "integers") if self._is_whole(element):
                return "true"
            case Member(_, "integers" | "positive_definite") | Fold("all"):
                return self._unknown(statement, "Bool")
        raise Unsupported(f"z3 is not asked about a {type(statement).__name__}")

    def _term(self, expr: Expr) -> str:
        if expr not in self._texts:
            spend(5)
            self._texts[expr] = self._new_term(expr)
        return self._texts[expr]

    def _new_term(self, expr: Expr) -> str:
        match expr:
            case Num(value):
                return _number(value)
            case Add(terms):
                return self._applied("+", terms)
            case Neg(operand):
                return self._applied("-", [operand])
            case Mul(factors):
                self._linear &= sum(not isinstance(factor, Num) for factor in factors) <= 1
                return self._applied("*", factors)
            case Div(above, Num(value)) if value:
                return self._term(above * (1 / value))
            case Pow(base, Num(k)) if k.denominator == 1 and 0 <= k <= MOST_DEGREE:
                return self._term(mul([base] * int(k)))
            case If(test, then, otherwise):
                return f"(ite {self._statement(test)} {self._term(then)} {self._term(otherwise)})"
            case Call("exp", (Mul((Num(k), *rest)),)) if max(abs(k.numerator), k.denominator) <= MOST_DEGREE:
                return self._term(call("exp", mul(rest)) ** k)
        return self._unknown(expr, "Real")

    def _applied(self, operator: str, operands: Iterable[Expr]) -> str:
        return f"({operator} {' '.join(map(self._term, operands))})"

    def _unknown(self, expr: Expr, sort: str) -> str:
        self.unknowns.append(expr)
        self._sorts.append("Int" if sort == "Real" and self._is_whole(expr) else sort)
        return f"v{len(self.unknowns) - 1}"

    def _declaration(self, k: int) -> str:
        if self._sorts[k] != "Int":
            return f"(declare-const v{k} {self._sorts[k]})"
        if self._linear:
            return f"(declare-const n{k} Int)(define-fun v{k} () Real (to_real n{k}))"
        return f"(declare-const v{k} Real)"


def _number(value: Fraction) -> str:
    if value.numerator.bit_length() + value.denominator.bit_length() > 10_000:
        raise Unsupported("a number too long for z3")
    text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


@cache
def _context() -> Any:
    return z3.Context()


def _ask(script: str, method: str, units: float) -> str:
    spend(60 + len(script) / 10)
    limits = f"(set-option :rlimit {max(1, int(units * _STEPS_A_UNIT))})(set-option :timeout {_BACKSTOP_MILLISECONDS})"
    count = "(get-info :rlimit)"
    try:
        output = z3.Z3_eval_smtlib2_string(
            _context().ref(), f"(set-option :rlimit 0)(push){script}{count}{limits}{method}{count}(pop)"
        )
    except z3.Z3Exception:
        # In some of its phases, z3 reports a limit that runs out as an error.
        output = f"(:rlimit 0)\nunknown\n(:rlimit {int(units * _STEPS_A_UNIT)})"
    before, answer, after = output.splitlines()
    if answer == "unknown":
        # A search that was cut short can leave z3 in a state in which a later one crashes.
        _context.cache_clear()
        spend(_RESTART)
    first, last = (int(line.removeprefix("(:rlimit").removesuffix(")")) for line in (before, after))
    spend((last - first) % 2**32 / _STEPS_A_UNIT)
    return str(answer)
