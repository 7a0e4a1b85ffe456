"""Tags, many sites, explanations in other units, and the commands that give the same bytes."""

import csv
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from app.api.forecast_replies import Explanation, Forecasts
from app.cli import forecasts as commands
from app.cli.main import cli
from app.service import reading
from app.service.issuing import issue_if_due
from app.service.reply_cache import ReplyCache
from app.store import sites
from app.weather.times import HOUR, iso
from tests.support.histories import NOW, SITE, history, run, simulated
from tests.support.http import assert_problem, client_of
from tests.support.learning import assert_adds_up
from tests.support.stores import load, load_and_issue


def another(site_id, *runs, **changes):
    return history(*runs, site=replace(SITE, id=site_id, **changes))


def test_a_known_tag_gets_304_from_any_process_until_the_forecast_changes(service, client, mast):
    first = client.get("/forecast/mast")
    known = {"If-None-Match": f'"other", W/{first.headers["etag"]}'}
    with service.database.reading() as connection:
        service.replies.refresh(lambda: sites.latest_issues(connection))
    with client_of(replace(service, replies=ReplyCache())) as elsewhere:
        for again in (client.get("/forecast/mast", headers=known), elsewhere.get("/forecast/mast", headers=known)):
            assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", first.headers["etag"])
    assert client.get("/forecast/mast?units=imperial", headers=known).status_code == 200
    service.clock.advance(1)
    load_and_issue(service, history(run(source="other", temperature=14)))
    assert client.get("/forecast/mast", headers=known).status_code == 200


def test_many_sites_share_one_cut_off_and_the_missing_are_named(service, client, mast):
    load_and_issue(service, another("windy", run(wind_speed=4)))
    load(service, another("empty"))
    path = "/forecast?sites=mast,nowhere,windy,empty,mast,a%00b&variables=temperature&hours=2"
    reply = client.get(path)
    found = Forecasts.model_validate_json(reply.content)
    assert reply.json()["forecasts"] == {"mast": client.get("/forecast/mast?variables=temperature&hours=2").json()}
    codes = {"nowhere": "not_found", "windy": "invalid_input", "empty": "no_current_forecast", "a\0b": "not_found"}
    assert {site: each.code for site, each in found.missing.items()} == codes

    service.clock.advance(HOUR)
    load_and_issue(service, history(run(source="other", temperature=14)))
    assert client.get(f"{path}&as_of={reply.json()['as_of']}").json()["forecasts"] == reply.json()["forecasts"]
    text = client.get("/forecast?sites=mast,%3Dcmd()&variables=temperature&hours=1&format=csv")
    assert text.headers["content-type"].startswith("text/csv")
    rows = [(row["site"], row["value"], row["warnings"]) for row in csv.DictReader(text.text.splitlines())]
    assert rows == [("mast", "12.0", ""), ("'=cmd()", "", "not_found")]


def test_many_sites_keep_their_tag_until_one_of_them_changes(service, client, mast):
    path = "/forecast?sites=mast,late"
    known = {"If-None-Match": client.get(path).headers["etag"]}
    service.clock.advance(5)
    assert client.get(path, headers=known).status_code == 304
    load_and_issue(service, another("late", run(temperature=14)))
    assert client.get(path, headers=known).status_code == 200


def test_too_many_sites_or_too_large_a_reply_is_refused(client, mast, monkeypatch):
    assert_problem(client.get(f"/forecast?sites={','.join(map(str, range(1001)))}"), 422, "invalid_input", "1000")
    assert_problem(client.get("/forecast"), 422, "invalid_input", "sites")
    monkeypatch.setattr(reading, "MOST_MEBIBYTES", 0.001)
    assert_problem(client.get("/forecast?sites=mast"), 422, "invalid_input", "Name the variables")


def test_reads_that_come_together_each_get_their_own_answer(service, client):
    load_and_issue(service, *(another(f"site-{number}", run(temperature=number)) for number in range(8)))

    def first_value(number):
        return client.get(f"/forecast/site-{number % 8}?as_of={iso(NOW + number)}").json()["variables"]["temperature"]

    with ThreadPoolExecutor(8) as threads:
        assert [each["value"][0] for each in threads.map(first_value, range(48))] == [*range(8)] * 6


