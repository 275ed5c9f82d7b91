"""How far a sentence asserts a formula in it: not at all, as one alternative, on an event, or for some indices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mfproofs.documents.context.links import HYPOTHESES
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, gives_reason
from mfproofs.documents.formulas.chains import Clause
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.meaning.usage import head_key

_ASSERTING = (
    r"(?:assum|suppos|requir|need|impos|impl|satisf|guarantee|ensur|conclud|deduc|infer|follow|expect|claim)\w*"
    r"|have|mean|know|say|true|the case|necessarily|always"
)
_DENYING = rf"(?:\bnot|n't|\bcannot|\bnever|\bwithout|\bno longer)\s+(?:\w+\s+){{0,2}}?(?:{_ASSERTING})"
_WONDERING = r"\b(?:whether|hopes?|wish(?:es)?|conjectur\w+|tempt\w+ to \w+|(?:probability|chance) that)"
_REPORTING = (
    r"\b(?:previous|prior|earlier|existing|other) (?:works?|analys[ei]s|results|papers|authors)"
    r"(?: \w+)? (?:assum|requir|need)\w*"
)
_EXCEPTING = (
    r"\b(?:unless|except (?:when|if|for|at)|(?:equality|tight)\b[^.,]{0,30}\b(?:if|iff|when)"
    r"|(?:drop|remov|relax)\w* the (?:assumption|condition|hypothesis|requirement|constraint))"
)
_DOUBTED_BEFORE = re.compile(
    rf"(?:{_DENYING}|{_WONDERING}|{_REPORTING}|{_EXCEPTING})(?:\s+that)?[\s:]*(?:§\d+\s*(?:,|and|or)\s*)*$",
    re.IGNORECASE,
)
_DOUBTED_AFTER = re.compile(
    r"[\s,]*(?:which\s+)?(?:(?:(?:does|need|may|might|will) not|cannot|no longer) (?:\w+ )?(?:hold|be true)"
    r"|(?:fails|is (?:false|violated|not (?:true|satisfied|assumed|needed|required)))\b)"
)
_ABSURD = re.compile(r"[\s,.(]*(?:[A-Za-z]+ ){0,4}(?:contradict|impossible|absurd)")
_FORCING = re.compile(r"[\s,]*(?:[a-z]+ ){1,4}§(\d+)")
_ON_AVERAGE = r"(?:in expectation|on average)"
_AVERAGED_BEFORE, _AVERAGED_AFTER = re.compile(rf"(?i){_ON_AVERAGE}[\s,]*$"), re.compile(rf"\s*{_ON_AVERAGE}")
_JUST_IF = r"(?:(?:holds )?(?:if and only if|iff))"
_EQUIVALENT_BEFORE, _EQUIVALENT_AFTER = re.compile(rf"§(\d+)\s*{_JUST_IF}\s*$"), re.compile(rf"^\s*{_JUST_IF}\s+§(\d+)")
_OR_BEFORE, _OR_AFTER = re.compile(r"§(\d+)\s*,?\s*or\s*$"), re.compile(r"^\s*,?\s*(?:or|unless)\s+§(\d+)")
_BY_CHANCE = re.compile(r"\bwith (?:\w+ )?probability\b(?! one)|\bw\.?h\.?p\b|\bw\.p\b", re.IGNORECASE)
_ON_AN_EVENT = re.compile(r"\b(?:on|under|in|given) (?:\w+ ){0,2}event\b", re.IGNORECASE)
_SOME = re.compile(
    r"\b(?:there (?:exists?|is|are)|except|for (?:some|at least one|infinitely many)"
    r"|for (?:(?:all|any|each|every) )?(?:sufficiently )?(?:large|odd|even|prime))(?: [\w-]+){0,3}\s*$",
    re.IGNORECASE,
)
_LARGE_ENOUGH = re.compile(r"\s*(?:is )?(?:sufficiently large|large enough|odd\b|even\b)")
_AT_A_VALUE = re.compile(r"\b(?:for|at|if|when|case|as)\s*$", re.IGNORECASE)
_SELECTING = re.compile(
    r"\b(?:(?:set|number|fraction|collection) of|first|last|smallest|largest|least|minim(?:al|um)|maxim(?:al|um))\b"
    r"[^.,:]{0,40}"
    r"(?:such that|(?:for|at|in) which|satisfying|(?:§\d+|time|round|ind(?:ex|ices)) (?:that|with|when))\s*$"
    r"|\b(?:(?:stops?|terminates?|halts?) (?:when|if|once|as soon as)|until)\s*$",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"§(\d+)")
_NUMERAL = re.compile(
    r"\b(?:(?:of|to|is|be|equals?) (?:one|zero|unity)\b(?! of)|unit (?!vector|ball|sphere|interval)\w)"
)


@dataclass(frozen=True)
class Stance:
    """A formula that `is_doubted` is denied, or only spoken of. An alternative is joined to another by "or".

    One that `is_probable` holds on an event, and so not under a mean. It is not said of all values of the `particular`
    names, and `within` pairs a name with the set to which it is confined. One that `is_absurd` is meant to be false
    at most points: it ends a proof by contradiction, or forces a name to be 0. It `has_unnamed_value` after
    such words as "with a step size of 1", which do not say of what name.
    """

    is_doubted: bool = False
    follows_alternative: bool = False
    precedes_alternative: bool = False
    is_probable: bool = False
    is_absurd: bool = False
    has_unnamed_value: bool = False
    particular: frozenset[str] = frozenset()
    within: frozenset[tuple[str, str]] = frozenset()

    @property
    def is_asserted(self) -> bool:
        return not (self.is_doubted or self.follows_alternative or self.precedes_alternative)


def stance(passages: Sequence[Passage], position: int) -> Stance:
    passage = passages[position]
    if passage.hint or not _is_statement(passage):
        return Stance()
    before, after = passage.around

    def is_beside_statement(found: re.Match[str] | None) -> bool:
        return found is not None and _is_statement(passages[int(found[1])])

    is_equivalence = any(map(is_beside_statement, (_EQUIVALENT_BEFORE.search(before), _EQUIVALENT_AFTER.match(after))))
    is_doubted = _DOUBTED_BEFORE.search(before) or _DOUBTED_AFTER.match(after)
    is_averaged = not passage.formula.display and (_AVERAGED_BEFORE.search(before) or _AVERAGED_AFTER.match(after))
    forced = _FORCING.match(after) if passage.formula.display else None
    is_forcing = forced and _is_inequality(passage) and _is_degenerate(passages[int(forced[1])])
    by_chance = passage.cue not in HYPOTHESES and _BY_CHANCE.search(f"{before} {after}")
    qualifiers = list(_qualifiers(passages, position, before, after))
    particular = {text for clause, is_particular in qualifiers if is_particular for text in _plain_names(clause)}
    if _SELECTING.search(before):
        particular.update(*(side.names for clause in passage.clauses for side in clause.sides))
    particular.update(_ends_of_dots(passage))
    return Stance(
        is_doubted=bool(is_doubted or is_averaged or is_equivalence or _asserts_no_part(passage)),
        follows_alternative=is_beside_statement(_OR_BEFORE.search(before)),
        precedes_alternative=is_beside_statement(_OR_AFTER.match(after)),
        is_probable=bool(by_chance or _ON_AN_EVENT.search(before)),
        is_absurd=bool(is_forcing or _ABSURD.match(passage.after)),
        has_unnamed_value=_has_lone_number(passages, f"{before} {after}"),
        particular=frozenset(particular),
        within=frozenset(pair for clause, _ in qualifiers for pair in _confined(clause)),
    )


def is_denied(passage: Passage) -> bool:
    """Whether what follows a name, as in "we do not assume that `f` is convex", is not asserted of it."""
    return bool(_DOUBTED_BEFORE.search(passage.around[0]))


def _is_statement(passage: Passage) -> bool:
    return any(clause.signs for clause in passage.clauses)


def _has_lone_number(passages: Sequence[Passage], words: str) -> bool:
    """Whether they have a number, as a word or as a whole formula, so that only words can say what it is a value of."""
    formulas = (passages[int(number)].clauses for number in _FORMULA.findall(words))
    is_typed = any([side.kind for clause in each for side in clause.sides] == ["number"] for each in formulas)
    return is_typed or bool(_NUMERAL.search(words))


def _ends_of_dots(passage: Passage) -> Iterator[str]:
    r"""The `k` of `a_1 \ge \dots \ge a_k` is where the run ends."""
    tokens = passage.formula.tokens
    if any(first.text in ("<", ">", r"\le", r"\ge") and second.text == r"\dots" for first, second in pairwise(tokens)):
        sides = (side for clause in passage.clauses for side in clause.sides if side.kind == "sub")
        yield from (text for side in sides for text in side.parts[1].names)


def _is_inequality(passage: Passage) -> bool:
    return any(sign in INEQUALITIES for clause in passage.clauses for sign, _ in clause.signs)


def _is_degenerate(passage: Passage) -> bool:
    """Whether it concludes something like `a = 0` or `x = y`."""
    sides = [side for clause in passage.clauses for side in clause.sides]
    is_plain = passage.is_inline_equation and (sides[-1].text == "0" or all(map(head_key, sides)))
    return is_plain and passage.cue is Cue.DERIVES and not gives_reason(passage.before)


def _asserts_no_part(passage: Passage) -> bool:
    r"""In a display, `\iff` is how a derivation goes on. In the prose it states an equivalence."""
    is_equivalence = not passage.formula.display and any(token.text == r"\iff" for token in passage.formula.tokens)
    return is_equivalence or [clause.lead.strip() for clause in passage.clauses if clause.signs][1:2] == ["or"]


def _qualifiers(passages: Sequence[Passage], position: int, before: str, after: str) -> Iterator[tuple[Clause, bool]]:
    """The other formulas of its sentence and its own asides, and whether each picks out some values of its names."""
    yield from ((clause, bool(_SOME.search(clause.lead))) for clause in passages[position].clauses if clause.aside)
    for words, is_earlier in ((before, True), (after, False)):
        for found in _FORMULA.finditer(words):
            lead = words[: found.start()]
            is_some = bool(_SOME.search(lead) or _LARGE_ENOUGH.match(words, found.end()))
            for clause in passages[int(found[1])].clauses:
                yield clause, is_some or (is_earlier and bool(_AT_A_VALUE.search(lead)) and _gives_value(clause))


def _plain_names(clause: Clause) -> Iterator[str]:
    return (text for side in clause.sides if side.kind in ("name", "list") for text in side.names)


def _gives_value(clause: Clause) -> bool:
    r"""Whether it is like `i = 1` or `n \to \infty`, and unlike `i = 1, \dots, n`."""
    is_single = [sign for sign, _ in clause.signs] in (["="], ["to"])
    return is_single and clause.sides[0].kind == "name" and clause.sides[1].kind in ("number", "sign")


def _confined(clause: Clause) -> Iterator[tuple[str, str]]:
    if [sign for sign, _ in clause.signs] == ["in"] and clause.sides[1].kind == "name":
        elements, domain = clause.sides
        yield from ((text, domain.text) for text in elements.names if not domain.text.startswith(r"\mathbb"))
