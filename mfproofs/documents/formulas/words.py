r"""Numbers, names and the names of functions, put together from their tokens. Layout and annotations are dropped."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nesting import Item

_IN_LAW = ("d", "D", "L", "law", "dist", "c", "C")
"""Over `=`, these mean equal in law or up to a constant."""

_WORDS = ("name", "function", "fold")
_LAYOUT = (r"\,", r"\quad", "&", r"\limits", r"\nolimits")
OR = r"\text{ or }"
_JOINING_WORDS = {"and": ",", "or": OR, "s.t": ":", "such that": ":"}
_WRAPPERS = (r"\boxed", r"\substack", r"\mathop", r"\mathrel", r"\mathbin", r"\mathord", r"\smash", r"\cancel")
_SPLIT_WORDS = {(r"\mathbb{V}", r"\mathrm{ar}"): r"\mathrm{Var}", (r"\mathbb{C}", r"\mathrm{ov}"): r"\mathrm{Cov}"}
_SMALL_FOLDS = {r"\cup": "union", r"\cap": "intersection"}
_SAME_INFIXES = {r"\bigcup": r"\cup", r"\bigcap": r"\cap", r"\backslash": r"\setminus", r"\&": ","}
_PHRASE = re.compile(r"\w+\([A-Za-z]\w+\)|[A-Za-z][\w-]{2,}(?: [\w-]{3,}){1,2}")
_SMALL_WORDS = re.compile(r"\b(?:and|are|not|the|for|all|that|then|where|with|have|get|gives|note|thus|hence)\b", re.I)
_BRACED = "brace"
"""The closer of a group that has a brace under or over it."""

_CUSTOMARY_FENCES = {r"\norm": r"\|", r"\abs": "|"}
_CAPITAL_FOLDS = {r"\Sigma": "sum", r"\Pi": "prod"}
_DIFFERENTIAL = re.compile(r"d([r-z]|theta|mu|tau|omega|lambda|xi)?")
_STACKS = {r"\overset": "^", r"\underset": "_"}
_BARE_WORDS = (
    "argmax", "argmin", "logit", "trace", "diag", "sqrt", "exp", "log", "det", "max", "min", "Var", "var", "Cov", "cov",
    "tr", "Tr", "ln", "Pr", "KL", "sin", "cos",
)  # fmt: skip


def split(found: Iterable[Item], marks: Container[str]) -> tuple[list[list[Item]], list[Item]]:
    """The stretches between some symbols, and those symbols. One that is a script, as in `x^\\perp`, cuts nothing."""
    pieces: list[list[Item]] = [[]]
    cuts = []
    for item in found:
        if item.kind == "symbol" and item.text in marks and not (pieces[-1] and pieces[-1][-1].is_symbol("^", "_")):
            cuts.append(item)
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces, cuts


def is_phrase(text: str) -> bool:
    """Whether some words are as a name is, such as "test error" or "MSE(OLS)"."""
    return bool(_PHRASE.fullmatch(text.strip())) and not _SMALL_WORDS.search(text)


def unwrapped(found: Sequence[Item]) -> list[Item]:
    r"""Without what only annotates: `\underbrace{a}_{b}` is `{a}`, and `\overset{n}{\sum}` is `\sum^{n}`."""
    done: list[Item] = []
    rest = list(reversed(found))
    while rest:
        item = rest.pop()
        if item.is_symbol(*signs.BRACES) and rest:
            inside = rest.pop()
            while len(rest) > 1 and rest[-1].is_symbol("_", "^"):
                del rest[-2:]
            if len(inside.inside) == 1 and inside.inside[0].is_symbol(*signs.RELATIONS):
                done.append(inside.inside[0])
            else:
                end = rest[-1].span[0] if rest else found[-1].span[1]
                done.append(replace(inside, span=(item.span[0], end), closer=inside.closer and _BRACED))
        elif item.is_symbol(*_CUSTOMARY_FENCES) and rest and rest[-1].is_group("{"):
            bar = _CUSTOMARY_FENCES[item.text]
            done.append(Item(bar, (item.span[0], rest[-1].span[1]), "group", rest.pop().inside, bar))
        elif item.is_symbol(*signs.COMPARISONS) and len(rest) > 2 and _is_reason(*rest[-2:]):
            del rest[-2:]
            done.append(item)
        elif item.is_symbol(*_STACKS) and len(rest) > 1:
            note, base = rest.pop(), rest.pop()
            inside_base = unwrapped(base.inside if base.is_group("{") else [base])
            if inside_base and _takes_limits(inside_base[0]):
                first = replace(inside_base[0], span=(item.span[0], inside_base[0].span[1]))
                mark = replace(item, text=_STACKS[item.text])
                done += [first, *inside_base[1:], mark, note]
            elif [each.text for each in inside_base] == ["="]:
                done.append(replace(inside_base[0], text=_annotated_equality(note)))
            elif all(len(each) > 2 and each[1].is_symbol(*signs.RELATIONS) for each in (note.inside, inside_base)):
                # Two conditions of a sum, one above the other.
                upper, lower = (note.inside, inside_base) if item.text == r"\overset" else (inside_base, note.inside)
                done += [*upper, replace(item, text=","), *lower]
            else:
                done += inside_base if len(inside_base) == 1 else [base]
        elif item.is_symbol(r"\to") and len(rest) > 2 and rest[-1].is_symbol("^", "_"):
            # The script names the mode of convergence.
            del rest[-3 if rest[-2].is_symbol(*signs.FONTS, *signs.UPRIGHT) else -2 :]
            done.append(item)
        elif item.is_group(r"\begin{subarray}") or (
            item.is_group("{") and (_is_wrapped_operator(item, done) or _is_unseen(item, done, rest))
        ):
            rest += reversed(item.inside)
        elif not item.is_symbol(*_WRAPPERS):
            done.append(item)
    return done


def _annotated_equality(note: Item) -> str:
    """The sign that `=` stands for under a note, which may say that it is imposed, in doubt, or holds only loosely."""
    typed = _letters(note, in_any_font=True) or "".join(item.text for item in note.inside)
    if typed in ("!", "set"):
        return r"\equiv"
    return r"\approx" if typed in (*_IN_LAW, "?") or any(item.is_symbol(r"\to") for item in note.inside) else "="


def is_differential(word: str) -> bool:
    return bool(_DIFFERENTIAL.fullmatch(word.strip()))


def _is_reason(script: Item, mark: Item) -> bool:
    r"""Whether the script of a comparison only says why it holds, as in `\le_{(a)}`."""
    first = script.inside[0] if script.is_group("{") and script.inside else script
    is_cited = any(each.kind in ("ref", "cite") for each in (first, *script.inside))
    return mark.is_symbol("_", "^") and (is_cited or first.text.startswith("("))


def _is_unseen(group: Item, before: list[Item], after: list[Item]) -> bool:
    """Whether braces stand where brackets would matter, as in `c - {a + b}`. They are not printed."""
    is_operand = bool(before) and (before[-1].is_symbol("-") or before[-1].text.isdigit())
    is_argument = any(each.is_symbol("^", "_", r"\frac", r"\binom") for each in (*before[-2:], *after[-1:]))
    has_terms = any(each.is_symbol("+", "-") for each in group.inside[1:])
    return is_operand and has_terms and not is_argument and group.closer != _BRACED


def _takes_limits(item: Item) -> bool:
    is_word = item.kind == "text" and "\\" + item.text.replace(" ", "") in signs.FOLDS
    return is_word or item.is_symbol(*signs.FOLDS, *signs.INTEGRALS, r"\arg", r"\operatorname", r"\mathrm", r"\mathbb")


def _is_wrapped_operator(group: Item, before: list[Item]) -> bool:
    r"""Whether braces hold only a sign, as in `{\sum_i}` or `{=}`, or further terms of a sum."""
    if before and before[-1].is_symbol("^", "_", r"\frac", *signs.FONTS, *signs.UPRIGHT):
        return False
    if before and group.inside and group.inside[0].is_symbol("+", "-"):
        return not before[-1].is_group("{") and not before[-1].text.startswith("\\")
    if len(group.inside) == 1 and group.inside[0].is_symbol(*signs.RELATIONS, r"\cdot", r"\times"):
        return group.inside[0].text in signs.RELATIONS or (bool(before) and not before[-1].is_symbol(",", "|", ";"))
    is_mean = len(group.inside) > 2 and group.inside[0].is_symbol(r"\mathbb") and _letters(group.inside[1]) == "E"
    is_operator = is_mean or any(each.is_symbol(*signs.FOLDS, *signs.INTEGRALS) for each in group.inside[:1])
    scripts = group.inside[1 + is_mean :]
    return is_operator and not len(scripts) % 2 and all(mark.is_symbol("_", "^") for mark in scripts[::2])


def spelt_out(found: Sequence[Item]) -> list[Item]:
    """Items of the kinds `number`, `name`, `function` and `fold`, among the signs and groups that remain."""
    rest = [item for item in reversed(unwrapped(found)) if item.kind != "break" and not item.is_symbol(*_LAYOUT)]
    done: list[Item] = []
    while rest:
        item = _next_word(rest, is_script=bool(done) and done[-1].is_symbol("^", "_"))
        if item.kind == "fold" and done and done[-1].text == r"\mathrm{arg}":
            item = Item("arg" + item.text, (done.pop().span[0], item.span[1]), "fold")
        if done and (moment := _SPLIT_WORDS.get((done[-1].text, item.text))):
            item = Item(moment, (done.pop().span[0], item.span[1]), "name")
        if item.text.startswith(r"\mathrm{d") and (found_d := _DIFFERENTIAL.fullmatch(item.text[8:-1])) and found_d[1]:
            done.append(replace(item, text=r"\mathrm{d}"))
            item = replace(item, text="\\" * (len(found_d[1]) > 1) + found_d[1])
        is_due = any(each.is_symbol("^", "_", r"\frac") for each in (*done[-1:], *rest[-1:]))
        is_blank = item.is_group("{") and not item.inside and not is_due
        if not is_blank and (item.kind != "text" or item.text.strip()):
            done.append(item)
    return done


def _next_word(rest: list[Item], is_script: bool) -> Item:
    item = rest.pop()
    text = item.text
    if item.kind == "text":
        word = text.strip().rstrip(".")
        if word in _JOINING_WORDS:
            return Item(_JOINING_WORDS[word], item.span)
        return _word(word, item) if word.replace("-", "").isalnum() or is_phrase(word) else item
    if item.is_group("{") and not is_script and len(inside := spelt_out(item.inside)) == 1 and inside[0].kind in _WORDS:
        return inside[0]
    if item.kind != "symbol":
        return item
    if text.isdigit() or (text == "." and rest and rest[-1].text.isdigit()):
        return replace(item, kind="number") if is_script else _number(item, rest)
    if (text in signs.FONTS or text in signs.UPRIGHT) and rest:
        return _with_plain_ending(_in_font(item, rest), rest)
    if text in signs.CUSTOMARY or (text.partition("{")[0] in signs.BOLD_FONTS | signs.UPRIGHT and text.endswith("}")):
        return replace(item, text=signs.CUSTOMARY.get(text, text), kind="name")
    if text in _CAPITAL_FOLDS and _has_running_index(rest):
        return Item(_CAPITAL_FOLDS[text], item.span, "fold")
    if text in _SAME_INFIXES and not (rest and rest[-1].is_symbol("_", "^", r"\limits")):
        return replace(item, text=_SAME_INFIXES[text])
    if text in _SMALL_FOLDS and rest and rest[-1].is_symbol("_"):
        return Item(_SMALL_FOLDS[text], item.span, "fold")
    if text == "." and rest and rest[-1].is_symbol("."):
        end = item.span[1]
        while rest and rest[-1].is_symbol("."):
            end = rest.pop().span[1]
        return Item(r"\dots", (item.span[0], end))
    if text in signs.FOLDS or text in signs.PLAIN_OPERATORS or (text[0] == "\\" and text[1:] in signs.FUNCTIONS):
        return item if text == r"\sqrt" else _word(text[1:], item)
    if text.isalpha() and not is_script and (function := _bare_word(item, rest)):
        return function
    return replace(item, kind="name") if text.isalpha() or text in signs.GREEK else item


def _has_running_index(rest: list[Item]) -> bool:
    r"""Whether the scripts that come next are those of a sum, as in `\Sigma_{i = 1}^n`."""
    marks = "".join(item.text for item in rest[:-5:-2] if item.is_symbol("_", "^"))
    is_script = len(rest) > 2 * len(marks) and marks in ("_", "_^", "^_") and rest[-1].is_symbol("_", "^")
    below = rest[-2 - 2 * marks.index("_")].inside if is_script else ()
    return len(below) > 2 and (below[1].is_symbol(r"\in") or (below[1].is_symbol("=") and len(marks) == 2))


def _number(first: Item, rest: list[Item]) -> Item:
    text, end = first.text, first.span[1]
    while rest and rest[-1].kind == "symbol":
        is_point = rest[-1].text == "." and "." not in text and len(rest) > 1 and rest[-2].text.isdigit()
        if not (rest[-1].text.isdigit() or is_point):
            break
        text, end = text + rest[-1].text, rest.pop().span[1]
    if rest and rest[-1].is_symbol(r"\%") and text.isascii():
        text, end = format(Decimal(text + "e-2"), "f"), rest.pop().span[1]
    return Item(text, (first.span[0], end), "number")


def _word(word: str, item: Item) -> Item:
    if word in signs.FUNCTIONS:
        return Item(signs.FUNCTIONS[word], item.span, "function")
    if "\\" + word in signs.FOLDS:
        return Item(signs.FOLDS["\\" + word], item.span, "fold")
    return Item(word, item.span, "number") if word.isdigit() else Item(rf"\mathrm{{{word}}}", item.span, "name")


def _letters(item: Item, in_any_font: bool = False) -> str | None:
    """The text of a group that holds only letters."""
    if item.is_group("{"):
        inside = [_letters(part, in_any_font) for part in item.inside]
        return None if None in inside else "".join(filter(None, inside))
    if item.is_symbol(r"\,", *signs.UPRIGHT) or (in_any_font and item.is_symbol(*signs.FONTS)):
        return ""
    text = item.text.strip(" .") if item.kind == "text" else item.text
    return text if item.kind != "group" and (text.isalnum() or text in signs.GREEK or text in signs.FOLDS) else None


def _in_font(font: Item, rest: list[Item]) -> Item:
    if font.text == r"\operatorname" and rest[-1].is_symbol("*"):
        rest.pop()
    letters = _letters(rest[-1]) if rest else None
    if not letters:
        return _next_word(rest, is_script=False) if font.text in signs.UPRIGHT and rest else font
    whole = replace(font, span=(font.span[0], rest.pop().span[1]))
    if letters in signs.GREEK:
        return Item(letters if font.text in signs.UPRIGHT else f"{font.text}{{{letters}}}", whole.span, "name")
    if len(letters) == 1 and font.text in signs.FONTS:
        return Item(f"{font.text}{{{letters}}}", whole.span, "name")
    if len(letters) == 1 and font.text == r"\mathit":
        return Item(letters, whole.span, "name")
    return _word(letters.replace("\\", ""), whole)


def _with_plain_ending(first: Item, rest: list[Item]) -> Item:
    r"""`\mathbb{V}ar` and `\mathbb{C}ov` are one word each."""
    ending = "".join(item.text for item in rest[:-3:-1])
    word = _SPLIT_WORDS.get((first.text, rf"\mathrm{{{ending}}}"))
    if not word:
        return first
    end = rest[-2].span[1]
    del rest[-2:]
    return Item(word, (first.span[0], end), "name")


def _bare_word(first: Item, rest: list[Item]) -> Item | None:
    """A well-known function whose name is typed as plain letters, as in `exp(x)`."""
    for word in _BARE_WORDS:
        size = len(word) - 1
        if word[0] == first.text and len(rest) > size and "".join(i.text for i in rest[: -size - 1 : -1]) == word[1:]:
            following = rest[-size - 1]
            if following.is_group("(", "[", r"\{") or (len(word) > 2 and word != "var"):
                end = rest[-size].span[1]
                del rest[-size:]
                return _word(word, replace(first, span=(first.span[0], end)))
    return None
