r"""What a paper says of its random variables: their named laws, as in `X \sim N(0, 1)`, and which are independent."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, affirmed
from mfproofs.documents.formulas.nodes import ONE, TWO, ZERO, Node, items, make, without_spans
from mfproofs.documents.meaning.patterns import occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem

_LAWS = {
    ("Normal", 2): "n normal norm gaussian gauss", ("Uniform", 2): "u unif uniform",
    ("Bernoulli", 1): "ber bern bernoulli", ("Binomial", 2): "bin binom binomial",
    ("Poisson", 1): "po poi pois poiss poisson", ("Exponential", 1): "exp expo exponential",
    ("Beta", 2): "beta", ("Gamma", 2): "ga gam gamma",
}  # fmt: skip
_BY_WORD = {(word, count): law for (law, count), words in _LAWS.items() for word in words.split()}
_RATES = ("beta", "lambda", "b")
_UNNORMALISED = re.compile(
    r"(?:un|non|not (?:\w+ )?)-?normali[sz]ed|improper|not (?:\w+ )?(?:sum|integrate)|up to a (?:normali|constant)",
    re.I,
)
_KINDS = {
    "normal cdf": ("Phi", r"standard (?:normal|Gaussian)", r"c\.?d\.?f|distribution function|cumulative"),
    "normal density": ("phi varphi", r"standard (?:normal|Gaussian)", r"p\.?d\.?f|density"),
    "point mass": ("delta", r"Dirac|delta[- ](?:function|distribution)|point mass"),
    "uniform index": ("i j", r"uniform", r"uniform on|random|sampl|draw|chosen|choose|pick|select"),
}
"""For each, the letters that it goes by, and the words that its sentence must have."""

_INDEPENDENT = r"(?<!linearly )(?<!conditionally )(?<!pairwise )(independent|i\.?i\.?d)\b"
_SAID_AFTER = re.compile(
    rf"((?:,? (?:and )?§\d+)*) (?:are|be) (?:\w+ ){{0,2}}{_INDEPENDENT}(?! of| given| conditional)"
)
_SAID_OF = re.compile(
    r" (?:is|are|be) (?:(?!not|almost|\w+ly |of |with |that |which )[\w-]+,? ){0,5}"
    r"independent of (§\d+)(?! given| conditional)"
)
_REASON = r"\b(?:[Bb]y|from|[Uu]sing|uses?|to|[Bb]ecause of) (?:the |their |mutual )*independence"
_AS_REASON = re.compile(rf"{_REASON}(?! (?:of|from|between|on)\b)")
_ABOVE_SIGN = re.compile(r"\\overset\W*(?:\\\w+\W*)*?i\.?i\.?d\W*\\sim|\\sim[_^]\W*(?:\\\w+\W*)*?i\.?i\.?d")
_LISTED = re.compile(r"((?:, §\d+)*,? and §\d+)[,. ]")
_SAID_BEFORE = re.compile(rf"(?:{_INDEPENDENT}\.? (?:\w+ ){{0,3}}|{_REASON} of (?:the )?)$")


def named_law(written: Node) -> Node | None:
    """As a `law` with its parameters. One whose parameters are written in two ways, such as `N(0, \\sigma)`, is not."""
    if written.kind != "call":
        return None
    head, *parameters = written.parts
    law = _BY_WORD.get((letter(head.text).lower(), len(parameters)))
    if not law or any(each.kinds & {"unread", "list", "given", "matrix"} for each in parameters):
        return None
    last = letter(stem(parameters[-1]))
    if (law == "Normal" and last in ("sigma", "tau", "s")) or (law == "Gamma" and last not in _RATES):
        return None
    return (
        None
        if law == "Exponential" and last in ("theta", "mu", "beta")
        else without_spans(make("law", *parameters, text=law))
    )


def ranges(law: Node) -> Iterator[Node]:
    """Those of its parameters that are names. A variance `s^2` is the square of a positive `s`."""
    if law.text in ("Bernoulli", "Binomial"):
        yield from (
            relation(*pair) for pair in ((ZERO, "<=", law.parts[-1]), (law.parts[-1], "<=", ONE)) if law.parts[-1].names
        )
    elif law.text == "Uniform":
        yield from [relation(law.parts[0], "<", law.parts[1])] * bool(law.names)
    else:
        for parameter in law.parts[law.text == "Normal" :]:
            parameter = parameter.parts[0] if parameter.parts[1:] == (TWO,) and parameter.kind == "power" else parameter
            if letter(stem(parameter))[:1].islower():
                yield relation(parameter, ">", ZERO)


def described(passage: Passage) -> Iterator[tuple[str, str]]:
    """The name that a formula starts with, with each kind of law that its sentence calls it."""
    first = next(
        (node.text for clause in passage.clauses[:1] for node in clause.sides[0].walk() if node.kind == "name"), ""
    )
    sentence = " ".join(passage.around)
    if _UNNORMALISED.search(" ".join([*passage.around[0].split()[-6:], *passage.around[1].split()[:10]])):
        yield first, "unnormalised"
    for kind, (letters, *patterns) in _KINDS.items():
        if letter(first) in letters.split() and all(re.search(each, sentence, re.I) for each in patterns):
            yield from [(first, kind)] * (not re.search(r"\b(?:not|non|complementary|multivariate|tail)\b", sentence))


def independence_as_reason(passage: Passage, step: Node) -> Iterator[Node]:
    """ "By independence" is said of the one family of capitals that a step averages, or else of its two capitals."""
    words = " ".join(passage.around)
    if not _AS_REASON.search(words) or re.search(r"condition|linear|pairwise", words):
        return
    means = (
        node
        for node in step.walk()
        if node.kind == "moment" or (node.kind == "call" and node.parts[0].text == r"\mathbb{P}")
    )
    inside = (node for mean in means for node, _ in occurrences(mean) if node.kind in ("name", "sub"))
    random = {stem(node): without_spans(node) for node in inside if letter(stem(node)) in ("X", "Y", "Z", "xi")}
    indexed = [term for term in random.values() if term.kind == "sub"]
    if (len(random), len(indexed)) in ((1, 1), (2, 0)):
        yield make("property", *random.values(), text="independent")


def independence(passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]) -> Node | None:
    """The variables from this formula on that its sentence calls independent, as a `property`."""
    before, after = passages[position].around
    if _ABOVE_SIGN.search("".join(token.text for token in passages[position].formula.tokens)):
        after = f" are iid {after}"
    if passages[position].cue is Cue.AIMS or not re.search(r"independen|i\.?i\.?d", before + after):
        return None
    said, of, leading = _SAID_AFTER.match(after), _SAID_OF.match(after), _SAID_BEFORE.search(before)
    if not (said or of or leading) or re.search(r"condition|given", before + after):
        return None
    if not of and not affirmed(said[0] if said else " ".join(before.split()[-6:])):
        return None
    listed = said or of or _LISTED.match(after)
    others = [passages[int(number)] for number in re.findall(r"\d+", listed[1] if listed else "")]
    mentioned = [item for each in (passages[position], *others) for item in items(meant(each)) if item.kind != "dots"]
    if not all(item.kind in ("name", "sub") and stem(item) for item in mentioned):
        return None
    members = list({stem(item): without_spans(item) for item in mentioned}.values())
    is_family = len(members) == 1 and members[0].kind == "sub" and not of
    is_listed = "dots" in meant(passages[position]).kinds and any(
        item.parts[-1].names for item in mentioned if item.parts
    )
    is_family &= is_listed or any(part.text in tuple("ijkmnt") for item in mentioned for part in item.parts[1:])
    if is_family:
        is_iid = re.search(r"i\.?i\.?d|identically", before + after)
        return make("property", *members, text="iid" if is_iid else "independent")
    variables = [without_spans(item) for item in mentioned]
    return make("property", *variables, text="independent") if len(variables) > 1 else None
