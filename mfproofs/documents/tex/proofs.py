r"""Which parts of a document are proofs, and of which theorems. Many authors type **Proof.** and no environment."""

import re
from dataclasses import replace

from mfproofs.documents.model import Block, CrossReference, Part, Prose, TexFormula

_PROOF_OF = re.compile(
    r"\W*(?:\w+\W+){0,3}?proofs? (?:sketch )?(?:of|for)\b|\W*of\b"
    r"|\s*[(\[]\s*(?:theorem|lemma|proposition|corollary)\W*$",
    re.IGNORECASE,
)
_TYPED_HEADING = re.compile(r"(?:\A|\n) ?Proof(?: ?[.:]| of\b| sketch\b| ?\Z)")
_TOMBSTONES = {r"\square", r"\blacksquare", r"\Box"}
_NOT_PROVED = {"definition", "assumption", "remark", "notation", "condition"}


def needs_proof(scope: Block) -> bool:
    return scope.kind == "theorem" and scope.name not in _NOT_PROVED


def find_proofs(root: Block) -> None:
    r"""Make a scope of each typed proof. Point proofs, and sections "Proof of Lemma \ref{a}", at what they name."""
    for scope in [root, *_scopes(root)]:
        if scope.kind in ("document", "section"):
            scope.parts = _with_typed_proofs(scope.parts)
    scopes = _scopes(root)
    theorems = {label: scope for scope in scopes if scope.kind == "theorem" for label in scope.labels}

    def named(parts: list[Part]) -> Block | None:
        keys = (key for part in parts if isinstance(part, CrossReference) for key in part.keys)
        return next((theorems[key] for key in keys if key in theorems), None)

    for scope in scopes:
        if scope.kind == "section" and _starts(_PROOF_OF, scope.title):
            scope.proves = named(scope.title)
            for part in scope.parts:
                if isinstance(part, Block) and part.kind == "proof":
                    part.proves = part.proves or scope.proves
        elif scope.kind == "proof":
            opening = scope.parts[:2] if _starts(_PROOF_OF, scope.parts) else []
            scope.proves = named(scope.title) or named(opening) or scope.proves


def _scopes(root: Block) -> list[Block]:
    return [part for part in root.walk() if isinstance(part, Block)]


def _starts(pattern: re.Pattern[str], parts: list[Part]) -> bool:
    return bool(parts) and isinstance(parts[0], Prose) and bool(pattern.match(parts[0].text))


def _with_typed_proofs(parts: list[Part]) -> list[Part]:
    """A typed proof runs to its tombstone, or else to the next theorem, proof or section."""
    grouped: list[Part] = []
    theorem = proof = None
    for previous, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Block) and part.kind in ("theorem", "proof", "section"):
            if part.name == "paragraph" and _starts(_TYPED_HEADING, part.title):
                part.kind, part.name, part.proves = "proof", "proof", theorem
            theorem, proof = part if needs_proof(part) else None, None
        elif isinstance(part, Prose) and (start := _heading_start(part, previous)) is not None:
            if before := part.text[:start]:
                (proof.parts if proof else grouped).append(replace(part, text=before + "\n"))
            proof, theorem = Block("proof", "proof", part.place, proves=theorem), None
            grouped.append(proof)
            part = replace(part, text=part.text[start:].lstrip())
        (proof.parts if proof else grouped).append(part)
        if isinstance(part, TexFormula) and {token.text for token in part.tokens} & _TOMBSTONES:
            proof = None
    return grouped


def _heading_start(prose: Prose, previous: Part | None) -> int | None:
    """Where a paragraph starts with the word Proof."""
    heading = _TYPED_HEADING.search(prose.text)
    in_a_sentence = isinstance(previous, TexFormula | CrossReference) and not (heading and heading[0][0] == "\n")
    return heading.start() if heading and not in_a_sentence else None
