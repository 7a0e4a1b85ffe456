"""The command and the two routes, down to the store."""

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app.api import inputs
from app.api.problems import answer_with_problems
from app.cli.main import cli
from app.errors import InvalidInput
from app.service import files, importing
from tests.support.clock import at
from tests.support.databases import sqlite_unless_marked

SITES = "Site;Lat;Lon;Elevation (ft);Time zone\nnice;43,65;7,21;10;Europe/Paris\nexeter;50,7;-3,5;100;Europe/London\n"
LOG = "Messwerte\nTag;Stunde;Luft;Notiz\n01.07.2025;14;77,0;ok\n01.07.2025;15;-99;defekt\n"
OPTIONS = [
    *("--site", "nice", "--timezone", "local", "--date-order", "dmy", "--missing", "-99", "--unit", "temperature=degF"),
    *("--column", "date=Tag", "--column", "hour=Stunde", "--column", "temperature=Luft"),
]


database_url = sqlite_unless_marked


@pytest.fixture
def sitecast(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SITECAST_DATABASE_URL", service.settings.database_url)
    (tmp_path / "sites.csv").write_text(SITES)
    (tmp_path / "log.csv").write_text(LOG)
    return lambda *arguments: CliRunner().invoke(cli, ["import", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def client(service, read):
    importing.store(service, read(SITES))
    app = FastAPI()
    app.include_router(inputs.router)
    answer_with_problems(app)
    app.state.service = service
    return TestClient(app)


def held(service):
    with service.database.reading() as connection:
        rows = connection.exec_driver_sql("SELECT site, variable, valid_time, value FROM observations")
        return [tuple(row) for row in rows]


def test_options_reach_the_store_and_repeating_changes_nothing(sitecast, service):
    first = sitecast("log.csv", "sites.csv", *OPTIONS)
    assert "Stored 1 site, 1 observed value" in first.stdout
    assert "'Notiz' holds no numbers" in first.stderr
    assert held(service) == [("nice", "temperature", at("2025-07-01T12:00Z"), 25)]
    assert [site.elevation for site in files.stored_sites(service)] == [3.048]
    assert "Nothing new" in sitecast("log.csv", *OPTIONS).stdout


def test_a_dry_run_shows_the_reading_and_stores_nothing(sitecast, service):
    shown = sitecast("sites.csv", "log.csv", *OPTIONS, "--dry-run").stdout
    assert "separated by semicolons, with the header in row 2" in shown
    assert "column 'Tag' and column 'Stunde', dates in the order dmy" in shown
    assert "temperature: column 'Luft', in degF, converted to degC" in shown
    assert "first 25 at 2025-07-01T12:00:00Z" in shown
    assert files.stored_sites(service) == []


def test_a_dry_run_refuses_what_the_import_would(sitecast):
    with pytest.raises(InvalidInput, match="'nice' is not known"):
        sitecast("log.csv", *OPTIONS, "--timezone", "UTC", "--dry-run")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--source", "gfs"], "--column init_time="),
        (["--timezone", "Paris"], "--timezone: 'Paris' is no time zone"),
        (["--unit", "wind_speed=degF"], "not a unit of wind_speed"),
        (["--unit", "temp=degF"], "temp has no known units"),
        (["--column", "Luft"], "--column 'Luft'"),
        (["--encoding", "windows"], "--encoding: 'windows'"),
        (["--delay", "6"], "--delay: '6'"),
        (["--available-time", "2025-07-15T00:00"], "--available-time: .*timezone"),
        (["absent.csv"], "does not exist"),
    ],
)
def test_a_refused_import_stores_nothing(sitecast, service, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        sitecast("sites.csv", "log.csv", *OPTIONS, *arguments)
    assert files.stored_sites(service) == []


def post(client, route, text):
    return client.post(route, content=text, headers={"content-type": "text/csv; charset=utf-8"})


def test_posted_observations_are_understood_as_files_are(client, service):
    reply = post(client, "/observations", "Site;Time (UTC);Temp (°F);Note\nnice;2025-07-15 00:00;50,0;ok\n")
    assert "'Note' holds no numbers" in reply.json()["warnings"][0]
    assert held(service) == [("nice", "temperature", at("2025-07-15T00:00Z"), 10)]


def test_posted_runs(client):
    times = dict.fromkeys(("init_time", "available_time", "valid_time"), "2025-07-15T00:00Z")
    rows = [{"site": "nice", "source": "own", "temperature": 20, **times}]
    assert [client.post("/nwp", json=rows).json()["runs"] for _ in range(2)] == [1, 0]
    assert "POST /nwp" in client.post("/observations", json=rows).json()["detail"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nice,2025-07-15T00:10,1", "not a time with a zone"),
        ("nice,2025-07-15T02:00Z,1", "is in the future"),
        ("mars,2025-07-15T00:00Z,1", "is not known"),
    ],
)
def test_one_bad_row_keeps_out_the_whole_request(client, service, row, cause):
    reply = post(client, "/observations", f"site,valid_time,temperature\nnice,2025-07-15T00:00Z,1\n{row}\n")
    assert reply.status_code == 422
    assert "row 3" in reply.json()["detail"]
    assert cause in reply.json()["detail"]
    assert held(service) == []


def test_bodies_of_another_type_are_refused(client):
    assert client.post("/observations", data={"site": "nice"}).status_code == 415


@pytest.fixture
def grids(shared, tmp_path):
    """One run on a grid of the United Kingdom."""
    (folder := tmp_path / "grids").mkdir()
    for path in (shared / "feeds/samples/cf-netcdf").glob("2018*.nc"):
        (folder / path.name).symlink_to(path)
    return folder


def test_a_folder_of_grids_is_read_for_the_sites_that_it_covers(sitecast, grids):
    result = sitecast("sites.csv", grids, "--source", "ukv", "--delay", "90m", "--no-neighbours", "--dry-run")
    assert "left out: nice" in result.stderr
    assert (
        "ukv: 1 run, the first with init_time 2018-01-01T00:00:00Z and available_time 2018-01-01T01:30" in result.stdout
    )
    assert "temperature: 3 from" in result.stdout
    assert "temperature_ne" not in result.stdout


@pytest.mark.parametrize(("site", "message"), [("nice", "outside"), ("mars", "not known")])
def test_a_site_that_is_named_must_be_on_the_grid(sitecast, grids, site, message):
    sitecast("sites.csv")
    with pytest.raises(InvalidInput, match=message):
        sitecast(grids, "--source", "ukv", "--site", site)


@pytest.mark.parametrize("second", ["00", "02"])
@pytest.mark.parametrize(
    ("heading", "name", "whole"),
    [
        ("rain (mm)", "precipitation", 21),
        ("rain (mm/h)", "precipitation", 3.5),
        ("GHI (W/m2)", "shortwave_radiation", 3.5),
        ("GHI (Wh/m2)", "shortwave_radiation", 21),
    ],
)
def test_parts_of_an_hour_posted_one_by_one_make_the_hour(client, service, heading, name, whole, second):
    times = [f"2025-07-14T{time}:{second}Z" for time in ("11:00", "11:10", "11:20", "11:30", "11:40", "11:50", "12:00")]
    rows = [f"nice,{time},{value}\n" for time, value in zip(times, (9, 1, 2, 3, 4, 5, 6), strict=True)]
    header = f"site,valid_time,{heading}\n"
    for row in rows:
        assert post(client, "/observations", header + row).json()["observations"] == 1
    assert max(held(service)) == ("nice", name, at(times[-1]), pytest.approx(whole))

    assert post(client, "/observations", header + rows[-1]).json()["observations"] == 0
    post(client, "/observations", header + "".join(rows[1:]))
    assert [value for *_, time, value in held(service) if time >= at("2025-07-14T12:00Z")][-1] == pytest.approx(whole)


def test_an_hourly_report_is_not_joined_with_a_stray_one(client, service):
    for time in ("11:51", "12:00"):
        post(client, "/observations", f"site,valid_time,precipitation\nnice,2025-07-14T{time}Z,2\n")
    assert [row[-1] for row in held(service)] == [2, 2]


def test_a_dry_run_sums_up_the_neighbours(sitecast, grids):
    shown = sitecast("sites.csv", grids, "--dry-run").stdout
    assert "neighbouring points of temperature" in shown
    assert "temperature_ne" not in shown
