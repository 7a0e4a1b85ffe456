"""Hindcasts are a backtest's numbers, know nothing of the future, and give way to what was issued."""

from dataclasses import replace
from datetime import date, time

import numpy as np
import pytest

from app.learn.history import Declaration
from app.learn.tier import Tier
from app.learn.view import AsOfView
from app.service import hindcasting, job_requests
from app.service.backtest import backtest
from app.service.backtest_plan import Plan
from app.service.backtest_site import trained
from app.service.context import unobserved
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcasting import hindcast
from app.service.methods import choose_method
from app.store import declarations
from app.store import history as stored
from app.store.declarations import Entry
from app.weather.times import DAY, HOUR, iso
from tests.support.histories import MIDNIGHT, NOW, SITE, batch_of, days_before, history, readings, run, simulated
from tests.support.http import assert_problem
from tests.support.past import frame, got, issue_at, scratch_service
from tests.support.stores import load, rows_of

VALLEY = "sim-valley"
PATH = "/forecast/mast/history"
# 08:00 in Vienna is when a simulated run arrives, and so when a backtest issues.
PLAN = HindcastPlan((VALLEY,), ("temperature",), (time(8),), retrain_days=21)


def hindcasts_of(service, site_id):
    with service.database.reading() as connection:
        times = stored.issue_times(connection, site_id, "hindcast", 0, NOW + DAY)
        return dict(zip(times, stored.each_of(connection, site_id, "hindcast", times), strict=True))


def declared_at(service, site_id, moment, declaration, withdrawn_at=None):
    """Straight into the store, since declaring would also issue a forecast, which a hindcast gives way to."""
    with service.database.writing() as connection:
        declarations.add(connection, site_id, Entry("entry", declaration, "", moment), revision=0)
        if withdrawn_at:
            declarations.withdraw(connection, "entry", 0, withdrawn_at)


@pytest.fixture
def mast(service):
    """Run n, of each midnight of the last five days, says n degC for four days. Nothing has been issued."""
    runs = [
        run(start, hours=96, temperature=n, wind_speed=3, cloud_cover=50)
        for n, start in enumerate(days_before(MIDNIGHT, 5))
    ]
    service.clock.set(runs[0].init_time)
    load(service, history(*runs))
    service.clock.set(NOW)


def test_a_young_sites_hindcast_has_the_numbers_of_a_backtest_on_the_services_schedule(tmp_path, pool):
    (valley,) = simulated(45, only=["temperature"])
    ((_, expected),) = backtest(batch_of(valley), Plan(["temperature"]), pool)
    with scratch_service(tmp_path) as service:
        load(service, valley)
        hindcast(service, pool, replace(PLAN, retrain_days=None))
        made = hindcasts_of(service, VALLEY)
    theirs = expected["temperature"]
    for moment, forecast in made.items():
        ours, row = forecast.predictions["temperature"], theirs.issue_time.tolist().index(moment)
        for field in ("value", "raw", "scale", "reasons", "tier", "quantiles"):
            np.testing.assert_allclose(getattr(ours, field)[0], getattr(theirs, field)[row], atol=1e-4, err_msg=field)
    assert (len(made), ours.tier[0]) == (45, Tier.trained)


@pytest.mark.parametrize(("retrain_days", "early", "late"), [(None, 7, 28), (21, 21, 21)])
def test_by_default_training_grows_rarer_after_the_first_ninety_days(retrain_days, early, late):
    view = AsOfView(
        history(
            *(run(start, temperature=10) for start in days_before(MIDNIGHT, 200)), temperature=readings([MIDNIGHT], 9)
        )
    )
    steps = replace(PLAN, retrain_days=retrain_days).backtest_of("temperature", "stack")
    times = np.array(trained(view, view.arrivals, ["temperature"], steps, {})[0]["temperature"].times)
    young = times <= view.arrivals[0] + 90 * DAY
    assert (set(np.diff(times[young]) / DAY), set(np.diff(times[~young]) / DAY)) == ({early}, {late})


