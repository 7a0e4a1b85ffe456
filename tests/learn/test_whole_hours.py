"""Values stamped between the hours, and sunlight observed over several."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.learn.history import Declaration, Readings
from app.learn.view import AsOfView
from app.weather.sun import clear_sky_w_m2
from app.weather.times import DAY, HOUR, MINUTE
from tests.support.histories import MIDNIGHT, SITE, history, mild, readings, run

HOURS = MIDNIGHT + np.arange(1, 73) * HOUR
SECOND_DAY = HOURS[24:48]


def observed(found, name, hours=SECOND_DAY, known_at=MIDNIGHT + 9 * DAY):
    return AsOfView(found).observed(np.array([known_at]), hours[:1] // HOUR, len(hours))[name][0]


def modelled(found, name):
    return AsOfView(found).modelled([name], np.array([MIDNIGHT]), SECOND_DAY[:1] // HOUR, 24)[0, 0, 0]


def sunlight(ends, hours=1):
    """The mean over the hours up to each end."""
    parts = [clear_sky_w_m2(ends - back * HOUR, SITE.latitude, SITE.longitude) for back in range(hours)]
    return 0.7 * np.mean(parts, axis=0)


@pytest.mark.parametrize("minutes", [15, 30, 45])
def test_a_curve_stamped_between_the_hours_is_not_shifted(minutes):
    times = HOURS + minutes * MINUTE
    found = history(run(valid_time=times, temperature=mild), temperature=readings(times, mild))
    for read in (observed, modelled):
        assert read(found, "temperature") == pytest.approx(mild(SECOND_DAY), abs=0.04)


def test_a_report_just_before_the_hour_is_taken_as_it_is():
    found = history(temperature=readings(HOURS - 9 * MINUTE, mild))
    assert observed(found, "temperature") == pytest.approx(mild(SECOND_DAY - 9 * MINUTE))


def test_a_wind_is_interpolated_the_short_way_round():
    times = SECOND_DAY[:2] - 30 * MINUTE
    found = history(wind_speed=readings(times, 4), wind_direction=readings(times, [350, 10]))
    assert observed(found, "wind_v")[0] == pytest.approx(-4)


def test_a_reading_that_is_not_believed_does_not_spoil_its_neighbours():
    found = history(temperature=readings(SECOND_DAY[:4] - 30 * MINUTE, [10, -99, 30, 13]))
    excluded = Declaration("exclude", None, SECOND_DAY[2] - HOUR // 2, SECOND_DAY[2] + 1)
    values = observed(replace(found, declarations=[excluded]), "temperature")
    np.testing.assert_array_equal(values[:4], [10.5, np.nan, np.nan, 13])


def test_rain_in_hours_that_end_at_half_past_is_shared_between_whole_ones():
    times = HOURS + 30 * MINUTE
    found = history(run(valid_time=times, precipitation=4.0 * (times == SECOND_DAY[3] + 30 * MINUTE)))
    assert modelled(found, "precipitation")[2:6].tolist() == [0, 2, 2, 0]


@pytest.mark.parametrize(("step", "minutes", "within"), [(2, 0, 10), (3, 0, 10), (6, 0, 10), (1, 30, 15), (3, 30, 40)])
def test_sunlight_observed_over_several_hours_follows_the_sun(step, minutes, within):
    ends = HOURS[step - 1 :: step] + minutes * MINUTE
    found = observed(history(shortwave_radiation=readings(ends, sunlight(ends, step))), "shortwave_radiation")
    assert found == pytest.approx(sunlight(SECOND_DAY), abs=within)


def test_hourly_sunlight_with_holes_is_left_as_it_is():
    ends = np.setdiff1d(HOURS, SECOND_DAY[[6, 7, 9, 10, 12, 13, 15, 16]])
    found = observed(history(shortwave_radiation=readings(ends, sunlight)), "shortwave_radiation")
    np.testing.assert_allclose(found, np.where(np.isin(SECOND_DAY, ends), sunlight(SECOND_DAY), np.nan), rtol=1e-6)


@pytest.mark.parametrize("step", [12, 24])
def test_the_mean_of_half_a_day_or_more_is_no_hour_s_sunlight(step):
    ends = HOURS[11::step]
    found = history(shortwave_radiation=readings(ends, sunlight(ends, step)))
    assert np.isnan(observed(found, "shortwave_radiation")).all()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 200), st.integers(1, 40)), min_size=1, max_size=30, unique=True),
    st.integers(0, 220),
    st.sampled_from(["temperature", "shortwave_radiation"]),
)
def test_what_is_not_yet_known_changes_nothing(quarters_and_delays, asked, name):
    valid_time, delay = np.array(quarters_and_delays).T * 15 * MINUTE
    everything = Readings(MIDNIGHT + valid_time, MIDNIGHT + valid_time + delay, mild(valid_time).astype(np.float32))
    known_at = MIDNIGHT + asked * 15 * MINUTE
    with_future, without = (
        observed(history(**{name: each}), name, HOURS, known_at)
        for each in (everything, everything[everything.available_time <= known_at])
    )
    np.testing.assert_array_equal(with_future, without)
