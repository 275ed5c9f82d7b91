"""The report, and the fragments that a notebook shows. The templates escape all text, and load nothing from outside."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mfproofs import workers
from mfproofs.language.text import to_text
from mfproofs.records import (
    MARKS,
    AuditRecord,
    Decision,
    PaperRecord,
    ResultRecord,
    StepRecord,
    tally,
)
from mfproofs.teaching.lines import numbered
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Named
from mfproofs.views import explanations, mathml, plots, rows, summary, terminal
from mfproofs.views.explanations import Part, Typed

_RELATIONS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_LARGEST = 400
"""A step of a proof with more nodes than this is shown as text: typeset, it would fill the page."""


def report(audit: AuditRecord) -> str:
    from plotly.offline import get_plotlyjs

    retell(check.decision for check in audit.checks)
    has_plots = audit.pictures or any(check.evidence and check.evidence.plot for check in audit.checks)
    plotly = get_plotlyjs() if has_plots else ""
    return templates().get_template("report.html").render(audit=audit, plotly=Markup(plotly))


def decision_fragment(decision: Decision) -> str:
    return templates().get_template("notebook.html").render(decision=decision, audit=None)


def audit_fragment(audit: AuditRecord) -> str:
    retell(check.decision for check in audit.checks)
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
        "explanations": explanations,
        "tally": tally,
        "counted": summary.counted,
        "arcs": _arcs,
        "forms": _forms,
        "notation": _notation,
        "numbered": numbered,
        "every_step": _every_step,
        "RELATIONS": _RELATIONS,
    }
    return environment


def _set(part: Part, problem: Problem | None) -> Markup:
    if isinstance(part, Expr):
        return mathml.typeset(part, problem)
    return Markup("<code>{}</code>").format(part) if isinstance(part, Typed) else escape(part)


def _set_step(statement: Expr, problem: Problem) -> Markup:
    return mathml.typeset(statement, problem) if statement.size <= _LARGEST else _set(Typed(to_text(statement)), None)


def retell(decisions: Iterable[Decision | None]) -> None:
    """Has the calculations of a page made on all cores, and not one by one as it is drawn."""
    workers.in_parallel([partial(getattr, decision, "calculation") for decision in decisions if decision], None)


def _every_step(decision: Decision) -> str:
    return rows.plain(terminal.step_rows(decision))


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
