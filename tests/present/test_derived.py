"""The variables that are not corrected themselves."""

import numpy as np
import pytest

from app.errors import InvalidInput
from app.learn.ranges import LEVELS
from app.present.felt import formula_of
from app.weather.comfort import heat_index_c, wind_chill_c
from app.weather.humidity import dew_point_c, wet_bulb_c
from app.weather.sun import heights_within
from tests.support.histories import mild
from tests.support.issued import issued, series, shown


def celsius(fahrenheit):
    return np.array([(fahrenheit - 32) / 1.8])


@pytest.mark.parametrize(("air_f", "humidity", "index_f"), [(86, 45, 87), (96, 60, 116), (111, 27, 121), (40, 99, 40)])
def test_heat_index_matches_the_national_weather_services_calculator(air_f, humidity, index_f):
    assert heat_index_c(celsius(air_f), np.array([humidity])) == pytest.approx(celsius(index_f), abs=0.5 / 1.8)


@pytest.mark.parametrize(("air_f", "mph", "chill_f"), [(40, 5, 36), (0, 15, -19), (20, 30, 1), (-45, 60, -98)])
def test_wind_chill_matches_the_national_weather_services_chart(air_f, mph, chill_f):
    assert wind_chill_c(celsius(air_f), np.array([mph * 0.44704])) == pytest.approx(celsius(chill_f), abs=0.5 / 1.8)


def test_wind_chill_is_the_temperature_where_it_is_not_defined():
    found = wind_chill_c(np.array([15, -5, 15]), np.array([10, 1, np.nan]))
    np.testing.assert_array_equal(found, [15, -5, np.nan])


def test_wet_bulb_matches_fao56_example_4():
    """At 1,200 m, bulbs of 25.6 and 19.5 degC give 1.91 kPa. Air of 25.6 degC is saturated at 3.283 kPa."""
    air = np.array([25.6])
    assert wet_bulb_c(air, dew_point_c(air, np.array([100 * 1.91 / 3.283])), 1200) == pytest.approx(19.5, abs=0.05)


def test_wet_bulb_lies_between_dew_point_and_temperature_in_any_climate():
    air, depression = np.meshgrid(np.arange(-60.0, 56), np.arange(0.0, 60, 3))
    bulb = wet_bulb_c(air, air - depression, 4000)
    assert ((air - depression - 1e-6 <= bulb) & (bulb <= air)).all()


def test_derived_variables_follow_from_the_corrected_ones(valley):
    air, wind, chill = (series(valley, name) for name in ("temperature", "wind_speed", "wind_chill"))
    for key in ("value", "raw"):
        np.testing.assert_allclose(chill[key], wind_chill_c(air[key], wind[key]), atol=0.006)
    assert (chill["method"], chill["tier"]) == ("derived", "bias")


@pytest.mark.parametrize(
    ("name", "weather"),
    [
        ("heat_index", {"temperature": 34, "dew_point": 22}),
        ("wet_bulb_temperature", {"temperature": 25, "dew_point": 12}),
        ("wind_chill", {"temperature": -8, "wind_speed": 9}),
    ],
)
def test_a_felt_temperatures_range_covers_the_errors_of_both_its_inputs(name, weather):
    made, random = issued(**weather), np.random.default_rng(0)
    drawn = [
        each.value[0, 20] + each.scale[0, 20] * np.interp(random.random(20_000), LEVELS, each.quantiles[0])
        for each in map(made.predictions.get, weather)
    ]
    outcomes, served = formula_of(name, made.site)(*drawn), series(made, name)
    below, above = (outcomes < served["p10"][20]).mean(), (outcomes > served["p90"][20]).mean()
    assert 0.75 < 1 - below - above < 0.85
    assert (below, above) == pytest.approx((0.1, 0.1), abs=0.04)  # the formulas bend, and the range does not


@pytest.mark.parametrize("name", ["wet_bulb_temperature", "wind_chill"])
def test_no_percentile_of_a_wet_bulb_or_a_wind_chill_lies_above_the_temperatures(name):
    made = issued(temperature=10.3, dew_point=10, wind_speed=9)  # wind chill leaps at 10 degC
    assert (series(made, name)["p90"] <= series(made, "temperature")["p90"]).all()


def test_direct_and_diffuse_radiation_agree_with_the_corrected_total(valley):
    names = ("shortwave_radiation", "direct_radiation", "diffuse_radiation", "direct_normal_radiation")
    for resolution in ("15m", "1d", "1h"):
        total, direct, diffuse, normal = (series(valley, name, resolution=resolution)["value"] for name in names)
        assert direct + diffuse == pytest.approx(total, abs=0.011)
        assert min(direct.min(), diffuse.min()) >= 0
    site = valley.site
    height = heights_within(valley.predictions["temperature"].valid_time[0], site.latitude, site.longitude).mean(axis=1)
    assert normal * height == pytest.approx(direct, abs=0.02)
    assert direct.max() > 400
    assert normal.max() < 1200


def test_uncorrected_variables_are_served_by_name_as_tier_raw():
    made = issued(temperature=mild, wind_speed=8, wind_gust=6, cloud_cover=40, pressure=1010, precipitation=0.5)
    assert set(shown(made)["variables"]) == {"temperature", "wind_speed"}
    found = shown(made, "cloud_cover precipitation wind_gust pressure", hours=1)["variables"]
    assert [each["value"] for each in found.values()] == [[40], [0.5], [8], [1010]]  # no gust is below the wind
    assert {each["tier"] for each in found.values()} == {"raw"}
    assert (found["wind_gust"]["raw"], found["wind_gust"]["p90"]) == ([6], [None])


def test_a_variable_whose_inputs_are_lacking_is_refused_with_those_on_offer():
    with pytest.raises(InvalidInput, match=r"no forecast of 'wind_chill'.*heating_degree_days"):
        shown(issued(temperature=10), "wind_chill")