@pytest.mark.parametrize("moved_days_ago", [None, 50, 20], ids=["plain", "after a move", "during a move"])
def test_nothing_that_became_known_later_changes_a_hindcast(tmp_path, pool, moved_days_ago):
    (valley,) = simulated(70, only=["temperature"])
    cut = MIDNIGHT - 10 * DAY + 6 * HOUR
    air = valley.observations["temperature"]
    past = air.valid_time[air.available_time <= cut][-900:]
    revised = readings(past, 12 + 5 * np.sin(past / 9000), delay=cut + 1 - past)
    later = replace(air, value=np.where(air.available_time > cut, air.value + 4, air.value)).followed_by(revised)
    runs = [replace(each, values=each.values - 3) if each.available_time > cut else each for each in valley.runs]
    changed = replace(valley, runs=runs, observations={"temperature": later})

    def values(name, inputs):
        with scratch_service(tmp_path / name) as service:
            load(service, inputs)
            if moved_days_ago:
                moved = MIDNIGHT - moved_days_ago * DAY
                declared_at(service, VALLEY, moved, Declaration("move", None, moved))
            hindcast(service, pool, PLAN)
            return hindcasts_of(service, VALLEY)

    honest, other = values("honest", valley), values("changed", changed)
    assert honest[cut].predictions["temperature"].tier[0] == Tier.trained
    for moment, forecast in honest.items():
        ours, theirs = (each.predictions["temperature"] for each in (forecast, other[moment]))
        same = [np.array_equal(getattr(ours, f), getattr(theirs, f), equal_nan=True) for f in ("value", "scale")]
        assert all(same) == (moment <= cut), iso(moment)


def test_it_follows_the_sites_method(service, pool, client):
    starts, hours = days_before(MIDNIGHT, 6), np.arange(MIDNIGHT - 6 * DAY, MIDNIGHT, HOUR)
    sources = [run(start, source=name, temperature=value) for start in starts for name, value in (("a", 10), ("b", 14))]
    load(service, history(*sources, temperature=readings(hours, 8 + np.sin(hours))))
    plan = HindcastPlan(("mast",), ("temperature",))

    def last():
        hindcast(service, pool, plan)
        return frame(client, PATH, variables="temperature", resolution="1d").iloc[-1]

    assert (last().tier, last().raw) == ("bias", 12)
    choose_method(service, "mast", "blend")
    assert last()[["origin", "tier", "value"]].tolist() == ["hindcast", "raw", 12]


@pytest.mark.parametrize(
    "declaration",
    [
        Declaration("suspend", "b", MIDNIGHT - 40 * DAY),
        Declaration("exclude", None, MIDNIGHT - 40 * DAY),
        Declaration("shift", "b", MIDNIGHT, variable="temperature", amount=3),
    ],
    ids=lambda each: each.kind,
)
def test_a_declaration_counts_only_while_it_stood(service, pool, declaration):
    starts, hours = days_before(MIDNIGHT, 6), np.arange(MIDNIGHT - 6 * DAY, MIDNIGHT, HOUR)
    sources = [run(start, source=name, temperature=value) for start in starts for name, value in (("a", 10), ("b", 14))]
    load(service, history(*sources, temperature=readings(hours, 8 + np.sin(hours))))

    def values():
        hindcast(service, pool, HindcastPlan(("mast",), ("temperature",)))
        predictions = (each.predictions["temperature"] for each in hindcasts_of(service, "mast").values())
        return np.array([(each.raw[0, 0], each.value[0, 0]) for each in predictions])

    undeclared = values()
    declared_at(service, "mast", starts[2], declaration, withdrawn_at=starts[4])
    assert (values() != undeclared).any(axis=1).tolist() == [False, False, True, True, False, False]


def test_it_fills_the_history_and_answers_nothing_else(service, pool, client, mast):
    (result,) = hindcast(service, pool, HindcastPlan(("mast",)))
    assert (result.hindcasts, result.failed) == (5, False)
    rows = frame(client, PATH, variables="temperature,cloud_cover", resolution="1d")
    assert rows.value.tolist() == [0, 50, 1, 50, 2, 50, 3, 50, 4, 50]
    assert set(rows.origin) == {"hindcast"}
    assert rows.issue_time.str.endswith("T09:00:00Z").all()
    assert set(rows.warnings) == {""}
    assert got(client, "/forecast/mast/vintages", valid_time=iso(MIDNIGHT))["rows"]["origin"] == ["hindcast"] * 4

    assert_problem(client.get("/forecast/mast", params={"as_of": iso(MIDNIGHT - DAY)}), 404, "not_found")
    assert got(client, "/forecast/mast/issues")["issue_time"] == []
    assert got(client, "/verification/mast")["variables"] == {}


