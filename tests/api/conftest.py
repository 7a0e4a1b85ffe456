import pytest

from tests.support.histories import history, run
from tests.support.stores import load_and_issue


@pytest.fixture
def mast(service):
    """A site with a forecast of 10 degC for two days."""
    load_and_issue(service, history(run(temperature=10)))
