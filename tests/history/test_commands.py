"""The commands of history, and a hindcast that a real server carries out."""

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.weather.times import DAY, iso
from tests.support.histories import MIDNIGHT, NOW, days_before, history, readings, run
from tests.support.http import client_of
from tests.support.past import PARIS, got, issue_at, scratch_service
from tests.support.processes import environment, eventually, serving
from tests.support.stores import load


@pytest.fixture
def store(tmp_path):
    """Run n says n degC. Forecasts were issued for the first two of five days."""
    starts = days_before(MIDNIGHT, 4)
    runs = [run(start, hours=47, temperature=number) for number, start in enumerate(starts)]
    with scratch_service(tmp_path) as service:
        service.clock.set(starts[0])
        load(service, history(*runs, site=PARIS, dew_point=readings([MIDNIGHT - DAY, MIDNIGHT], [4.5, 9999])))
        issue_at(service, "paris", starts[:2])
        service.clock.set(NOW)
        yield service


def invoked(store, *arguments, exit_code=0):
    result = CliRunner().invoke(cli, arguments, env=environment(store.settings, now=iso(NOW)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def cells(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_tables_say_where_each_value_comes_from(store):
    shown = invoked(store, "history", "paris", "--variables", "temperature", "--resolution", "1d")
    assert any(line.startswith("Sun 2025-07-13 Sat 2025-07-12 02:00 issued 1.0 ") for line in cells(shown))
    assert "Tue 2025-07-15 - none - - - - - - no_forecast" in cells(shown)
    assert "Warning (no_forecast): For 1 day." in shown.stderr
    shown = invoked(store, "vintages", "paris", "2025-07-12T12:00Z")
    assert sum(line.startswith("Sat 2025-07-12 14:00") for line in cells(shown)) == 2
    assert cells(invoked(store, "observations", "paris"))[-2:] == [
        "Mon 2025-07-14 02:00 4.5",
        "Tue 2025-07-15 02:00 9999 (sentinel)",
    ]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("history paris --day 0,1 --at 12:00 --json", "/forecast/paris/history?day=0,1&at=12:00"),
        ("history paris --end 2025-07-13 --means --csv", "/forecast/paris/history?end=2025-07-13&means=1&format=csv"),
        ("vintages paris 2025-07-12T12:00Z --json", "/forecast/paris/vintages?valid_time=2025-07-12T12:00Z"),
        ("issues paris --limit 1 --json", "/forecast/paris/issues?limit=1"),
        ("observations paris --units imperial --csv", "/observations/paris?units=imperial&format=csv"),
        ("quality marks paris --json", "/observations/paris?marked=true"),
    ],
)
def test_scripts_get_what_the_api_gives(store, command, path):
    with client_of(store) as client:
        assert invoked(store, *command.split()).stdout.strip() == client.get(path).raise_for_status().text.strip()


@pytest.mark.parametrize("command", ["history paris --day x", "history paris --start 15", "hindcast paris --at 9"])
def test_a_malformed_option_is_explained(store, command):
    assert "Write it like" in invoked(store, *command.split(), exit_code=2).stderr


def test_a_server_carries_out_a_hindcast(store):
    with serving(environment(store.settings, now=iso(NOW))) as client:
        location = client.post("/hindcasts", json={"sites": ["paris"]}).headers["location"]
        job = eventually(lambda: (found := got(client, location))["finished_at"] and found)
        assert job["status"] == "succeeded", job
        assert job["results"] == [{"site": "paris", "hindcasts": 2, "failed": False, "reason": None}]
        reply = got(client, "/forecast/paris/history", resolution="1d", variables="temperature")
    assert reply["rows"]["origin"][-1] == "hindcast"
