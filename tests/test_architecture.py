"""The direction of imports, and the boundary of trust, read off the source."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = re.findall(
    r"\w+",
    """
    errors files cache memory verdict terms language theories budgets evaluation kernel heuristics
    side_conditions printing calculus refutation provers teaching workers documents evidence records views papers api
    certificates audit sbm cli __main__
    """,
)
SOURCES = sorted(
    path.relative_to(ROOT)
    for path in (ROOT / "mfproofs").rglob("*.py")
    if path.parent.name != "mfproofs" or path.stem != "__init__"
)


@cache
def nodes(path):
    """The module, and then every statement in it."""
    module = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    return [node for node in ast.walk(module) if isinstance(node, ast.Module | ast.stmt)]


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layers_imported(path):
    return {name.split(".")[1] for name in imported(path) if name.startswith("mfproofs.")}


def test_each_layer_imports_only_those_before_it():
    upward = {
        str(path): later
        for path in SOURCES
        if (later := layers_imported(path) - set(LAYERS[: LAYERS.index(path.parts[1].removesuffix(".py")) + 1]))
    }
    assert len(SOURCES) > 50
    assert upward == {}


def test_only_the_kernel_enters_a_rule_or_a_consequence():
    def enters(node):
        is_rule = any(getattr(decorator, "id", "") == "rule" for decorator in getattr(node, "decorator_list", ()))
        return is_rule or any(getattr(base, "id", "") == "Consequence" for base in getattr(node, "bases", ()))

    assert {path.parts[1] for path in SOURCES if any(map(enters, nodes(path)))} == {"kernel"}


def test_no_modules_outside_the_kernel_import_each_other_in_a_cycle():
    """An import counts wherever it stands: inside a function, or for the type checker alone."""
    modules = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in SOURCES}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported(path)} & modules.keys()
        for module, path in modules.items()
        if path.parts[1] != "kernel"
    }
    assert "mfproofs.language.grammar" in graph["mfproofs.language.building"]
    TopologicalSorter(graph).prepare()


def test_the_bundled_audits_use_the_public_surface_alone():
    audits = [path.relative_to(ROOT) for path in (ROOT / "checks").rglob("*.py")]
    assert audits
    assert set().union(*map(layers_imported, audits)) <= {"sbm"}


def test_a_public_class_name_has_one_meaning():
    classes = (node.name for path in SOURCES for node in nodes(path)[0].body if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(classes).items() if count > 1 and not name.startswith("_")] == []


def test_no_module_has_outgrown_one_sitting():
    assert [str(path) for path in SOURCES if len((ROOT / path).read_text(encoding="utf-8").splitlines()) > 600] == []
