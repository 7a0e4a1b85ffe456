from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.ingest.simulated import SITES
from app.learn.flags import Reason
from app.learn.prediction import percentile
from app.learn.zones import ALWAYS, Member, Weights, combined
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, mild, run, simulated
from tests.support.learning import assert_adds_up
from tests.zones.places import member, place, zone


def values(forecast, name="temperature"):
    return forecast.predictions[name].value[0]


def width(forecast, name="temperature"):
    return (percentile(forecast.predictions, name, 90) - percentile(forecast.predictions, name, 10))[0]


@pytest.fixture(scope="module")
def everything():
    """Two sites in different time zones, with every variable and a bias to explain."""
    return [member(each) for each in simulated(12, places=SITES[:2])]


def test_a_zone_is_the_weighted_mean_of_its_sites():
    members = [member(place("a", temperature=10, cloud_cover=0)), member(place("b", temperature=20, cloud_cover=100))]
    forecast = combined(zone(a=3, b=1), members, NOW)
    assert values(forecast)[:48] == pytest.approx([12.5] * 48)
    assert np.isnan(values(forecast)[48:]).all()
    assert forecast.uncorrected["cloud_cover"][0] == 25
    assert (forecast.warnings, forecast.members) == ({}, {"a": NOW, "b": NOW})


def test_a_zone_of_one_site_is_that_site(everything):
    own = everything[0].forecast
    forecast = combined(replace(zone(**{own.site.id: 5}), site=own.site), everything, NOW)
    assert list(forecast.predictions) == list(own.predictions)
    for name in set(own.predictions) - {"wind_direction"}:
        for percent in (10, 50, 90):
            expected = percentile(own.predictions, name, percent)
            np.testing.assert_allclose(percentile(forecast.predictions, name, percent), expected, atol=0.021)


@given(weight=st.floats(1e-6, 1e6), hours_later=st.integers(0, 30))
def test_explanations_add_up_and_limits_hold(everything, weight, hours_later):
    forecast = combined(zone(**{"sim-valley": weight, "sim-coast": 1}), everything, NOW + hours_later * HOUR)
    assert "usual_site_bias" in forecast.predictions["temperature"].contributions
    for name, each in forecast.predictions.items():
        assert_adds_up(name, each.raw, each.contributions, each.value)
        assert (np.isnan(each.scale) == np.isnan(each.value)).all()
    assert not (values(forecast, "dew_point") > values(forecast)).any()


def test_weights_change_at_their_valid_time():
    members = [member(place("a", temperature=10)), member(place("b", temperature=20))]
    dated = [Weights(MIDNIGHT + 2 * HOUR, {"a": 1}), Weights(MIDNIGHT + 4 * HOUR, {"a": 1, "b": 3})]
    forecast = combined(replace(zone(), weights=dated), members, NOW)
    np.testing.assert_array_equal(values(forecast)[:5], [np.nan, 10, 10, 17.5, 17.5])
    assert not forecast.warnings


def test_a_site_whose_weight_has_ended_is_not_missed():
    dated = [Weights(ALWAYS, {"gone": 1}), Weights(MIDNIGHT - DAY, {"a": 1})]
    assert not combined(replace(zone(), weights=dated), [member(place("a", temperature=10))], NOW).warnings


def test_members_issued_in_different_hours_line_up_by_valid_time():
    whole = [place(name, run(MIDNIGHT - 6 * HOUR, hours=240, temperature=mild)) for name in "ab"]
    early, late = member(whole[0], NOW - 3 * HOUR), member(whole[1])
    forecast = combined(zone(a=1, b=1), [early, late], NOW)
    assert values(forecast)[:189] == pytest.approx(values(late.forecast)[:189], abs=0.011)
    assert np.isnan(values(forecast)[189:]).all()
    assert not forecast.warnings


def test_direction_is_that_of_the_mean_vector():
    members = [member(place(name, wind_speed=5, wind_direction=degrees)) for name, degrees in (("a", 350), ("b", 30))]
    forecast = combined(zone(a=1, b=1), members, NOW)
    assert values(forecast, "wind_direction")[0] == pytest.approx(10, abs=0.2)
    assert values(forecast, "wind_speed")[0] == 5


