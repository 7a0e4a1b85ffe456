"""Observations read back."""

from dataclasses import replace

import pytest

from app.learn.zones import ALWAYS, Weights
from app.service import observations
from app.service.zones import put_zone
from app.weather.times import DAY, HOUR, MINUTE, iso
from tests.support.histories import MIDNIGHT, SITE, history, hours_before, mild, readings
from tests.support.http import assert_problem
from tests.support.past import PARIS, frame, got
from tests.support.stores import load

HOURS = [MIDNIGHT - 2 * HOUR, MIDNIGHT - HOUR, MIDNIGHT]


def test_readings_are_converted_but_a_users_own_column_is_not(service, client):
    load(service, history(site=PARIS, temperature=readings(HOURS[2:], 22.4), soil=readings(HOURS[2:], 0.123)))
    times = {"valid_time": "2025-07-15T02:00:00+02:00", "available_time": "2025-07-15T02:00:01+02:00", "mark": None}
    assert got(client, "/observations/paris", units="imperial", timezone="local") == [
        {"variable": "soil", "value": 0.123, "unit": None, **times},
        {"variable": "temperature", "value": 72.32, "unit": "degF", **times},
    ]
    assert frame(client, "/observations/paris", variables="temperature").value.tolist() == [22.4]


def test_by_hour_they_line_up_with_forecasts_and_leave_out_what_is_not_believed(service, client):
    ten_to = [each - 10 * MINUTE for each in HOURS]
    load(service, history(temperature=readings(ten_to, [20, 9999, 19]), dew_point=readings(ten_to, [20, 15, 14])))
    reported = frame(client, "/observations/mast", variables="temperature")
    assert reported.mark.tolist() == ["", "sentinel", ""]
    hourly = frame(client, "/observations/mast", resolution="1h").pivot(index="valid_time", columns="variable").value
    assert hourly.index.tolist() == [iso(each) for each in HOURS]
    assert hourly.temperature.fillna(-1).tolist() == [20, -1, 19]
    assert hourly.relative_humidity.iloc[0] == 100


def test_years_come_in_one_call_and_any_week_of_them_alone(service, client):
    hours = hours_before(MIDNIGHT, 1000)
    load(service, history(temperature=readings(hours, mild(hours).round(1))))
    rows = got(client, "/observations/mast", start=iso(hours[0]))
    assert [each["valid_time"] for each in rows] == [iso(each) for each in hours]
    assert got(client, "/observations/mast", end=iso(hours[0] + 7 * DAY)) == rows[:169]


@pytest.mark.parametrize("resolution", ["reported", "1h"])
@pytest.mark.parametrize("end", ["1970-01-01T00:00Z", "2099-12-31T23:59Z"])
def test_a_period_without_readings_is_empty(service, client, resolution, end):
    load(service, history(temperature=readings(HOURS, 3)))
    assert got(client, "/observations/mast", resolution=resolution, end=end) == []
    assert frame(client, "/observations/mast", resolution=resolution, end=end).empty


@pytest.fixture
def grid(service):
    def windy(name, direction, hours, degrees):
        observed = {"temperature": degrees, "wind_speed": 5, "wind_direction": direction}
        return history(site=replace(SITE, id=name), **{key: readings(hours, each) for key, each in observed.items()})

    load(service, windy("north", 350, HOURS[1:], 10), windy("south", 30, HOURS[::2], 20))
    put_zone(service, "grid", [Weights(ALWAYS, {"north": 3, "south": 1})])


def test_a_zone_has_weighted_means_and_says_when_a_member_is_missing(client, grid):
    rows = frame(client, "/observations/grid", variables="temperature")
    assert rows[["valid_time", "value", "mark", "coverage"]].to_numpy().tolist() == [
        [iso(HOURS[1]), 10, "missing_member", 0.75],
        [iso(HOURS[2]), 12.5, "", 1],
    ]
    direction = got(client, "/observations/grid", variables="wind_direction")[-1]["value"]
    assert direction == pytest.approx(359.7, abs=0.05)


def test_what_is_past_a_limit_is_refused(client, grid, monkeypatch):
    def refused(site, phrase, **params):
        assert_problem(client.get(f"/observations/{site}", params=params), 422, "invalid_input", phrase)

    refused("north", "3660 days", start="2001-01-01T00:00Z")
    refused("north", "does not observe", variables="dew_point")
    refused("grid", "is a zone", resolution="reported")
    monkeypatch.setattr(observations, "MOST_READINGS", 5)
    refused("north", "over 5 readings")
    monkeypatch.setattr(observations, "MOST_SITE_DAYS", 13)
    refused("grid", "make 14")
