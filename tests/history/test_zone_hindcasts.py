"""A zone's past, from before the zone existed."""

from dataclasses import replace

import numpy as np
import pytest

from app.ingest.simulated import SITES
from app.learn.zones import ALWAYS, Weights
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcasting import hindcast
from app.service.zones import put_zone
from app.weather.times import DAY
from tests.support.histories import MIDNIGHT, NOW, SITE, days_before, history, run, simulated
from tests.support.http import client_of
from tests.support.past import frame, issue_at, scratch_service
from tests.support.stores import load

STARTS = days_before(MIDNIGHT, 4)
NORTH, SOUTH = replace(SITE, id="north"), replace(SITE, id="south", timezone="Asia/Tokyo")
PLAN = HindcastPlan(("grid",), ("temperature",))


def fed(site, degrees, starts=STARTS):
    return history(*(run(start, hours=96, temperature=degrees) for start in starts), site=site)


def days_of(client, site_id="grid"):
    return frame(client, f"/forecast/{site_id}/history", variables="temperature", resolution="1d")


def test_it_is_the_weighted_mean_at_the_zones_own_time_with_each_days_weights(service, pool, client):
    load(service, fed(NORTH, 10), fed(SOUTH, 20))
    weights = [Weights(ALWAYS, {"north": 3, "south": 1}), Weights(MIDNIGHT - DAY, {"north": 1, "south": 1})]
    put_zone(service, "grid", weights, timezone="UTC")
    assert [(each.site, each.hindcasts) for each in hindcast(service, pool, PLAN)] == [
        ("north", 4),
        ("south", 4),
        ("grid", 4),
    ]
    rows = days_of(client)
    assert rows.value.tolist() == [12.5, 12.5, 15, 15]
    assert set(rows.origin) == {"hindcast"}
    assert set(rows.warnings) == {""}


def test_members_count_with_what_they_really_issued(service, pool, client):
    service.clock.set(STARTS[0])
    load(service, fed(NORTH, 10), fed(SOUTH, 20))
    issue_at(service, "north", STARTS[2:])
    service.clock.set(NOW)
    # A source that is imported afterwards, with its past. A replay sees it, and what was issued did not.
    load(service, history(*(run(start, source="late", hours=96, temperature=30) for start in STARTS), site=NORTH))
    put_zone(service, "grid", [Weights(ALWAYS, {"north": 1, "south": 1})], timezone="UTC")
    hindcast(service, pool, PLAN)
    assert days_of(client).value.tolist() == [20, 20, 15, 15]


def test_a_member_that_began_later_is_warned_of(service, pool, client):
    load(service, fed(NORTH, 10), fed(SOUTH, 20, STARTS[2:]))
    put_zone(service, "grid", [Weights(ALWAYS, {"north": 3, "south": 1})], timezone="UTC")
    hindcast(service, pool, PLAN)
    rows = days_of(client)
    assert rows.value.tolist() == [10, 10, 12.5, 12.5]
    assert rows.warnings.tolist() == ["missing_member", "missing_member", "", ""]


def test_the_range_learns_from_the_replay_that_distant_members_err_together(tmp_path, pool):
    (valley,) = simulated(75, places=SITES[:1], only=["temperature"])
    twin = replace(valley, site=replace(valley.site, id="twin", latitude=valley.site.latitude - 15))
    with scratch_service(tmp_path) as service, client_of(service) as client:
        load(service, valley, twin)
        put_zone(service, "grid", [Weights(ALWAYS, {"sim-valley": 1, "twin": 1})])
        hindcast(service, pool, replace(PLAN, retrain_days=21))
        rows = {name: days_of(client, name).tail(10) for name in ("grid", "sim-valley", "twin")}
    width = {name: (each.p90 - each.p10).mean() for name, each in rows.items()}
    assert set(rows["grid"].tier) == {"trained"}
    # By their distance alone they would be nearly independent, which would give 0.73.
    assert width["grid"] / np.mean([width["sim-valley"], width["twin"]]) == pytest.approx(0.95, abs=0.08)
