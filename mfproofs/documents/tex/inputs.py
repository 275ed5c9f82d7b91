"""Other files: inputs, the author's own packages and classes, and the definitions that stand in for public packages."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mfproofs.documents.model import TexToken
from mfproofs.documents.tex.expander import MacroExpander, primitive
from mfproofs.documents.tex.lexer import SPACE, Lexer, TexFile, is_command, spell, words
from mfproofs.documents.tex.stream import Frame
from mfproofs.errors import ClaimError

MAX_BYTES = 20_000_000
"""The size of one file. Notebooks hold their pictures."""

MAX_CHARACTERS = 5_000_000
"""The text of a document, counting a file again each time that it is read."""

MAX_OPEN_FILES = 30

_PACKAGES = Path(__file__).parent / "packages"


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ClaimError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ClaimError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text[:100]:
        raise ClaimError(f"cannot read {path}: it is not text in UTF-8. If it is in UTF-16, save it again as UTF-8")
    return text


def open_source(tex: MacroExpander, source: TexFile, tokens: Iterator[TexToken] | None = None) -> None:
    """Go on reading in a file: as TeX, unless its tokens are given."""
    tex.size += max(len(source.text), 1000)
    if tex.size > MAX_CHARACTERS:
        raise ClaimError(f"the document has more than {MAX_CHARACTERS:,} characters; check its parts one by one")
    tex.sources[source.name] = source
    tex.frames.append(Frame(source.name, tokens or Lexer(source, tex.hints)))


@cache
def _built_in() -> dict[str, tuple[TexToken, ...]]:
    return {path.stem: tuple(Lexer(TexFile(path.name, read_text(path)), [])) for path in _PACKAGES.glob("*.sty")}


def use_built_in(tex: MacroExpander, package: str) -> None:
    tex.expanded(_built_in()[package])


def _find(tex: MacroExpander, *names: str) -> Path | None:
    """A file, looked for beside the main one, beside those that are being read, and then further up."""
    if tex.folder is None:
        return None
    callers = [Path(frame.name).parent for frame in reversed(tex.frames) if frame.name]
    folders = [tex.folder, *callers, *tex.folder.absolute().parents[:3]]
    return next((folder / name for folder in folders for name in names if os.path.isfile(folder / name)), None)


def _open(tex: MacroExpander, path: Path, token: TexToken) -> None:
    name = os.path.relpath(path)
    if any(frame.name == name for frame in tex.frames) or len(tex.frames) > MAX_OPEN_FILES:
        tex.notice(f"{name} is already being read, so it is not read again", token)
        return
    try:
        text = read_text(path)
    except ClaimError as error:
        tex.notice(str(error), token)
    else:
        open_source(tex, TexFile(name, text))


def _input(tex: MacroExpander, name: str, token: TexToken) -> None:
    name = name.strip('"')
    if path := _find(tex, f"{name}.tex", name):
        # Pictures are written in TeX too, and can be huge.
        if path.suffix not in (".pgf", ".tikz", ".pdf_tex", ".bbl"):
            _open(tex, path, token)
    else:
        tex.notice(f"cannot find {name}, so what it holds is not read", token)


@primitive(r"\input \include \subfile \subfileinclude \includestandalone")
def _input_file(tex: MacroExpander, token: TexToken) -> None:
    if tex.sees("{"):
        _input(tex, tex.name(), token)
        return
    letters = []
    while (letter := tex.peek()) and letter.text not in (SPACE, "}") and not is_command(letter):
        letters += tex.group()
    _input(tex, spell(letters), token)


@primitive(r"\import \subimport \inputfrom \subinputfrom \includefrom \subincludefrom")
def _import(tex: MacroExpander, token: TexToken) -> None:
    tex.accept("*")
    _input(tex, os.path.join(tex.name(), tex.name()), token)


@primitive(r"\IfFileExists")
def _if_file_exists(tex: MacroExpander, token: TexToken) -> None:
    name, yes, no = tex.name(), tex.argument(), tex.argument()
    tex.push(yes if _find(tex, name, f"{name}.tex") else no)


@primitive(r"\usepackage \RequirePackage \documentclass \LoadClass \LoadClassWithOptions")
def _usepackage(tex: MacroExpander, token: TexToken) -> TexToken | None:
    tex.optional()
    name, _, others = (part.strip() for part in tex.name().partition(","))
    if others:
        tex.push(tex.made(token, token.text, "{", *others, "}"))
    if name not in tex.packages:
        tex.packages.add(name)
        if name in _built_in():
            use_built_in(tex, name)
        elif name not in PUBLIC and (path := _find(tex, name + (".cls" if "lass" in token.text else ".sty"))):
            _open(tex, path, token)
    return token if token.text == r"\documentclass" else None


PUBLIC = words("""
    amsmath amssymb amsthm mathtools bm nicefrac natbib hyperref cleveref xcolor fancyhdr url etoolbox xparse xargs
    algorithm algorithmic algorithm2e algorithmicx algpseudocode caption subfigure subfig eso-pic lineno enumitem
""")
"""Authors ship copies of these. What they mean is built in, and what they do is beyond this reader."""


@primitive(r"\endinput")
def _endinput(tex: MacroExpander, token: TexToken) -> None:
    tex.frames[-1].rest = iter(())


@primitive(r"\ExplSyntaxOn")
def _expl_syntax(tex: MacroExpander, token: TexToken) -> None:
    while (skipped := tex.take()) and skipped.text != r"\ExplSyntaxOff":
        pass
