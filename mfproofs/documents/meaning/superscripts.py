"""Whether a superscript is a transpose, a label or a power. The base and the script are as written."""

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nodes import Node, terms, unsigned
from mfproofs.documents.meaning.calls import has_capital
from mfproofs.documents.meaning.ranks import letter
from mfproofs.documents.meaning.usage import COUNTERS, REALS, Usage, head_key, root

EULER = ("e", r"\mathrm{e}")
_POINTS = frozenset("psuvwxyz")
"""These may be vectors even if they are bounded."""

_SEQUENCES = frozenset("dfghsuvwxyz")
"""These have no powers by a letter that counts the steps of a recurrence."""

_RATES = (r"\gamma", r"\rho", r"\lambda")


def is_transpose(base: Node, script: Node, usage: Usage) -> bool:
    if script.text == "T":
        return not _is_number(base, usage)
    return script.text in signs.TRANSPOSES or usage.transposes(script.text)


def is_inverse_transpose(base: Node, negated: Node, usage: Usage) -> bool:
    if negated.text != "T":
        return negated.text in signs.TRANSPOSES
    return (letter(head_key(base))[:1].isupper() or has_capital(base)) and not _is_number(base, usage)


def _is_number(base: Node, usage: Usage) -> bool:
    r"""Whether `(1 - \gamma)^T` or `\rho^T` is a power, as the base looks like a number or is bounded as one is."""
    inside = base.parts[0] if base.kind == "group" else base
    if any(term.kind == "number" for term in terms(inside)):
        return True
    is_bounded = (
        inside.kinds <= {"name", "number", "add", "neg", "mul", "div"} and inside.names <= usage.whole.bounded - _POINTS
    )
    usage = usage.wider or usage
    is_rate = base.text in _RATES and usage.alone["T"] > usage.raised[base.text]
    return is_rate or (is_bounded and usage.whole.has_horizon)


def is_label(base: Node, script: Node, usage: Usage) -> bool:
    if script.kind in ("sign", "words", "list", "given") or script.text.startswith((r"\mathrm{", r"\mathcal{")):
        return True
    if root(base).kind != "name":
        return False
    if letter(root(script).text) == "pi" and root(base).text not in EULER:
        # It is a policy.
        return True
    if usage.is_exponent(head_key(base), script.names):
        return False
    if script.kind == "group":
        is_real = script.parts[0].kind in ("div", "neg") or (script.parts[0].parts and script.names & REALS)
        return not is_real and root(base).text not in EULER
    if _is_rate(base, usage.whole):
        return False
    if script.kind == "number":
        return usage.is_numbered(head_key(base)) and (script.text != "2" or letter(root(base).text).isupper())
    return bool(script.names) and _is_count(script) and _is_iterate(base, script, usage)


def _is_iterate(base: Node, count: Node, usage: Usage) -> bool:
    key, whole = head_key(base), usage.whole
    is_step = count.names <= whole.steps
    if root(base).text in EULER:
        return is_step and count.kind != "neg" and (key in whole.iterated or key in whole.own)
    if (is_step and letter(key) in _SEQUENCES) or (count.names <= COUNTERS and key in whole.iterated):
        return True
    return usage.counts_in_superscript(key) and not key.startswith(r"\mathbb")


def _is_rate(base: Node, usage: Usage) -> bool:
    r"""Whether it is a `\gamma`, or a `\beta_1` with no recurrence, that is compared with 1 or lies in an interval."""
    is_numbered = base.kind == "sub" and base.parts[1].kind == "number" and head_key(base) not in usage.iterated
    is_lettered = (base.parts[0] if is_numbered else base).text in (*_RATES[:2], r"\beta")
    return is_lettered and head_key(base) in usage.bounded


def _is_count(script: Node) -> bool:
    """Whether it is as `k + 1`, `l'` and `k_i` are."""
    if script.kind in ("add", "neg"):
        return all(map(_is_count, script.parts))
    is_marked = script.kind == "sup" and script.parts[1].text == r"\prime"
    return script.kind in ("name", "number") or (
        root(script).text in COUNTERS - set("mnN") and (is_marked or script.kind == "sub")
    )


def is_power_of_value(head: Node, usage: Usage) -> bool:
    r"""Whether it is as in `p^{1/2}(x)` or `p^{1 - \alpha}(x)`. `f^{-1}(x)` is an inverse, and `f^n(x)` an iterate."""
    script = head.parts[1]
    size = unsigned(script)
    is_fraction = size.kind == "div" and not size.names
    return is_fraction or (script.kind == "neg" and size.text == "2") or usage.is_exponent(head_key(head), script.names)
