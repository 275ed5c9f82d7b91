"""What the words around a formula say of it: whether it is laid down or derived, and what its names are."""

import re
from enum import Enum


class Cue(Enum):
    """The part that a sentence gives to its next formula."""

    NONE = "none"
    DEFINES = "a definition"
    ASSUMES = "a hypothesis"
    SUPPOSES = "a condition"
    """A hypothesis that lasts only for its paragraph."""
    EXPLAINS = "a definition for the formula before it"
    STATES = "a stated or quoted result"
    AIMS = "what is to be shown"
    DERIVES = "derived"


_CUES = {
    Cue.DEFINES: r"let(?! us|'s)|letting|defines?|defined(?! (?:in(?! the follow)|above|earlier|previously)\b)"
    r"|defining|denote[sd]?|denoting|notation|shorthand|writing(?= *$)|put|(?<!so-)call(?:ed)?|soit"
    r"|pos(?:e|ons|ant)|not(?:e|ons|ant)(?= *$)|(?:we|now|and|us|let's) (?:set|write|introduce)|^ *set|abbreviat\w+",
    Cue.ASSUMES: r"assum(?:e[sd]?|ing)|suppos(?:e|ing|ons)|such that|subject to|s\.t|tels? que|fix"
    r"|provided|consider|choos(?:e|ing)|pick|satisf(?:y|ying|ies)",
    Cue.SUPPOSES: r"if|when(?:ever)?|for(?: all| any| each| every| some)?(?= *$)|(?<!be the )(?<!is the )case"
    r"|unless|at(?= *$)|si|pour(?: tout)?|setting|taking|iff|events?|conditions?|constraints?|requires?"
    r"|solv(?:e|ing)|there exists?",
    Cue.EXPLAINS: r"where|(?<!start )(?<!begin )(?<!up )(?<!ing )(?<!left )with(?= *$)|here|où|avec|in which|wherein",
    Cue.STATES: r"recall|given by|known|according to|states?|says|model|update|of the form|reads|namely|by definition"
    r"|by assumption",
    Cue.AIMS: r"(?:to|will|shall|must|now) (?:show|prove|verify|check)|^ *(?:show|prove|verify)|claim|goal"
    r"|suffices|would|wrong|incorrect|false|not true|contradiction",
    Cue.DERIVES: r"hence|thus|therefore|so|then|get|gets|obtains?|obtained|have|has|find|see|gives?|giving|yields?"
    r"|yielding|impl(?:y|ies|ying)|leads?|leading|becomes?|follows?|simplif\w+|reduces?|rewrit\w+|written|deduce"
    r"|conclude|meaning|means|arrive|equivalent(?:ly)?|consequently|finally|results? in|donc|alors|obtient|ainsi"
    r"|since|because|not(?:e|ing|ice) that|observe|compute|must be the case",
}
_ANY_CUE = re.compile("|".join(rf"(?P<{cue.name}>\b(?:{words})\b)" for cue, words in _CUES.items()), re.IGNORECASE)
_SATISFIED = dict.fromkeys((Cue.DEFINES, Cue.ASSUMES, Cue.SUPPOSES, Cue.EXPLAINS), Cue.ASSUMES) | {Cue.AIMS: Cue.AIMS}
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<![Ee]q)(?<!w\.r\.t)(?<!i\.i\.d)(?<!\bcf)[.?!](?:\s|$)|(?:\n|^)\s*(?=[A-Z][a-z])"
)

