import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import Conflict, InvalidInput, NotFound
from app.ingest.batch import Batch
from app.ingest.simulated import SITES
from app.learn.zones import ALWAYS, Weights
from app.service import importing, managing, zone_issuing, zones
from app.service.issuing import issue_if_due
from app.service.retraining import retrain
from app.weather.times import DAY, HOUR
from tests.support.databases import on_sqlite
from tests.support.histories import MIDNIGHT, NOW, run, simulated
from tests.support.http import assert_problem, client_of
from tests.support.processes import environment
from tests.support.stores import load, load_and_issue, rows_of, served, state_of
from tests.zones.places import place

BODY = {"name": "North", "weights": [{"sites": {"a": 3, "b": 1}}]}


@pytest.fixture
def two_sites(service):
    load_and_issue(service, place("a", hours=96, temperature=10), place("b", hours=96, temperature=20))


@pytest.fixture
def client(service, two_sites):
    with client_of(service) as opened:
        yield opened


@pytest.fixture
def north(service, two_sites):
    zones.put_zone(service, "north", [Weights(ALWAYS, {"a": 3, "b": 1})])


def later(service, seconds):
    """The zone's forecast, once a scheduler has looked at it so much later."""
    service.clock.advance(seconds)
    issue_if_due(service, "north")
    return served(service, "north")


def new_run(service, site_id, temperature):
    load_and_issue(
        service,
        place(
            site_id,
            run(int(service.clock.now()), valid_time=range(MIDNIGHT, NOW + 4 * DAY, HOUR), temperature=temperature),
        ),
    )


def issues_of(service, site_id):
    return [row.issue_time for row in rows_of(service, "forecasts") if row.site == site_id]


def test_a_zone_is_served_like_a_site_from_its_put_to_its_purge(client, service):
    made = client.put("/zones/north", json=BODY)
    assert made.status_code == 201
    assert made.json() == {
        "zone": "north",
        "name": "North",
        "timezone": "UTC",
        "weights": [{"from": None, "sites": {"a": 3, "b": 1}}],
    }
    assert client.put("/zones/north", json=made.json()).status_code == 200
    assert client.get("/zones").json() == [client.get("/zones/north").json()] == [made.json()]
    assert [each["site"] for each in client.get("/sites").json()] == ["a", "b"]
    temperature = client.get("/forecast/north?hours=1").json()["variables"]["temperature"]
    assert (temperature["value"], temperature["method"]) == ([12.5], "zone")
    assert client.get("/explain/north").json()["value"][0] == 12.5
    day = client.get("/forecast/north?resolution=1d").json()["variables"]["temperature"]
    assert day["p10"][1] < day["value"][1] == 12.5 < day["p90"][1]

    assert_problem(client.delete("/zones/north?purge=true"), 409, "conflict", "Delete it first")
    assert client.delete("/zones/north").status_code == 204
    assert_problem(client.get("/forecast/north"), 404, "not_found")
    assert issues_of(service, "north") == [NOW]
    assert_problem(client.delete("/sites/north?purge=true"), 404, "not_found")
    assert client.delete("/zones/north?purge=true").status_code == 204
    assert not issues_of(service, "north") + rows_of(service, "zone_weights")
    actions = [row.action for row in rows_of(service, "audit") if row.site == "north"]
    assert actions == ["put_zone", "delete_zone", "purge_zone"]


def test_bad_zones_are_refused_and_nothing_is_stored(client, service, north):
    for weights, phrase in [
        ([{"sites": {"a": 1, "nowhere": 1}}], "no site 'nowhere'"),
        ([{"sites": {"a\0": 1}}], "no site"),
        ([{"sites": {"north": 1}}], "not of zones"),
        ([{"sites": {"a": 0}}], "adds up to zero"),
        ([{"sites": {"a": -1}}], "greater than or equal"),
        ([{"sites": {"a": 1}}] * 2, "same time"),
        ([{"from": "2025-01-01T00:00", "sites": {"a": 1}}], "from"),
        ([], "weights"),
    ]:
        assert_problem(client.put("/zones/south", json={"weights": weights}), 422, "invalid_input", phrase)
    assert_problem(client.put("/zones/%00", json=BODY), 422, "invalid_input")
    for path in ("/zones/south", "/zones/a", "/zones/%00"):
        assert_problem(client.get(path), 404, "not_found", "no zone")
        assert_problem(client.delete(path), 404, "not_found", "no zone")
        assert_problem(client.delete(f"{path}?purge=true"), 404, "not_found", "no deleted zone")


def test_sites_and_zones_share_their_ids_and_nothing_else(client, service, north, pool):
    assert_problem(client.put("/zones/a", json=BODY), 409, "conflict", "id of a site")
    site = {"latitude": 0, "longitude": 0, "timezone": "UTC"}
    assert_problem(client.put("/sites/north", json=site), 409, "conflict", "id of a zone")
    with pytest.raises(Conflict, match="is a zone"):
        importing.store(service, Batch(first_seen={"north": "The test"}))
    with pytest.raises(NotFound, match="is a zone"):
        list(retrain(service, pool, ["north"]))
    for path in ("/sites/north", "/heat/north"):
        assert_problem(client.get(path), 404, "not_found", "is a zone")
    assert_problem(client.delete("/sites/north"), 404, "not_found", "is a zone")
    assert state_of(service, "north").retrain_due_at is None


