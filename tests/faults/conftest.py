import pytest

from app.service import skill
from app.service.issuing import issue_if_due
from app.store import sites
from app.weather.times import DAY
from tests.support.faults import VALLEY
from tests.support.histories import NOW, SITE, history, run, simulated
from tests.support.stores import load, train


def _settled(service, one):
    """Issued, scored, and with no training due: a server that starts has nothing to do."""
    load(service, one)
    issue_if_due(service, one.site.id)
    skill.refresh(service)
    with service.database.writing() as connection:
        sites.retrain_at(connection, one.site.id, NOW + 6 * DAY)
    return one.site.id


@pytest.fixture
def mast(service):
    """A site with one run of eight days, and no history."""
    return _settled(service, history(run(hours=192, temperature=10), site=SITE))


@pytest.fixture
def valley(service):
    """A simulated site with enough history to train on."""
    return _settled(service, *simulated(35, days_ahead=3, only=["temperature"]))


@pytest.fixture
def two_versions(service, valley, pool):
    """The ids of the valley's older model, and of the one in service."""
    older = train(service, pool, VALLEY).model
    service.clock.advance(DAY)
    return older, train(service, pool, VALLEY).model
