import pytest

from app.errors import NotFound
from app.service import managing
from tests.support.databases import on_postgresql
from tests.support.http import assert_problem


def test_the_documentation_has_every_route_of_the_contract(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {f"{method} {path}" for path, methods in paths.items() for method in methods} >= {
        *("get /forecast/{site}", "get /explain/{site}", "post /retrain", "get /jobs/{id}"),
        *("get /models", "get /models/{id}", "post /models/{id}/promote", "post /observations", "post /nwp"),
        *("get /sites", "get /sites/{site}", "put /sites/{site}", "delete /sites/{site}", "get /health", "get /ready"),
    }


def test_a_wrong_path_or_method_is_a_problem_document(client):
    assert_problem(client.get("/forecasts"), 404, "not_found", "/openapi.json")
    response = client.get("/retrain")
    assert_problem(response, 405, "method_not_allowed")
    assert response.headers["allow"] == "POST"


class Vanished(NotFound):
    code = "vanished"


@pytest.mark.parametrize(
    ("error", "status", "code"), [(KeyError("secret"), 500, "internal_error"), (Vanished("Gone."), 404, "vanished")]
)
def test_any_error_becomes_a_problem_document(client, monkeypatch, error, status, code):
    def fail(_):
        raise error

    monkeypatch.setattr(managing, "list_sites", fail)
    response = client.get("/sites")
    assert_problem(response, status, code)
    assert "secret" not in response.text


@on_postgresql
def test_through_an_outage_the_server_is_alive_but_not_ready_and_then_recovers(client, mast, cluster):
    cluster.stop()
    try:
        assert client.get("/health").json() == {"status": "alive"}
        for path in ("/ready", "/forecast/mast"):
            assert_problem(client.get(path), 503, "store_unavailable", "SITECAST_DATABASE_URL")
    finally:
        cluster.start()
    assert client.get("/ready").json() == {"status": "ready"}
    assert client.get("/forecast/mast").is_success