_PROPERTY_WORDS = {
    "positive definite": r"positive[- ]definite|(?<!cross[- ])covariance matri|precision matri",
    "symmetric": r"(?<!-)\bsymmetric|semi-?definite|\bHessian|(?<!cross[- ])(?:Gram|correlation|information) matri",
    "positive semidefinite": r"positive[- ]semi-?definite|\bPSD\b",
    "positive": r"\bpositive\b(?![- ](?:semi|definite))|standard deviation|step[- ]?size|learning rate"
    r"|temperature|Lipschitz constant|(?:sample|batch) size|bandwidth|time horizon",
    "variance": r"\bvariance\b",
    "law": r"\bp\.?[md]\.?f\b|probability (?:mass|density|distribution|vector)|\bdistributions?\b|probabilities",
    "nonnegative": r"non-?negative|(?:regulari[sz]ation|penalty) (?:parameter|strength|coefficient|weight)",
    "orthogonal": r"\b(?:orthogonal|orthonormal|unitary|rotation) matri",
    "unit": r"\bunit(?:[- ]norm|[- ]length)? vector",
    "integer": r"\bintegers?\b",
    "random": r"random (?:variable|vector|matri|time|number|index)|(?:stopping|hitting) time",
    "matrix": r"\bmatri(?:x|ces)\b",
    "vector": r"\bvectors?\b",
    "function": r"\bfunctions?\b",
}
_PROPERTIES = {key: re.compile(words, re.IGNORECASE) for key, words in _PROPERTY_WORDS.items()}
_NEGATED = re.compile(
    r"\b(?:(?:possibly )?non[- ]?(?![- ]?(?:negative|(?:in|de)creasing))|not necessarily )[\w-]+(?: definite)?", re.I
)
_WEAKENING = re.compile(
    r"\b(?:not|neither|or|almost(?! surely)|nearly|approximately|asymptotically|weakly|locally|possibly|partially"
    r"|piecewise|quasi|pseudo|log|sub|un-?normali[sz]ed|signed"
    r"|(?:difference|mixture|minimum|product)s? of)\b",
    re.IGNORECASE,
)
_CONSTRAINS = re.compile(
    r"orthogonal|orthonormal|idempotent|projection|unit\b|normali[sz]|binary|indicator|boolean|eigen|optim|minimi[sz]"
    r"|maximi[sz]|solution|root\b|centere?d|zero|vanish|independent|uncorrelated|stationary|fixed point|probabilit"
    r"|distribution|density|diagonal|commut|complex|imaginary|operator|modulo|equal|same|rademacher|bernoulli|sum to"
    r"|constant|negligible|small|large|circulant|polynomials? (?:in|of)|disjoint",
    re.IGNORECASE,
)
_BINARY = re.compile(r"binary\s+logarithm|logarithms?\b[^.]{0,50}\bbase[- ]*(?:2|two)|base[- ]*(?:2|two)\s+log", re.I)
_OTHER_CASE = re.compile(
    r"\b(?:otherwise|else|conversely|instead|other case|second case|sinon|(?:now|next),? (?:suppose|if)|suppose now"
    r"|in general|case (?:[2-9]|ii+)"
    r"|(?:drop|remov|relax|lift|without)\w* (?:this|that|the \w+) (?:assumption|restriction|hypothesis))\b",
    re.IGNORECASE,
)
_DISPOSING = re.compile(
    r"\b(?:trivial(?:ly)?|vacuous(?:ly)?|(?:is|are) (?:clear|obvious|immediate|easy|done)(?! that| to)"
    r"|nothing to (?:prove|show)|(?:reduces?|specializes?|corresponds?|degenerates?) to|recovers?|special case)\b",
    re.IGNORECASE,
)
_CASES = re.compile(r"\b(?:two|three|four|several|following) (?:\w+ )?cases\b", re.IGNORECASE)
_INSTANTIATING = re.compile(r"\b(?:using|appl\w+|invok\w+)\b.*\bwith\b|^\s*let\b.*\bin[\s~()]*\.?\s*$", re.I | re.S)
_EXAMPLE = re.compile(r"^\s*(?:for (?:example|instance)|as an? (?:\w+ )?(?:example|illustration))\b", re.IGNORECASE)
_AFTER_EXAMPLE = re.compile(r"[\w§(,]\s*(?:\be\.g\b|\bfor (?:example|instance)\b|\bsuch as\b)[^);]*$")
_SPECIAL = re.compile(r"^\s*(?:in particular|(?:as a|in the) (?:special|particular) case)\b", re.IGNORECASE)
_POINT = re.compile(r"\b(?:at|in|around|near|point|only (?:if|when|for)|and only if)\s*$", re.IGNORECASE)
_CONSTANT = re.compile(r"\b(?:there (?:exists?|is|are)|for some) (?:[\w-]+ ){0,2}constants?\s*$", re.IGNORECASE)
_CASE_AFTER = re.compile(r"[\s,]*(?:if|when(?:ever)?|unless|otherwise|else(?:where)?|with prob\w*(?! at least))\b")
_CASE_BEFORE = re.compile(r"\b(?:otherwise|else)[\s,]*$", re.IGNORECASE)
_GENERAL_CASE = re.compile(r"\b(?:(?:for|the) (?:an? )?(?:general|arbitrary)|more generally)\b", re.I)
_LIMITING = re.compile(
    r"[\s,(]*(?:(?:holds|(?:is )?valid) )?(?:for(?: all| any| each| every)?(?: integers?| reals?)?|if|when(?:ever)?"
    r"|(?:provided|assuming|given|under the (?:condition|assumption))(?: that)?|(?:as|so) long as|pour|si)\s*"
)
_REASON = re.compile(r"\(|\b(?:since|because|as|using|by|car)\b", re.IGNORECASE)
_A_STEP = (
    r"\b(?:first|second|third|fourth|fifth|last|final|penultimate|above|previous)\s+(?:\w+\s+)?"
    r"(?:(?:in)?equalit(?:y|ies)|steps?|lines?|identity|transition)\b"
)
_LOOKS_BACK = re.compile(
    r"^[\s,.(]*(?:where|since|because|as(?= *§)|using|by|(?:due|thanks|owing) to|in which|(?:noting|recall\w*) that)\b"
    r"|(?:^[\s,.]*which|^§\s*(?:this|the (?:(?:in)?equality|latter)|equation))[\s~()]+"
    r"(?:holds|follows|uses|comes|is (?:due|because|by|true))\b"
    r"|^§\s*(?:(?:above|in \(\w+\)),? we (?:have )?used?|we (?:have |also )?used (?:that|the fact))\b"
    rf"|{_A_STEP}|\((?:[a-e1-9]|[iv]+)\) +(?:follows|holds|is|uses|comes)",
    re.IGNORECASE,
)
_DRAWS_ON = re.compile(
    rf"\b(?:so(?! that)|hence|thus|therefore|consequently)\b|\b(?:by|from|using|with|into|combining) the {_A_STEP}"
    rf"|{_A_STEP} (?:\w+ )?(?:impl|give|yield|show|lead|mean)",
    re.IGNORECASE,
)
_ARBITRARY = re.compile(
    r"\b(?:(?:all|any|each|every|arbitrary)(?: (?:fixed|point|state|action|arm|time))*|over|respect to|function of) *$"
)
_CLAUSE_ENDS = re.compile(r"\s*(?:$|[,:;)]|(?:and|we|gives|yields)\b)")
_REGION = re.compile(r"\b(?:outside|inside|within|near|on the|case|regi(?:on|me)|otherwise|elsewhere)\b", re.IGNORECASE)
_GLOSS = re.compile(r"[\s,.]*(?:where|here|in which)\b", re.IGNORECASE)
_AS_FOLLOWS = re.compile(r"(?:^\s*|\bdefine[sd]?\b[^,.;:]*)as follows[\s,:;.]*$", re.IGNORECASE)
_LOOSELY = re.compile(
    r"\bup to (?:\w+ ){0,3}(?:constant|factor|term|order|sign|scal)|\bapproximat|\basymptotically|\bmodulo\b"
    r"|\b(?:drop|ignor|omit|neglect|discard|absorb)\w*|\bin the limit\b|\bfor large\b|\b(?:first|leading)[- ]order"
    r"|\bby orthogonality|\bis (?:even|odd|boolean)\b|\bin units\b|\brescal|\bwithout loss of|\bcommut"
    r"|\bsymmetry|\bstationarity|\babuse of|\bre-?index|\brelabel|\bidempoten|\bis a projection|\bbinary\b",
    re.IGNORECASE,
)
_CHANGING = re.compile(r"from (?:line|place|one \w+) to (?:line|place|another)|generic (?:\w+ )?constant", re.I)
_NAMED = {
    "polygamma": re.compile(r"\b(?:di|tri|poly)-?gamma\b", re.IGNORECASE),
    "beta": re.compile(r"\bbeta function", re.IGNORECASE),
    "convolution": re.compile(r"\bconvol(?:ution(?!al)|ve)", re.IGNORECASE),
    "sigmoid": re.compile(r"\bsigmoid\b|\blogistic function", re.IGNORECASE),
    "expectation": re.compile(r"\bexpectation|\bexpected value|\bunbiased", re.IGNORECASE),
}
_RIVALS = {
    "sigmoid": re.compile(r"\bReLU\b|\bactivation function|non-?linearity|singular value", re.IGNORECASE),
    "expectation": re.compile(r"\benergy\b|\berror function", re.IGNORECASE),
}
_UNIVERSAL = re.compile(r"\bfor (?:all|any|each|every)\b", re.IGNORECASE)
_AFTER_QUANTIFIER = re.compile(r"\s*[,:]\s*|[\s,]*(?:we have|it holds|one has)(?: that)?[\s:,]*")
_BEFORE_QUANTIFIER = re.compile(r"\b(?:(assum|suppos)\w*(?: that)?|defin\w+|let)[\s,]+for (?:all|any|each|every)", re.I)
_IF = re.compile(r"\b(?:if|iff|when(?:ever)?|provided)\b")
_CONDITION_NEXT = re.compile(r"\b(?:if|when(?:ever)?)\s*$", re.IGNORECASE)
_CLAUSE_OPENS = re.compile(
    r"(?:^|[,;:]|\b(?:that|and|but|so|then|now|thus|hence|therefore|first|next|case|situation))\s*$", re.IGNORECASE
)
_CALLING = re.compile(r"\b(?:say|said|call|called|termed)\b|\bis [\w -]{1,40} (?:if|iff)\b")
_PRESENTING = re.compile(r"\b(?:function|functional|map|mapping|loss|objective)\s*$")
_CONSTRAINTS = re.compile(r"(?<!un)constrain|\bproject(?:ed|ion)|\bfeasible|\bproximal|\bsubject to", re.IGNORECASE)
_ADOPTING = re.compile(
    r"\b(?:under|with|in|assume|suppose)(?: that| all)? the (?:same )?(?:assumptions|conditions|hypotheses"
    r"|setting|setup) (?:of|in|as in|as) (?:theorem|lemma|proposition|corollary)?\W*$",
    re.IGNORECASE,
)
_INPUT = re.compile(r"^\W*(?:input|require|parameter)s?\b", re.IGNORECASE)
_AFTER_CONSTANT = re.compile(r"-+ ?(?:smooth|Lipschitz|strong|bounded|sub-?gaussian)", re.IGNORECASE)
_EXISTENCE = re.compile(r"\bthere (?:exists?|is|are)\b.*\b(?:such that|satisfying)[\s,:]*$", re.IGNORECASE | re.DOTALL)
_HYPOTHETICAL = re.compile(r"\b(?:assum(?:e|ing)|suppos\w+|if|let|provided|when(?:ever)?)\b", re.IGNORECASE)
_PARTICIPLE = re.compile(
    r"(?:^\s*|\band |, )(?:defining|denoting|letting|writing|assuming|choosing)\b[^.;:]*,\s*$", re.IGNORECASE
)
_BITS = re.compile(r"\bbits?\b|\bbase[- ]*(?:2|two|10|ten)\b", re.IGNORECASE)


