import pytest

from tests.support.histories import history, run
from tests.support.stores import load_and_issue


@pytest.fixture(autouse=True)
def _a_slow_database_is_not_taken_to_be_out(monkeypatch):
    monkeypatch.setattr("app.service.key_ring._PATIENCE", 60)


@pytest.fixture
def client(service, client):
    """Of a server with one site, `mast`."""
    load_and_issue(service, history(run(temperature=10)))
    return client
