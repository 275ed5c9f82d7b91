r"""Standard notation that a paper uses and does not define: normal densities, singular values, entropies, entries.

Each term is paired with what it stands for, and a verdict that rests on a pair says so.
"""

from collections.abc import Iterator, Mapping

from mfproofs.documents.deciding.unsaid.entries import entries, rows_and_columns
from mfproofs.documents.formulas.nodes import TWO, ZERO, Node, items, joined, make, name, number
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.named import norm_name
from mfproofs.documents.meaning.ranks import is_eigenvalue, is_root, is_spectral_value, letter, stem, stems
from mfproofs.documents.meaning.shapes import infer
from mfproofs.documents.meaning.usage import root

_NORMALS = (r"\mathcal{N}", r"\mathrm{N}", "N", r"\mathrm{Normal}", r"\mathsf{N}", r"\mathscr{N}")
_TWO_PI = make("mul", TWO, Node("constant", "pi"))


def standard_forms(job: Job) -> Iterator[tuple[Node, Node]]:
    """The terms of a step that have a standard meaning, the outermost first, each with that meaning."""
    goal = job.goal
    ranks = infer([goal], job.lexicon.ranks)
    defined = {stem(premise.relation.parts[0]) for premise in job.premises if premise.given} - {""}
    for node in dict.fromkeys(goal.walk()):
        value = _singular_value(node) or _entry_of_gradient(node, goal) or _with_arguments(node, job)
        if not value and node.kind == "call" and stem(node) not in defined:
            value = _normal_density(node, ranks) or _by_joint_entropies(node, goal)
            value = value or _rate_of_change(node, goal)
        if value and value != node:
            yield node, value
    yield from entries(job, ranks)
    yield from _hilbert_forms(goal)
    yield from _by_roots(goal, ranks)
    yield from rows_and_columns(job, ranks)


def _minus(first: Node, second: Node) -> Node:
    return make("add", first, make("neg", second))


def _normal_density(call: Node, ranks: Mapping[str, int]) -> Node | None:
    r"""`N(x | m, V)` or `N(x; m, V)`. A plain `\sigma` in the place of `V` may be a deviation, and is left alone."""
    head, inside = call.parts[0], call.parts[-1]
    if head.text not in _NORMALS or len(call.parts) != 2 or inside.kind != "given" or len(inside.parts) != 2:
        return None
    point, parameters = inside.parts[0], items(inside.parts[1])
    if len(parameters) != 2 or point.kind == "list" or letter(stem(parameters[1])) == "sigma":
        return None
    mean, spread = parameters
    gap = point if mean == ZERO else _minus(point, mean)
    if any(ranks.get(key) == 2 or letter(key) in ("Sigma", "I") for key in stems(spread)):
        form = make("mul", make("transpose", gap), make("power", spread, number(-1)), gap)
        volume = make("function", make("mul", _TWO_PI, spread), text="det")
    elif any(ranks.get(key) for key in stems(call)):
        return None
    else:
        form, volume = make("div", make("power", gap, TWO), spread), make("mul", _TWO_PI, spread)
    bell = make("function", make("neg", make("div", form, TWO)), text="exp")
    return make("div", bell, make("function", volume, text="sqrt"))


def _singular_value(node: Node) -> Node | None:
    r"""`\sigma_{\max}(A)` and `\sigma_{\min}(A)`. The least is that of a matrix which is not wide."""
    inside = node.parts[-1] if node.parts else node
    if node.kind != "call" or not is_spectral_value(head := node.parts[0]) or is_eigenvalue(head):
        return None
    if letter(head.parts[1].text) == "max":
        return make("norm", inside, text="op")
    least = make("call", head.having(name(r"\lambda"), head.parts[1]), make("mul", make("transpose", inside), inside))
    return make("function", least, text="sqrt")


def _entry_of_gradient(node: Node, goal: Node) -> Node | None:
    r"""`\partial f(x) / \partial x_i` beside `\nabla f(x)`."""
    if node.kind != "derivative" or node.parts[0].kind != "call" or node.parts[1].kind != "sub":
        return None
    call, (base, *indices) = node.parts[0], node.parts[1].parts
    whole = make("gradient", call, call.parts[-1])
    is_entry = base == call.parts[-1] and len(indices) == 1 and indices[0].text not in call.free
    return make("sub", whole, *indices) if is_entry and whole in goal.walk() else None


