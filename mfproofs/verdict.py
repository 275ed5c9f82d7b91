"""What can be said of a claim."""

from enum import StrEnum


class Verdict(StrEnum):
    """From strongest to weakest. `supported` and `contradicted` come only from experiments."""

    PROVED = "proved"
    SUPPORTED = "supported"
    UNDECIDED = "undecided"
    CONTRADICTED = "contradicted"
    REFUTED = "refuted"
