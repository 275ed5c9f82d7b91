"""Whether facts imply a statement, as a question about polynomials.

The question has the relevant facts, the universal ones at the indices that come up, and what is known of each atom.
If z3 finds it contradictory, the kernel is told only the consequences that z3 needed.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

import z3

from mfproofs.budgets import charge
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.rewriting import Slot, slots
from mfproofs.kernel.consequences import Consequence, Granted, with_definedness
from mfproofs.kernel.rules import arithmetic
from mfproofs.kernel.smt import Method, Query
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.descriptions import comparisons, description, tell
from mfproofs.side_conditions.farkas import by_multipliers
from mfproofs.side_conditions.instances import Fact, instances, triggered, unbounded_parts_of
from mfproofs.side_conditions.plans import Plan, Reason
from mfproofs.terms.analysis import Exists
from mfproofs.terms.probability import OUTCOME, RandomSymbol
from mfproofs.terms.tree import TRUE, And, Expr, Fold, Not, Or, Sym, conjuncts, is_universal, negate
from mfproofs.terms.work import spend

_ROUNDS = 2
_FEW_FACTS = 8
_MOST_UNKNOWNS = 80
_STEPS_A_UNIT = 2
_BACKSTOP_MILLISECONDS = 3000
_RESTART = 2000
_EARLY_STEPS, _FOR_A_LATE_STEP = 20_000, 2.5
_LEAST_STEPS = 50_000


def entailment(statement: Expr, scope: Scope, facts: list[Fact], linked: bool, units: float) -> Reason | None:
    case = _Case(scope, linked, negate(statement))
    case.state(Granted(fact.statement) for fact in facts if not fact.loops)
    unbounded = [part for fact in (*scope.facts, *conjuncts(negate(statement))) for part in unbounded_parts_of(fact)]
    if scope.is_describing or Fold not in statement.kinds:
        # To describe the sums in an instance would bring in further instances, and those further sums.
        unbounded = [fact for fact in unbounded if Fold not in fact.statement.kinds]

    # What holds almost surely is among the facts already, wherever they name an outcome.
    has_outcome = any(name.startswith(OUTCOME.name) for name in scope.names)
    unbounded = [part for part in unbounded if not (has_outcome and part.bindings[0].index is OUTCOME)]
    unbounded = [
        part for part in unbounded if RandomSymbol not in part.statement.kinds or Exists not in part.statement.kinds
    ]
    for _ in range(_ROUNDS):
        case.state([instance for fact in unbounded for instance in triggered(fact, case.read_at, scope)])
        case.state([instance for fact in facts if fact.loops for instance in instances(fact, case.read_at)])
    methods: list[Method] = ["smt"] if case.question.is_linear else ["nlsat", "smt"]
    for method in methods:
        spend(60 + sum(map(len, case.question.assertions)) / 10)
        answer, steps = case.question.ask(
            method, max(1, int(units / len(methods) * _STEPS_A_UNIT)), _BACKSTOP_MILLISECONDS
        )
        _pay(answer, steps)
        if answer != "unknown":
            return partial(case.plan, statement, method, steps) if answer == "unsat" else None
    return None


def refutation_by_z3(
    question: Query, consequences: list[Consequence], units: float
) -> tuple[list[Consequence], Method, int] | None:
    """The arguments of `polynomial_arithmetic`, if a denial contradicts the consequences that are asserted after it."""
    spend(60 + sum(map(len, question.assertions)) / 10)
    answer, steps = question.ask("smt", int(units * _STEPS_A_UNIT), _BACKSTOP_MILLISECONDS)
    _pay(answer, steps)
    return (consequences, "smt", _with_margin(steps)) if answer == "unsat" else None


def _pay(answer: str, steps: int) -> None:
    """A search that z3 gives up has met long algebraic numbers, on which its late steps are slow."""
    in_vain = _RESTART + _FOR_A_LATE_STEP * max(0, steps - _EARLY_STEPS) if answer == "unknown" else 0
    charge(steps / _STEPS_A_UNIT + in_vain)


class _Case:
    """A question as it is put together. Its first assertion denies the statement, and each other is a consequence."""

    def __init__(self, scope: Scope, linked: bool, denial: Expr) -> None:
        self.question = Query(scope.is_whole)
        self.read_at: dict[Slot, dict[Expr, None]] = {}
        self._scope, self._linked = scope, linked
        self._consequences: dict[Consequence, Expr] = {}
        self._known = set(conjuncts(conditions(denial)))
        self._of_interest = set(_universals_in(denial))
        self._described = 0
        self._denial = with_definedness(denial)
        self.question.assume(self._denial)

    def state(self, consequences: Iterable[Consequence]) -> None:
        """Adds facts or their instances, with what is known of the atoms that they bring in."""
        for consequence in consequences:
            if consequence not in self._consequences:
                statement = consequence.statement(self._scope)
                parts = conjuncts(statement)
                self._known.update(parts)
                self._of_interest.update(_universals_in(parts[-1]) if parts else ())
                self._add(consequence, statement)
        unknowns = self.question.unknowns
        while self._described < min(len(unknowns), _MOST_UNKNOWNS):
            atom = unknowns[self._described]
            if not isinstance(atom, Sym) and (not is_universal(atom) or atom in self._of_interest):
                self._describe(atom, unknowns[: self._described])
            self._described += 1

    def plan(self, claim: Expr, method: Method, steps: int) -> Plan:
        consequences = list(self._consequences)
        facts = [
            each.condition for each in consequences if isinstance(each, Granted) and each.condition in self._scope.facts
        ]
        if witness := by_multipliers(claim, facts, self._scope):
            return witness
        if len(facts) < len(consequences) or len(facts) > _FEW_FACTS:
            core = [consequences[k] for k in _core(self.question, method, steps)]
            # On a nonlinear question, nlsat may name too few, and the general solver may be lost without the rest.
            if self.question.is_linear or self._is_refuted_by(core, method, steps):
                consequences = core
        return Plan(arithmetic.polynomial_arithmetic, (consequences, method, _with_margin(steps)))

    def _is_refuted_by(self, consequences: list[Consequence], method: Method, steps: int) -> bool:
        question = Query(self._scope.is_whole)
        for statement in (self._denial, *map(self._consequences.__getitem__, consequences)):
            question.assume(statement)
        return question.ask(method, _LEAST_STEPS + steps).answer == "unsat"

    def _describe(self, atom: Expr, earlier: list[Expr]) -> None:
        for slot, index in slots(atom):
            self.read_at.setdefault(slot, {})[index] = None
        # z3 cannot see that a condition about every index holds, so it is told.
        needs = [part for part in conjuncts(conditions(atom)) if part not in self._known and _universals_in(part)]
        with self._scope.describing():
            if not all(map(self._scope.holds, needs)):
                return
            told = [*tell(map(Granted, needs), self._scope), *tell(comparisons(atom, earlier), self._scope)]
        for consequence, statement in (*description(atom, self._scope, self._linked), *told):
            self._add(consequence, statement)

    def _add(self, consequence: Consequence, statement: Expr) -> None:
        if consequence not in self._consequences and statement is not TRUE:
            self._consequences[consequence] = statement
            self.question.assume(statement)


def _universals_in(statement: Expr) -> list[Expr]:
    match statement:
        case And() | Or() | Not():
            return [found for part in statement.children for found in _universals_in(part)]
    return [statement] if is_universal(statement) else []


def _with_margin(steps: int) -> int:
    """The work to allow a replay, whose z3 may take another route."""
    return min(10 * (_LEAST_STEPS + steps), arithmetic.MOST_SOLVER_STEPS)


def _core(question: Query, method: Method, steps: int) -> list[int]:
    """The places of consequences that are enough for the contradiction. If z3 does not say, all of them."""
    denial, *others = question.assertions
    # A nonlinear search may stall on a route that earlier questions have set it on.
    context = _context_for_linear_cores() if question.is_linear else z3.Context()
    is_nonlinear = method == "nlsat" and not question.is_linear
    solver = z3.Tactic("qfnra-nlsat", context).solver() if is_nonlinear else z3.SimpleSolver(context)
    solver.set(unsat_core=True, rlimit=_LEAST_STEPS + 2 * steps)
    tracked = "".join(f"(declare-const t{k} Bool)(assert (=> t{k} {text}))" for k, text in enumerate(others))
    solver.from_string(f"{question.declarations}(assert {denial}){tracked}")
    if solver.check([z3.Bool(f"t{k}", context) for k in range(len(others))]) != z3.unsat:
        _context_for_linear_cores.cache_clear()
        return list(range(len(others)))
    return sorted(int(label.decl().name()[1:]) for label in solver.unsat_core())


@cache
def _context_for_linear_cores() -> Any:
    return z3.Context()