def test_daily_extremes_are_matched_by_each_sites_own_date():
    def by_date(offset_hours):
        return run(MIDNIGHT - DAY, hours=144, temperature=lambda times: (times + offset_hours * HOUR) // DAY % 10)

    west = place("west", by_date(-10), timezone="Pacific/Honolulu")
    east = place("east", by_date(9), timezone="Asia/Tokyo")
    forecast = combined(zone(west=1, east=1), [member(west), member(east)], NOW)
    highest = forecast.predictions["temperature_max"]
    assert highest.raw[0, 1:3] == pytest.approx(highest.valid_time[0, 1:3] // DAY % 10)


def test_a_day_that_has_ended_at_one_member_is_over_and_no_member_is_missed():
    runs = [run(MIDNIGHT - DAY, hours=144, temperature=mild)]
    members = [member(place("west", *runs, timezone="America/Chicago")), member(place("east", *runs))]
    forecast = combined(replace(zone(west=3, east=1), site=members[0].forecast.site), members, NOW)
    assert np.isnan(values(forecast, "temperature_max")[:2]).tolist() == [True, False]
    assert not forecast.warnings


@pytest.mark.parametrize(
    ("third", "deleted", "cause"),
    [
        (None, ["c"], "is deleted"),
        (None, [], "has no forecast"),
        (place("c", temperature=30), [], "lacks dew_point"),
        (place("c", hours=5, temperature=30, dew_point=5), [], "first at 2025-07-15T06:00:00Z"),
    ],
)
def test_a_missing_member_is_named_with_its_weight(third, deleted, cause):
    members = [member(place("a", temperature=10, dew_point=0)), member(place("b", temperature=20, dew_point=8))]
    forecast = combined(zone(a=2, b=2, c=1), [*members, *([member(third)] if third else [])], NOW, deleted=deleted)
    assert forecast.warnings["missing_member"].startswith("c (weight 20%) ")
    assert cause in forecast.warnings["missing_member"]
    assert values(forecast, "dew_point")[10] == 4
    assert forecast.predictions["dew_point"].reasons[0, 10] == Reason.member_missing
    assert width(forecast, "dew_point")[10] > width(combined(zone(a=2, b=2), members, NOW), "dew_point")[10]


def test_a_spent_member_is_missing():
    spent = member(place("b", run(MIDNIGHT - 20 * DAY, temperature=20)), NOW - 20 * DAY)
    forecast = combined(zone(a=1, b=1), [member(place("a", temperature=10)), spent], NOW)
    assert "b (weight 50%) has no hour left" in forecast.warnings["missing_member"]
    assert combined(zone(b=1), [spent], NOW) is None


def test_what_only_a_few_members_forecast_is_not_served():
    members = [member(place("a", temperature=10)), member(place("b", hours=96, temperature=20, wind_speed=3))]
    forecast = combined(zone(a=9, b=1), members, NOW)
    assert "wind_speed" not in forecast.predictions
    assert np.isnan(values(forecast)[48:]).all()
    assert not forecast.warnings


def test_an_hour_is_flagged_when_a_third_of_the_weight_is():
    flagged, calm = (member(place(name, temperature=10)) for name in "ab")
    flagged.forecast.predictions["temperature"].reasons[0, 3] = Reason.wide_range
    for weight, expected in ((1, Reason.wide_range), (0.4, 0)):
        reasons = combined(zone(a=weight, b=1), [flagged, calm], NOW).predictions["temperature"].reasons[0]
        assert reasons[2:5].tolist() == [0, expected, 0]


def test_without_past_errors_near_sites_cancel_less_than_far_ones():
    here = member(place("a", temperature=10))
    near, far = (
        width(combined(zone(a=1, b=1), [here, member(place("b", temperature=10, longitude=east))], NOW))[12]
        for east in (0.1, 60)
    )
    alone = width(here.forecast)[12]
    assert alone / np.sqrt(2) < far < 0.9 * near
    assert near < alone


def test_a_large_zone_names_its_weightiest_missing_members_and_sums_the_rest():
    one = member(place("a", temperature=10)).forecast
    members = (Member(replace(one, site=replace(one.site, id=f"s{number}"))) for number in range(900))
    forecast = combined(zone(**{f"s{number}": 1 for number in range(1000)}), members, NOW)
    assert values(forecast)[0] == 10
    assert "s900 (weight 0.1%) has no forecast" in forecast.warnings["missing_member"]
    assert "and 80 more (weight 8%)" in forecast.warnings["missing_member"]


@pytest.mark.parametrize(("from_hour", "hours_served", "warns"), [(12, 11, True), (100, 48, False)])
def test_an_absent_member_is_named_even_if_it_leaves_too_little_to_serve(from_hour, hours_served, warns):
    weights = [Weights(ALWAYS, {"a": 1}), Weights(MIDNIGHT + from_hour * HOUR, {"a": 1, "b": 3})]
    dated = replace(zone(a=1), weights=weights)
    forecast = combined(dated, [member(place("a", temperature=10))], NOW, deleted={"b"})
    assert np.count_nonzero(~np.isnan(forecast.predictions["temperature"].value)) == hours_served
    assert ("b (weight 75%) is deleted" in forecast.warnings.get("missing_member", "")) == warns