def _with_arguments(node: Node, job: Job) -> Node | None:
    r"""`\partial L / \partial w`, where the text has defined `L(w)` and no plain `L`."""
    if node.kind not in ("derivative", "gradient") or node.parts[0].kind not in ("name", "sub"):
        return None
    function, variable = node.parts
    subjects = {each.relation.parts[0] for each in job.premises if each.relation.text == "=" and not each.stale}
    calls = [each for each in subjects if each.kind == "call" and each.parts[0] == function]
    if len(calls) != 1 or function in subjects or not all(map(stem, arguments := calls[0].parts[1:])):
        return None
    if not variable and len(arguments) == 1:
        return node.having(calls[0], *arguments)
    return node.having(calls[0], variable) if root(variable) in map(root, arguments) else None


def _scripted_products(goal: Node) -> list[Node]:
    return [node for node in goal.walk() if node.kind == "sub" and node.parts[0].kind == "inner"]


def _hilbert_forms(goal: Node) -> Iterator[tuple[Node, Node]]:
    r"""`\langle f, g \rangle_H` and `\|f\|_H` as Euclidean ones, if the step has no others.

    Finitely many vectors of a Hilbert space span a Euclidean one, so long as no operator acts on them.
    """
    products = _scripted_products(goal)
    norms = [node for node in goal.walk() if node.kind == "norm"]
    spaces = {norm_name(joined("list", list(node.parts[1:]))) for node in products} | {node.text for node in norms}
    is_alone = sum(node.kind == "inner" for node in goal.walk()) == len(products) and "transpose" not in goal.kinds
    if products and is_alone and len(spaces) == 1:
        yield from ((node, node.parts[0]) for node in products)
        yield from ((node, make("norm", *node.parts)) for node in norms)


def _by_roots(goal: Node, ranks: Mapping[str, int]) -> Iterator[tuple[Node, Node]]:
    """`A^{1/2}` is a symmetric matrix whose square is `A`. As any such is `R + R^T`, nothing need be assumed."""
    roots = [
        node
        for node in goal.walk()
        if (is_root(node) or node.text == "sqrt") and node.parts and ranks.get(stem(node.parts[0])) == 2
    ]
    for matrix in dict.fromkeys(node.parts[0] for node in roots):
        half = make("label", matrix, name(r"\mathrm{half}"))
        whole = make("add", half, make("transpose", half))
        inverse = make("power", whole, number(-1))
        for node in (node for node in roots if node.parts[0] == matrix):
            yield node, inverse if is_root(node) and node.parts[1].kind == "neg" else whole
        yield make("power", matrix, number(-1)), make("mul", inverse, inverse)
        yield matrix, make("mul", whole, whole)


def _rate_of_change(call: Node, goal: Node) -> Node | None:
    r"""`\dot x(t)`, in a step that differentiates by `t`."""
    head, time = call.parts[0], call.parts[-1]
    is_differentiated = any(node.kind == "derivative" and node.parts[1] == time for node in goal.walk())
    if not (is_differentiated and head.text.startswith(r"\dot{") and len(call.parts) == 2):
        return None
    return make("derivative", make("call", name(head.text.removeprefix(r"\dot{").removesuffix("}")), time), time)


def _by_joint_entropies(call: Node, goal: Node) -> Node | None:
    """`H(X | Y)` and `I(X; Y | Z)` of variables in capitals."""
    head, inside = call.parts[0], joined("list", list(call.parts[1:]))
    if letter(head.text) not in ("H", "h", "I"):
        return None
    main, known = (inside.parts[0], items(inside.parts[-1])) if inside.text == "|" else (inside, ())
    groups = [items(part) for part in main.parts] if main.text == ";" else [items(main)]
    variables = [each for group in (*groups, known) for each in group]
    if len(groups) != 1 + (letter(head.text) == "I") or len(inside.parts) > 2 * (inside.kind == "given") > 0:
        return None
    if not all(letter(stem(each)).isupper() and each.kind != "call" for each in variables):
        return None
    entropies = (node.parts[0] for node in goal.walk() if node.kind == "call")
    entropy = next((each for each in entropies if letter(each.text) in ("H", "h")), name("H"))
    if len(groups) == 1 and head != entropy:
        return None

    def given_known(*some: Node) -> Node:
        joint, alone = (make("call", entropy, *sorted(set(each), key=repr)) for each in ((*some, *known), known))
        return _minus(joint, alone) if known else joint

    if len(groups) == 1:
        return given_known(*groups[0])
    return _minus(make("add", *(given_known(*group) for group in groups)), given_known(*groups[0], *groups[1]))
