r"""Means and divergences as the sums and integrals that they stand for, and the reverse.

An integral with no limits is one against any measure, so it stands for a sum as well.
"""

import re
from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.interchanges import differentiated_within
from mfproofs.documents.deciding.unsaid.laws import (
    Weighted,
    conditions_of,
    goes_unsaid,
    is_density,
    outcomes_of,
    values_of,
    weighted_totals,
)
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, Node, factors, items, joined, make, name, replace
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning import patterns
from mfproofs.documents.meaning.patterns import BINDERS, occurrences, outside_moments, relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_ARITHMETIC = ("add", "neg", "mul", "div", "function", "abs", "norm")
_DOT = Node("sign", r"\cdot")


def divergences(job: Job) -> Iterator[tuple[Node, Node]]:
    """Those under a law of which the step has a mean."""
    subscripts = {node.parts[0] for node in job.goal.walk() if node.kind == "moment"}
    return ((call, mean) for call, mean in _divergences(job) if mean.parts[0] in subscripts)


def _divergences(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`KL(q \| p)` is the mean of `\log(q/p)` under `q`, and `H(q)` that of `\log(1/q)`."""
    goal = job.goal
    defined = {stem(premise.relation.parts[0]) for premise in job.premises if premise.given}
    for call in (node for node in goal.walk() if node.kind == "call"):
        is_stroke = len(call.parts) == 2 and call.parts[1].text == r"\|"
        pair = call.parts[1].parts if is_stroke else call.parts[1:]
        is_named = is_relative_entropy(call) or (call.parts[0].text == "D" and is_stroke and stem(call) not in defined)
        is_entropy = letter(call.parts[0].text) == "H" and len(pair) == 1 and letter(stem(pair[0])) in ("p", "q", "pi")
        if (is_named and len(pair) == 2) or (is_entropy and stem(call) not in defined):
            if not all(map(stem, pair)) or not (first := _at_its_variable(pair[0], goal)):
                continue
            ratio = (
                make("div", ONE, first) if is_entropy else make("div", first, _at_its_variable(pair[1], goal, first))
            )
            spellings = (node.parts[0] for node in goal.walk() if node.kind == "moment")
            own = first if first.kind == "call" else relation(first.parts[1], "~", first.parts[0])
            subscript = next((each for each in spellings if _draws(each, goal) == [first]), own)
            yield call, _mean(subscript, make("function", ratio, text="log"))


def is_relative_entropy(node: Node) -> bool:
    return node.kind == "call" and "KL" in re.sub(r"\\[a-z]+|\W", "", latex(node.parts[0])).upper()


def _at_its_variable(law: Node, step: Node, like: Node = NOTHING) -> Node:
    r"""`q` or `q(\cdot | x)` as the step's one `q(z | x)`. A law that is compared with one `like` that has its `z`."""
    if law.kind == "call" and _DOT not in law.walk():
        return law
    values = values_of(like) if like else ()
    found = {
        node
        for node, _ in occurrences(step)
        if (own := values_of(node)) and all(map(stem, own)) and values in ((), own)
        if law in (node.parts[0], replace(node, own[0], _DOT))
    }
    if len(found) == 1:
        return found.pop()
    if not like:
        drawn = (each for node in step.walk() if node.kind == "moment" for each in items(node.parts[0]))
        return next((_drawn(*each.parts) for each in drawn if each.text == "~" and each.parts[1] == law), NOTHING)
    return replace(law, _DOT, values[0]) if law.kind == "call" else like.having(law, *like.parts[1:])


def _drawn(variable: Node, law: Node) -> Node:
    r"""The density at `x` in `x \sim p`, `x \sim p(x)` or `x \sim p(\cdot | y)`."""
    variables = items(variable.parts[0]) if variable.kind == "group" else (variable,)
    law = replace(law, _DOT, variables[0])
    if law.kind == "call" and set(values_of(law)) == set(variables):
        return law
    return make("call", law, *variables) if stem(law) and law.free.isdisjoint(variable.free) else NOTHING


def _draws(subscript: Node, step: Node) -> list[Node]:
    """The density of each draw that it names, or none if one is not known."""
    found = [
        _drawn(*each.parts) if each.text == "~" else _at_its_variable(each, step) if stem(each) else NOTHING
        for each in items(subscript)
    ]
    is_known = all(law and all(stem(each) and each.kind != "call" for each in values_of(law)) for law in found)
    return found if is_known and all(map(values_of, found)) else []


def under_their_laws(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`E_{x \sim p}[f]` is the total of `p(x) f`, in a step that has the density, or two ways to name a law."""
    pairs = dict(_divergences(job))
    goal = job.goal
    for pattern, value in pairs.items():
        goal = replace(goal, pattern, value)
    means = [node for node in goal.walk() if node.kind == "moment" and node.text == "E" and node.parts[0]]
    draws = {mean.parts[0]: _draws(mean.parts[0], goal) for mean in means}
    heads = {node.parts[0] for node, _ in occurrences(goal) if node.kind in ("call", "sub")}
    totals = list(weighted_totals(goal, counted=goal.text == "="))
    measures = {node.parts[1].parts[0]: node for node in goal.walk() if node.kind == "integral" and _has_measure(node)}
    is_shown = any(law.parts[0] in heads or law.parts[0] in measures for laws in draws.values() for law in laws)
    if not is_shown and sum(map(bool, draws.values())) < 2:
        return
    yield from pairs.items()
    fixed = outside_moments(goal).union(job.lexicon.constants, *(node.binds for node in goal.walk()))
    variables = {value.text for laws in draws.values() for law in laws for value in values_of(law)}

    def written_out(node: Node) -> Node:
        laws = draws.get(node.parts[0], []) if node in means and not node.parts[1] else []
        if not laws or not _shows_its_variables(node, laws, fixed | variables):
            return node.map(written_out) if "moment" in node.kinds else node
        body = written_out(node.parts[2])
        for law in reversed(laws):
            body = _total(law, body, totals, measures.get(law.parts[0]))
        return body

    yield from ((mean, value) for mean in means if (value := written_out(mean)) != mean)
    yield from differentiated_within(written_out(goal))


def _has_measure(integral: Node) -> bool:
    return integral.parts[1].kind == "list" and len(integral.parts[1].parts) == 1 and not integral.parts[2]


def _shows_its_variables(mean: Node, laws: list[Node], fixed: frozenset[str]) -> bool:
    """Whether nothing in it may move with a variable that is drawn, without showing that variable."""
    body, values = mean.parts[2], [value for law in laws for value in values_of(law)]
    for value in (value for value in values if value.parts):
        body = replace(body, value, ONE)
        if root(value).text in body.free:
            return False
    shown = fixed.union(*(law.free for law in laws))
    arguments = {part for node in body.walk() if node.kind == "call" for part in node.walk()}
    operands = (node for node, _ in occurrences(body) if stem(node) and node not in arguments)
    drawn = {root(value).text for value in values}
    is_explicit = all(node.free <= shown or node.free & drawn for node in operands)
    return is_explicit and (not drawn.isdisjoint(mean.parts[2].free) or body.free <= shown)


def _total(law: Node, body: Node, totals: list[Weighted], measure: Node | None) -> Node:
    """As the step itself writes a total with those weights, or else one over that variable."""
    values = values_of(law)
    if measure and len(values) == 1 and measure.parts[0].text not in body.free - values[0].free:
        return measure.having(*measure.parts[:-1], _at(body, values[0], measure.parts[0]))
    for weighted in (each for each in totals if len(values_of(each.law)) == len(values)):
        moved, points = make("list", law, body), values_of(weighted.law)
        for value, point in zip(values, points, strict=True):
            moved = _at(moved, value, point) if point.text not in moved.free - value.free else moved
        if moved.parts[0].parts == weighted.law.parts:
            return weighted.of(moved.parts[1])
    body = make("mul", law, body)
    frames = {each.totals[0].binds: each.totals[0] for each in totals}
    for value in reversed(values):
        plain = name(latex(value))
        frame = frames.get(plain.names, make("integral", plain, NOTHING, NOTHING, NOTHING))
        body = frame.having(*frame.parts[:-1], replace(body, value, plain))
    return body


def as_sums(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`E[g(X)]` is `\sum_x p(x) g(x)` or `\sum_x P(X = x) g(x)`, if the step has a total with such weights."""
    goal = job.goal
    totals = weighted_totals(goal, counted=goal.text == "=")
    sums = [each for each in totals if letter(stem(each.law)) in ("p", "P") or is_density(job, each.law)]
    if len({each.law for each in sums}) != 1:
        return
    weighted, fixed = sums[0], outside_moments(replace(goal, sums[0].law, ONE)) - set(job.lexicon.random)
    means = [node for node in goal.walk() if node.kind == "moment" and node.text != "Cov" and not node.parts[0]]
    variables = _variables(weighted.law, means, fixed)
    points = [_point(job, weighted.law, *pair) for pair in zip(variables, values_of(weighted.law), strict=False)]
    if len(variables) != len(values_of(weighted.law)):
        return

    def total(body: Node) -> Node:
        for variable, point in zip(variables, points, strict=True):
            body = _at(body, variable, point)
        return weighted.of(body)

    for mean in (each for each in means if _is_under(each, weighted.law)):
        body, plain = mean.parts[2], make("moment", *mean.parts[:3], text="E")
        if body.free <= fixed or not body.free.isdisjoint(make("list", *variables).free):
            if mean.text == "Var":
                yield mean, total(make("power", make("add", body, make("neg", plain)), TWO))
            yield plain, total(body)


def _variables(law: Node, means: list[Node], fixed: frozenset[str]) -> list[Node]:
    """Those that a law names, or else the capitals that stand only in the means. None if the means have others."""
    heads = {root(node.parts[0]).text for mean in means for node in mean.walk() if node.kind == "call"}
    values = [each.text for each in values_of(law)]
    inside = {text for mean in means for text in mean.parts[2].free} - heads - fixed
    found = sorted(text for text in inside if text.isupper() or text in values)
    if all(each.text == "=" for each in outcomes_of(law)):
        named = [each.parts[0] for each in outcomes_of(law)]
    elif law.parts[0].kind == "sub" and (script := law.parts[0].parts[1:])[0].names <= set("TUVWXYZ"):
        named = list(items(script[0].parts[0]) if script[0].kind == "given" else script)
    else:
        return [name(text) for text in found] if len(values) == 1 else [name(text.upper()) for text in values]
    return named if set(found) <= make("list", *named).free else []


def _point(job: Job, law: Node, variable: Node, value: Node) -> Node:
    """Beside the masses `p_i`, the values of `X` may be listed as `x_i`."""
    listed = make("sub", name(variable.text.lower()), value)
    trees = (job.goal, *(each.relation for each in job.premises))
    return listed if law.kind == "sub" and any(listed in tree.walk() for tree in trees) else value


def _is_under(mean: Node, law: Node) -> bool:
    """Whether a mean and a law have the same conditions, other than parameters."""
    ours, theirs = (
        {
            each.parts[1] if each.text == "=" else each
            for each in conditions
            if each.kind == "relation" or each.text.isalpha()
        }
        for conditions in (items(mean.parts[1]), conditions_of(law))
    )
    return ours == theirs and (bool(ours) or not mean.parts[1])


def one_by_one(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`E_{x, y}` is `E_x E_y`, in a step that has that or `E_x E_{y | x}`. The inner law may depend on `x`."""
    means = [node for node in job.goal.walk() if node.kind == "moment" and node.text == "E"]
    for outer, inner in ((outer, inner) for outer in means for inner in means if inner in outer.parts[2].walk()):
        first, second = outer.parts[0], inner.parts[0]
        pair = {first, second.parts[0] if second.text == "|" and second.parts[1] == first else second}
        for joint in (each for each in means if each.parts[0].kind == "list" and set(each.parts[0].parts) == pair):
            if all(map(stem, pair)) and not (joint.parts[1] or outer.parts[1] or inner.parts[1]):
                yield joint, _mean(first, _mean(second, joint.parts[2]))


def over_uniform_index(job: Job) -> Iterator[tuple[Node, Node]]:
    """A mean over an index that is drawn uniformly is the step's average, if that has all else that it averages."""
    goal = job.goal
    sums = [node for node, around in occurrences(goal) if node.text == "sum" and not around and not node.parts[1]]
    ranges = {node.parts[0].parts[1:]: node for node in sums if node.parts[0].kind == "range"}
    if len(ranges) != 1 or (ends := min(ranges, key=repr))[0] != ONE or ends[1].kind != "name":
        return
    total, index = ranges[ends], ranges[ends].parts[0].parts[0]
    outside = {node for node, around in occurrences(goal) if all(binder.kind != "moment" for binder in around)}
    for mean in (node for node in goal.walk() if node.kind == "moment" and node.text == "E"):
        scripts = {
            each for each in patterns.scripts(mean.parts[2]) if (root(each).text, "uniform index") in job.lexicon.kinds
        }
        if mean.parts[0].text == "~" and letter(stem(mean.parts[0].parts[1])).lower() in ("u", "unif", "uniform"):
            scripts = {mean.parts[0].parts[0]}
        if (
            len(scripts) == 1
            and "fold" not in mean.kinds
            and index.text not in replace(mean.parts[2], min(scripts, key=repr), ONE).free
        ):
            body = replace(mean.parts[2], scripts.pop(), index)
            if all(node in outside for node, _ in occurrences(body) if stem(node)):
                yield mean, make("div", total.having(*total.parts[:2], body), ends[1])


def of_sums(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""In an inequality, `\sum_x p(x) g(x)` is a mean of `g(x)`, as in Jensen's."""
    goal = job.goal
    weighted = [
        (total, law)
        for (total, *inner), law in weighted_totals(goal)
        if not inner and law in factors(total.parts[-1])
        if goes_unsaid(job, relation(total.having(*total.parts[:-1], law), "=", ONE))
    ]
    if goal.text not in ("<=", ">=") or len({law for _, law in weighted}) != 1 or "moment" in goal.kinds:
        return
    for total, law in weighted:
        rest = list(factors(total.parts[-1]))
        rest.remove(law)
        if rest and law.free - total.binds <= goal.free and not any(each.kinds.intersection(BINDERS) for each in rest):
            yield total, _mean(NOTHING, _at_random(joined("mul", rest), min(total.binds)))


def _at_random(term: Node, variable: str) -> Node:
    """With a new name for each unknown that moves with a variable, so that nothing else can show it to be constant."""
    if variable not in term.free:
        return term
    if term.kind in _ARITHMETIC or (term.kind == "power" and variable not in term.parts[1].free):
        return term.map(lambda part: _at_random(part, variable))
    return name(f"{{{latex(term)}}}")


def _mean(subscript: Node, body: Node) -> Node:
    return make("moment", subscript, NOTHING, body, text="E")


def _at(body: Node, variable: Node, point: Node) -> Node:
    """The `X` of `P_X(X)` is put at the point only where it is an argument. A plain mean of it keeps it."""
    if body == variable:
        return point
    if body.kind == "moment" and not body.parts[0]:
        return body
    fixed = int(body.kind == "call")
    return body.having(*body.parts[:fixed], *(_at(part, variable, point) for part in body.parts[fixed:]))
