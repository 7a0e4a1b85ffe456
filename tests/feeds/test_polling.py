import orjson
import pytest

from app.ingest.feeds.wishes import Wish
from app.service import managing
from app.service.feeds.rounds import backfill, poll_reports, poll_runs
from app.service.feeds.schedule import queue_rounds
from app.store import jobs, rounds
from app.weather.times import HOUR, MINUTE
from tests.feeds import simulated_weather as weather
from tests.feeds.steps import NOW, add, column, held, pause
from tests.support.clock import at
from tests.support.databases import on_both_databases
from tests.support.stores import rows_of


def test_each_source_is_stored_as_a_whole_run_with_its_true_times(service):
    add(service, "KJFK", sources=[])

    assert poll_runs(service, pause) is None

    runs = {run.source: run for run in held(service).runs}
    assert {name: (run.init_time, run.available_time) for name, run in runs.items()} == {
        "ecmwf": (at("2026-11-14T00:00Z"), at("2026-11-14T06:30Z")),
        "gfs": (at("2026-11-14T00:00Z"), at("2026-11-14T05:30Z")),
        "icon": (at("2026-11-14T00:00Z"), at("2026-11-14T04:00Z")),
        "ukmo": (at("2026-11-14T00:00Z"), at("2026-11-14T07:00Z")),
        "jma": (at("2026-11-14T00:00Z"), at("2026-11-14T08:00Z")),
        "hrrr": (at("2026-11-14T06:00Z"), at("2026-11-14T07:30Z")),
    }
    assert not any(run.reconstructed for run in runs.values())
    ecmwf = runs["ecmwf"]
    assert ecmwf.valid_time[-1] > NOW + 8 * 24 * HOUR
    expected = weather.forecast("wind_speed_100m", "ecmwf_ifs", ecmwf.init_time, ecmwf.valid_time, 0)
    assert column(ecmwf, "wind_speed_100m") == pytest.approx(expected, abs=0.051)
    assert "wind_speed_100m" not in runs["ukmo"].columns
    assert len(runs["hrrr"].valid_time) == 49


def test_a_run_is_fetched_once_and_not_before_the_servers_have_caught_up(service, server, clock):
    add(service, "KJFK")
    for moment in ("09:10", "09:15", "10:05", "10:10", "10:15"):
        clock.set(f"2026-11-14T{moment}Z")
        poll_runs(service, pause)
        assert len(server.calls_to("single-runs-api")) == (1 if moment < "10:10" else 2)


STUCK = {"last_run_initialisation_time": at("2026-11-09T00:00Z"), "last_run_availability_time": at("2026-11-09T04:00Z")}


@pytest.mark.parametrize("status", [(404, b"Not Found"), (200, orjson.dumps(STUCK))])
def test_without_a_sound_status_a_run_counts_as_available_when_it_is_fetched(service, server, status):
    add(service, "KJFK")
    server.interfere = lambda call: call.path.endswith("meta.json") and status

    assert poll_runs(service, pause) is None

    (run,) = held(service).runs
    assert (run.init_time, run.available_time) == (at("2026-11-14T00:00Z"), NOW)


def test_a_model_in_two_parts_waits_for_both(service, server):
    add(service, "KJFK", sources=["gfs"])
    behind = {
        "last_run_initialisation_time": at("2026-11-13T18:00Z"),
        "last_run_availability_time": at("2026-11-13T23:50Z"),
    }
    server.interfere = lambda call: "gfs025" in call.path and (200, orjson.dumps(behind))

    poll_runs(service, pause)

    assert [(run.init_time, run.available_time) for run in held(service).runs] == [tuple(behind.values())]


def test_the_neighbourhood_levels_and_ground_become_columns(service):
    add(service, "KJFK", extras=["neighbourhood", "levels", "ground"])

    poll_runs(service, pause)

    (run,) = held(service).runs
    assert {"temperature_850hpa", "wind_speed_925hpa", "skin_temperature", "soil_temperature"} <= set(run.columns)
    # The simulated air cools by 1 degC for each degree north, and 25 km are 0.225 degrees.
    for suffix, warmer in {"n": -0.225, "ne": -0.225, "e": 0, "w": 0, "sw": 0.225}.items():
        difference = column(run, f"temperature_{suffix}") - column(run, "temperature")
        assert difference.mean() == pytest.approx(warmer, abs=0.02)


