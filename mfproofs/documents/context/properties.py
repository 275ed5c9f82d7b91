"""What the text says of a function: that it is convex, smooth, Lipschitz, monotone or bounded, and its subgradients."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from mfproofs.documents.context.declarations import from_membership, members
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, affirmed
from mfproofs.documents.context.sentences import of_whole_list
from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, factors, make, name, without_spans
from mfproofs.documents.formulas.symbols import INEQUALITIES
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
    r"(?:^|\b(?:an?|any|the|every|each|for|of)\b)((?:(?!\b(?:an?|the|of|is)\b)[^.;:])*)"
    r"(?:function|loss|objective)\w* *$"
)
_NOUN = re.compile(r"((?:§\d+[- ]*|(?<!-))(?:convexity|smoothness|concavity)) of (?:the function )?$")
_OTHER_SENSE = re.compile(
    r"\b(?:geodesic\w*|relative|respect|w\.r\.t|set|combinations?|hull|body|subset|in §\d+|norm)\b"
)
_GRADIENT_OF = re.compile(r"\bgradients? of (?:each |the )?(?:function |loss )?$")
_OF_ANOTHER = re.compile(r"\b(?<!each )(?<!all )(?:of|in|on|to|by|with|at|over|from) $")
_WHERE = re.compile(r"\b(?:on|in|for|over|near|at|with|until|definite|semi\w*|eventually|sequence)\b")
_SHAPES = {
    "increasing": re.compile(r"(?<![-\w])(?:increasing|non-?decreasing)"),
    "decreasing": re.compile(r"(?<![-\w])(?:decreasing|non-?increasing)"),
    ">": re.compile(r"(?<![-\w])positive\b(?! (?:linear|homog))"),
    ">=": re.compile(r"\bnon-?negative\b"),
}
_SUBGRADIENT = re.compile(r"\s*(?:be|is|denotes?) (?:an?|any|the) subgradient of §(\d+) at §(\d+)")
_AT_ANY = (["name"], ["sign"], ["times"], ["unread"])
"""The arguments with which a function is named as a whole, as in `f(x)` and `f(\\cdot)`."""

_IN_CLAIM_LANGUAGE = ("convex", "strongly_convex", "concave", "smooth", "lipschitz")


@dataclass(frozen=True)
class FunctionProperty:
    """It is a `reason` if it is given as one, which may be after its step.

    The `constant` of "least_at" is a minimiser, and that of "subgradient" lists the vector and its point.
    """

    function: Node
    name: str
    constant: Node = NOTHING
    is_reason: bool = False

    @property
    def statement(self) -> Node:
        """As the claim language has it, or `NOTHING` if that has no such word."""
        if self.name not in _IN_CLAIM_LANGUAGE:
            return NOTHING
        return make("property", self.function, *filter(None, [self.constant]), text=self.name)

    @property
    def is_range(self) -> bool:
        """Whether its name is the sign with which its constant bounds all the function's values."""
        return self.name in INEQUALITIES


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
    yield from _subgradient(passages, position, meant)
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
        values = _second_side(passage)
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
    mention = (
        mention.parts[0] if mention.kind == "call" and [part.kind for part in mention.parts[1:]] in _AT_ANY else mention
    )
    return mention if mention.kind in ("name", "sub", "label") and stem(mention) else NOTHING, is_gradient


def _subgradient(
    passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]
) -> Iterator[FunctionProperty]:
    r"""From `g \in \partial f(x)`, or "`g` is a subgradient of `f` at `x`"."""
    passage = passages[position]
    clause, call = passage.clauses[0], NOTHING
    if said := _SUBGRADIENT.match(passage.around[1]):
        call = make("call", *(meant(passages[int(number)]) for number in said.groups()))
    elif [sign for sign, _ in clause.signs] == ["in"]:
        call = _differentiated(_second_side(passage))
    if call.kind == "call" and len(call.parts) == 2 and stem(meant(passage)):
        function, point = without_spans(call).parts
        yield FunctionProperty(function, "subgradient", make("list", without_spans(meant(passage)), point))


def _differentiated(subdifferential: Node) -> Node:
    r"""The `f(x)` of `\partial f(x)`, where the sign may have been read as part of the name."""
    first, *rest = factors(subdifferential)
    if first.kind == "call" and not rest and first.parts[0].text.startswith("\\partial "):
        return first.having(name(first.parts[0].text.split(maxsplit=1)[1]), *first.parts[1:])
    return rest[0] if len(rest) == 1 and first.text == r"\partial" else NOTHING


def _second_side(passage: Passage) -> Node:
    return Meaning(passage.usage, passage.formula.tokens, NOTHING).of_side(passage.clauses[0].sides[1])


def stated(statement: Node, variables: frozenset[str]) -> Iterator[FunctionProperty]:
    """What a statement for all values of some variables says of a function: a least value, or a Lipschitz gradient."""
    if statement.kind != "relation" or statement.text not in ("<=", ">="):
        return
    less, more = without_spans(statement).parts[:: 1 if statement.text == "<=" else -1]
    if more.kind == "call" and len(more.parts) == 2 and more.parts[1].text in variables - less.free:
        function = more.parts[0]
        is_value = less.kind == "call" and less.parts[0] == function
        yield (
            FunctionProperty(function, "least_at", less.parts[1])
            if is_value
            else FunctionProperty(function, "at_least", less)
        )
    slopes = [node.parts[0] for node in less.walk() if node.kind == "gradient" and node.parts[0].kind == "call"]
    if len(slopes) == 2 and len(factors(more)) == 2 and slopes[0].parts[0] == slopes[1].parts[0]:
        constant, points = more.parts[0], [each.parts[-1] for each in slopes]
        gradients = [node for node in less.walk() if node.kind == "gradient" and not node.text]
        distances = [make("norm", difference(*pair)) for pair in (gradients, points, points[::-1]) if len(pair) == 2]
        is_general = len({each.text for each in points} & (variables - constant.free)) == 2
        if is_general and less == distances[0] and more.parts[1] in distances[1:]:
            yield FunctionProperty(slopes[0].parts[0], "smooth", constant)


def difference(first: Node, second: Node) -> Node:
    return make("add", first, make("neg", second))
