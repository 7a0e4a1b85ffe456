"""A zone is scored like a site, against the weighted mean of its members' readings."""

from dataclasses import replace

import numpy as np
import pytest

from app.learn.zones import ALWAYS, Weights
from app.service import managing, observations, skill, zones
from app.service.issuing import issue_if_due
from app.service.methods import choose_method
from app.store import skill as stored
from app.weather.times import DAY, HOUR, iso
from tests.support.histories import MIDNIGHT, readings, run
from tests.support.http import assert_problem
from tests.support.past import got
from tests.support.stores import load
from tests.zones.places import place

START = MIDNIGHT - 3 * DAY
HOURS = START + np.arange(1, 49) * HOUR
WAVE = np.resize([-0.5, 0.5], len(HOURS))  # a reading that never changes is not believed


def issued_then_observed(service, *weights, silent_hours=0):
    """Site a is forecast at 10 degC and is 11; b at 20, and is 17. At first b may report nothing."""
    service.clock.set(START)
    for site_id, modelled, true, first in (("a", 10, 11, 0), ("b", 20, 17, silent_hours)):
        whole = place(site_id, run(START - 6 * HOUR, hours=96, temperature=modelled))
        whole = replace(whole, observations={"temperature": readings(HOURS[first:], (true + WAVE)[first:])})
        load(service, whole)
        choose_method(service, site_id, "blend")
        issue_if_due(service, site_id)
    service.clock.advance(60)
    zones.put_zone(service, "north", list(weights))
    service.clock.set(MIDNIGHT)


def scores(client, variable="temperature"):
    (against_raw,) = got(client, "/verification/north")["variables"][variable]["overall"]
    return against_raw["cases"], pytest.approx(against_raw["ours"]["sitecast"]["bias"], abs=1e-3)


def test_each_hour_is_scored_with_its_own_weights(service, client):
    issued_then_observed(service, Weights(ALWAYS, {"a": 3, "b": 1}), Weights(int(HOURS[23]), {"a": 1, "b": 1}))
    assert scores(client) == (48, (23 * 0 + 25 * 1) / 48)
    assert scores(client, "temperature_max") == (1, 15 - 14.5)  # one day is whole


@pytest.mark.parametrize(("weight_of_b", "cases"), [(25, 38), (4, 48)])
def test_an_hour_counts_only_if_nearly_all_the_weight_was_observed(service, client, weight_of_b, cases):
    issued_then_observed(service, Weights(ALWAYS, {"a": 100 - weight_of_b, "b": weight_of_b}), silent_hours=10)
    assert scores(client)[0] == cases


def test_the_fleet_shows_its_skill_and_the_totals_leave_it_out(service, client):
    issued_then_observed(service, Weights(ALWAYS, {"a": 1, "b": 1}))
    assert skill.refresh(service) is None
    rows = {row["site"]: row for row in got(client, "/fleet")["sites"]}
    assert (rows["north"]["skill"]["cases"], rows["north"]["skill"]["bias"]) == scores(client) == (48, 1)
    assert rows["north"]["gain_on_raw"] == 0
    with service.database.reading() as connection:
        assert stored.pooled(connection)["temperature"].cases == 2 * 48


def test_with_nothing_to_score_the_reply_is_empty_and_past_the_limit_it_is_refused(service, client, monkeypatch):
    issued_then_observed(service, Weights(ALWAYS, {"a": 1, "b": 1}))
    future = {"start": iso(MIDNIGHT + 9 * DAY), "end": iso(MIDNIGHT + 10 * DAY)}
    assert got(client, "/verification/north", **future)["variables"] == {}
    managing.delete_site(service, "b")
    assert got(client, "/verification/north")["variables"] == {}
    monkeypatch.setattr(observations, "MOST_SITE_DAYS", 59)
    assert_problem(client.get("/verification/north"), 422, "invalid_input", "in parts")
