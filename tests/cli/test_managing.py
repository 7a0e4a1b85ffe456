"""The commands that do what a route does: their tables, and their JSON beside the route's own."""

import getpass
import json
import shlex
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import Conflict, InvalidInput, NotFound
from app.service import context
from app.service.registering import Result
from app.store import jobs
from app.store.tables import metadata
from app.weather.times import DAY
from tests.support.databases import sqlite_unless_marked
from tests.support.histories import NOW, history, run, simulated
from tests.support.stores import load, load_and_issue, rows_of, train

USER = f"user:{getpass.getuser()}"


database_url = sqlite_unless_marked


@pytest.fixture
def sitecast(service, monkeypatch):
    """Runs a command on the test's store and by its clock, and gives what it printed."""
    monkeypatch.setenv("SITECAST_DATABASE_URL", service.settings.database_url)
    monkeypatch.setenv("SITECAST_MODELS_STORE", str(service.settings.models_store))
    monkeypatch.setattr(context, "Clock", lambda: service.clock)

    def invoke(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return invoke


def test_a_site_is_set_changed_deleted_brought_back_and_purged(service, sitecast, client):
    with pytest.raises(InvalidInput, match="--longitude"):
        sitecast("site", "set", "mast", "--lat", 42)
    sitecast("site", "set", "mast", "--lat", 42, "--lon", -18, "--timezone", "europe/paris", "--elevation", 0)
    site = sitecast("site", "set", "mast", "--name", "Ana's \x9b2J mast", "--json")
    assert (site["longitude"], site["elevation"], site["timezone"]) == (-18, 0, "Europe/Paris")
    assert "\x9b" not in sitecast("site", "show", "mast") + sitecast("site", "list")
    site = sitecast("site", "set", "mast", "--name", "Ana's mast", "--json")
    assert [site] == [sitecast("site", "show", "mast", "--json")] == sitecast("site", "list", "--json")
    assert [site] == client.get("/sites").json()
    with pytest.raises(Conflict, match="Delete it first"):
        sitecast("site", "purge", "mast")

    way_back = sitecast("site", "delete", "mast").split("To bring it back: sitecast ")[1].splitlines()[0]
    assert "no sites" in sitecast("site", "list")
    assert sitecast(*shlex.split(way_back), "--json") == site
    sitecast("site", "delete", "mast")
    sitecast("site", "purge", "mast")
    assert rows_of(service, "sites") == []
    trail = sitecast("audit", "--json")
    assert trail == client.get("/audit").json()
    assert [(each["actor"], each["action"]) for each in trail] == [(USER, "purge_site"), *[(USER, "delete_site")] * 2]


def test_models_are_listed_explained_and_rolled_back(service, pool, sitecast, client, tmp_path):
    load(service, *simulated(35, days_ahead=2, only=["temperature"]))
    old = train(service, pool, "sim-valley").model
    service.clock.advance(DAY)
    new = train(service, pool, "sim-valley").model
    service.clock.advance(1)
    assert sitecast("model", "list", "sim-valley", "--json") == client.get("/models?site=sim-valley").json()
    assert sitecast("model", "show", new, "--json") == client.get(f"/models/{new}").json()
    assert "RMSE" in sitecast("model", "show", new)
    assert new not in (superseded := sitecast("model", "list", "--status", "superseded"))
    assert old in superseded

    for view in ("importance", "summary", "dependence", "interactions", "cohorts"):
        assert sitecast("shap", "sim-valley", view, "--json") == client.get(f"/explain/sim-valley/{view}").json()
        assert len(sitecast("shap", "sim-valley", view).splitlines()) >= 3
    sitecast("shap", "sim-valley", "--svg", tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    with pytest.raises(InvalidInput, match="--days"):
        sitecast("shap", "sim-valley", "--days", 0)

    assert "leaves it there" in sitecast("model", "promote", old)
    service.clock.advance(1)
    assert client.post(f"/models/{new}/promote").is_success
    assert [(each["actor"], each["action"], each["details"]) for each in sitecast("audit", "--limit", 2, "--json")] == [
        ("local", "promote", {"variable": "temperature", "model": new, "replaced": old}),
        (USER, "rollback", {"variable": "temperature", "model": old, "replaced": new}),
    ]
    assert f"model={old}" in sitecast("audit", "--action", "rollback")


def test_a_job_is_queued_and_shown(service, sitecast, client):
    load_and_issue(service, history(run(temperature=10)))
    job = sitecast("train", "mast", "--no-wait", "--json")
    assert (job["status"], job["actor"]) == ("queued", USER)
    assert job == sitecast("job", job["id"], "--json") == client.get(f"/jobs/{job['id']}").json()
    assert "queued" in sitecast("job", job["id"])
    with service.database.writing() as connection:
        jobs.add_results(connection, job["id"], [asdict(Result("mast", "temperature", "rejected", "It is no better."))])
        connection.execute(metadata.tables["jobs"].update().values(status="succeeded", finished_at=NOW))
    assert "It is no better." in sitecast("job", job["id"], "--wait")
    with pytest.raises(NotFound):
        sitecast("job", "nothing")
    assert sitecast("method", "mast", "kalman", "--json") == client.get("/sites/mast/methods").json()


def test_heat_is_shown_by_the_sites_own_days(service, sitecast, client):
    load_and_issue(service, *simulated(20, days_ahead=4, only=["temperature"]))
    assert (
        sitecast("heat", "sim-valley", "--threshold", 25, "--json")
        == client.get("/heat/sim-valley?threshold=25").json()
    )
    table = sitecast("heat", "sim-valley", "--threshold", 25)
    assert table.splitlines()[2].split()[:3] == ["Tue", "15", "Jul"]
    assert "%" in table


def test_a_key_is_shown_once(sitecast):
    assert "no keys" in sitecast("key", "list")
    key = sitecast("key", "create", "logger", "--role", "ingest").strip()
    made = sitecast("key", "create", "screen", "--json")
    assert sitecast("key", "revoke", made.pop("key"), "--json")["name"] == "screen"
    listed = sitecast("key", "list", "--json")
    assert [(each["role"], bool(each["revoked_at"])) for each in listed] == [("ingest", False), ("read", True)]
    assert key not in f"{listed} {sitecast('key', 'list')} {sitecast('audit')}"
    assert [each["action"] for each in sitecast("audit", "--actor", USER, "--json")] == [
        "revoke_key",
        *["create_key"] * 2,
    ]
