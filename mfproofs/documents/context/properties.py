r"""Functions that the prose calls convex, smooth, Lipschitz, monotone or bounded, and the inequalities that this means.

Each inequality is offered to a step at the points where the step takes the function or its gradient.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from mfproofs.documents.context.declarations import from_membership, members
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, affirmed
from mfproofs.documents.context.sentences import of_whole_list
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, ZERO, Node, make, without_spans
from mfproofs.documents.meaning.patterns import everywhere, relation
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.terms import Meaning

_WORD = re.compile(r"conve[xk]|concav|smooth|Lipschitz|creasing|positive|negative", re.IGNORECASE)
_ADJECTIVE = re.compile(
    r"(?:§(?P<before>\d+)[- ]*|(?<![-\w]))(?P<name>strongly[- ]convex|convex|concave|(?:strongly[- ])?smooth|lipschitz)"
    r"(?:ity|ness)?(?:[- ]continuous)?(?P<gradient> gradients?)?"
    r"(?: with (?:\w+ )?(?:parameter|constant|modulus) §(?P<after>\d+))?",
    re.IGNORECASE,
)
_PREDICATE = re.compile(
    r"\s*(?:is|be|are|has)\b((?:(?!\b(?:then|let|if|when|where|so|we|is|be|are|that)\b)[^.;:])*)(\w*)"
)
_ATTRIBUTE = re.compile(
    r"\b(?:an?|any|the|every|each|for|of)\b((?:(?!\b(?:an?|the|of|is)\b)[^.;:])*)(?:function|loss)\w* *$"
)
_NOUN = re.compile(r"((?:§\d+[- ]*)?(?:convexity|smoothness|concavity)) of (?:the function )?$")
_OTHER_SENSE = re.compile(r"\b(?:geodesic\w*|relative|respect|w\.r\.t|set|in §\d+|norm)\b")
_GRADIENT_OF = re.compile(r"\bgradients? of (?:each |the )?(?:function |loss )?$")
_OF_ANOTHER = re.compile(r"\b(?<!each )(?<!all )(?:of|in|on|to|by|with|at|over|from) $")
_WHERE = re.compile(r"\b(?:on|in|for|over|near|at|with|until|definite|semi\w*|eventually)\b")
_SHAPES = {
    "increasing": re.compile(r"(?<![-\w])(?:increasing|non-?decreasing)"),
    "decreasing": re.compile(r"(?<![-\w])(?:decreasing|non-?increasing)"),
    ">": re.compile(r"(?<![-\w])positive\b(?! (?:linear|homog))"),
    ">=": re.compile(r"\bnon-?negative\b"),
}
_MOST_POINTS = 4


@dataclass(frozen=True)
class FunctionProperty:
    """It is a `reason` if it is given as one, which may be after its step."""

    function: Node
    name: str
    constant: Node = NOTHING
    is_reason: bool = False

    @property
    def statement(self) -> Node:
        """As the claim language has it, or `NOTHING` if that has no such word."""
        if self.is_range or self.name in _SHAPES:
            return NOTHING
        return make("property", self.function, *filter(None, [self.constant]), text=self.name)

    @property
    def is_range(self) -> bool:
        """Whether its name is the sign with which its constant bounds all the function's values."""
        return self.name in ("<", "<=", ">", ">=")


def properties(
    passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]
) -> Iterator[FunctionProperty]:
    """What the sentence around a formula says of it, if it names a function."""
    passage = passages[position]
    before, after = passage.around
    is_conclusion = passage.scopes[-1].kind == "theorem" and passage.cue is Cue.DERIVES
    if is_conclusion or passage.cue is Cue.AIMS:
        return
    yield from _codomain(passage, meant)
    if not _WORD.search(before + after):
        return
    predicate, noun = _PREDICATE.match(of_whole_list(before, after)[1] or after), _NOUN.search(before)
    if predicate and predicate[2] in ("if", "when"):
        # The word is being defined.
        return
    is_of_gradient = bool(_GRADIENT_OF.search(before))
    predicate = None if _OF_ANOTHER.search(before) and not is_of_gradient else predicate
    said = affirmed(" ".join(match[1] for match in (predicate, noun, _ATTRIBUTE.search(before)) if match))
    function, is_gradient = _function(meant(passage))
    is_gradient |= is_of_gradient
    if function and not is_gradient and not _WHERE.search(said):
        is_called = "function" in f"{before[-20:]} {said}"
        words = (key for key, word in _SHAPES.items() if word.search(said) and (is_called or key.endswith("ing")))
        yield from (FunctionProperty(without_spans(function), key, ZERO) for key in words)
    for found in _ADJECTIVE.finditer(said) if function and not _OTHER_SENSE.search(said) else ():
        word, number = re.sub("[- ]", "_", found["name"].lower()), found["before"] or found["after"]
        constant = without_spans(meant(passages[int(number)])) if number else NOTHING
        if word == "strongly_smooth" or (word == "lipschitz" and (is_gradient or found["gradient"])):
            word = "smooth"
        elif word.endswith("convex"):
            word = "strongly_convex" if constant and word != "convex" else "convex"
        if bool(constant) != (word in ("convex", "concave")) and (word == "smooth" or not is_gradient):
            yield FunctionProperty(without_spans(function), word, constant, is_reason=bool(noun))


