import pytest

from tests.support.histories import history, run
from tests.support.stores import load_and_issue


@pytest.fixture
def client(service, client):
    """Of a server with one site, `mast`."""
    load_and_issue(service, history(run(temperature=10)))
    return client
