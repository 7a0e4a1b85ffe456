import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.ingest.feeds import limits
from app.ingest.feeds.limits import Limits
from app.ingest.feeds.request import Provider
from app.ingest.feeds.sources import CYCLE, SOURCES
from app.ingest.feeds.spans import gaps
from app.service.feeds.estimate import estimate
from app.service.feeds.pieces import missing_history
from app.service.feeds.rounds import backfill, poll_reports, poll_runs
from app.service.feeds.schedule import run_round
from app.store import sites
from app.weather.times import DAY, HOUR, MINUTE
from tests.feeds.replay_server import error
from tests.feeds.simulated_weather import stamp
from tests.feeds.steps import NOW, add, column, held, pause, subscription_of, with_settings
from tests.support.clock import at
from tests.support.databases import on_both_databases
from tests.support.stores import state_of

TODAY = NOW // DAY * DAY


@pytest.mark.parametrize("source", ["ecmwf", "jma", "hrrr"])
def test_no_backfilled_value_comes_from_a_later_run_than_its_own(service, source):
    add(service, "KJFK", sources=[source], days=70, whole_run_days=2)

    assert backfill(service, pause) is None

    hours = Counter()
    for run in held(service).runs:
        assert run.reconstructed
        assert run.available_time == run.init_time + SOURCES[source].delay <= NOW
        runs_older = np.round((stamp(run.init_time) - column(run, "pressure")) * 10) % 1000  # a later one gives 999
        assert runs_older.max() * 6 <= (0 if run.init_time >= TODAY - 2 * DAY else 30 if source == "jma" else 24)
        hours[run.init_time] += len(run.valid_time)
    # Every cycle is there, and whole even where it spans two requests.
    inner = range(TODAY - 70 * DAY, TODAY - 8 * DAY, CYCLE)
    assert len({hours[init_time] for init_time in inner}) == 1
    assert hours[inner[0]] >= (24 if source == "hrrr" else 150)
    assert all(hours[init_time] for init_time in range(inner[-1], TODAY - CYCLE, CYCLE))


def test_past_reports_are_available_just_after_their_time(service):
    add(service, "KJFK", days=3)
    backfill(service, pause)

    readings = held(service).observations["temperature"]
    assert len(readings.value) == 3 * 24 + 8
    assert (readings.available_time == readings.valid_time + 1).all()


def test_before_the_single_runs_archive_begins_the_previous_runs_serve(service, server, clock):
    clock.set("2026-04-04T09:00Z")
    add(service, "KJFK", days=10, extras=["neighbourhood", "levels"])
    backfill(service, pause)

    assert min(call.params["run"] for call in server.calls_to("single-runs-api")) == "2026-04-02T00:00"
    older = next(run for run in held(service).runs if run.init_time == at("2026-03-28T00:00Z"))
    assert "temperature_ne" in older.columns


@on_both_databases
def test_an_interrupted_backfill_goes_on_where_it_stopped(service, server):
    add(service, "KJFK", days=20, whole_run_days=3)
    server.calls.clear()

    def interrupt(seconds):
        if len(server.calls) == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backfill(service, interrupt)
    assert held(service).runs
    add(service, "KJFK", days=20, whole_run_days=3)
    for _ in range(2):
        backfill(service, pause)

    assert len(server.calls) == len({str(call) for call in server.calls}) == 1 + 12 + 1
    assert missing_history(subscription_of(service), NOW) == []


def test_more_days_fetch_only_the_older_history(service, server):
    add(service, "KJFK", days=5, whole_run_days=1)
    backfill(service, pause)
    server.calls.clear()

    add(service, "KJFK", days=9, whole_run_days=9)
    backfill(service, pause)

    assert [call.host for call in server.calls] == ["previous-runs-api", "iem"]
    assert (server.calls[0].params["start_date"], server.calls[0].params["end_date"]) == ("2026-11-05", "2026-11-08")


def test_a_heavy_backfill_keeps_within_the_limits_and_costs_what_was_estimated(service, server, real_time):
    found = add(service, "KJFK", sources=["ecmwf", "gfs"], days=200, whole_run_days=1, extras=["neighbourhood"])
    cost = estimate(service, found)
    server.calls.clear()

    poll_runs(service, pause)
    assert backfill(service, pause) is None

    assert server.weight > 600  # more than a minute allows, and the server notes any excess
    assert cost.calls == pytest.approx(server.weight)
    assert cost.requests == {Provider.open_meteo: sum(call.path == "/v1/forecast" for call in server.calls), "IEM": 1}
    assert cost.calls_a_day == pytest.approx(2 * 4 * (1.3 + 8))


