import pytest

from tests.support.histories import MIDNIGHT, NOW, days_before, history, hours_before, readings, run
from tests.support.monitoring import issue_at
from tests.support.stores import load


@pytest.fixture
def past(service):
    """Makes a site whose model always says 10 degC, with a forecast at 00:30 of each of its last days."""

    def make(observed, *, days=3, record=20):
        runs = [run(day, hours=72, temperature=10) for day in days_before(MIDNIGHT, record)]
        service.clock.set(MIDNIGHT - (record + 1) * 86_400)
        load(service, history(*runs, temperature=readings(hours_before(MIDNIGHT, record), observed)))
        issue_at(service, "mast", days_before(NOW, days))

    return make
