"""A real server lives through an upgrade that makes a weather model 2 degC warmer. The sites are simulated."""

import time
from dataclasses import replace

import numpy as np

from app.service.settings import Settings
from app.store import replay, sites, skill
from app.weather.times import DAY, HOUR, MINUTE, iso
from benchmarks.shifts import planted
from tests.support.clock import at
from tests.support.histories import MIDNIGHT, NOW, simulated
from tests.support.monitoring import samples, serving_with_log, total
from tests.support.processes import environment, eventually
from tests.support.stores import load, service_with_set_clock, train


def with_own_source(history, name):
    """A single one that no other site uses, so that the site has nothing to go by but itself."""
    runs = [replace(run, source=f"{name}-model") for run in history.runs if run.source == "sim-global"]
    return replace(history, site=replace(history.site, id=name), runs=runs)


def test_an_upgrade_is_noticed_and_made_good_within_two_weeks(tmp_path, pool):
    (weather,) = simulated(120, days_ahead=18, only=("temperature",))
    triplets = {
        "untouched": with_own_source(weather, "untouched"),
        **{name: planted(with_own_source(weather, name), MIDNIGHT, 2) for name in ("upgraded", "rolled-back")},
    }
    readings = weather.observations["temperature"]
    observed = dict(zip(readings.valid_time.tolist(), readings.value, strict=True))
    settings = Settings(database_url=f"sqlite:///{tmp_path}/sitecast.db", models_store=tmp_path / "models")

    def live_until(moment):
        """Moves the store's clock, which the server follows, and waits for all the work that then falls due."""
        with service.database.writing() as connection:
            replay.mark(connection, moment, time.time())

        def settled():
            with service.database.reading() as connection:
                scores, states = skill.scored(connection).values(), sites.everyone(connection).values()
            is_scored = len(scores) == len(triplets) and all(each.scored_at >= moment for each in scores)
            due = [due for each in states for due in (each.issue_due_at, each.retrain_due_at) if due]
            return is_scored and min(due) > moment + 10 * MINUTE

        eventually(settled)

    def errors(site_id):
        forecast = client.get(f"/forecast/{site_id}?variables=temperature&hours=48").json()
        values = forecast["variables"]["temperature"]["value"]
        return [value - observed[at(hour)] for hour, value in zip(forecast["valid_time"], values, strict=True)]

    def active(site_id):
        (version,) = client.get(f"/models?site={site_id}&variable=temperature&status=active").json()
        return version["id"]

    with service_with_set_clock(settings) as service:
        service.clock.set(NOW - 2 * DAY)
        load(service, *triplets.values())
        older = train(service, pool, "rolled-back").model
        train(service, pool, "rolled-back")
        with serving_with_log(environment(settings, now=iso(NOW - DAY)), tmp_path / "log") as client:
            client.post(f"/models/{older}/promote").raise_for_status()
            live_until(NOW - HOUR)
            assert not client.get("/sites/upgraded/declarations").json()
            former = active("upgraded")

            live_until(NOW + 5 * DAY)
            shifts = client.get("/sites/upgraded/declarations").json()
            assert {(each["kind"], each["subject"]) for each in shifts} == {("shift", "upgraded-model")}
            assert active("upgraded") != former
            assert total(samples(client.get("/metrics")), "sitecast_findings", code="model_shift") == 2

            misses = {"untouched": [], "upgraded": []}
            for day in (8, 10, 12):
                live_until(NOW + day * DAY)
                for site_id, found in misses.items():
                    found += errors(site_id)
            assert not client.get("/sites/untouched/declarations").json()
            assert active("rolled-back") == older

    rmse = {site_id: np.sqrt(np.mean(np.square(found))) for site_id, found in misses.items()}
    assert rmse["upgraded"] < 1.1 * rmse["untouched"]
    assert "has shifted" in client.logged(level="WARNING", site="upgraded", job_kind="score")[0]["message"]