def last_sentence(text: str) -> tuple[str, bool]:
    """The sentence in which a text ends, and whether it starts within the text."""
    pieces = _SENTENCE_END.split(text)
    return pieces[-1], len(pieces) > 1


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text, maxsplit=1)[0]


def first_clause(text: str) -> str:
    return re.split(r"[.,;:]|\band\b|\bthen\b", text, maxsplit=1)[0]


def cue(words: str, before: Cue = Cue.NONE) -> Cue:
    """The last cue in some words, or else the one that was in force before them.

    >>> cue("If we define ").name, cue("Assume this. Summing, we get").name, cue(" and ", Cue.EXPLAINS).name
    ('DEFINES', 'DERIVES', 'EXPLAINS')
    """
    sentence, is_new = last_sentence(words)
    if _AS_FOLLOWS.search(words) and (before is Cue.DEFINES or "define" in sentence.lower()):
        return Cue.DEFINES
    matches = list(_ANY_CUE.finditer(sentence))
    found = [Cue[match.lastgroup or ""] for match in matches]
    if found and matches[-1][0].lower() in ("satisfy", "satisfies"):
        # The verb only goes on with what its clause does.
        earlier = found[-2] if len(found) > 1 else Cue.NONE if is_new else before
        is_past = "," in sentence[matches[-2].end() if len(found) > 1 else 0 : matches[-1].start()]
        return _SATISFIED.get(earlier, Cue.STATES) if not (is_past and earlier is Cue.SUPPOSES) else Cue.STATES
    if found:
        is_kept = found[-1] is Cue.DERIVES and len(found) > 1 and found[-2] is Cue.AIMS
        return Cue.AIMS if is_kept else found[-1]
    return Cue.NONE if is_new else before


