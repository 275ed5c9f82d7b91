import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def separates():
    """Asserts that a claim is proved, that its false neighbour is refuted, and that no prover would prove the latter.

    The last part runs the provers with nothing to warn them, since `decide` refutes before it tries to prove.
    """
    from mfproofs.kernel.statement import opening
    from mfproofs.language.reader import read
    from mfproofs.provers.decide import decide
    from mfproofs.provers.methods import METHODS
    from mfproofs.provers.search import Search
    from mfproofs.terms.work import attempt

    def check(true, false, assume=(), let=None, random=None):
        assert decide(read(true, assume, let, random), seconds=30).verdict == "proved"
        neighbour = read(false, assume, let, random)
        assert decide(neighbour, seconds=30).verdict == "refuted"
        with attempt(150_000):
            assert Search(METHODS, lambda goal: True).close(opening(neighbour)) is None

    return check