def test_a_site_at_a_regional_models_edge_does_without_neighbours(service):
    add(service, Wish("border", latitude=49.9, longitude=-100), sources=["hrrr"], extras=["neighbourhood"])

    assert poll_runs(service, pause) is None

    (run,) = held(service, "border").runs
    assert "temperature" in run.columns
    assert "temperature_s" not in run.columns


def test_reports_of_all_stations_come_in_one_call_and_are_available_on_receipt(service, server):
    add(service, "KJFK", "EGLL", Wish("depot", latitude=40.7, longitude=-73.8))

    assert poll_reports(service, pause) is None

    assert len(server.calls_to("aviationweather")) == 1
    for site_id in ("KJFK", "EGLL", "depot"):
        readings = held(service, site_id).observations["temperature"]
        assert readings.valid_time.tolist() == [at(f"2026-11-14T0{hour}:51Z") for hour in (6, 7, 8)]
        assert readings.available_time.tolist() == [NOW] * 3
        assert readings.value[-1] == pytest.approx(weather.report(at("2026-11-14T08:51Z"))[0])


@pytest.mark.parametrize("order", [(poll_reports, backfill), (backfill, poll_reports)])
def test_a_report_from_both_services_is_stored_once(service, clock, order):
    add(service, "KJFK")
    for _ in range(3):
        for step in order:
            step(service, pause)
        clock.advance(HOUR)

    for readings in held(service).observations.values():
        assert len(set(readings.valid_time)) == len(readings.valid_time) == 11


def test_the_archive_does_not_revise_a_live_report_but_a_correction_does(service, server, clock):
    add(service, "KJFK")
    moment = at("2026-11-14T06:15Z")
    first = {"icaoId": "KJFK", "obsTime": moment, "receiptTime": "2026-11-14T06:17:00Z", "temp": 9}
    corrected = first | {"receiptTime": "2026-11-14T06:30:00Z", "temp": 6}
    archived = b"station,valid,tmpf,dwpf,drct,sknt,gust,mslp\nJFK,2026-11-14 06:15,50.00,M,M,M,M,M\n"
    for reports in ([first], [corrected, first], [corrected, first]):
        replies = {"aviationweather": (200, orjson.dumps(reports)), "iem": (200, archived)}
        server.interfere = lambda call, replies=replies: replies.get(call.host)
        poll_reports(service, pause)
        backfill(service, pause)
        clock.advance(5 * MINUTE)

    assert held(service).observations["temperature"].value.tolist() == [9, 6]


def test_only_sites_with_feeds_that_are_in_service_are_polled(service, server):
    add(service, "KJFK")
    managing.delete_site(service, "KJFK")
    managing.put_site(service, "own", managing.SiteFields(latitude=40, longitude=-73, timezone="UTC"))
    server.calls.clear()

    queue_rounds(service)
    for step in (poll_runs, poll_reports, backfill):
        step(service, pause)

    assert server.calls == []
    assert rows_of(service, "jobs") == []


@on_both_databases
def test_rounds_neither_overlap_nor_repeat_nor_pile_up(service):
    def claim():
        with service.database.writing() as connection:
            return jobs.claim(connection, ["poll_runs"], "worker", 0, 30)

    for slot in range(3):
        rounds.queue(service.database, "poll_runs", slot, NOW)
        job = claim()
        rounds.queue(service.database, "poll_runs", slot + 1, NOW)
        assert claim() is None
        with service.database.writing() as connection:
            jobs.record(connection, job.id, "worker", status="failed")
        rounds.queue(service.database, "poll_runs", slot, NOW)
        assert claim() is None

    assert [row.key for row in rows_of(service, "jobs")] == ["poll_runs:2"]
