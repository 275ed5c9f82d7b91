"""The report, and the fragments that a notebook shows. The templates escape all text, and load nothing from outside."""

import json
from collections import Counter
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mfproofs.records import (
    MARKS,
    AuditRecord,
    Decision,
    PaperRecord,
    ResultRecord,
    StepRecord,
    tally,
)
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Named
from mfproofs.views import explanations, mathml, plots, steps, summary
from mfproofs.views.explanations import Part, Typed

PROOF_STEPS = 30
"""The steps of a proof that a page holds. The terminal and JSON have them all."""

_LARGEST = 400
"""A step of a proof with more nodes than this is not set: no one would read it."""


def report(audit: AuditRecord) -> str:
    from plotly.offline import get_plotlyjs

    has_plots = audit.pictures or any(check.evidence and check.evidence.plot for check in audit.checks)
    plotly = get_plotlyjs() if has_plots else ""
    return templates().get_template("report.html").render(audit=audit, plotly=Markup(plotly))


def decision_fragment(decision: Decision) -> str:
    return templates().get_template("notebook.html").render(decision=decision, audit=None)


def audit_fragment(audit: AuditRecord) -> str:
    return templates().get_template("notebook.html").render(decision=None, audit=audit)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("mfproofs.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"set": _set, "set_step": _set_step, "plot_data": plots.plot_data, "from_json": json.loads}
    environment.globals |= {
        "MARKS": MARKS,
        "SAME": steps.SAME,
        "explanations": explanations,
        "tally": tally,
        "counted": summary.counted,
        "arcs": _arcs,
        "forms": _forms,
        "notation": _notation,
        "proof": _proof,
    }
    return environment


def _set(part: Part, problem: Problem | None) -> Markup:
    if isinstance(part, Expr):
        return mathml.typeset(part, problem)
    return Markup("<code>{}</code>").format(part) if isinstance(part, Typed) else escape(part)


def _set_step(statement: Expr, problem: Problem) -> Markup:
    return mathml.typeset(statement, problem) if statement.size <= _LARGEST else Markup("<i>a long statement</i>")


def _proof(decision: Decision) -> steps.ProofStep | None:
    root = steps.proof_steps(decision) if decision.outcome.proof else None
    return root and steps.outline(root, PROOF_STEPS)


def _forms(step: StepRecord) -> list[Markup]:
    """The statement of each of the step's checks, with what differs marked where both are claims."""
    if step.printed and step.printed.problem and step.check.problem:
        return list(mathml.compared(step.printed.problem, step.check.problem))
    return [_set(explanations.statement(check), check.problem) for check in step.checks]


def _notation(result: ResultRecord) -> dict[Named, Problem]:
    """The definitions that mean the same in all the steps of a result, and so are given once, each with a user."""
    problems = [check.problem for step in result.steps for check in step.checks if check.problem]
    used = {named: problem for problem in problems for named in explanations.definitions(problem)}
    variables = {name for problem in problems for name in problem.claim.free}
    meanings = Counter([*(named.name for named in used), *variables])
    return {named: problem for named, problem in used.items() if meanings[named.name] == 1}


def _arcs(paper: PaperRecord) -> list[tuple[int, int]]:
    """For each result that rests on another, its row in the map and the other's."""
    rows = {result.name: row for row, result in enumerate(paper.results, 1)}
    return [(rows[result.name], rows[name]) for result in paper.results for name in result.rests_on if name in rows]
