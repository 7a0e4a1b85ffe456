"""Reads while the database is stopped, or silent."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from app.errors import StoreUnavailable
from app.service import finder
from app.service.settings import Settings
from app.store import sites
from app.weather.times import DAY, HOUR
from tests.support.histories import NOW, SITE, history, run
from tests.support.http import assert_problem
from tests.support.postgres import running_cluster
from tests.support.stores import load_and_issue


@pytest.fixture(scope="module")
def own_cluster():
    with running_cluster() as running:
        yield running


@pytest.fixture
def settings(own_cluster, tmp_path):
    return Settings(database_url=own_cluster.new_database(), models_store=tmp_path / "models")


def refresh(service):
    def latest_issues():
        with service.database.reading() as connection:
            return sites.latest_issues(connection)

    with suppress(StoreUnavailable):
        service.replies.refresh(latest_issues)


@contextmanager
def stopped(cluster, service):
    cluster.stop()
    try:
        refresh(service)
        yield
    finally:
        cluster.start()
    refresh(service)


def test_a_forecast_that_has_been_read_is_served_with_a_warning_as_the_hours_pass(service, client, mast, own_cluster):
    load_and_issue(service, history(run(temperature=5), site=replace(SITE, id="unread")))
    refresh(service)
    healthy = client.get("/forecast/mast").json()
    with stopped(own_cluster, service):
        during = client.get("/forecast/mast").json()
        assert (during["warnings"], during["variables"]) == (["store_unavailable"], healthy["variables"])
        service.clock.advance(HOUR)
        assert client.get("/forecast/mast").json()["valid_time"] == healthy["valid_time"][1:]
        assert client.get("/explain/mast").json()["warnings"] == ["store_unavailable"]
        assert client.get("/forecast/mast?format=csv").text.endswith(",store_unavailable\n")
        many = client.get("/forecast?sites=mast,unread").json()
        assert (list(many["forecasts"]), many["missing"]["unread"]["code"]) == (["mast"], "store_unavailable")
        for path in ("/forecast/unread", "/forecast/mast?as_of=2025-07-14T00:00Z", "/explain/mast?by=feature"):
            assert_problem(client.get(path), 503, "store_unavailable")
        service.clock.set(NOW + 2 * DAY)
        assert_problem(client.get("/forecast/mast"), 503, "store_unavailable")
    service.clock.set(NOW)
    assert client.get("/forecast/mast").json() == healthy


def test_a_query_that_never_returns_holds_no_read_up(service, client, mast, monkeypatch):
    client.get("/forecast/mast")
    released = threading.Event()
    monkeypatch.setattr(finder, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(finder, "in_force", lambda *_: released.wait())
    try:
        assert client.get("/forecast/mast").json()["warnings"] == ["store_unavailable"]
    finally:
        released.set()