def ends_clause(words: str) -> bool:
    """Whether a comma follows the last cue, as in "Taking logarithms,"."""
    return "," in _ANY_CUE.split(words)[-1]


def affirmed(words: str) -> str:
    """The words without the adjectives that they negate, or none of them if they take back part of what they say.

    >>> affirmed("smooth, possibly non-convex"), affirmed("weakly convex"), affirmed("positive or negative")
    ('smooth, ', '', '')
    """
    rest = _NEGATED.sub("", words)
    return "" if _WEAKENING.search(rest) else rest


def description(before: str, after: str) -> str:
    """The words that describe a name which stands alone between two stretches of prose, unless they weaken it."""
    leading = re.split(r"[.,;:]|\b(?:of|in|on|to|by|with|for|at|and|is|are|if|over|from|then|than|that)\b", before)[-1]
    predicate = re.match(r"\s*(?:is|(?:to )?be|are|denotes?)\b(.*)", first_clause(after), re.DOTALL)
    predicate = predicate or re.match(r"\s*(symmetric|positive[- ](?:semi-?)?definite)\s*$", first_clause(after))
    said = re.split(r"\b(?:of|in|on|to|by|with|for|at|whose|that|which|if)\b", predicate[1])[0] if predicate else ""
    words = " ".join(leading.split()[-4:]) + " . " + said
    return affirmed(words)


