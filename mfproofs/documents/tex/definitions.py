"""The commands that define commands and environments: TeX's, LaTeX's, and those of xparse, xargs and mathtools."""

from collections.abc import Sequence

from mfproofs.documents.model import TexToken
from mfproofs.documents.tex.expander import MacroExpander, primitive
from mfproofs.documents.tex.lexer import SPACE, is_command, spell
from mfproofs.documents.tex.macros import Macro, MacroParameter, optional, read_signature


def _defined_name(tex: MacroExpander) -> str:
    tex.accept("*")
    return spell(tex.argument()).strip("{}")


def _define(tex: MacroExpander, definer: TexToken, name: str, macro: Macro) -> None:
    if not (definer.text.lower().startswith(r"\provide") and name in tex.meanings):
        tex.define(name, macro)


def _counted_parameters(tex: MacroExpander) -> list[MacroParameter]:
    count = spell(tex.optional() or [])
    return [MacroParameter()] * (int(count) if count in tuple("123456789") else 0)


def _latex_parameters(tex: MacroExpander) -> list[MacroParameter]:
    parameters = _counted_parameters(tex)
    if parameters and (default := tex.optional()) is not None:
        parameters[0] = optional(default)
    return parameters


def _xargs_parameters(tex: MacroExpander) -> list[MacroParameter]:
    """Parameters such as `[3][1=a, 3=b]`, of which the first and the third are optional."""
    parameters = _counted_parameters(tex)
    numbers = {str(index + 1): index for index in range(len(parameters))}
    defaults = tex.optional() or []
    with tex.only([*defaults, *(token._replace(text=",") for token in defaults[-1:])]):
        while (entry := tex.until([","])) is not None:
            with tex.only(entry):
                if (number := spell(tex.until(["="]) or tex.group())) in numbers:
                    parameters[numbers[number]] = optional(list(iter(tex.take, None)))
    return parameters


def _xparse_parameters(tex: MacroExpander) -> list[MacroParameter]:
    with tex.only(tex.argument()):
        return read_signature(tex)


def _parameters(tex: MacroExpander, definer: TexToken) -> list[MacroParameter]:
    if "Document" in definer.text:
        return _xparse_parameters(tex)
    return _xargs_parameters(tex) if definer.text.endswith("x") else _latex_parameters(tex)


@primitive(r"""
    \newcommand \renewcommand \providecommand \DeclareRobustCommand \newrobustcmd \renewrobustcmd
    \newcommandx \renewcommandx \providecommandx \NewDocumentCommand \RenewDocumentCommand \ProvideDocumentCommand
    \DeclareDocumentCommand \NewExpandableDocumentCommand \DeclareExpandableDocumentCommand
""")
def _newcommand(tex: MacroExpander, token: TexToken) -> None:
    name, parameters = _defined_name(tex), _parameters(tex, token)
    _define(tex, token, name, Macro.of(tex.argument(), parameters))


@primitive(r"""
    \newenvironment \renewenvironment \provideenvironment \newenvironmentx
    \NewDocumentEnvironment \RenewDocumentEnvironment \DeclareDocumentEnvironment
""")
def _newenvironment(tex: MacroExpander, token: TexToken) -> None:
    tex.accept("*")
    name, parameters = tex.name(), _parameters(tex, token)
    _define(tex, token, rf"\begin{{{name}}}", Macro.of(tex.argument(), parameters))
    _define(tex, token, rf"\end{{{name}}}", Macro.of(tex.argument(), parameters))


@primitive(r"\NewEnviron \RenewEnviron")
def _new_environ(tex: MacroExpander, token: TexToken) -> None:
    r"""An environment whose code holds its contents as `\BODY`. If that is nowhere, the contents are hidden."""
    name, parameters = tex.name(), _latex_parameters(tex)
    code = Macro.of(tex.argument(), parameters).body
    if r"\BODY" in code:
        body = code.index(r"\BODY")
        before, after = ([item for item in half if item != r"\BODY"] for half in (code[:body], code[body:]))
        if before.count("{") != before.count("}"):
            before, after = [], []
    else:
        before, after = [r"\@hidecontents"], []
    tex.define(rf"\begin{{{name}}}", Macro(tuple(before), tuple(parameters)))
    tex.define(rf"\end{{{name}}}", Macro(tuple(after), tuple(parameters)))


@primitive(r"\def \gdef \edef \xdef")
def _def(tex: MacroExpander, token: TexToken) -> None:
    globally = tex.globally or token.text in (r"\gdef", r"\xdef")
    name = spell(tex.group())
    marks: list[list[str]] = [[]]
    while (mark := tex.peek()) and mark.text not in ("{", "}"):
        tex.take()
        if mark.text != "#":
            marks[-1].append(mark.text)
        elif not tex.sees("{"):
            tex.take()
            marks.append([])
    parameters = [
        MacroParameter("until", tuple(delimiter)) if delimiter else MacroParameter() for delimiter in marks[1:]
    ]
    body = tex.argument()
    if token.text in (r"\edef", r"\xdef"):
        body = _with_macros_expanded(tex, body)
    tex.globally = globally
    tex.define(name, Macro.of(body, parameters, marks[0]))


