import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest
from mfproofs.checks.sbm_appendix.experiments import against_sympy, in_sympy, pictures

import mfproofs as mf
from mfproofs.printing.latex import to_latex
from mfproofs.views.explanations import definitions

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def audit():
    return mf.check()


def test_the_audit_is_green_and_the_errata_page_is_current(audit):
    assert audit.ok, str(audit)
    page = (ROOT / "docs" / "errata.md").read_text(encoding="utf-8")
    assert page == audit.to_markdown(), "Run: mfproofs report -o docs/errata.md"


def test_every_result_has_a_proved_claim_and_only_bernstein_is_taken_on_trust(audit):
    [paper] = audit.papers
    assert [result.verdict for result in paper.results] == ["proved"] * 12
    assert [check.id for check in audit.checks if check.verdict in ("cited", "unchecked")] == ["Bernstein"]


def test_no_counterexample_takes_the_rates_t_and_lambda_apart_from_p_and_q(audit):
    refuted = [check for check in audit.checks if check.verdict == "refuted"]
    assert refuted
    assert [check.id for check in refuted if check.problem.claim.free & {"t", "lam"}] == []


def test_every_claim_and_definition_can_be_typeset_for_the_report(audit):
    for problem in (check.problem for check in audit.checks if check.problem):
        for tree in (problem.claim, *problem.assumptions, *(named.body for named in definitions(problem))):
            assert to_latex(tree, problem)


REPLAY = """
import gc, json, sys
from mfproofs.kernel.checker import replay_json

gc.disable()  # With its default settings, the collector is slow on so many trees.
claims = [replay_json(text).problem.typed["claim"] for text in sys.stdin.read().splitlines()]
packages = {name.split(".")[1] for name in sys.modules if name.startswith("mfproofs.")}
json.dump([claims, sorted(packages)], sys.stdout)
gc.freeze()
"""


def test_every_proof_replays_from_json_in_a_process_that_loads_only_the_trusted_packages(audit):
    proved = [check for check in audit.checks if check.verdict == "proved"]
    stored = "\n".join(json.dumps(check.decision.outcome.proof.certificate) for check in proved)
    output = subprocess.check_output([sys.executable, "-c", REPLAY], input=stored, encoding="utf-8")
    claims, packages = json.loads(output)
    assert len(proved) > 100
    assert claims == [check.statement for check in proved]
    assert set(packages) <= {"errors", "kernel", "language", "terms", "theories"}


MUTATIONS = {
    "the sign of the logit in sbm's gradient": ("- state.logit", "+ state.logit", "A4-code-psi"),
    "a sign in sbm's Hessian": ("-2 * state.votes.slope(q)", "2 * state.votes.slope(q)", "A5-sympy"),
    "a sign in our differentiation": ('derivative = "1/x"', 'derivative = "-1/x"', "A4-sympy"),
    "a factor in sbm's update": ("weighted(2 * edge, 2 * gap)", "weighted(2 * edge, 2.000001 * gap)", "T33-mpmath"),
    "an objective that is 0": ("export(state.objective(within, across))", "export(0 * within.edge)", "A3-argmax"),
    "a coefficient in a check": ("p) == 2*sum(", "p) == 3*sum(", "A5-psi-p-corrected"),
}
"""For each fault: a piece of text that occurs once in the package, what replaces it, and the check that must see it."""


@pytest.mark.parametrize(("old", "new", "id"), MUTATIONS.values(), ids=MUTATIONS)
def test_a_fault_turns_its_check_red(tmp_path, old, new, id):
    package = shutil.copytree(ROOT / "mfproofs", tmp_path / "mfproofs")
    shutil.copytree(ROOT / "checks", package / "checks")
    sources = {file: file.read_text(encoding="utf-8") for file in package.rglob("*") if file.suffix in (".py", ".toml")}
    [file] = [file for file, source in sources.items() for _ in range(source.count(old))]
    file.write_text(sources[file].replace(old, new), encoding="utf-8")
    command = [sys.executable, "-m", "mfproofs", "check", "-k", id, "--json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    verdicts = {check["id"]: check["verdict"] for check in json.loads(result.stdout)["checks"]}
    assert result.returncode == 1
    assert verdicts[id] in ("contradicted", "refuted")


def test_the_mutation_run_tells_a_definition_that_a_check_depends_on_from_one_that_none_does():
    paper = mf.Paper("On doubles", let={"double": "2*x", "idle": "3*x"})
    result = paper.result("Lemma 1")
    result.claim("sum", "double == x + x")
    result.claim("vacuous", "idle == idle")
    run = runpy.run_path(str(ROOT / "tests" / "benchmarks" / "mutations.py"))["run"]
    assert {definition.name: id for definition, id in run(paper)} == {"double": "sum", "idle": None}


def test_a_mismatch_with_sympy_is_shrunk_to_the_smallest_graph():
    def blind_to_edges(graph, *rest, digits):
        return mf.sbm.gradient(np.zeros_like(graph), *rest, digits=digits)

    assert against_sympy.smallest_mismatch(in_sympy.gradient, blind_to_edges).startswith("at A = [[0, 1], [1, 0]], ")


@pytest.mark.parametrize("name", ["in_sympy", "in_mpmath"])
def test_the_second_opinions_run_without_mfproofs(name):
    script = "import runpy, sys; sys.modules['mfproofs'] = None; runpy.run_path(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, ROOT / f"checks/sbm_appendix/experiments/{name}.py"], check=True)


@pytest.mark.parametrize("build", [pictures.basins, pictures.errors, pictures.spectrum, pictures.collapse_and_recovery])
def test_plotly_accepts_each_picture(build):
    assert go.Figure(build()).data


def test_the_basins_of_all_ones_and_all_zeros_become_a_cycle_as_alpha_passes_zero():
    ends = {
        np.sign(float(frame["name"])): {end for row in frame["data"][0]["z"] for end in row} - {None}
        for frame in pictures.basins()["frames"][::3]
    }
    assert ends == {1: {0, 1, 2, 3}, 0: {1, 2}, -1: {1, 2, 4}}


def test_one_start_collapses_and_the_other_recovers():
    last = [line["y"][4] for line in pictures.collapse_and_recovery()["data"]]
    assert last == pytest.approx([0.5, 0.5, 1, 0], abs=1e-3)
