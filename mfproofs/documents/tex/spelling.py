r"""One spelling for what takes several tokens to type: `:=`, `\not=`, `{a \over b}`, `{\bf x}`, Unicode."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from mfproofs.documents.model import TexToken, span
from mfproofs.documents.tex.lexer import spell

_RUNS: dict[tuple[str, ...], str] = {
    (":", "="): r"\coloneqq",
    (r"\colon", "="): r"\coloneqq",
    ("=", ":"): r"\eqqcolon",
    (r"\not", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
    (r"\not", r"\le"): r"\nleq",
    (r"\not", r"\ge"): r"\ngeq",
    (r"\not", "<"): r"\nless",
    (r"\not", ">"): r"\ngtr",
    **{(r"\not", "\\" + sign): r"\n" + sign for sign in ("preceq", "succeq", "prec", "succ", "equiv", "subseteq")},
    (".", ".", "."): r"\dots",
    (r"\cdot", r"\cdot", r"\cdot"): r"\dots",
    (r"\quad", r"\quad"): r"\quad",
    (r"\,", r"\,"): r"\,",
    (r"\,", r"\quad"): r"\quad",
    (r"\quad", r"\,"): r"\quad",
}
_AS_IN_CODE = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "=", "=>": r"\implies", r"\le>": r"\iff", "->": r"\to"}
_THOUSANDS = re.compile(r"(?<![\d.^_])[1-9]\d{0,2}(?:\{,\}\d{3}|,000)+(?!\d)")
_DECIMAL_COMMA = re.compile(r"(?<=\d)\{,\}(?=\d)")
_LONGEST_BRACKET, _WIDE = 100, 3
_FONTS = {
    r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\it": r"\mathit", r"\sf": r"\mathsf",
    r"\tt": r"\mathtt", r"\boldmath": r"\boldsymbol",
}  # fmt: skip
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_DEFINING = {"def", "def.", "df", "defn", "déf", r"\Delta", r"\triangle", r"\vartriangle", r"\bigtriangleup"}
_UPRIGHT = {"{", "}", r"\mathrm", r"\mathsf", r"\operatorname", r"\,"}
_UNICODE = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "→": r"\to", "⇒": r"\implies", "⟹": r"\implies", "⇔": r"\iff",
    "∈": r"\in", "∞": r"\infty", "−": "-", "–": "-", "×": r"\times", "·": r"\cdot", "⋅": r"\cdot", "∑": r"\sum",
    "∏": r"\prod", "∫": r"\int", "∂": r"\partial", "∇": r"\nabla", "≈": r"\approx", "∀": r"\forall", "∃": r"\exists",
    "‖": r"\|", "⟨": r"\langle", "⟩": r"\rangle", "…": r"\dots", "⊤": r"\top", "±": r"\pm", "≔": r"\coloneqq",
    "’": "'", "′": "'", "ℓ": r"\ell", "λ": r"\lambda", "Λ": r"\Lambda", "µ": r"\mu", "ϵ": r"\epsilon", "ϕ": r"\phi",
    "ε": r"\varepsilon", "φ": r"\varphi", "∼": r"\sim", "∝": r"\propto", "≡": r"\equiv",
}  # fmt: skip


def respelt(tokens: Sequence[TexToken]) -> list[TexToken]:
    """The tokens of a formula in the core vocabulary. Braces that do not match stay as they are."""
    groups: list[list[TexToken]] = [[]]
    for token in _with_wide_spaces(_with_whole_numbers(tokens)):
        if token.kind != "symbol":
            groups[-1].append(token)
        elif token.text in ("{", r"\left"):
            groups.append([token])
        elif token.text == r"\right" and len(groups) > 1 and groups[-1][0].text == r"\left":
            fenced = groups.pop()
            groups[-1] += [*fenced[:2], *_with_switches_applied(fenced[2:]), token]
        elif token.text == "}" and len(groups) > 1 and groups[-1][0].text == "{":
            opening, *inside = groups.pop()
            _add_group(groups[-1], [opening, *_with_switches_applied(inside), token])
        elif _script(token):
            _add_script(groups[-1], token)
        else:
            _add(groups[-1], token if token.text.isascii() else token._replace(text=_from_unicode(token.text)))
    return _with_switches_applied([token for group in groups for token in group])


def _with_whole_numbers(tokens: Sequence[TexToken]) -> list[TexToken]:
    """`10{,}000` without its comma, and `0{,}5` with a point."""
    typed = "".join(token.text if len(token.text) == 1 else " " for token in tokens)
    texts = {k: "" for found in _THOUSANDS.finditer(typed) for k in range(*found.span()) if not typed[k].isdigit()}
    for found in _DECIMAL_COMMA.finditer(typed):
        texts = dict(enumerate(("", ".", ""), found.start())) | texts
    return [
        token._replace(text=texts[k]) if k in texts else token for k, token in enumerate(tokens) if texts.get(k) != ""
    ]


def _with_wide_spaces(tokens: list[TexToken]) -> Iterator[TexToken]:
    """Several narrow spaces in a row set things apart, as one wide space does."""
    for is_space, run in groupby(tokens, lambda token: token.text == r"\,"):
        found = list(run)
        yield from [found[0]._replace(text=r"\quad")] if is_space and len(found) >= _WIDE else found


def _script(token: TexToken) -> str:
    """`^` for a raised character such as ², and `_` for a lowered one."""
    kind = unicodedata.decomposition(token.text).partition(" ")[0] if len(token.text) == 1 else ""
    return {"<super>": "^", "<sub>": "_"}.get(kind, "")


def _add_script(tokens: list[TexToken], token: TexToken) -> None:
    """Characters of one script, as in x⁻¹, share a pair of braces. The closing one is marked with the last of them."""
    mark, plain = _script(token), _from_unicode(unicodedata.normalize("NFKC", token.text))
    if tokens and tokens[-1].text == "}" and _script(token._replace(text=tokens[-1].macro)) == mark:
        tokens.pop()
    else:
        tokens += [token._replace(text=mark), token._replace(text="{")]
    tokens += [token._replace(text=plain), token._replace(text="}", macro=token.text)]


def _from_unicode(text: str) -> str:
    if text in _UNICODE or len(text) > 1:
        return _UNICODE.get(text, text)
    match unicodedata.name(text, "").split():
        case ["GREEK", case, "LETTER", letter]:
            return "\\" + (letter.lower() if case == "SMALL" else letter.title())
    return text


def _as_in_code(tokens: list[TexToken], token: TexToken) -> str:
    """The sign that a token makes with the last one, if they touch. `n!=6` has a factorial, `<x,y>=0` a bracket."""
    sign = _AS_IN_CODE.get(tokens[-1].text + token.text, "") if tokens else ""
    if not sign or tokens[-1].place.end != token.place.start:
        return ""
    if sign == r"\ne":
        return sign if len(tokens) > 1 and tokens[-2].place.end < tokens[-1].place.start else ""
    marks = "".join(each.text for each in tokens[-_LONGEST_BRACKET:-1] if each.text in ("<", ",", ">", "="))
    return "" if ">" in (tokens[-1].text, token.text) and marks.endswith("<,") else sign


def _add(tokens: list[TexToken], token: TexToken) -> None:
    if sign := _as_in_code(tokens, token):
        token = TexToken(sign, span([tokens.pop(), token]), "symbol", token.macro)
    tokens.append(token)
    for size in (2, 3):
        if run := _RUNS.get(tuple(t.text for t in tokens[-size:])):
            tokens[-size:] = [TexToken(run, span(tokens[-size:]), "symbol", token.macro)]
            return


def _add_group(tokens: list[TexToken], group: list[TexToken]) -> None:
    inside = group[1:-1]
    if tokens and tokens[-1].text == r"\mathop":
        operator = tokens.pop()
        letters = [t for t in inside if t.text not in _UPRIGHT]
        if len(spell(letters)) > 1 and spell(letters).isalpha():
            tokens += [operator._replace(text=r"\operatorname"), group[0], *letters, group[-1]]
        else:
            tokens += inside
    elif spell(inside) == "=" and tokens and tokens[-1].text == r"\hat":
        tokens[-1] = inside[0]._replace(text=r"\coloneqq")
    elif spell(inside) == "=" and (start := _defining_mark(tokens)) is not None:
        tokens[start:] = [inside[0]._replace(text=r"\coloneqq")]
    else:
        tokens += group


def _defining_mark(tokens: list[TexToken]) -> int | None:
    r"""Where `\overset{def}` starts, if the tokens end with that."""
    for start in range(len(tokens) - 1, max(len(tokens) - 16, -1), -1):
        if tokens[start].text == r"\overset":
            mark = spell(t for t in tokens[start + 1 :] if t.text not in _UPRIGHT and t.text not in _FONTS)
            return start if mark in _DEFINING or mark.lower() in _DEFINING else None
    return None


def _with_switches_applied(tokens: list[TexToken]) -> list[TexToken]:
    r"""Give `\over` and `\bf` the arguments on which they act. Those of inner groups have theirs already."""
    if not any(token.text in _FONTS or token.text in _INFIX for token in tokens):
        return tokens
    return [token for stretch in _stretches(tokens) for token in _applied(stretch)]


def _stretches(tokens: list[TexToken]) -> Iterator[list[TexToken]]:
    """The cells of an alignment and the marks between them. A switch lasts to the end of its cell."""
    start = depth = 0
    for index, token in enumerate(tokens):
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if not depth and (token.text in ("&", "\\\\") or token.text.startswith((r"\begin{", r"\end{"))):
            yield from (tokens[start:index], [token])
            start = index + 1
    yield tokens[start:]


def _applied(tokens: list[TexToken]) -> list[TexToken]:
    for table in (_INFIX, _FONTS):
        for index, token in enumerate(tokens):
            if token.text in table:
                command, opening, closing = (token._replace(text=text) for text in (table[token.text], "{", "}"))
                before, after = _applied(tokens[:index]), [opening, *_applied(tokens[index + 1 :]), closing]
                return [*before, command, *after] if table is _FONTS else [command, opening, *before, closing, *after]
    return tokens