def test_what_was_issued_wins_even_over_a_newer_hindcast(service, pool, client, mast):
    issue_at(service, "mast", [MIDNIGHT - 4 * DAY])
    service.clock.set(NOW)
    (result,) = hindcast(service, pool, HindcastPlan(("mast",)))
    assert result.hindcasts == 4  # none for the day on which the issued one was current
    rows = frame(client, PATH, variables="temperature", resolution="1d")
    assert rows.origin.tolist() == ["hindcast", *["issued"] * 4]
    assert rows.value.tolist() == [0, 1, 1, 1, 1]
    further = frame(client, PATH, variables="temperature", resolution="1d", day=3)
    assert further.origin.tolist() == ["hindcast", "issued", "issued", "hindcast", "hindcast"]


def test_repeating_it_changes_nothing_and_a_narrower_one_loses_nothing(service, pool, mast):
    hindcast(service, pool, HindcastPlan(("mast",)))
    before = rows_of(service, "hindcasts")
    hindcast(service, pool, HindcastPlan(("mast",)))
    hindcast(service, pool, HindcastPlan(("mast",), ("wind_speed",), start=date(2025, 7, 12), end=date(2025, 7, 13)))
    assert rows_of(service, "hindcasts") == before
    assert len(before) == 5


def test_another_time_of_day_gets_the_last_hindcast_before_it_and_a_warning(service, pool, client, mast):
    def read(at):
        rows = frame(
            client, PATH, variables="temperature", resolution="1d", at=at, start="2025-07-13", end="2025-07-13"
        )
        return rows[["issue_time", "value", "warnings"]].iloc[0].tolist()

    hindcast(service, pool, HindcastPlan(("mast",)))
    assert read("12:00") == ["2025-07-12T09:00:00Z", 2, "earlier_hindcast"]
    assert read("05:00") == ["2025-07-11T09:00:00Z", 1, "earlier_hindcast"]
    hindcast(service, pool, HindcastPlan(("mast",), at=(time(5),)))
    assert read("05:00") == ["2025-07-12T05:00:00Z", 2, ""]


def test_a_site_without_runs_says_so_and_stops_no_other(service, pool, mast):
    load(service, history(site=replace(SITE, id="bare"), temperature=readings([MIDNIGHT], 3)))
    bare, other = hindcast(service, pool, HindcastPlan(("mast", "bare")))
    assert (bare.hindcasts, other.hindcasts) == (0, 5)
    assert "no stored model run" in bare.reason


def test_a_request_over_http_becomes_a_job_that_repeats_join(service, pool, client, mast):
    body = {"sites": ["mast"], "at": ["12:00", "06:30"], "start": "2025-07-13"}
    first, again = (client.post("/hindcasts", json=body) for _ in range(2))
    assert (first.status_code, first.json()["status"]) == (202, "queued")
    assert again.headers["location"] == first.headers["location"] == f"/jobs/{first.json()['id']}"
    hindcasting.run(service, pool, job_requests.get_job(service, first.json()["id"]).request, unobserved)
    assert [iso(each)[8:16] for each in hindcasts_of(service, "mast")] == [
        "13T06:30",
        "13T12:00",
        "14T06:30",
        "14T12:00",
    ]


@pytest.mark.parametrize(
    ("body", "status", "phrase"),
    [
        ({"sites": []}, 422, "sites"),
        ({"sites": ["nowhere\0"]}, 404, "no site"),
        ({"sites": ["mast"], "variables": ["joy"]}, 422, "not a variable"),
        ({"sites": ["mast"], "at": ["25:00"]}, 422, "at"),
        ({"sites": ["mast"], "start": "2025-07-02", "end": "2025-07-01"}, 422, "Swap"),
        ({"sites": ["mast"], "retrain_days": 0}, 422, "retrain_days"),
    ],
    ids=str,
)
def test_a_bad_request_queues_nothing(service, client, mast, body, status, phrase):
    code = {404: "not_found", 422: "invalid_input"}[status]
    assert_problem(client.post("/hindcasts", json=body), status, code, phrase)
    assert not rows_of(service, "jobs")
