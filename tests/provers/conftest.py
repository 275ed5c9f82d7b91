import pytest


@pytest.fixture(scope="module")
def ladder(ladder):
    """Most claims here take a tenth of the usual first budget, and a false neighbour spends all that it is given."""
    return 40_000, *ladder
