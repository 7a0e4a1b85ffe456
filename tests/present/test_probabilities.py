from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidInput
from tests.support.issued import issued, series

_RANGED = ["temperature", "dew_point", "relative_humidity", "wind_speed", "temperature_max", "heating_degree_days"]


@given(
    name=st.sampled_from([*_RANGED, "shortwave_radiation", "wet_bulb_temperature", "heat_index", "wind_chill"]),
    percent=st.sampled_from([1, 10, 33, 50, 90, 99]),
    step=st.integers(0, 7),
    resolution=st.sampled_from(["15m", "1h", "1d"]),
    units=st.sampled_from(["metric", "imperial"]),
    means=st.booleans(),
)
def test_a_probability_is_the_inverse_of_a_percentile(valley, name, percent, step, **options):
    level = series(valley, name, percentiles=(percent,), **options)[f"p{percent}"][step]
    higher, lower = (f"{name}:{level + change:.3f}" for change in (0.02, -0.02))  # percentiles are rounded
    found = series(valley, name, above=[higher, lower], below=[higher, lower], **options)
    above_higher, above_lower = (chances[step] for chances in found["above"].values())
    below_higher, below_lower = (chances[step] for chances in found["below"].values())
    assert below_lower - 0.001 <= percent / 100 <= below_higher + 0.001
    assert above_higher - 0.001 <= 1 - percent / 100 <= above_lower + 0.001


def test_nothing_lies_beyond_a_physical_bound():
    made = issued(temperature=10, relative_humidity=99, wind_speed=0.2)
    wind = series(made, "wind_speed", above=["wind_speed:-0.1", "wind_speed:0"], below=["wind_speed:0"])
    assert (set(wind["above"]["-0.1"]), set(wind["below"]["0"])) == ({1}, {0})
    assert 0.5 < wind["above"]["0"][0] < 0.9
    assert set(series(made, "relative_humidity", above=["relative_humidity:100"])["above"]["100"]) == {0}


def test_there_is_no_chance_of_sun_at_night_or_of_the_absurd(valley):
    assert series(valley, "shortwave_radiation", above=["shortwave_radiation:0"])["above"]["0"][0] == 0
    assert set(series(valley, "temperature", above=["temperature:64"], hours=48)["above"]["64"]) == {0}


def test_a_maximum_that_has_been_observed_is_certain():
    made = issued(temperature=20)
    seen = replace(made.predictions["temperature_max"], observed_extreme=np.array([20], np.float32))
    made = replace(made, predictions={**made.predictions, "temperature_max": seen})
    found = series(made, "temperature_max", above=["temperature_max:19.9"])
    assert (found["above"]["19.9"][0], found["p10"][0]) == (1, 20)
    assert found["above"]["19.9"][1] < 0.6


def test_an_hour_without_a_value_has_no_probability():
    found = series(issued(hours=1, temperature=10), "temperature", hours=2, below=["temperature:10"])
    np.testing.assert_array_equal(found["below"]["10"], [0.5, np.nan])


@pytest.mark.parametrize(
    "threshold", ["wind_direction:90", "direct_radiation:30", "temperature", "temperature:nan", "snow:1"]
)
def test_a_threshold_that_means_nothing_is_refused(valley, threshold):
    with pytest.raises(InvalidInput, match=threshold.partition(":")[0]):
        series(valley, "temperature", above=[threshold])
