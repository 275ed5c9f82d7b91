"""Polynomial facts, from z3.

z3 sees only polynomials with exact rational coefficients. Anything else (a quotient, a root, a function, a sum) is
a new real variable, with some true statements about it that are guarded by its definedness. Unless the question
is linear, integers are relaxed to reals, but for the gap between neighbours. So every point that meets the facts gives
a model, and `unsat` is a proof.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

import z3

from mfproofs.errors import Unsupported
from mfproofs.terms.analysis import Exists
from mfproofs.terms.functionals import Differentiable, Property
from mfproofs.terms.probability import JointLaw
from mfproofs.terms.tree import (
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    ForAll,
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

Method: TypeAlias = Literal["smt", "nlsat"]

MOST_DEGREE = 40
_COMMANDS: dict[Method, str] = {"smt": "(check-sat)", "nlsat": "(check-sat-using qfnra-nlsat)"}
_STEPS_IN_A_USED_CONTEXT = 5_000
_z3_context = cache(z3.Context)


class Reply(NamedTuple):
    answer: str
    steps: int


class Query:
    """Statements in z3's language. `unknowns` lists the trees that became variables, in the order met."""

    def __init__(self, is_whole: Callable[[Expr], bool]) -> None:
        self.unknowns: list[Expr] = []
        self.assertions: list[str] = []
        self.is_linear = True
        self._is_whole = is_whole
        self._sorts: list[str] = []
        self._gaps: list[str] = []
        self._texts: dict[Expr, str] = {}

    def assume(self, statement: Expr) -> None:
        """Adds one assertion: the statement, and the gaps between the integers that it is the first to compare."""
        text = self._statement(statement)
        self.assertions.append(f"(and {' '.join(self._gaps)} {text})" if self._gaps else text)
        self._gaps.clear()

    @property
    def declarations(self) -> str:
        """The unknowns in SMT-LIB, as `v0`, `v1` and so on."""
        return "".join(map(self._declaration, range(len(self.unknowns))))

    @property
    def script(self) -> str:
        return self.declarations + "".join(f"(assert {assertion})" for assertion in self.assertions)

    def ask(self, method: Method, steps: int, milliseconds: int = 0) -> Reply:
        """Whether the statements can all hold, within so many of z3's steps, and a time if one is given."""
        return _reply(self.script, _COMMANDS["smt" if self.is_linear else method], steps, milliseconds)

    def _statement(self, statement: Expr) -> str:
        return self._texts.get(statement) or self._texts.setdefault(statement, self._new_statement(statement))

    def _new_statement(self, statement: Expr) -> str:
        spend(3)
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
                    self._gaps.append(f"(or (<= (+ {a} 1) {b}) (= {a} {b}) (>= {a} (+ {b} 1)))")
                return f"({ {'==': '=', '!=': 'distinct'}.get(op, op) } {a} {b})"
            case Member(element, "range", (start, stop)):
                return self._statement(And((whole(element), element >= start, element < stop)))
            case Member(element, "integers") if self._is_whole(element):
                return "true"
            case Member(_, "integers" | "positive_definite" | "positive_semidefinite") | Fold("all") | ForAll():
                return self._unknown(statement, "Bool")
            case Exists() | JointLaw() | Property() | Differentiable():
                return self._unknown(statement, "Bool")
        raise Unsupported(f"z3 is not asked about a {type(statement).__name__}")

    def _term(self, expr: Expr) -> str:
        return self._texts.get(expr) or self._texts.setdefault(expr, self._new_term(expr))

    def _new_term(self, expr: Expr) -> str:
        spend(3)
        match expr:
            case Num(value):
                return _number(value)
            case Add(terms):
                return self._applied("+", terms)
            case Neg(operand):
                return self._applied("-", [operand])
            case Mul(factors):
                self.is_linear &= sum(not isinstance(factor, Num) for factor in factors) <= 1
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
        if self._sorts[k] == "Int" and self.is_linear:
            return f"(declare-const n{k} Int)(define-fun v{k} () Real (to_real n{k}))"
        return f"(declare-const v{k} {'Bool' if self._sorts[k] == 'Bool' else 'Real'})"


@lru_cache(maxsize=1 << 12)
def _reply(statements: str, command: str, steps: int, milliseconds: int) -> Reply:
    """The unknowns go by their places, so questions about different trees are often one text.

    The route of a search depends on what z3's context has held, and on a few routes a long search stalls.
    So only short ones share a context. Any other starts again in a new one, where it goes alike in every run.
    """
    reply = _search(statements, command, min(steps, _STEPS_IN_A_USED_CONTEXT), milliseconds)
    is_cut_short = reply.answer == "unknown" and steps > _STEPS_IN_A_USED_CONTEXT
    return _search(statements, command, steps, milliseconds) if is_cut_short else reply


def _search(statements: str, command: str, steps: int, milliseconds: int) -> Reply:
    """After `unknown`, the next search has a new context."""
    # z3 keeps these two options for the whole process, so they are put back.
    limits, count = "(set-option :rlimit {})(set-option :timeout {})", "(get-info :rlimit)"
    before = z3.get_param("rlimit"), z3.get_param("timeout")
    script = f"{limits.format(0, 0)}(push){statements}{count}{limits.format(steps, milliseconds)}{command}{count}"
    try:
        first, answer, last = z3.Z3_eval_smtlib2_string(_z3_context().ref(), f"{script}(pop)").splitlines()
    except z3.Z3Exception:
        # In some of its phases, z3 reports a limit that runs out as an error.
        first, answer, last = "(:rlimit 0)", "unknown", f"(:rlimit {steps})"
    finally:
        z3.set_param("rlimit", before[0], "timeout", before[1])
    if answer not in ("sat", "unsat"):
        # A search that was cut short may print an error, and can leave z3 in a state in which a later one crashes.
        answer = "unknown"
        _z3_context.cache_clear()
    start, end = (int(line.removeprefix("(:rlimit").removesuffix(")")) for line in (first, last))
    return Reply(answer, (end - start) % 2**32)


def _number(value: Fraction) -> str:
    if value.numerator.bit_length() + value.denominator.bit_length() > 10_000:
        raise Unsupported("a number too long for z3")
    text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text
