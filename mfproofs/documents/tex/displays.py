"""Mathematics, from its opening sign to its closing one, cut into rows and cells."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mfproofs.documents.formulas.symbols import COMPARISONS
from mfproofs.documents.model import FormulaRow, TexFormula, TexToken
from mfproofs.documents.tex.environments import ALIGNMENTS, DISPLAYS
from mfproofs.documents.tex.expander import MacroExpander
from mfproofs.documents.tex.lexer import PARAGRAPH, SPACE, spell
from mfproofs.documents.tex.spelling import respelt
from mfproofs.documents.tex.stream import DEPTH
from mfproofs.errors import ClaimError

MAX_FORMULA = 8000
"""The tokens of one formula. A full page of mathematics has about 2000."""

MAX_SYMBOLS, MAX_RELATIONS = 500_000, 20_000
"""The tokens of all the formulas, and the relation signs of the displays. A long paper has 40,000 and 300."""

CLOSERS = {"$": "$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_LABEL, _TAG = r"\label{", r"\tag{"
_WITH_COLUMNS = {"array", "alignat", "xalignat", "alignedat", "IEEEeqnarray", "IEEEeqnarraybox", "empheq", "subarray"}
_SAME_ENVIRONMENT = {"dcases": "cases", "smallmatrix": "matrix", "psmallmatrix": "pmatrix", "bsmallmatrix": "bmatrix"}
_ONE_NUMBER = {"", "displaymath", "equation", "multline", "dmath"}


def environment_of(token: TexToken) -> str:
    r"""The name in a token `\begin{name}` or `\end{name}`, without a star."""
    return token.text.partition("{")[2][:-1].rstrip("*") if token.text.startswith((r"\begin{", r"\end{")) else ""


def opens_mathematics(token: TexToken) -> bool:
    name = environment_of(token) if token.text.startswith(r"\begin{") else ""
    return token.text in CLOSERS or name in DISPLAYS or name in ALIGNMENTS


def read_mathematics(tex: MacroExpander, opener: TexToken) -> Iterator[TexFormula | list[TexToken]]:
    r"""The formula that a token opens. Each `\intertext` cuts it, and its tokens come between the parts."""
    name = environment_of(opener)
    doubled = opener.text == "$" and (after := tex.peek()) is not None and after.text == "$" and bool(tex.take())
    display = doubled or (opener.text not in ("$", r"\(") and name != "math")
    closer = CLOSERS.get(opener.text) or opener.text.replace("begin", "end", 1)
    _skip_columns(tex, name)
    continues, last = False, None
    while not continues or (last and last.text == r"\intertext"):
        if continues:
            yield tex.argument()
        tokens, last = _collect(tex, closer)
        if doubled and last and last.text == "$":
            tex.accept("$")
        if rows := cut_into_rows(_within_limits(tex, tokens, opener, display), name in _ONE_NUMBER):
            yield TexFormula(rows, tex.extent(tokens[0] if continues else opener), display, name, continues)
        continues = True


def read_bare(tex: MacroExpander, tokens: list[TexToken]) -> tuple[TexToken, ...]:
    """Tokens read as mathematics, whether or not they stand between dollar signs."""
    with tex.only([token for token in tokens if token.text not in ("$", r"\(", r"\)")]):
        return tuple(token for row in cut_into_rows(_collect(tex, "")[0], True) for token in row.tokens)


def _within_limits(tex: MacroExpander, tokens: list[TexToken], opener: TexToken, display: bool) -> list[TexToken]:
    tex.symbols += len(tokens)
    tex.relations += display and sum(token.text in COMPARISONS for token in tokens)
    if tex.symbols > MAX_SYMBOLS or tex.relations > MAX_RELATIONS:
        most = f"{MAX_SYMBOLS:,} symbols" if tex.symbols > MAX_SYMBOLS else f"{MAX_RELATIONS:,} displayed relations"
        raise ClaimError(f"{opener.place}: the formulas up to here have more than {most}; check the parts one by one")
    if len(tokens) <= MAX_FORMULA:
        return tokens
    tex.notice(f"this formula has more than {MAX_FORMULA} symbols, so it is not read", opener)
    return []


def _skip_columns(tex: MacroExpander, name: str) -> None:
    if name in _WITH_COLUMNS or name in ALIGNMENTS or name.endswith("matrix") or name == "dmath":
        opening = tex.peek()
        position = tex.optional()
        if opening and position and name not in ("empheq", "dmath") and spell(position) not in tuple("tbclr"):
            tex.push([opening._replace(text="["), *position, position[-1]._replace(text="]")])
    if name in _WITH_COLUMNS:
        tex.argument()


def _collect(tex: MacroExpander, closer: str) -> tuple[list[TexToken], TexToken | None]:
    """The tokens before the closer, and what ended them. If the closer is missing, the paragraph ends them."""
    tokens: list[TexToken] = []
    outside, tex.math = tex.math, True
    environments, depth = len(tex.environments), 0
    while token := tex.next():
        text = token.text if token.kind == "symbol" else ""
        depth += DEPTH.get(text, 0)
        if text and text in (closer, r"\intertext") and (text != "$" or depth <= 0):
            break
        if len(tex.environments) < environments - 1 or (text == PARAGRAPH and not closer.startswith(r"\end")):
            tex.push([token] if text == PARAGRAPH else [])
            break
        if token.kind != "symbol":
            tokens.append(token)
        elif text == r"\text":
            inside = _text(tex)
            is_script = len(inside) > 1 and tokens and tokens[-1].text in ("_", "^")
            tokens += (
                [token._replace(text="{"), *inside, inside[-1]._replace(text="}", kind="symbol")]
                if is_script
                else inside
            )
        elif text in (r"\label", r"\tag"):
            tokens += _mark(tex, token)
        elif text == r"\footnote":
            tex.optional()
            tex.argument()
        elif name := environment_of(token):
            tokens += _inner_environment(tex, token, name)
        elif text not in (SPACE, PARAGRAPH, "$", r"\qed"):
            tokens.append(token)
    tex.math = outside
    return tokens, token


def _inner_environment(tex: MacroExpander, token: TexToken, name: str) -> list[TexToken]:
    side = token.text.partition("{")[0]
    if side == r"\begin":
        _skip_columns(tex, name)
    # Markdown puts whole displays between dollar signs.
    name = "aligned" if name in DISPLAYS else _SAME_ENVIRONMENT.get(name, name)
    return [token._replace(text=f"{side}{{{name}}}")]


def _mark(tex: MacroExpander, token: TexToken) -> list[TexToken]:
    """A label or a tag, as one token. A tag that gives a reason keeps its words and references."""
    tex.accept("*")
    tex.optional()
    if token.text == r"\label":
        return [token._replace(text=_LABEL + tex.name())]
    inside = _text(tex)
    if len(inside) == 1 and inside[0].kind == "text" and SPACE not in inside[0].text:
        return [token._replace(text=_TAG + inside[0].text)]
    if not any(part.kind != "symbol" for part in inside):
        return [token._replace(text=_TAG + spell(inside))]
    return [token._replace(text=r"\quad"), *inside]


def _text(tex: MacroExpander) -> list[TexToken]:
    r"""The words and the mathematics in the argument of `\text`."""
    tokens: list[TexToken] = []
    words: list[TexToken] = []

    def end_words() -> None:
        if text := " ".join(spell(words).split()):
            first, last = words[0].place, words[-1].place
            place = first._replace(end=max(first.end, last.end)) if first.file == last.file else first
            tokens.append(TexToken(text, place, "text", words[0].macro))
        words.clear()

    bold = False
    with tex.only(tex.argument()):
        outside, tex.math = tex.math, False
        while token := tex.next():
            bold |= token.text in (r"\bf", r"\boldmath")
            if token.kind != "symbol" or token.text in CLOSERS:
                end_words()
                inner = _collect(tex, CLOSERS[token.text])[0] if token.kind == "symbol" else [token]
                tokens += _emboldened(inner) if bold and token.kind == "symbol" else inner
            elif piece := as_words(token):
                words.append(token._replace(text=piece))
        tex.math = outside
    end_words()
    if bold and len(tokens) == 1 and len(tokens[0].text) == 1:
        return _emboldened([tokens[0]._replace(kind="symbol")])
    return tokens


def _emboldened(tokens: list[TexToken]) -> list[TexToken]:
    if not tokens:
        return []
    return [*(tokens[0]._replace(text=text) for text in (r"\boldsymbol", "{")), *tokens, tokens[-1]._replace(text="}")]


_WORDS = {
    PARAGRAPH: "\n", "\\\\": " ", r"\,": " ", r"\quad": " ", "&": " ", "{": "", "}": "", r"\dots": "...",
    r"\%": "%", r"\&": "&", r"\_": "_", r"\#": "#", r"\$": "$", r"\{": "{", r"\}": "}",
}  # fmt: skip


def as_words(token: TexToken) -> str:
    """What a token prints outside mathematics. Most commands print nothing."""
    return _WORDS.get(token.text, "" if token.text[0] == "\\" else token.text)


@dataclass
class _RowDraft:
    cells: list[list[TexToken]] = field(default_factory=lambda: [[]])
    labels: list[str] = field(default_factory=list)
    number: str = ""


def cut_into_rows(tokens: list[TexToken], one_number: bool) -> tuple[FormulaRow, ...]:
    """The rows that hold something. With `one_number`, a label belongs to all of them."""
    drafts = [_RowDraft()]
    depth = fences = 0
    opened: list[bool] = []
    tokens = respelt(tokens)
    whole = _is_one_array(tokens)
    for token in tokens:
        text, row = token.text if token.kind == "symbol" else "", drafts[-1]
        depth += DEPTH.get(text, 0)
        fences += {r"\left": 1, r"\right": -1}.get(text, 0)
        outermost = depth <= 0 and all(opened)
        if text.startswith(r"\begin{"):
            name = environment_of(token)
            opened.append(outermost and fences <= 0 and (name in ALIGNMENTS or (whole and not opened)))
            if opened[-1]:
                continue
        elif text.startswith(r"\end{") and opened and opened.pop():
            continue
        if text.startswith(_LABEL):
            row.labels.append(text.removeprefix(_LABEL))
        elif text.startswith(_TAG):
            row.number = text.removeprefix(_TAG)
        elif outermost and text == "\\\\":
            drafts.append(_RowDraft())
        elif outermost and text == "&":
            row.cells.append([])
        else:
            row.cells[-1].append(token)
    rows = [FormulaRow(tuple(map(tuple, row.cells)), tuple(row.labels), row.number) for row in drafts if any(row.cells)]
    if one_number:
        labels = tuple(label for row in drafts for label in row.labels)
        return tuple(replace(row, labels=labels) for row in rows)
    return tuple(rows)


def _is_one_array(tokens: list[TexToken]) -> bool:
    """Whether the whole formula is an `array`, or a system in `cases`, which serves as an alignment."""
    texts = [t.text for t in tokens if not t.text.startswith((_LABEL, _TAG)) and t.text not in (".", ",", r"\,")]
    return any(texts[:1] + texts[-1:] == [rf"\begin{{{name}}}", rf"\end{{{name}}}"] for name in ("array", "cases"))
