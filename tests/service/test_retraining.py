from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from app.errors import Conflict
from app.ingest.simulated import SITES
from app.service import fitting, managing
from app.service.issuing import issue_if_due
from app.service.retraining import retrain
from app.service.schedule import RETRAIN_EVERY, next_retrain
from app.store.model_files import ModelFiles
from app.weather.times import DAY
from tests.support.histories import NOW, SITE, simulated
from tests.support.mending import mended_model
from tests.support.stores import load, load_and_issue, served, state_of, statuses, train

VALLEY = "sim-valley"


@pytest.fixture
def valley(service):
    load_and_issue(service, *simulated(35, days_ahead=9, only=["temperature"]))
    return service


def temperature(service, site_id=VALLEY, **options):
    return served(service, site_id, **options)["variables"]["temperature"]


def test_a_promotion_issues_a_trained_forecast_and_keeps_the_verdict(valley, pool):
    result = train(valley, pool, VALLEY)
    assert (temperature(valley)["tier"], temperature(valley)["model"]) == ("trained", result.model)
    assert temperature(valley, as_of=NOW)["tier"] == "bias"
    verdict = managing.get_model(valley, result.model).details["verdict"]
    assert (verdict["outcome"], verdict["recent"]["model"]) == ("promoted", result.recent.model)


def test_a_bad_candidate_is_rejected_and_cannot_be_promoted(service, pool):
    load_and_issue(service, mended_model(NOW - 18 * DAY))
    result = train(service, pool, SITE.id)
    assert result.verdict == "rejected"
    assert statuses(service, SITE.id) == {result.model: "rejected"}
    assert temperature(service, SITE.id)["model"] is None
    with pytest.raises(Conflict, match="rejected"):
        managing.promote(service, result.model)


def test_a_model_that_fails_in_service_gives_way_to_a_simpler_tier(service, pool):
    service.clock.set(NOW - 18 * DAY)
    load(service, mended_model(NOW - 18 * DAY))
    first = train(service, pool, SITE.id)
    service.clock.set(NOW)
    second = train(service, pool, SITE.id)
    assert statuses(service, SITE.id) == {first.model: "retired", second.model: "rejected"}
    assert temperature(service, SITE.id)["tier"] != "trained"


def test_a_rollback_holds_against_the_schedule_until_training_is_asked_for(valley, pool):
    old = train(valley, pool, VALLEY).model
    valley.clock.advance(7 * DAY)
    issue_if_due(valley, VALLEY)
    with_old = temperature(valley)
    new = train(valley, pool, VALLEY).model
    assert temperature(valley)["value"] != with_old["value"]

    valley.clock.advance(1)
    managing.promote(valley, old)
    assert temperature(valley) == with_old
    held = train(valley, pool, VALLEY, scheduled=True).model
    assert statuses(valley, VALLEY) == {old: "active", new: "superseded", held: "held"}
    assert train(valley, pool, VALLEY).model == temperature(valley)["model"]


def test_a_lost_model_file_degrades_the_forecast_in_the_open(valley, pool):
    version = managing.get_model(valley, train(valley, pool, VALLEY).model)
    (valley.files.folder / version.file).unlink()
    restarted = replace(valley, files=ModelFiles(valley.files.folder))
    restarted.clock.advance(3600)
    issue_if_due(restarted, VALLEY)
    assert served(restarted, VALLEY)["warnings"] == ["model_unavailable"]
    assert temperature(restarted)["tier"] == "bias"


def test_a_variable_that_was_never_observed_is_skipped(service, pool):
    load(service, replace(simulated(2, only=["temperature"])[0], observations={}))
    assert train(service, pool, VALLEY).verdict == "skipped"
    assert statuses(service, VALLEY) == {}


def test_sites_build_on_a_shared_model_that_never_serves_alone(service, pool):
    load(service, *simulated(45, places=SITES[:2], only=["temperature"]))
    results = {each.site: each for each in retrain(service, pool, variables=["temperature"])}
    assert managing.get_model(service, results[VALLEY].model).shared_id == results[None].model
    with pytest.raises(Conflict, match="shared"):
        managing.promote(service, results[None].model)


def test_a_failure_of_the_shared_model_or_of_one_site_does_not_stop_the_others(service, monkeypatch):
    load(service, *simulated(35, places=SITES[:2], only=["temperature"]))
    fit_site = fitting.fit_site

    def out_of_memory(*_):
        raise MemoryError("no room")

    def all_but_the_coast(settings, state, *rest):
        return (out_of_memory if state.site.id == "sim-coast" else fit_site)(settings, state, *rest)

    monkeypatch.setattr(fitting, "fit_shared", out_of_memory)
    monkeypatch.setattr(fitting, "fit_site", all_but_the_coast)
    with ThreadPoolExecutor(1) as executor:
        results = {each.site: each.verdict for each in retrain(service, executor, variables=["temperature"])}
    assert results == {None: "failed", "sim-coast": "failed", VALLEY: "promoted"}
    assert NOW < state_of(service, "sim-coast").retrain_due_at < NOW + DAY


def test_each_site_is_due_at_least_weekly_and_a_fleet_is_spread_over_the_period():
    due = np.array([next_retrain(f"site-{number}", NOW) for number in range(700)])
    assert NOW < due.min() <= due.max() <= NOW + 7 * DAY
    assert np.histogram(due, bins=7, range=(NOW, NOW + RETRAIN_EVERY))[0].min() > 60
    assert next_retrain("site-0", due[0]) == due[0] + RETRAIN_EVERY


@pytest.mark.parametrize("meanwhile", ["rollback", "training"])
def test_slow_training_does_not_undo_what_was_put_in_service_meanwhile(valley, pool, meanwhile):
    old, _ = train(valley, pool, VALLEY).model, train(valley, pool, VALLEY)

    def interfere(activity, done, total):
        if done == 0:
            valley.clock.advance(1)
            managing.promote(valley, old) if meanwhile == "rollback" else train(valley, pool, VALLEY)

    slow = train(valley, pool, VALLEY, progress=interfere)
    assert (slow.verdict, statuses(valley, VALLEY)[slow.model]) == ("held", "held")
