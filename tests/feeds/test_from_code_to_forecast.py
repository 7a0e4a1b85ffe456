"""The whole path, with the real scheduler, on simulated weather."""

import numpy as np

from app.service.feeds import client
from app.service.feeds.adding import bring_up
from app.service.scheduler import running_scheduler
from app.weather.times import HOUR, MINUTE, iso
from tests.feeds import simulated_weather as weather
from tests.feeds.steps import add, held
from tests.support.clock import at
from tests.support.processes import eventually
from tests.support.stores import rows_of, served

ROUNDS = ("poll_runs", "poll_reports", "backfill")
MODELS = {
    "ecmwf": "ecmwf_ifs",
    "gfs": "gfs_global",
    "icon": "icon_global",
    "ukmo": "ukmo_global_deterministic_10km",
    "jma": "jma_gsm",
    "hrrr": "gfs_hrrr",
}


def check_corrected(reply, now):
    temperature = reply["variables"]["temperature"]
    valid_time = np.array([at(text) for text in reply["valid_time"][:168]])
    error, raw_error = (
        np.array(temperature[name][:168], float) - weather.temperature(valid_time) for name in ("value", "raw")
    )
    assert temperature["tier"] == "trained"
    assert valid_time.tolist() == list(range((now // HOUR + 1) * HOUR, (now // HOUR + 169) * HOUR, HOUR))
    assert np.abs(error).mean() < np.abs(raw_error).mean() / 3
    assert reply["variables"]["wind_speed_100m"]["value"][0] > 0


def test_a_site_added_by_code_stays_fresh_through_two_cycles_and_an_outage(service, server, clock, pool, monkeypatch):
    def is_fresh():
        clock.advance(1)  # no two forecasts share a second
        reply, now = served(service, "KJFK"), clock.now()
        newest = {name: iso(server.newest_run(model)[0]) for name, model in MODELS.items()}
        report = iso((now - 53 * MINUTE) // HOUR * HOUR + 51 * MINUTE)
        return reply["inputs"] == {"runs": newest, "last_observation": report} and reply

    def check_fresh(since):
        reply = eventually(is_fresh)
        assert reply["warnings"] == []
        assert at(reply["issue_time"]) >= since
        check_corrected(reply, clock.now())

    def rounds_at(moment):
        """How they ended, once all have."""

        def ended():
            jobs = [job for job in rows_of(service, "jobs") if job.kind in ROUNDS and job.created_at == at(moment)]
            return sum(bool(job.finished_at) for job in jobs) == len(ROUNDS) and {job.status for job in jobs}

        clock.set(moment)
        return eventually(ended)

    def has_no_gap():
        history = held(service)
        cycles = [np.unique([run.init_time for run in history.runs if run.source == name]) for name in MODELS]
        reports = history.observations["temperature"].valid_time
        return set(np.diff(reports)) == {HOUR} and all(set(np.diff(each)) == {6 * HOUR} for each in cycles)

    add(service, "KJFK", sources=[], days=35, whole_run_days=2, attended=True)
    (added,) = bring_up(service, pool, ["KJFK"])
    assert added.errors == []
    check_fresh(since=at("2026-11-14T09:10Z"))

    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 0.01)  # the scheduler's workers really wait
    with running_scheduler(service):
        for moment in ("2026-11-14T15:10Z", "2026-11-14T21:10Z"):
            clock.set(moment)
            check_fresh(since=at(moment))
        assert rounds_at("2026-11-14T21:50Z") == {"succeeded"}  # so none is under way when the outage begins

        server.interfere = lambda call: (503, b"Service Unavailable")
        assert rounds_at("2026-11-15T21:10Z") == {"failed"}
        during = served(service, "KJFK")
        assert {"stale_nwp", "stale_observations"} <= set(during["warnings"])
        check_corrected(during, clock.now())

        server.interfere = lambda call: None
        clock.set("2026-11-15T21:30Z")
        check_fresh(since=at("2026-11-15T21:30Z"))
        clock.advance(10 * MINUTE)
        eventually(has_no_gap)

    kinds = [job.kind for job in rows_of(service, "jobs")]
    assert [kinds.count(kind) for kind in ROUNDS] == [1, 1, 1]