def properties(before: str, after: str) -> set[str]:
    """What its description says of a name.

    >>> sorted(properties("for a positive integer ", " we have")), sorted(properties("Let ", " be a symmetric matrix"))
    (['integer', 'positive'], ['matrix', 'symmetric'])
    """
    words = description(before, after)
    return {key for key, pattern in _PROPERTIES.items() if pattern.search(words)}


def constrains(before: str, after: str) -> bool:
    """Whether the words next to a formula may say something of its names that is not read."""
    return bool(
        _CONSTRAINS.search(" ".join([*last_sentence(before)[0].split()[-6:], *after.split(".")[0].split()[:10]]))
    )


def leaves_arbitrary(before: str, after: str) -> bool:
    """Whether the words around a name ask nothing of it.

    >>> leaves_arbitrary("For any state ", ", we get"), leaves_arbitrary("For any ", " large enough")
    (True, False)
    """
    return bool(_ARBITRARY.search(before) and _CLAUSE_ENDS.match(after))


def names_region(before: str) -> bool:
    """Whether the words before a formula may say where it holds."""
    return bool(_REGION.search(before))


def limits_the_last(words: str, was_limiting: bool) -> bool:
    """Whether these words alone lead from a formula to a condition on it, or from one such condition to the next."""
    return bool(_LIMITING.fullmatch(words) or (was_limiting and words.strip(" ,") in ("", "and", "or")))


def describes_case(before: str, after: str) -> bool:
    """
    >>> describes_case("Let ", " if the arm is pulled"), describes_case("Let ", " be the gap")
    (True, False)
    """
    return bool(_CASE_AFTER.match(after) or _CASE_BEFORE.search(before))


def trails_its_clause(before: str) -> bool:
    """Whether the formula after these words is a condition of what they have just said, and so opens no case.

    >>> [trails_its_clause(words) for words in ("It vanishes if ", "Note that when ", "On the other hand, if ")]
    [True, False, False]
    """
    return bool(_CONDITION_NEXT.search(before)) and not _CLAUSE_OPENS.search(_CONDITION_NEXT.sub("", before))


def disposes(sentence: str) -> bool:
    """
    >>> disposes("If  the claim is trivial"), disposes("If , it is clear that ")
    (True, False)
    """
    return bool(_DISPOSING.search(sentence))


def lists_cases(sentence: str) -> bool:
    return bool(_CASES.search(sentence))


def instantiates(sentence: str) -> bool:
    """Whether it gives values to the names of a result that it uses.

    >>> instantiates("Apply the lemma with "), instantiates("Let  in "), instantiates("Let  be the loss")
    (True, True, False)
    """
    return bool(_INSTANTIATING.search(sentence))


def gives_example(sentence: str) -> bool:
    return bool(_EXAMPLE.search(sentence))


def follows_example(before: str) -> bool:
    """
    >>> follows_example("a small step (e.g., "), follows_example("a small step (e.g., a tenth) and ")
    (True, False)
    """
    return bool(_AFTER_EXAMPLE.search(before))


