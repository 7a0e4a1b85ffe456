"""Live skill, and the fleet that shows it."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import delete, update

from app.service import skill
from app.service.fleet import read_fleet
from app.service.heat import read_heat
from app.service.pool import open_pool
from app.service.verification import verify
from app.store import forecasts
from app.store import skill as stored
from app.store.tables.inputs import runs
from app.store.tables.skill import digests, scores
from app.weather.times import DAY, HOUR, iso
from tests.support.histories import MIDNIGHT, NOW, SITE, days_before, history, noise, run, simulated
from tests.support.monitoring import issue_at
from tests.support.stores import load, load_and_issue, rows_of, served


def warm(times):
    return 12 + noise(times, 0.5)


def skill_of(service):
    with service.database.reading() as connection:
        return stored.everyone(connection, ["temperature", "dew_point"])


def test_live_skill_agrees_with_the_full_verification(service, past):
    past(warm, days=2)
    skill.refresh(service)
    live = skill_of(service)["mast"]["temperature"]
    full = verify(service, ["mast"]).variables["temperature"].overall[0]
    assert (live.days, live.cases) == (2, 48 + 24)
    assert live.raw_rmse == pytest.approx(2.06, abs=0.15)
    assert live.rmse == pytest.approx(0.5, abs=0.15)
    assert live.cases == full.cases
    assert live.raw_rmse == pytest.approx(full.theirs.rmse, abs=1e-3)
    (ours,) = full.ours.values()
    expected = ours.rmse, ours.bias, ours.cover, ours.flagged_share
    assert (live.rmse, live.bias, live.cover, live.flag_rate) == pytest.approx(expected, abs=1e-3)


def test_scoring_day_by_day_equals_scoring_at_once(service):
    (whole,) = simulated(24, only=("temperature", "dew_point"))
    service.clock.set(NOW - 30 * DAY)
    load(service, whole)
    for moment in days_before(NOW, 17):
        issue_at(service, whole.site.id, [moment])
        skill.refresh(service)
    gradually = skill_of(service)[whole.site.id]
    with service.database.writing() as connection:
        connection.execute(delete(scores))
    skill.refresh(service)
    assert skill_of(service)[whole.site.id] == gradually
    assert gradually["dew_point"].days == skill.WINDOW_DAYS


def test_a_site_is_scored_once_a_day_and_old_skill_lapses(service, past):
    past(warm)
    skill.refresh(service)
    times = set()
    for _ in range(24):
        service.clock.advance(HOUR)
        skill.refresh(service)
        times.add(rows_of(service, "scores")[0].scored_at)
    assert len(times - {NOW}) == 1
    service.clock.advance(16 * DAY)
    skill.refresh(service)
    assert not skill_of(service)


def test_a_correction_that_does_harm_is_reported(service, past):
    past(lambda times: np.where(times < MIDNIGHT - 9 * DAY, 16, 10) + noise(times, 0.3), days=9, record=35)
    skill.refresh(service)
    (row,) = read_fleet(service)["sites"]
    assert "worse_than_raw" in row["warnings"]
    assert row["gain_on_raw"] < 0 < row["skill"]["bias"]


def test_the_fleet_agrees_with_each_site_and_unpacks_no_forecast(service, past, client, monkeypatch):
    past(lambda times: 12 + noise(times, 1.5))
    skill.refresh(service)
    heat, forecast = read_heat(service, "mast", explain=False), served(service, "mast", hours=48)
    monkeypatch.setattr(forecasts, "latest", None)
    (row,) = client.get("/fleet").json()["sites"]
    assert (row["state"], row["tier"], row["issue_time"]) == ("ok", "bias", iso(NOW))
    assert row["last_observation"] == row["newest_run"] == iso(MIDNIGHT)
    assert row["flagged_hours"] == sum(forecast["variables"]["temperature"]["unreliable"])
    assert row["heat"]["probability"] == pytest.approx(max(filter(None, heat["probability"])), abs=1e-3)
    assert 0.2 < row["gain_on_raw"] < 0.5


def test_the_fleet_ages_with_the_clock(service, client):
    load_and_issue(service, history(run(temperature=10)))
    load(service, history(site=replace(SITE, id="bare")))

    def states():
        return {row["site"]: (row["state"], row["warnings"]) for row in client.get("/fleet").json()["sites"]}

    assert states() == {"bare": ("no_forecast", []), "mast": ("ok", [])}
    service.clock.set(MIDNIGHT + 47 * HOUR)
    assert states()["mast"] == ("warning", ["stale_nwp"])
    assert client.get("/forecast/mast?variables=temperature").status_code == 200
    service.clock.advance(HOUR)
    assert states()["mast"][0] == "no_forecast"
    assert client.get("/forecast/mast").status_code == 503


def test_a_store_without_digests_shows_the_same_fleet(service):
    load_and_issue(service, history(run(temperature=10)))
    expected = read_fleet(service)
    with service.database.writing() as connection:
        connection.execute(delete(digests))
    assert read_fleet(service) == expected
    skill.refresh(service)
    assert len(rows_of(service, "digests")) == 1


@pytest.mark.parametrize("where", [nullcontext, open_pool])
def test_a_site_that_cannot_be_scored_is_named_and_spares_the_others(service, where):
    load_and_issue(service, *(history(run(temperature=10), site=replace(SITE, id=each)) for each in "ab"))
    with service.database.writing() as connection:
        connection.execute(update(runs).where(runs.c.site == "a").values(packed=b"damaged"))
    with where() as executor:
        assert "failed at 1 of the sites, first at a" in skill.refresh(service, executor=executor)
    assert [row.site for row in rows_of(service, "scores")] == ["b"]