def _with_macros_expanded(tex: MacroExpander, tokens: Sequence[TexToken]) -> list[TexToken]:
    """The tokens with each macro that takes no arguments put in. Nothing is run, so nothing else can change."""
    done = []
    with tex.only(tokens):
        while token := tex.take():
            meaning = tex.meanings.get(token.text)
            if token.text == r"\noexpand":
                done += tex.group()
            elif not isinstance(meaning, Macro) or meaning.parameters:
                done.append(token)
            elif final := tex.expand(token):
                done.append(final)
    return done


@primitive(r"\let")
def _let(tex: MacroExpander, token: TexToken) -> None:
    name = spell(tex.group())
    tex.accept("=")
    tex.skip_spaces()
    if other := tex.take():
        copy(tex, name, other)


def copy(tex: MacroExpander, name: str, other: TexToken) -> None:
    if other.text in (r"\relax", r"\undefined", r"\@undefined"):
        tex.define(name, None)
    elif is_command(other):
        meaning = tex.meanings.get(other.text, other.text)
        # A primitive may look at its own name, so it is called by that name.
        tex.define(name, Macro((other.text,)) if callable(meaning) and other.text[:3] != r"\if" else meaning)
    else:
        tex.define(name, Macro((other.text,)))


@primitive(r"\global")
def _global(tex: MacroExpander, token: TexToken) -> None:
    tex.globally = any(tex.sees(definer) for definer in (r"\def", r"\edef", r"\let", r"\long"))


@primitive(r"\DeclarePairedDelimiter \DeclarePairedDelimiterX \DeclarePairedDelimiterXPP")
def _paired_delimiter(tex: MacroExpander, token: TexToken) -> None:
    name = _defined_name(tex)
    has_body, has_ends = "X" in token.text, token.text.endswith("PP")
    parameters = _counted_parameters(tex) if has_body else [MacroParameter()]

    def code(given: bool = True) -> tuple[str | int, ...]:
        return Macro.of(tex.argument(), parameters).body if given else ()

    before, left, right, after = code(has_ends), code(), code(), code(has_ends)
    inside = code() if has_body else (0,)
    left, right = (tuple(item for item in side if item != SPACE) or (".",) for side in (left, right))
    body = (*before, r"\left", *left, *inside, r"\right", *right, *after)
    # A star and a size come before the author's own arguments.
    shifted = tuple(item + 2 if isinstance(item, int) else item for item in body)
    tex.define(name, Macro(shifted, (MacroParameter("flag", ("*",)), optional(None), *parameters)))


@primitive(r"\newtheorem \spnewtheorem \newmdtheoremenv \newshadetheorem")
def _newtheorem(tex: MacroExpander, token: TexToken) -> None:
    tex.accept("*")
    tex.optional()
    name = tex.name()
    tex.optional()
    heading = tex.expanded(tex.argument())
    tex.optional()
    tex.theorems[name] = spell(t for t in heading if t.text.isalpha() or t.text == SPACE).lower() or name


@primitive(r"\declaretheorem")
def _declaretheorem(tex: MacroExpander, token: TexToken) -> None:
    before, name, after = tex.optional(), tex.name(), tex.optional()
    options = (option.partition("=") for option in spell(before or after or []).split(","))
    headings = [value.strip("{} ") for key, _, value in options if key.strip() in ("name", "title", "heading")]
    tex.theorems[name] = (headings[0] if headings else name).lower()


@primitive(r"\csname")
def _csname(tex: MacroExpander, token: TexToken) -> None:
    tex.push(tex.made(token, command_name(tex)))


def command_name(tex: MacroExpander) -> str:
    return "\\" + spell(tex.expanded(tex.until([r"\endcsname"]) or []))


@primitive(r"\expandafter")
def _expandafter(tex: MacroExpander, token: TexToken) -> None:
    first, second = tex.take(), tex.take()
    if second and (final := tex.expand(second) if is_command(second) else second):
        tex.push([final])
    if first:
        tex.push([first])


@primitive(r"\@for \@tfor \forcsvlist")
def _for(tex: MacroExpander, token: TexToken) -> None:
    """The loops with which authors define a macro for each letter."""
    if token.text == r"\forcsvlist":
        variable, handler, items = [], tex.argument(), tex.argument()
    else:
        variable = tex.group()
        tex.until([":", "="])
        items, handler = _with_macros_expanded(tex, tex.until([r"\do"]) or []), tex.argument()
    opening, closing = tex.made(token, "{", "}")
    with tex.only(items if token.text == r"\@tfor" else [*items, *tex.made(token, ",")]):
        values = list(iter(tex.group, [])) if token.text == r"\@tfor" else list(iter(lambda: tex.until([","]), None))
    for value in reversed(values):
        item = [opening, *(t for t in value or [] if t.text != SPACE), closing]
        tex.push([*tex.made(token, r"\def"), *variable, *item, *handler] if variable else [*handler, *item])
        tex.check_size(token)
