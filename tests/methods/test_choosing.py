"""A method for each site and variable: by name, or by `auto`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from app.learn.choosing import TRIAL_DAYS, chosen_method
from app.learn.methods.registry import AUTO_CANDIDATES
from app.learn.training import train as train_on
from app.service import managing
from app.service.methods import choose_method, site_methods
from app.weather.times import DAY, HOUR
from tests.methods.planted import cloud, daily_runs, sample_for, site_with, station, wandering, wind
from tests.support.databases import sqlite_unless_marked
from tests.support.histories import MIDNIGHT, SITE, history, hours_before, readings, run
from tests.support.http import assert_problem, client_of
from tests.support.processes import environment
from tests.support.processes import run as sitecast
from tests.support.stores import load, load_and_issue, served, state_of, train

database_url = sqlite_unless_marked


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as threads:
        yield threads


def of_cloud(times):
    return 1 + 0.04 * (cloud(times) - 50)


def method_and_tier(service, variable="temperature", site_id="mast"):
    reply = served(service, site_id)["variables"][variable]
    return reply["method"], reply["tier"]


def test_each_site_and_variable_is_served_by_its_own_method(service, pool):
    breeze = readings(hours_before(MIDNIGHT, 30), lambda times: 0.7 * wind(times))
    mast = history(*daily_runs(30), temperature=station(30, of_cloud), wind_speed=breeze)
    load_and_issue(service, mast, replace(mast, site=replace(SITE, id="other")))
    choose_method(service, "mast", "kalman")
    choose_method(service, "mast", "mos+stepwise", ["temperature"])
    for site_id, variable in [("mast", "temperature"), ("mast", "wind_speed"), ("other", "temperature")]:
        train(service, pool, site_id, variable)
    assert method_and_tier(service) == ("mos+stepwise", "trained")
    assert method_and_tier(service, "wind_speed") == ("kalman", "trained")
    assert method_and_tier(service, site_id="other") == ("stack", "trained")


def test_a_choice_calls_for_training_and_the_old_model_serves_until_then(service, pool):
    load_and_issue(service, site_with(of_cloud, days=30))
    train(service, pool, "mast")
    service.clock.advance(HOUR)
    choose_method(service, "mast", "adaptive")
    assert state_of(service, "mast").retrain_due_at == service.clock.now() + 1
    assert method_and_tier(service) == ("stack", "trained")
    train(service, pool, "mast")
    assert method_and_tier(service) == ("adaptive", "bias")


def test_a_named_method_serves_even_when_a_simpler_tier_is_clearly_better(service, pool):
    load_and_issue(service, site_with(lambda times: np.where(times < MIDNIGHT - 20 * DAY, 2, -2), days=60))
    for choice, tier in [("mos", "trained"), ("blend", "raw")]:
        choose_method(service, "mast", choice)
        result = train(service, pool, "mast")
        assert result.recent.model > 1.2 * min(result.recent.bias, result.recent.raw) or result.overall.clearly_worse
        assert (result.verdict, method_and_tier(service)) == ("promoted", (choice, tier))


def test_choosing_over_http(service):
    load(service, history(run(temperature=10)))
    with client_of(service) as client:

        def put(site="mast", **body):
            return client.put(f"/sites/{site}/methods", json=body)

        assert client.get("/sites/mast/methods").json() == {"*": "stack"}
        chosen = {"*": "stack", "wind_u_100m": "weighted", "wind_v_100m": "weighted"}
        assert put(method="weighted", variables=["wind_direction_100m"]).json() == chosen
        assert_problem(put(method="magic"), 422, "invalid_input", "'magic'", "kalman")
        assert_problem(put(method="mos+sideways"), 422, "invalid_input", "'sideways'", "backward")
        assert_problem(put(method="auto+backward"), 422, "invalid_input", "auto takes no switches")
        assert_problem(put(method="mos", variables=["mood"]), 422, "invalid_input", "'mood'")
        assert put("nowhere", method="mos").status_code == client.get("/sites/nowhere/methods").status_code == 404
        assert client.get("/sites/mast/methods").json() == chosen
        assert put(method="auto").json() == {"*": "auto"}


def test_choosing_by_command(service):
    load(service, history(run(temperature=10)))
    env = environment(service.settings)
    done = sitecast("method", "mast", "mos+f-test", "--variables", "temperature,dew_point", env=env)
    assert "by default: stack\ndew_point: mos+f-test\ntemperature: mos+f-test\n" in done.stdout
    refused = sitecast("method", "mast", "magic", env=env, check=False)
    assert refused.returncode != 0
    assert "no method 'magic'" in refused.stderr
    assert site_methods(service, "mast") == {"*": "stack", "dew_point": "mos+f-test", "temperature": "mos+f-test"}


def test_auto_changes_method_on_clear_evidence_and_records_the_trial(service, pool):
    load_and_issue(service, site_with(of_cloud))
    choose_method(service, "mast", "adaptive")
    train(service, pool, "mast")
    choose_method(service, "mast", "auto")
    trial = managing.get_model(service, train(service, pool, "mast").model).details["trial"]
    winner = method_and_tier(service)[0]
    assert set(trial) == set(AUTO_CANDIDATES)
    assert winner in ("mos", "stack")
    assert trial[winner] == min(trial.values()) < trial["adaptive"] / 2


@pytest.fixture(scope="module")
def noisy():
    """A steady bias under noise, which nearly every method removes as well as the next."""
    return sample_for(site_with(wandering(8, 2, 2, 2 * HOUR)), "auto")


@pytest.mark.parametrize("in_service", ["adaptive", "kalman", "mos+backward"])
def test_auto_keeps_a_method_that_is_only_narrowly_beaten(noisy, in_service):
    method, trial = chosen_method(noisy, in_service)
    assert min(trial.values()) < trial[in_service]
    assert method == in_service


def test_auto_is_not_moved_by_a_large_gain_on_a_few_days():
    def rare(times):
        return 60.0 * np.isin((MIDNIGHT - times) // DAY, [5, 33, 39, 45, 51, 57])

    site = history(*daily_runs(60, cloud_cover=rare), temperature=station(60, lambda times: 0.012 * rare(times)))
    method, trial = chosen_method(sample_for(site, "auto"), "weighted")
    assert min(trial.values()) < 0.8 * trial["weighted"]
    assert method == "weighted"


def test_auto_holds_no_trial_on_a_short_history(noisy):
    short = noisy.latest(TRIAL_DAYS + 10)
    assert chosen_method(short, "weighted") == ("weighted", {})
    assert train_on(short, choice="auto").model.method == "stack"


def test_under_auto_any_method_in_service_defends_its_place(service, pool):
    load_and_issue(service, site_with(wandering(8, 2, 2, 2 * HOUR)))
    choose_method(service, "mast", "perfect_prog")
    train(service, pool, "mast")
    choose_method(service, "mast", "auto")
    assert "perfect_prog" in managing.get_model(service, train(service, pool, "mast").model).details["trial"]
    assert method_and_tier(service) == ("perfect_prog", "trained")


def test_a_challenger_that_fails_its_own_test_changes_nothing(monkeypatch):
    monkeypatch.setattr("app.learn.training.chosen_method", lambda *_: ("stack", {}))
    nothing_to_learn = sample_for(site_with(wandering(8, 0, 2, 2 * HOUR)), "auto")
    assert train_on(nothing_to_learn).verdict.outcome == "rejected"
    kept = train_on(nothing_to_learn, choice="auto", in_service="kalman")
    assert (kept.verdict.outcome, kept.model.method) == ("promoted", "kalman")