def test_the_estimate_counts_the_days_that_the_free_limits_take(service):
    fleet = add(service, "KJFK", sources=[], days=365) * 12
    free, paid = estimate(service, fleet), estimate(with_settings(service, open_meteo_key="made-up"), fleet)

    assert free.calls == paid.calls > 3 * 7200
    assert 2 * DAY < free.seconds < 4 * DAY
    assert paid.seconds < 2 * HOUR


def test_backfill_leaves_calls_for_the_newest_runs(service, server, real_time, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, Provider.open_meteo, Limits(calls_per={DAY: 8}))
    real_time.sleep(DAY + HOUR - real_time.time() % DAY)
    add(service, "KJFK", days=2)
    real_time.sleep(MINUTE)

    assert "rate limit" in run_round(service, "backfill", threading.Event())
    assert len(held(service).runs) == 4
    assert held(service).observations
    assert run_round(service, "poll_runs", threading.Event()) is None

    real_time.sleep(DAY)
    run_round(service, "backfill", threading.Event())
    assert len(held(service).runs) == 9


@pytest.mark.parametrize(
    "absent",
    [
        error(400, "The requested model run is not available."),
        (200, b"Unexpected error while streaming data: modelRunUnavailable(model: dwd_icon)"),
    ],
)
def test_a_run_that_the_archive_lacks_is_passed_over_for_good(service, server, clock, absent):
    add(service, "KJFK", days=4)
    server.interfere = lambda call: call.params.get("run") == "2026-11-10T06:00" and absent

    assert backfill(service, pause) is None
    clock.advance(7 * HOUR)
    backfill(service, pause)

    assert [call.params.get("run") for call in server.calls].count("2026-11-10T06:00") == 1
    assert len(held(service).runs) == 16


def test_a_failing_model_is_soon_left_alone_and_the_rest_is_fetched(service, server):
    add(service, "KJFK", days=4, sources=["gfs", "icon"])
    server.interfere = lambda call: call.params.get("models") == "gfs_global" and (500, b"")

    assert "500" in backfill(service, pause)

    assert Counter(run.source for run in held(service).runs) == {"icon": 16}
    assert sum(call.params.get("models") == "gfs_global" for call in server.calls) == 2 * 3


def test_the_gap_of_days_without_a_server_is_filled(service, clock):
    add(service, "KJFK")
    for _ in range(2):
        for step in (poll_runs, poll_reports, backfill):
            assert step(service, pause) is None
        history = held(service)
        clock.advance(4 * DAY)

    assert sorted(run.init_time for run in history.runs) == list(range(TODAY, TODAY + 4 * DAY + 1, CYCLE))
    assert [run.init_time for run in history.runs if not run.reconstructed] == [TODAY, TODAY + 4 * DAY]
    assert set(np.diff(history.observations["temperature"].valid_time)) == {HOUR}


def test_a_server_leaves_a_site_to_its_command_then_finishes_and_trains_it(service, server, real_time):
    add(service, "KJFK", days=10, whole_run_days=0, attended=True)
    poll_runs(service, pause)
    with service.database.writing() as connection:
        sites.retrain_at(connection, "KJFK", NOW + 5 * DAY)

    backfill(service, pause)
    assert server.calls_to("previous-runs-api") == []

    real_time.sleep(HOUR)
    backfill(service, pause)
    assert len(server.calls_to("previous-runs-api")) == 1
    assert state_of(service, "KJFK").retrain_due_at == NOW


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9))), st.integers(0, 40), st.integers(0, 40))
def test_gaps_are_exactly_what_is_not_covered(starts_and_lengths, start, end):
    covered = [(first, first + length) for first, length in starts_and_lengths]
    found = gaps(covered, start, end, longest=4)

    expected = [moment for moment in range(start, end) if not any(first <= moment < last for first, last in covered)]
    assert [moment for span in found for moment in range(*span)] == expected
    assert all(0 < last - first <= 4 for first, last in found)
