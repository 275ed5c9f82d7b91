"""The line that quotes a theorem at some values, under its name."""

from mfproofs.kernel.rules.theorems import Instance
from mfproofs.teaching.lines import Reason
from mfproofs.theories.library import Theorem, entries


def naming(instance: Instance) -> Reason:
    """A lemma goes by that word, an axiom by its source, and any other theorem by its key."""
    theorem = instance.theorem
    if theorem.kind == "lemma":
        return ("the lemma",)
    return (_title(theorem),)


def _title(theorem: Theorem) -> str:
    subject, _, key = theorem.name.partition(".")
    source: str = entries(subject)[key].get("source", "")
    return (
        "Stirling's series"
        if key.endswith(".stirling")
        else source.partition(". ")[0] or key.replace("_", " ").replace(".", ": ")
    )
