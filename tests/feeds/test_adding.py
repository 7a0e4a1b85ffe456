import time

import numpy as np
import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import Conflict, InvalidInput, NotFound
from app.ingest.feeds.wishes import Wish, read_wishes
from app.learn.history import History, Readings
from app.service import managing
from app.service.feeds.overview import list_subscriptions
from app.weather.site import Site
from app.weather.times import iso
from tests.feeds.replay_server import error
from tests.feeds.steps import NOW, add, locate
from tests.support.processes import environment, run
from tests.support.stores import load, rows_of, served

GLOBAL = ["ecmwf", "gfs", "icon", "ukmo", "jma"]


@pytest.fixture
def sitecast(service, monkeypatch):
    """The command, in this process."""
    monkeypatch.setenv("SITECAST_DATABASE_URL", service.settings.database_url)
    monkeypatch.setenv("SITECAST_MODELS_STORE", str(service.settings.models_store))
    monkeypatch.setenv("SITECAST_NOW", iso(NOW))
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("code", ["KJFK", "kjfk", "JFK"])
def test_a_code_gives_everything_else(service, code):
    found = locate(service, code)

    assert found.site == Site(code, "NEW YORK/JF KENNEDY", 40.6386, -73.7622, 7, "America/New_York")
    assert (found.station, found.sources) == ("KJFK", [*GLOBAL, "hrrr"])


@pytest.mark.parametrize(
    ("latitude", "longitude", "station", "regional"),
    [
        (40.7, -73.9, "KJFK", ["hrrr"]),
        (51.5, -0.1, "EGLL", ["ukv"]),
        (50, 10, None, ["icon_d2"]),
        (43.5, -3, None, ["icon_eu"]),  # inside the box of icon_d2, but outside the model
        (35.7, 139.7, None, ["jma_msm"]),
        (-33.9, 151.2, None, []),
    ],
)
def test_a_position_gets_the_nearest_station_and_a_model_that_covers_it(
    service, latitude, longitude, station, regional
):
    found = locate(service, Wish("North farm", latitude=latitude, longitude=longitude))

    assert (found.station, found.sources) == (station, GLOBAL + regional)
    assert (found.site.timezone, found.site.elevation) == ("America/New_York", 12)  # as the server says of any place


def test_a_site_with_its_own_observations_gets_no_station_unasked(service):
    readings = Readings(np.array([NOW - 60]), np.array([NOW]), np.float32([12]))
    load(service, History(Site("own", "Own", 40.7, -73.9, None, "UTC"), [], {"temperature": readings}))

    assert locate(service, "own").station is None
    assert locate(service, Wish("own", station="jfk")).station == "KJFK"
    assert locate(service, Wish("new", latitude=40.7, longitude=-73.9, station="none")).station is None


@pytest.mark.parametrize(
    ("wish", "choices", "refusal", "words"),
    [
        (Wish("XXXX"), {}, NotFound, "ICAO code such as KJFK"),
        (Wish("a/b", latitude=1, longitude=2), {}, InvalidInput, "cannot be a site's id"),
        (Wish("farm", latitude=1), {}, InvalidInput, "both latitude and longitude"),
        (Wish("farm", latitude=91, longitude=0), {}, InvalidInput, "latitude 91"),
        (Wish("farm", latitude=float("nan"), longitude=0), {}, InvalidInput, "latitude nan"),
        (Wish("KBOS", timezone="Mars"), {}, InvalidInput, "IANA"),
        (Wish("KBOS"), {"sources": ["gfs_seamless"]}, InvalidInput, "Choose from ecmwf"),
        (Wish("KBOS"), {"sources": ["icon_d2"]}, InvalidInput, "None of the sources"),
        (Wish("KJFK", latitude=42, longitude=-71), {}, Conflict, "exists already"),
    ],
)
def test_what_cannot_be_added_is_refused_with_a_remedy(service, wish, choices, refusal, words):
    add(service, "KJFK")
    with pytest.raises(refusal, match=words):
        locate(service, wish, **choices)


def test_a_dry_run_tells_the_cost_and_the_terms_and_adds_nothing(sitecast, service, server):
    said = sitecast("site", "add", "KJFK", "--dry-run").output

    for words in ("NON-COMMERCIAL", "Open-Meteo.com", "CC BY 4.0", "CC BY-SA", "calls", "minutes", "Professional"):
        assert words in said
    assert [call.host for call in server.calls] == ["iem", "api"]
    assert managing.list_sites(service) == []


def test_a_fleet_comes_from_a_file(sitecast, service, tmp_path):
    fleet = tmp_path / "sites.csv"
    fleet.write_text("site,name,latitude,longitude,station\nEGLL,,,,\nfarm,North farm,40.7,-73.9,\nport,,,,KBOS\n")

    assert sitecast("site", "add", "--from", fleet, "--no-wait", "--levels").exit_code == 0

    found = {each.site.id: (each.site.latitude, each.station, each.extras) for each in list_subscriptions(service)}
    assert found == {
        "EGLL": (51.4785, "EGLL", ["levels"]),
        "farm": (40.7, "KJFK", ["levels"]),
        "port": (42.3606, "KBOS", ["levels"]),
    }
    assert rows_of(service, "runs") == []
    assert "pieces to fetch" in sitecast("site", "list").output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("site\nKJFK\nXXXX\n", "XXXX"),
        ("site\nKJFK\nKJFK\n", "row 3"),
        ("site,lattitude,lon\nKJFK,1,2\n", "unknown field lattitude"),
        ("site,latitude,longitude\nfarm,north,2\n", "row 2"),
        ("site,name\n", "sites.csv"),
    ],
)
def test_one_bad_row_adds_none_of_the_fleet(sitecast, service, tmp_path, text, words):
    (tmp_path / "sites.csv").write_text(text)
    with pytest.raises((InvalidInput, NotFound), match=words):
        sitecast("site", "add", "--from", tmp_path / "sites.csv")
    assert managing.list_sites(service) == []


def test_a_plan_without_the_archives_is_named_as_the_cause(sitecast, server):
    server.interfere = lambda call: call.host.endswith("runs-api") and error(403, "Your plan is too low")

    result = sitecast("site", "add", "KJFK", "--days", "2", "--sources", "icon")

    assert result.exit_code == 1
    assert "Whole runs need its Professional plan" in result.stderr
    assert "Your plan is too low" in sitecast("site", "list").output


def test_the_real_command_takes_a_position_to_a_trained_forecast(service, server, clock):
    server.real_now = time.time
    options = ["--lat", "40.7", "--lon", "-73.9", "--days", "40", "--whole-run-days", "1", "--sources", "icon"]

    done = run("site", "add", "North farm", *options, env=environment(service.settings, now=iso(NOW)))

    assert "KJFK, NEW YORK/JF KENNEDY, 13 km away" in done.stdout
    assert "Fetching North farm: 0/6" in done.stderr
    clock.advance(600)
    assert served(service, "North farm")["variables"]["temperature"]["tier"] == "trained"


def test_a_fleet_is_read_as_any_table_of_sites(tmp_path):
    path = tmp_path / "sites.csv"
    path.write_text("Site ID;Lat;Lon;Elevation (ft);Time zone;Station\nfarm;40,712;-73,901;100;America/Chicago;none\n")
    assert read_wishes(path) == [Wish("farm", None, 40.712, -73.901, 30.48, "America/Chicago", "none")]