def test_a_window_beyond_the_forecast_is_refused(client, mast):
    assert_problem(client.get("/forecast/mast?start=2025-08-01T00:00Z"), 422, "invalid_input", "eight days")


def test_explanations_convert_with_the_units_and_still_add_up(service, client):
    (valley,) = simulated(8)
    load_and_issue(service, valley)
    assert client.get("/explain/sim-valley").json()["since_last_issue"] is None
    earlier = client.get("/explain/sim-valley?units=imperial").json()
    service.clock.advance(60)
    load_and_issue(service, history(run(source="warm", hours=100, temperature=22), site=valley.site))
    style = "units=imperial&timezone=local"
    forecast = client.get(f"/forecast/sim-valley?{style}").json()
    for steps in (forecast["daily"], forecast):
        for name, served in reversed(steps["variables"].items()):
            reply = client.get(f"/explain/sim-valley?variable={name}&{style}")
            found = Explanation.model_validate_json(reply.content)
            assert (found.unit, found.raw, found.value) == (served["unit"], served["raw"], served["value"])
            assert reply.json()["valid_time"] == steps["valid_time"]
            assert_adds_up(name, found.raw, found.contributions, found.value)
    since = found.since_last_issue  # the temperature's
    assert_adds_up("temperature", earlier["value"], since.contributions, found.value)
    assert np.subtract(found.value, earlier["value"]) == pytest.approx(since.change, abs=0.006)
    assert "a new run of warm" in since.sentence
    assert len(found.sentences) == len(found.value)
    assert "degF" in found.sentences[0]
    assert_problem(client.get("/explain/sim-valley?variable=cloud_cover"), 422, "invalid_input", "does not correct")


def test_a_zone_is_explained_by_cause_alone(service, client, mast):
    client.put("/zones/north", json={"timezone": "UTC", "weights": [{"sites": {"mast": 1}}]}).raise_for_status()
    issue_if_due(service, "north")
    found = client.get("/explain/north?units=imperial").json()
    assert (found["method"], found["value"][0], found["sentences"][0]) == ("zone", 50, "The same as the models.")
    assert_problem(client.get("/explain/north?by=feature"), 422, "invalid_input", "'mast'")


@pytest.fixture
def sitecast(service, monkeypatch):
    monkeypatch.setattr(commands, "opened_service", lambda: nullcontext(service))
    return lambda line: CliRunner().invoke(cli, line.split())


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("forecast mast --json", "/forecast/mast"),
        ("forecast mast nowhere --csv --means", "/forecast?sites=mast,nowhere&format=csv&means=true"),
        (
            "forecast mast --csv --variables all --resolution 1d --units imperial --base 60 --above temperature:50",
            "/forecast/mast?format=csv&variables=all&resolution=1d&units=imperial&base=60&above=temperature:50",
        ),
        ("explain mast --json --timezone Asia/Tokyo", "/explain/mast?timezone=Asia/Tokyo"),
    ],
)
def test_the_commands_give_the_apis_very_bytes(sitecast, client, mast, line, path):
    assert sitecast(line).stdout_bytes == client.get(path).raise_for_status().content


def test_the_commands_print_tables_in_local_time(service, sitecast):
    load_and_issue(service, another("paris", run(temperature=10), name="\x1b[2JParis", timezone="Europe/Paris"))
    result = sitecast("forecast paris nowhere --hours 2 --below temperature:10")
    (row,) = (line for line in result.stdout.splitlines() if line.startswith("Tue 2025-07-15 03:00"))
    assert (row.split()[3], row.split()[-1]) == ("10.0", "50%")
    assert "\x1b" not in result.stdout
    assert (result.exit_code, "no site or zone 'nowhere'" in result.stderr) == (1, True)
    assert "The same as the models" in sitecast("explain paris --valid-time 2025-07-15T03:00+02:00").stdout