def specialises(sentence: str) -> bool:
    return bool(_SPECIAL.search(sentence))


def asserts_constant(before: str) -> bool:
    """Whether a sign after these words is that of a constant which they say to exist."""
    return bool(_CONSTANT.search(before))


def names_point(before: str) -> bool:
    """Whether an equation after these words says where something happens, as in "it is least at `x = 0`"."""
    return bool(_POINT.search(before))


def gives_reason(words: str) -> bool:
    """Whether the words beside a step bring in the formula that it rests on."""
    return bool(_REASON.search(words))


def looks_back(sentence: str) -> bool:
    """Whether the sentence that goes on from a display, or follows it, says why its steps hold, and not what follows.

    >>> looks_back(", where we used "), looks_back("The last step uses "), looks_back("The last step gives ")
    (True, True, False)
    """
    return bool(_LOOKS_BACK.search(sentence)) and not _DRAWS_ON.search(sentence)


def opens_gloss(words: str) -> bool:
    return bool(_GLOSS.match(words))


def hedges(words: str) -> bool:
    """Whether words beside a display say that it holds only loosely, or for a reason that is not read.

    >>> hedges("Dropping constants, "), hedges("Expanding the square, ")
    (True, False)
    """
    return bool(_LOOSELY.search(words))


def lets_constants_change(text: str) -> bool:
    return bool(_CHANGING.search(text))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def turns_to_another_case(text: str) -> bool:
    return bool(_OTHER_CASE.search(text))


def turns_to_the_general_case(text: str) -> bool:
    return bool(_GENERAL_CASE.search(text))


def says_binary_logarithm(text: str) -> bool:
    return bool(_BINARY.search(text))


def named_functions(text: str) -> frozenset[str]:
    """Those that a text names, unless it names another that has the same letter."""
    rivalled = {word for word, rival in _RIVALS.items() if rival.search(text)}
    return frozenset(word for word, pattern in _NAMED.items() if pattern.search(text)) - rivalled


def is_universal(words: str) -> bool:
    return bool(_UNIVERSAL.search(words))


def is_joining(words: str) -> bool:
    return words.strip(" ,") in ("", "and", "and all", "and any")


def leaves_quantifier(words: str) -> bool:
    """Whether these words alone may lead from "for all `x`" to what is said of it."""
    return bool(_AFTER_QUANTIFIER.fullmatch(words))


def cue_before_quantifier(words: str) -> Cue:
    """
    >>> cue_before_quantifier("Assume that, for all ").name, cue_before_quantifier("So for all ").name
    ('ASSUMES', 'NONE')
    """
    found = _BEFORE_QUANTIFIER.search(words)
    return Cue.NONE if not found else Cue.ASSUMES if found[1] else Cue.DEFINES


def defines_word(sentence: str, is_definition: bool) -> bool:
    """
    >>> defines_word("We say so if ", False), defines_word("Smooth if ", True), defines_word("So if ", False)
    (True, True, False)
    """
    return bool(_IF.search(sentence) and (is_definition or _CALLING.search(sentence)))


def presents_function(before: str) -> bool:
    return bool(_PRESENTING.search(before))


def speaks_of_constraints(text: str) -> bool:
    return bool(_CONSTRAINTS.search(text))


def adopts_hypotheses(before: str) -> bool:
    """Whether a reference after these words is to a theorem whose hypotheses are taken over."""
    return bool(_ADOPTING.search(before))


def gives_input(sentence: str) -> bool:
    return bool(_INPUT.search(sentence))


def follows_constant(after: str) -> bool:
    return bool(_AFTER_CONSTANT.match(after))


def asserts_existence(sentence: str) -> bool:
    """Whether it has come to the "such that" of something that it says, and does not suppose, to exist.

    >>> asserts_existence("If so, then there is a  such that "), asserts_existence("Assume there is a  such that ")
    (True, False)
    """
    clause = re.split(r"\b[Tt]hen\b", sentence)[-1]
    return bool((found := _EXISTENCE.search(clause)) and not _HYPOTHETICAL.search(clause[: found.start()]))


def ends_participle(sentence: str) -> bool:
    """Whether it is so far a clause such as "Defining `a = b` for short,", which leads to what follows from that."""
    return bool(_PARTICIPLE.search(sentence))


def may_change_base(text: str) -> bool:
    return bool(_BITS.search(text))
