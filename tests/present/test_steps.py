"""Hours, shorter steps, interval means, windows and units."""

import numpy as np
import pytest

from app.errors import InvalidInput
from app.learn.prediction import percentile
from app.present.options import Options
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, mild
from tests.support.issued import issued, series, shown


def ramp(times):
    return (times - MIDNIGHT) / HOUR / 5


def test_percentiles_are_those_that_are_scored(valley):
    for name in valley.predictions:
        found = series(valley, name, percentiles=(0.1, 97.5))
        for percent in (0.1, 10, 90, 97.5):
            served = found[f"p{percent:g}"]
            scored = percentile(valley.predictions, name, percent)[0, : len(served)]
            np.testing.assert_allclose(served, scored, atol=0.011 if name == "wind_direction" else 1e-4, err_msg=name)


def test_quarter_hours_pass_through_the_hours_and_say_that_they_are_interpolated():
    made = issued(temperature=ramp)
    hourly, quarters = series(made, "temperature", hours=3), series(made, "temperature", hours=3, resolution="15m")
    assert quarters["valid_time"][:2] == ["2025-07-15T01:00:00Z", "2025-07-15T01:15:00Z"]
    assert quarters["value"] == pytest.approx(0.2 + 0.05 * np.arange(12))
    assert quarters["p90"][::4] == pytest.approx(hourly["p90"])
    assert (quarters["p90"] - quarters["p10"]).min() >= (hourly["p90"] - hourly["p10"]).min() - 0.011
    assert (quarters["interpolated"], "interpolated" in hourly) == (True, False)


def test_nothing_is_interpolated_beyond_the_last_hour():
    found = series(issued(hours=2, temperature=10), "temperature", hours=3, resolution="30m")
    np.testing.assert_array_equal(found["value"], [10, 10, 10, np.nan, np.nan, np.nan])


def test_a_direction_is_interpolated_the_short_way_round():
    made = issued(wind_speed=5, wind_direction=lambda times: np.where(times % (2 * HOUR), 350, 10))
    assert series(made, "wind_direction", hours=1, resolution="15m")["value"] == pytest.approx([350, 355, 0, 5])


@pytest.mark.parametrize(("resolution", "steps"), [("15m", 4), ("30m", 2)])
def test_radiation_follows_the_sun_and_keeps_each_hours_energy(valley, resolution, steps):
    hourly = series(valley, "shortwave_radiation")["value"][1:]
    within = series(valley, "shortwave_radiation", resolution=resolution)["value"][1:].reshape(-1, steps)
    assert within.mean(axis=1) == pytest.approx(hourly, abs=0.01)
    morning, evening = within[4], within[15]  # the hours to 06:00 and 17:00 UTC
    assert (np.diff(morning) > 0).all()
    assert (np.diff(evening) < 0).all()


def test_rain_is_shared_among_the_steps_of_its_hour():
    found = series(issued(temperature=10, precipitation=0.1), "precipitation", hours=1, resolution="15m")
    assert (found["statistic"], found["value"].tolist()) == ("sum", [0.025] * 4)


def test_an_hour_ending_mean_lies_between_its_ends_with_a_narrower_range():
    made = issued(temperature=ramp)
    instants, means = (series(made, "temperature", hours=4, means=each) for each in (False, True))
    assert (instants["statistic"], means["statistic"]) == ("instant", "mean")
    assert means["value"] == pytest.approx([0.2, 0.3, 0.5, 0.7])
    assert means["partial"].tolist() == [True, False, False, False]  # the first hour began before the issue
    assert ((means["p90"] - means["p10"]) < (instants["p90"] - instants["p10"]))[1:].all()
    assert not series(made, "temperature", means=True, moment=NOW + HOUR)["partial"].any()


def test_quarter_means_average_to_the_hours_mean_and_radiation_is_a_mean_already(valley):
    hours, quarters = (
        series(valley, "temperature", means=True, resolution=each)["value"][1:] for each in ("1h", "15m")
    )
    assert quarters.reshape(-1, 4).mean(axis=1) == pytest.approx(hours, abs=0.011)
    plain, means = (series(valley, "shortwave_radiation", means=each) for each in (False, True))
    assert (plain["value"].tolist(), plain["p90"].tolist()) == (means["value"].tolist(), means["p90"].tolist())


@pytest.mark.parametrize(
    ("window", "first", "last"),
    [
        ({"start": MIDNIGHT + DAY, "end": MIDNIGHT + 2 * DAY}, "07-16T00", "07-17T00"),
        ({"start": MIDNIGHT + DAY + 1, "hours": 2}, "07-16T01", "07-16T02"),
        ({"start": MIDNIGHT - DAY, "end": MIDNIGHT + 2 * HOUR + 1}, "07-15T01", "07-15T02"),
        ({"end": MIDNIGHT + 9000 * DAY}, "07-15T01", "07-23T00"),
    ],
)
def test_start_and_end_are_included_but_never_reach_into_the_past(window, first, last):
    times = shown(issued(temperature=mild), **window)["valid_time"]
    assert (times[0][5:13], times[-1][5:13]) == (first, last)


def test_imperial_units_are_the_metric_ones_converted():
    made = issued(temperature=20, wind_speed=10, precipitation=2.54, pressure=1013.25, relative_humidity=50)
    found = shown(made, "all", units="imperial", hours=1)["variables"]
    expected = {
        "temperature": ("degF", 68),
        "wind_speed": ("mph", 22.37),
        "precipitation": ("in", 0.1),
        "pressure": ("inHg", 29.921),
        "relative_humidity": ("%", 50),
    }
    for name, (unit, value) in expected.items():
        assert (found[name]["unit"], found[name]["value"]) == (unit, [pytest.approx(value, abs=0.021 * (unit == "%"))])
    assert found["temperature"]["p10"][0] == pytest.approx(series(made, "temperature")["p10"][0] * 1.8 + 32, abs=0.006)


def test_times_carry_the_offset_of_their_own_moment():
    autumn = MIDNIGHT + 103 * DAY - HOUR
    found = shown(issued(autumn, timezone="Europe/Paris", temperature=10), timezone="local", hours=2)
    assert found["valid_time"] == ["2025-10-26T02:00:00+02:00", "2025-10-26T02:00:00+01:00"]
    assert found["issue_time"] == "2025-10-26T01:30:00+02:00"


@pytest.mark.parametrize(
    "options",
    [
        {"timezone": "../etc/passwd"},
        {"start": 10, "end": 9},
        {"percentiles": (np.nan,)},
        {"base": np.nan},
        {"hours": 0},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        Options(**options)