@pytest.mark.usefixtures("north")
def test_a_zone_follows_a_member_within_seconds(service):
    service.clock.advance(60)
    new_run(service, "b", 30)
    assert later(service, 2)["variables"]["temperature"]["value"][0] == 15


@pytest.mark.usefixtures("north")
def test_a_stream_of_members_issues_is_coalesced_and_none_is_lost(service):
    for temperature in range(21, 31):
        later(service, 1)
        new_run(service, "b", temperature)
    assert later(service, 5)["variables"]["temperature"]["value"][0] == 15
    assert issues_of(service, "north") == [NOW, NOW + 5, NOW + 10, NOW + 15]


@pytest.mark.usefixtures("north")
def test_a_command_need_not_wait_for_the_pause(service):
    service.clock.advance(1)
    new_run(service, "b", 30)
    zones.issue_waiting(service)
    service.clock.advance(1)
    zones.issue_waiting(service)
    assert issues_of(service, "north") == [NOW, NOW + 1]


@pytest.mark.usefixtures("north")
def test_of_two_processes_only_one_issues(service):
    state = state_of(service, "north")
    assert [zone_issuing.issue(service, state, NOW + each) for each in (1, 2)] == [True, False]


@pytest.mark.usefixtures("north")
def test_a_member_that_falls_silent_shows_on_the_zone(service):
    service.clock.advance(DAY)
    new_run(service, "a", 10)
    assert later(service, 2)["warnings"] == []
    assert later(service, 6 * HOUR)["warning_details"]["stale_nwp"].startswith("At b (weight 25%). The newest")


@pytest.mark.usefixtures("north")
def test_deleted_members_are_missed_down_to_the_last(service):
    managing.delete_site(service, "b")
    managing.purge_site(service, "b")
    assert "b (weight 25%) is deleted" in later(service, 5)["warning_details"]["missing_member"]
    assert not zones.put_zone(service, "north", zones.get_zone(service, "north").weights)
    managing.delete_site(service, "a")
    assert "repeats the zone's last" in later(service, 5)["warning_details"]["missing_member"]


def test_a_zone_reads_the_errors_that_its_members_models_kept(service, pool):
    """Twins far apart: their errors are the same, so the zone's range is no narrower than theirs."""
    (whole,) = simulated(40, places=SITES[:1], only=["temperature"])
    twins = [place(name, *whole.runs, longitude=east) for name, east in (("a", 11.2), ("b", -80))]
    for twin in twins:
        twin.observations.update(whole.observations)
    load(service, *twins)
    assert {each.verdict for each in retrain(service, pool, ["a", "b"], ["temperature"])} == {"promoted"}
    zones.put_zone(service, "north", [Weights(ALWAYS, {"a": 1, "b": 1})])
    a, b, north = (served(service, each)["variables"]["temperature"] for each in ("a", "b", "north"))
    widths = [each["p90"][12] - each["p10"][12] for each in (a, b, north)]
    assert widths[2] > 0.85 * (widths[0] + widths[1]) / 2
    assert north["tier"] == "trained"


@on_sqlite
def test_the_commands(service, tmp_path):
    def zone(*arguments):
        env = environment(service.settings, now="2025-07-15T00:31Z")
        return CliRunner().invoke(cli, ["zone", *map(str, arguments)], env=env, catch_exceptions=False)

    load(service, place("a", temperature=10), place("b", temperature=20))
    table = tmp_path / "weights.csv"
    table.write_text("site,weight\na,3\nb,1\n")
    assert "75.0%" in zone("set", "north", "--file", table, "--name", "North").stdout
    assert issues_of(service, "north")
    dated = json.loads(zone("set", "north", "a", "b=4", "--from", "2026-01-01T01:00+01:00", "--json").stdout)
    assert dated["name"] == "North"
    assert dated["weights"] == [
        {"from": None, "sites": {"a": 3, "b": 1}},
        {"from": "2026-01-01T00:00:00Z", "sites": {"a": 1, "b": 4}},
    ]
    assert json.loads(zone("show", "north", "--json").stdout) == dated
    for arguments, phrase in [
        (["a=-1"], "Input should be greater"),
        (["a=heavy"], "Give a number"),
        (["a", "a=2"], "given twice"),
        (["--file", tmp_path], "cannot be read"),
        ([], "either"),
    ]:
        with pytest.raises(InvalidInput, match=phrase):
            zone("set", "north", *arguments)
    zone("delete", "north")
    assert "no zones" in zone("list").stdout


def test_a_large_zone_is_left_to_the_scheduler(service, client, monkeypatch):
    monkeypatch.setattr(zones, "MOST_ISSUED_AT_ONCE", 1)
    assert client.put("/zones/north", json=BODY).status_code == 201
    assert issues_of(service, "north") == []
    assert later(service, 0)["variables"]["temperature"]["value"][0] == 12.5
