"""Words that take back what was laid down of a name: "we now allow negative `x`", "let `f` be any function"."""

import re
from dataclasses import dataclass

from mfproofs.documents.context.passages import Passage
from mfproofs.documents.formulas.nodes import Node

_FREE = r"(?:arbitrary|general|unrestricted|unconstrained|negative|of (?:any|either) sign)"
_DROPPING = r"(?:drop|remov|relax|lift|abandon)\w* (?:\w+ ){1,3}?(?:assumption|condition|hypothesis|restriction)s?"
_FREED_BEFORE = re.compile(
    rf"(?:\b(?:allow|permit|admit)\w*(?: for)?(?: (?:an? )?{_FREE}(?: values (?:of|for))?)?"
    rf"|\b(?:(?<!non-)(?<!non )negative|general)(?: values of)?|\bnow,? (?:\w+ ){{1,2}}arbitrary"
    rf"|\b{_DROPPING}(?: that| on)?|\bno longer (?:assum|requir|need)\w*(?: that)?)\s*$",
    re.IGNORECASE,
)
_FREED_AFTER = re.compile(
    rf"\s*(?:(?:(?:may|can|might)(?: now| also)?|is (?:now )?allowed to) (?:be {_FREE}|take (?:any|negative))"
    rf"|(?:is|be) now {_FREE}|now be {_FREE}|be {_FREE}(?! but)|(?:is no longer|need not be|is not necessarily) "
    r"(?:positive|non-?negative|bounded|zero|small|convex|smooth))"
)
_ANEW_BEFORE = re.compile(
    r"\b(?:any|every|an arbitrary|a general|(?:consider|given) an?) (?:[\w-]+ ){0,2}function\s*$", re.IGNORECASE
)
_ANEW_AFTER = re.compile(r"\s*be (?:an?|any) (?:[\w-]+,? ){0,3}function\b")


@dataclass(frozen=True)
class Withdrawal:
    """From `passage` on, nothing holds that was assumed of the `name` itself in an earlier sentence."""

    name: Node
    passage: Passage

    def ends(self, statement: Node) -> bool:
        """Whether that is a bound on the name, or a formula for it."""
        return any(self.name in (side, *side.parts[: side.kind == "call"]) for side in statement.parts)


def withdraws(passage: Passage) -> bool:
    """Whether the words beside a formula free its subject of what was assumed, or bring in a function anew."""
    before, after = passage.around
    return not passage.formula.display and bool(
        _FREED_BEFORE.search(before)
        or _FREED_AFTER.match(after)
        or _ANEW_BEFORE.search(before)
        or _ANEW_AFTER.match(after)
    )
