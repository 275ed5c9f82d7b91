"""The sentence around an inline formula, in which `§7` stands for the passage of that number."""

from collections.abc import Sequence

from mfproofs.documents.context import prose
from mfproofs.documents.context.passages import Passage

_MOST_FORMULAS = 5


def around(passages: Sequence[Passage], position: int) -> tuple[str, str]:
    """The words before it and after it. A display ends them."""
    before, after = passages[position].before, passages[position].after
    for other in range(position - 1, max(position - _MOST_FORMULAS, -1), -1):
        if not _are_joined(passages[other], passages[other + 1]):
            break
        before = f"{passages[other].before}§{other}{before}"
    for other in range(position + 1, min(position + _MOST_FORMULAS, len(passages))):
        if not _are_joined(passages[other - 1], passages[other]):
            break
        after = f"{after}§{other}{passages[other].after}"
    return prose.last_sentence(before)[0], prose.first_sentence(after)


def _are_joined(first: Passage, second: Passage) -> bool:
    is_inline = not (first.formula.display or second.formula.display or first.hint or second.hint)
    return is_inline and first.paragraph == second.paragraph and not prose.last_sentence(second.before)[1]
