import gc
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from mfproofs import budgets, workers
from mfproofs.memory import tune_for_provers
from mfproofs.side_conditions.scopes import forget
from mfproofs.terms import work

tune_for_provers()

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A search in this process ends by its work. Its clock is still a backstop, but one that load and speed hardly move.
budgets.time = work.time = SimpleNamespace(monotonic=lambda: time.process_time() / 10)

BUDGETS = (150_000, 750_000, 2_000_000, 10_000_000)


def pytest_configure(config):
    # xdist would start the files with the fewest tests last, and those of the audits are the slowest.
    config.option.loadscopereorder = False


def pytest_collection_finish():
    """The collector looks at each object once. A pass through all that the provers remember takes seconds."""
    gc.freeze()
    gc.callbacks.append(lambda phase, info: (phase, info["generation"]) == ("stop", 0) and gc.freeze())


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test reads or writes the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def without_workers(monkeypatch):
    """For a short timeout, at which a worker would be stopped by the real clock."""
    monkeypatch.setattr(workers, "_serving", True)


def searched(problem, units, plausible=lambda goal: True):
    """The proof that the provers find within so much work, or None. No counterexample is sought first."""
    from mfproofs.budgets import attempt
    from mfproofs.errors import Unsupported
    from mfproofs.provers import rules
    from mfproofs.provers.methods import METHODS
    from mfproofs.provers.search import Search

    forget()
    with suppress(Unsupported), attempt(units):
        return Search(METHODS, plausible).close(rules.opening(problem))
    return None


def route_to_proof(problem):
    """Work that is enough to prove a claim, and the answers by which sampling pruned that search."""
    from mfproofs.refutation.admissible_points import plausible

    answers = []

    def recorded(goal):
        answers.append(plausible(goal))
        return answers[-1]

    for units in BUDGETS:
        answers.clear()
        if searched(problem, units, recorded):
            return units, answers
    pytest.fail("the true claim was not proved")


@pytest.fixture(scope="session")
def proof_of():
    """The search alone. Unless it is `guided`, no sampling prunes it."""
    from mfproofs.refutation.admissible_points import plausible

    return lambda problem, units, *, guided=False: searched(problem, units, *([plausible] if guided else []))


@pytest.fixture(scope="session")
def proves_only():
    """Asserts that the provers prove a claim and, with nothing to warn them, do not prove its false neighbour.

    A search that merely ran out of work would show nothing. So the neighbour is also given the work that proved the
    claim, and is steered as the claim was: a rule that cannot tell the two apart is reached, and proves both.
    """
    from mfproofs.language.reader import read

    def check(true, false, assume=(), let=None, random=None):
        units, answers = route_to_proof(read(true, assume, let, random))
        neighbour, steering = read(false, assume, let, random), iter(answers)
        assert searched(neighbour, units, lambda goal: next(steering, True)) is None
        assert all(answers) or searched(neighbour, BUDGETS[0]) is None

    return check


@pytest.fixture(scope="session")
def separates(proves_only):
    """As `proves_only`, and `decide` proves the claim and refutes its neighbour."""
    from mfproofs.language.reader import read
    from mfproofs.provers.decide import decide

    def check(true, false, assume=(), let=None, random=None):
        assert decide(read(true, assume, let, random), seconds=30).verdict == "proved"
        assert decide(read(false, assume, let, random), seconds=30).verdict == "refuted"
        proves_only(true, false, assume, let, random)

    return check
