from contextlib import suppress

import pytest

from mfproofs.errors import Unsupported
from mfproofs.kernel.statement import opening
from mfproofs.provers.methods import METHODS
from mfproofs.provers.search import Search
from mfproofs.refutation.points import plausible
from mfproofs.terms.work import attempt


@pytest.fixture(scope="session")
def proof_of():
    """The search alone, with no counterexample sought before it. Unless it is `guided`, no sampling prunes it."""

    def search(problem, units, *, guided=False):
        with suppress(Unsupported), attempt(units):
            return Search(METHODS, plausible if guided else lambda goal: True).close(opening(problem))
        return None

    return search
