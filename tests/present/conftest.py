import pytest

from tests.support.histories import NOW, known_at, simulated
from tests.support.issued import forecast_from


@pytest.fixture(scope="session")
def valley():
    """Every corrected variable of a simulated site, in tier bias."""
    return forecast_from(known_at(simulated(12)[0], NOW), NOW)
