"""The exceptions that cross layers."""


class ClaimError(ValueError):
    """Bad input of any kind. The message names the cause and, where there is one, the mend."""


class Unsupported(Exception):
    """A well-formed input that a method cannot treat. It leads to `undecided`, never to a verdict."""


class OverruledProof(RuntimeWarning):
    """A proof was found, and an independent check says that the claim is false. That is a bug in mfproofs."""


class InvalidCertificate(ClaimError):
    """A certificate does not prove its problem. That says nothing of whether the problem is true."""

    def __str__(self) -> str:
        return f"The certificate is not valid: {self.args[0]}."
