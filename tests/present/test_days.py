"""Local days, and degree days."""

import numpy as np
import pytest

from app.learn.persistence import correlations
from app.learn.ranges import quantile_at
from app.weather.times import DAY, HOUR
from tests.support.clock import at
from tests.support.histories import MIDNIGHT, NOW, mild
from tests.support.issued import issued, series, shown


@pytest.mark.parametrize(
    ("timezone", "first", "lengths"),
    [
        ("Europe/Paris", "2025-03-28T09:00Z", [24, 24, 23, 24]),
        ("America/Chicago", "2025-10-31T18:00Z", [24, 24, 25, 24]),
        ("America/Santiago", "2025-09-05T18:00Z", [24, 24, 23, 24]),  # midnight itself is skipped
        ("Asia/Kolkata", "2025-07-15T09:00Z", [24, 24, 24, 24]),
    ],
)
def test_a_day_is_the_mean_of_its_local_hours_beside_their_extremes(timezone, first, lengths):
    made = issued(at(first), timezone=timezone, temperature=mild, precipitation=1)
    hours, days = (series(made, "temperature", timezone="local", resolution=each) for each in ("1h", "1d"))
    assert days["hours_in_day"][:4].tolist() == lengths
    for index, start in enumerate(days["valid_time"]):
        own = hours["value"][[time[:10] == start[:10] for time in hours["valid_time"]]]
        found = [days[key][index] for key in ("value", "max", "min", "hours")]
        assert found == pytest.approx([own.mean(), own.max(), own.min(), len(own)], abs=0.006)
    assert days["partial"].tolist() == [True] + [False] * 7 + [True]
    rain = series(made, "precipitation", resolution="1d")
    assert (rain["value"][1:4].tolist(), rain["value"].sum()) == (lengths[1:], 192)


@pytest.mark.parametrize(("timezone", "hour", "shares"), [("UTC", 24, [8, 0]), ("Asia/Kolkata", 19, [4, 4])])
def test_rain_counts_for_the_day_in_which_it_fell(timezone, hour, shares):
    made = issued(timezone=timezone, temperature=10, precipitation=lambda times: 8 * (times == MIDNIGHT + hour * HOUR))
    assert series(made, "precipitation", resolution="1d")["value"][:2].tolist() == shares


def test_a_days_range_is_that_of_its_mean():
    made = issued(temperature=mild)
    hours, days = (series(made, "temperature", resolution=each) for each in ("1h", "1d"))
    stored, hour = made.predictions["temperature"], np.arange(24)
    scales = stored.scale[0, 23:47]
    between = correlations(stored.persistence[0], np.array([35]), 24)[0][np.abs(hour[:, None] - hour)]
    expected = np.sqrt(scales @ between @ scales) / 24 * quantile_at(stored.quantiles[0], 90)
    assert days["p90"][1] - days["value"][1] == pytest.approx(expected, abs=0.011)
    hourly_width = (hours["p90"] - hours["p10"])[23:47].mean()
    assert hourly_width / np.sqrt(24) < days["p90"][1] - days["p10"][1] < 0.95 * hourly_width


def test_a_days_direction_is_that_of_the_mean_wind():
    def by_turns(first, second):
        return lambda times: np.where(times % (2 * HOUR), first, second)

    found = series(
        issued(wind_speed=by_turns(3, 4), wind_direction=by_turns(270, 0)), "wind_direction", resolution="1d"
    )
    assert found["value"][1] == pytest.approx(360 - np.degrees(np.arctan(3 / 4)), abs=0.01)
    assert found["p10"][1] != found["p90"][1]
    assert np.isnan(found["max"]).all()


def test_past_hours_are_no_part_of_today():
    made = issued(temperature=mild)
    hours, days = (series(made, "temperature", resolution=each, moment=NOW + 20 * HOUR) for each in ("1h", "1d"))
    assert (days["hours"][0], days["value"][0]) == (3, pytest.approx(hours["value"][:3].mean(), abs=0.006))


def test_a_window_takes_in_the_whole_of_each_day_that_it_touches():
    made = issued(temperature=mild)
    found = shown(made, resolution="1d", start=MIDNIGHT + DAY + 5 * HOUR, end=MIDNIGHT + 2 * DAY)
    assert found["valid_time"] == found["daily"]["valid_time"] == ["2025-07-16T00:00:00Z", "2025-07-17T00:00:00Z"]
    assert found["variables"]["temperature"]["hours"] == [24, 24]


@pytest.mark.parametrize(
    ("temperature", "options", "heating", "cooling"),
    [
        (10, {}, 8, 0),
        (25, {}, 0, 7),
        (10, {"base": 15.5}, 5.5, 0),
        (10, {"units": "imperial"}, 15, 0),
        (25, {"units": "imperial", "base": 70}, 0, 7),
    ],
)
def test_degree_days_count_from_a_base_in_the_requests_units(temperature, options, heating, cooling):
    made = issued(temperature=temperature)
    found = [series(made, f"{kind}_degree_days", **options) for kind in ("heating", "cooling")]
    assert [each["value"][1] for each in found] == pytest.approx([heating, cooling], abs=0.011)
    assert found[0]["partial"][:2].tolist() == [True, False]


def test_degree_days_have_the_range_of_the_days_mean(valley):
    mean = series(valley, "temperature", resolution="1d")
    base = float(np.median(mean["value"]))
    heating, cooling = (series(valley, f"{kind}_degree_days", base=base) for kind in ("heating", "cooling"))
    for own, other in (("p10", "p90"), ("p90", "p10")):
        assert heating[own] == pytest.approx(np.maximum(base - mean[other], 0), abs=0.011)
        assert cooling[own] == pytest.approx(np.maximum(mean[own] - base, 0), abs=0.011)