def _codomain(passage: Passage, meant: Callable[[Passage], Node]) -> Iterator[FunctionProperty]:
    r"""The bounds that `f : A \to [0, 1]` puts on the values of `f`."""
    clause = passage.clauses[0]
    if [sign for sign, _ in clause.signs] == ["to"] and clause.sides[0].kind == "given":
        function = without_spans(_function(meant(passage))[0])
        values = Meaning(passage.usage, passage.formula.tokens, NOTHING).of_side(clause.sides[1])
        declared = from_membership(function, values) if function else None
        for fact in map(without_spans, declared.facts if declared else ()):
            if fact.kind == "relation" and function in fact.parts:
                is_first = fact.parts[0] == function
                yield FunctionProperty(
                    function, fact.text if is_first else fact.text.replace("<", ">"), fact.parts[is_first]
                )


def _function(mention: Node) -> tuple[Node, bool]:
    """The `f` of `f`, `f(x)` or `f : A \\to B`, and whether its gradient is meant."""
    is_gradient = mention.kind == "gradient" and not mention.text
    mention = mention.parts[0] if is_gradient or mention.kind == "given" else mention
    mention = next(iter(members(mention)), NOTHING) if "dots" in mention.kinds and mention.kind == "list" else mention
    mention = mention.parts[0] if mention.kind == "call" and len(mention.parts) == 2 else mention
    return mention if mention.kind in ("name", "sub", "label") and stem(mention) else NOTHING, is_gradient


