"""Which cases are scored, against whom, and in which group."""

from dataclasses import replace
from datetime import time

import numpy as np
import pytest

from app.learn.history import Declaration
from app.verify.evidence import SiteEvidence
from app.verify.verifier import Verifier
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, SITE, days_before, history, hours_before, mild, readings, run
from tests.support.learning import forecast_of
from tests.verify.forecasts import issued, off_by, verified

ISSUES = list(days_before(MIDNIGHT, 22))[:-2]  # from 23 June to 13 July
HOURS = hours_before(MIDNIGHT, 22)
OBSERVED = readings(HOURS, mild)
EAST = replace(SITE, id="east", timezone="Europe/Athens")  # three hours ahead


def runs(error, offset=0, **options):
    return [run(init + offset, temperature=off_by(error), **options) for init in ISSUES]


def rmse_by(table, by, rival=0):
    return {label: found[rival].ours["ours"].rmse for label, found in table.by[by].items()}


def test_each_source_is_compared_on_its_own_cases_as_it_was_known_at_the_issue():
    hindsight = runs(0, source="short", hours=24, delay=25 * HOUR)
    site = history(*runs(2, source="long"), *runs(-1, source="short", hours=24), *hindsight, temperature=OBSERVED)
    found = verified(site, issued(ISSUES, off_by(np.repeat([0.5, 1.5], 24)), raw=off_by(2)))
    raw, long, short = found.overall
    assert [(each.rival, each.cases) for each in found.overall] == [("raw", 1008), ("long", 1008), ("short", 504)]
    assert (long.theirs.bias, long.ours["ours"].bias, short.theirs.bias, short.ours["ours"].bias) == (2, 1, -1, 0.5)
    assert (short.gains["ours"].percent, short.gains["ours"].low) == (50, 50)
    assert raw.theirs.critical_error_rate == 0  # exactly 2 degC is not over it
    assert rmse_by(found, "lead_day") == {"0": 0.5, "1": 1.5}


def test_hours_months_and_daily_extremes_go_by_the_sites_clock():
    def local(times):
        return times + 3 * HOUR

    site = history(*runs(0), site=EAST, temperature=OBSERVED)
    hot_afternoons = issued(ISSUES, lambda times: mild(times) + 3 * (local(times) // HOUR % 24 == 18))
    found = verified(site, hot_afternoons)
    assert {hour: rmse for hour, rmse in rmse_by(found, "hour").items() if rmse} == {"18": 3}
    overall = found.overall[0].ours["ours"]
    assert (overall.daily_max_rmse, overall.daily_min_rmse) == (pytest.approx(3, abs=0.02), 0)

    wrong_in_july = issued(ISSUES, lambda times: mild(times) + (local(times) >= MIDNIGHT - 14 * DAY))
    assert rmse_by(verified(site, wrong_in_july), "month") == {"2025-06": 0, "2025-07": 1}


def test_flagged_hours_are_scored_apart():
    flagged = np.arange(48) < 12
    ours = issued(ISSUES, off_by(np.where(flagged, 3, 1)), reasons=flagged)
    found = verified(history(*runs(0), temperature=OBSERVED), ours).overall[0].ours["ours"]
    assert (found.flagged_share, found.flagged_rmse, found.unflagged_rmse) == (0.25, 3, 1)


def test_only_believed_observations_that_are_known_by_now_count():
    spiked = readings(HOURS, mild(HOURS) + 30 * (np.arange(len(HOURS)) == 100))
    excluded = Declaration("exclude", "temperature", HOURS[200], HOURS[210])
    site = replace(history(*runs(0), temperature=spiked), declarations=[excluded])
    found = verified(site, issued(ISSUES, off_by(1), hours=24), now=HOURS[400] + 1).overall[0]
    assert (found.cases, found.ours["ours"].rmse) == (400 - 1 - 10, 1)


def test_sites_add_up_case_by_case_and_methods_are_held_against_the_first():
    verifier = Verifier(["a", "b"])
    for site, error, hours in ((SITE, 1, 36), (EAST, 3, 12)):
        methods = {"a": issued(ISSUES, off_by(error), hours=hours), "b": issued(ISSUES, off_by(error / 2), hours=hours)}
        verifier.add(SiteEvidence(history(*runs(0), site=site, temperature=OBSERVED), NOW), "temperature", methods)
    found = verifier.results()["temperature"]
    assert found.overall[0].ours["a"].rmse == pytest.approx(np.sqrt(0.75 * 1 + 0.25 * 9), abs=1e-3)
    assert {site: each[0].ours["a"].rmse for site, each in found.by["site"].items()} == {"mast": 1, "east": 3}
    assert (found.overall[1].rival, found.overall[1].gains["b"].percent) == ("a", 50)


@pytest.mark.parametrize(("cutoff", "ours", "theirs"), [(time(9), 0.5, 2), (time(16), 0.25, 1)])
def test_a_vendor_is_scored_as_both_sides_stood_at_the_cutoff(cutoff, ours, theirs):
    vendor = [*runs(2, source="benchmark"), *runs(1, 7 * HOUR, source="benchmark", hours=41)]
    site = history(*runs(0), *vendor, site=EAST, temperature=OBSERVED)
    twice_a_day = np.array([[each, each + 12 * HOUR] for each in ISSUES]).ravel()
    error = np.tile([0.5, 0.25], len(ISSUES))[:, None]
    found = verified(site, issued(twice_a_day, off_by(error)), cutoff=cutoff)
    against = found.at_cutoff.by["month"]["2025-06"][1]
    assert (against.kind, against.ours["ours"].rmse, against.theirs.rmse) == ("benchmark", ours, theirs)
    assert [each.rival for each in found.overall] == ["raw", "model"]


def test_a_benchmark_is_never_a_predictor():
    site = history(*runs(2), run(temperature=off_by(2)), temperature=OBSERVED)
    vendor = [run(init, source="Benchmark_x", temperature=mild, dew_point=3) for init in days_before(MIDNIGHT, 22)]
    alone, beside = forecast_of(site), forecast_of(replace(site, runs=[*site.runs, *vendor]))
    assert list(beside) == list(alone)
    for field in ("raw", "value", "scale"):
        np.testing.assert_array_equal(getattr(beside["temperature"], field), getattr(alone["temperature"], field))


def test_a_day_that_had_begun_is_not_scored():
    site = history(*runs(2, hours=72), temperature=OBSERVED)
    ours = forecast_of(site, now=ISSUES[5] + HOUR)["temperature_max"]
    found = verified(site, {"temperature_max": ours})
    assert [(each.cases, each.theirs.bias) for each in found.overall] == [(2, pytest.approx(2, abs=0.01))] * 2
    assert "hour" not in found.by
