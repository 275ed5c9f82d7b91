r"""Means and probabilities as the claim language has them. What moves with the outcome is a variable of any law."""

from mfproofs.documents.formulas.nodes import Node, items, joined
from mfproofs.documents.lowering import binders
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import SUM, Misfit, Value
from mfproofs.documents.meaning.ranks import stem

_KEYWORDS = {"Normal": ("", "var="), "Gamma": ("", "rate="), "Exponential": ("rate=",)}
_JOINTS = {r"\cup": " or ", r"\cap": " and "}
_COMPLEMENTS = ("c", r"\mathrm{c}", r"\mathsf{c}", "C")


def moment(writer: Writes, node: Node) -> Value:
    law, condition, *arguments = node.parts
    if writer.sheet.subscripts.setdefault("", law) != law:
        raise Misfit("its means are under different laws")
    values = [writer.value(argument) for argument in arguments]
    if len(values) != (2 if node.text == "Cov" else 1) or (node.text != "E" and any(value.rank for value in values)):
        raise Misfit("it is no moment of numbers")
    inside = ", ".join(value.within(SUM) for value in values)
    return Value(f"{node.text}({inside}{_given(writer, condition)})").shaped_like(values[0])


def probability(writer: Writes, node: Node) -> Value:
    first, *others = node.parts[1:]
    is_conditional = first.kind == "given" and first.text == "|" and len(first.parts) == 2
    events = items(first.parts[0]) if is_conditional else (first, *others)
    if is_conditional and not all(part.kind == "relation" for part in items(first.parts[1])):
        raise Misfit("it may be conditioned on an event or on a variable")
    joint = " and ".join(_event(writer, event) for event in events)
    return Value(f"P({joint}{_given(writer, first.parts[1]) if is_conditional else ''})")


def is_complement(event: Node) -> bool:
    return event.kind in ("power", "label") and event.parts[1].text in _COMPLEMENTS


def is_ambiguous(event: Node) -> bool:
    r"""Whether it is as `A \cup B \cap C` is, with no brackets."""
    inner = (part for part in event.parts if part.kind == "infix" and part.text != event.text)
    return any(joined("infix", list(part.parts)).span == part.span for part in inner)


def _event(writer: Writes, node: Node) -> str:
    """An event that has only a name is where a variable of that name is positive."""
    if node.kind in ("set", "group"):
        return _event(writer, node.parts[0])
    if node.kind == "infix" and node.text in _JOINTS:
        if is_ambiguous(node):
            raise Misfit("unions and intersections stand side by side")
        return f"({_JOINTS[node.text].join(_event(writer, part) for part in node.parts)})"
    if node.text in ("union", "intersection") and node.binds:
        with binders.opened(writer, node) as (loop, weight):
            if not weight:
                return f"{'any' if node.text == 'union' else 'all'}({_event(writer, node.parts[-1])} {loop})"
    if is_complement(node):
        return f"not ({_event(writer, node.parts[0])})"
    if stem(node) and writer.sheet.is_random(node):
        return f"{writer.scalar(node).text} > 0"
    return writer.statement(node)


def _given(writer: Writes, condition: Node) -> str:
    parts = items(condition)
    if not parts:
        return ""
    if all(part.kind == "relation" and part.text != "=" for part in parts):
        return f", given={' and '.join(map(writer.statement, parts))}"
    if not all(stem(part) and writer.sheet.is_random(part) for part in parts):
        raise Misfit("what it is conditioned on is not known")
    texts = [writer.value(part).text for part in parts]
    return f", given={texts[0]}" if len(texts) == 1 else f", given=({', '.join(texts)})"


def settle_laws(writer: Writes) -> None:
    """Name the laws that the text names, and assume the independence that it states.

    Named laws are independent in the language, so they are given to one variable, or to some that are said to be so.
    """
    sheet = writer.sheet
    groups = [{stem(part) for part in said.parts} for said in sheet.lexicon.independent]
    families = {stem(said.parts[0]): said.text for said in sheet.lexicon.independent if len(said.parts) == 1}
    named: dict[str, str] = {}
    for key, term in sheet.random_terms.items():
        law = _law_of(sheet, term, is_family="[" in key)
        is_apart = all(any({stem(term), other} <= group for group in groups) for other in named)
        if (
            law
            and is_apart
            and stem(term) not in named
            and sheet.random[key] == "any"
            and ("[" not in key or stem(term) in families)
        ):
            values = [
                sheet.integer(part) if (law.text, k) == ("Binomial", 0) else writer.value(part)
                for k, part in enumerate(law.parts)
            ]
            if not any(value.rank for value in values):
                pieces = (
                    word + value.text for word, value in zip(_KEYWORDS.get(law.text, ("", "")), values, strict=False)
                )
                sheet.random[key] = named[stem(term)] = f"{law.text}({', '.join(pieces)})"
    unnamed = {key: term for key, term in sheet.random_terms.items() if sheet.random[key].startswith("any")}
    for key, term in unnamed.items():
        if key.endswith("[i0_]") and stem(term) in families:
            sheet.conditions[f"{families[stem(term)]}({key} for i0_ in range(oo))"] = None
    for said in sheet.lexicon.independent:
        keys = [key for key, term in sheet.random_terms.items() if term in said.parts and "[" not in key]
        if len(keys) > 1 and not unnamed.keys().isdisjoint(keys):
            sheet.conditions[f"independent({', '.join(keys)})"] = None


def _law_of(sheet: Sheet, term: Node, is_family: bool) -> Node | None:
    """A family has the law that is said of a member, if that names no index."""
    for said, law in sheet.lexicon.laws.items():
        is_alike = (
            stem(said) == stem(term)
            and said.kind == term.kind
            and "sub" not in law.kinds
            and bool(said.parts[1:] and said.parts[1].names)
        )
        if (is_alike if is_family else said == term) and not sheet.is_random(law):
            return law
    return None