def inequalities(known: Sequence[FunctionProperty], trees: Sequence[Node]) -> Iterator[tuple[int, Node, list[Node]]]:
    """A property's number, an inequality that it gives, and what must be shown first. `trees` start with a step."""
    for number, each in enumerate(known):
        calls = [node for node in _in(trees[:1]) if _is_call_of(each, node)]
        gradients = [node for node in _in(trees) if node.kind == "gradient" and _is_gradient_of(each, node)]
        if each.is_range:
            values = [node for node in _in(trees[:1]) if node.kind == "call" and _is_named(each, node.parts[0])]
            yield from ((number, relation(value, each.name, each.constant), []) for value in values[:_MOST_POINTS])
            continue
        if each.name in ("increasing", "decreasing"):
            yield from ((number, *_in_order(each, *pair)) for pair in permutations(calls[: _MOST_POINTS // 2 + 1], 2))
            continue
        for gradient in gradients[:_MOST_POINTS]:
            others = [
                call for call in calls if call != gradient.parts[0] and call.parts[0] == gradient.parts[0].parts[0]
            ]
            yield from ((number, bound, []) for bound in _at_gradient(each, gradient, others[:_MOST_POINTS]))
        pairs = gradients if each.name == "smooth" else calls if each.name == "lipschitz" else []
        yield from ((number, _lipschitz(each, *pair), []) for pair in combinations(pairs[:_MOST_POINTS], 2))
        if each.name in ("convex", "strongly_convex") and trees[0].kinds & {"inner", "transpose"}:
            smooth = [other.constant for other in known if other.function == each.function and other.name == "smooth"]
            pairs_of_gradients = combinations(gradients[:_MOST_POINTS], 2)
            yield from ((number, bound, []) for pair in pairs_of_gradients for bound in _monotone(each, smooth, *pair))
        for call in calls if each.name in ("convex", "strongly_convex", "concave") else ():
            yield from ((number, *found) for found in _jensen(call, ">=" if each.name == "concave" else "<="))


def _in(trees: Sequence[Node]) -> list[Node]:
    return list(dict.fromkeys(without_spans(node) for tree in trees for node in tree.walk() if node.parts))


def _is_call_of(known: FunctionProperty, node: Node) -> bool:
    if node.kind != "call" or len(node.parts) != 2 or node.parts[1].kind in ("given", "relation"):
        return False
    return _is_named(known, node.parts[0])


def _is_named(known: FunctionProperty, head: Node) -> bool:
    function = known.function
    is_family = function.kind == head.kind == "sub" and function.parts[1].text in tuple("ijkmnst")
    return head == function or (is_family and head.parts[0] == function.parts[0])


def _is_gradient_of(known: FunctionProperty, node: Node) -> bool:
    return not node.text and _is_call_of(known, node.parts[0]) and node.parts[1] in (NOTHING, node.parts[0].parts[1])


def _minus(first: Node, second: Node) -> Node:
    return make("add", first, make("neg", second))


def _squared_norm(node: Node) -> Node:
    return make("power", make("norm", node), TWO)


def _at_gradient(known: FunctionProperty, gradient: Node, others: Sequence[Node]) -> Iterator[Node]:
    here = gradient.parts[0]
    if known.name == "lipschitz":
        yield relation(_squared_norm(gradient), "<=", make("power", known.constant, TWO))
        return
    for there in others:
        step = _minus(there.parts[1], here.parts[1])
        curvature = [make("mul", make("div", known.constant, TWO), _squared_norm(step))] if known.constant else []
        sign = "<=" if known.name in ("smooth", "concave") else ">="
        yield relation(there, sign, make("add", here, make("inner", gradient, step), *curvature))


def _lipschitz(known: FunctionProperty, first: Node, second: Node) -> Node:
    points = [(each.parts[0] if each.kind == "gradient" else each).parts for each in (first, second)]
    if points[0][0] != points[1][0]:
        return NOTHING
    change = make("norm" if known.name == "smooth" else "abs", _minus(first, second))
    return relation(change, "<=", make("mul", known.constant, make("norm", _minus(points[0][1], points[1][1]))))


def _in_order(known: FunctionProperty, first: Node, second: Node) -> tuple[Node, list[Node]]:
    if first.parts[0] != second.parts[0]:
        return NOTHING, []
    values = relation(first, "<=" if known.name == "increasing" else ">=", second)
    return values, [relation(first.parts[1], "<=", second.parts[1])]


def _monotone(known: FunctionProperty, smoothness: Sequence[Node], first: Node, second: Node) -> Iterator[Node]:
    """The gradient of a convex function is monotone, and co-coercive if the function is smooth too."""
    (function, here), (other, there) = first.parts[0].parts, second.parts[0].parts
    if function == other:
        change, step = _minus(first, second), _minus(here, there)
        least = [make("mul", known.constant, _squared_norm(step)) if known.constant else ZERO]
        least += [make("div", _squared_norm(change), constant) for constant in smoothness]
        yield from (relation(make("inner", change, step), ">=", each) for each in least)


def _jensen(call: Node, sign: str) -> Iterator[tuple[Node, list[Node]]]:
    function, mean = call.parts
    total = _with_points(mean, lambda _: ONE)
    if total and mean.kinds & {"add", "fold", "moment"} and not stem(mean):
        signs = [everywhere(relation(weight, ">=", ZERO), binders) for weight, binders in _weights(mean)]
        bound = _with_points(mean, lambda point: make("call", function, point))
        if "neg" not in (part.kind for part in mean.parts):
            yield relation(call, sign, bound), [relation(total, "=", ONE), *signs]


def _position(node: Node) -> int:
    """That of the part in which a mean is linear."""
    return 0 if node.kind == "div" else len(node.parts) - 1


def _with_points(mean: Node, value: Callable[[Node], Node]) -> Node:
    """A weighted mean of points with a value in the place of each, or `NOTHING` if it is no such mean."""
    if stem(mean):
        return value(mean)
    if mean.kind == "moment" and mean.text == "E":
        return mean.having(*mean.parts[:2], value(mean.parts[2]))
    if mean.kind not in ("add", "mul", "div") and mean.text != "sum":
        return NOTHING
    moved = range(len(mean.parts)) if mean.kind == "add" else [_position(mean)]
    parts = [_with_points(part, value) if k in moved else part for k, part in enumerate(mean.parts)]
    return mean.having(*parts) if all(parts[k] for k in moved) else NOTHING


def _weights(mean: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    if mean.kind == "add":
        yield from (found for part in mean.parts for found in _weights(part, binders))
    elif mean.kind == "fold":
        yield from _weights(mean.parts[-1], (*binders, mean))
    elif mean.kind in ("mul", "div"):
        k = _position(mean)
        for weight, inner in _weights(mean.parts[k], binders):
            yield mean.having(*mean.parts[:k], weight, *mean.parts[k + 1 :]), inner
    else:
        yield ONE, binders
