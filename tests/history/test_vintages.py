"""What each forecast said of one hour or day, and when forecasts were issued."""

import pytest

from app.weather.times import DAY, HOUR, iso
from tests.support.histories import MIDNIGHT, history, run
from tests.support.http import assert_problem
from tests.support.past import frame, got, issue_at
from tests.support.stores import load

PATH = "/forecast/mast/vintages"
ISSUES = [MIDNIGHT + half * 12 * HOUR for half in range(8)]
EVENING = MIDNIGHT + 2 * DAY + 18 * HOUR


@pytest.fixture(autouse=True)
def _issued(service):
    """Run n reaches two days ahead, and says n degC."""
    service.clock.set(MIDNIGHT)
    load(service, history(*(run(start, temperature=number) for number, start in enumerate(ISSUES))))
    issue_at(service, "mast", ISSUES)


def test_each_forecast_that_reaches_the_hour_is_listed_oldest_first(client):
    reply = got(client, PATH, valid_time=iso(EVENING), variables="temperature", units="imperial")
    assert reply["rows"]["issue_time"] == [iso(each) for each in ISSUES[2:6]]
    assert reply["variables"]["temperature"]["value"] == [35.6, 37.4, 39.2, 41.0]
    assert set(reply["rows"]["valid_time"]) == {iso(EVENING)}


def test_a_vintage_is_what_as_of_gives(client):
    options = {"variables": "temperature", "means": True, "percentiles": 99}
    rows = frame(client, PATH, valid_time=iso(EVENING), **options).drop(columns="origin")
    for index, issue_time in enumerate(rows.issue_time):
        then = frame(client, "/forecast/mast", as_of=issue_time, start=iso(EVENING), end=iso(EVENING), **options)
        assert then.map(str).iloc[0].tolist() == rows.map(str).iloc[index].tolist()
    assert len(rows) == 4


def test_a_day_says_which_vintages_cover_only_part_of_it(client):
    reply = got(client, PATH, valid_time=iso(EVENING), resolution="1d", variables="temperature,temperature_max")
    assert reply["valid_time"] == iso(MIDNIGHT + 2 * DAY)
    assert reply["variables"]["temperature"]["hours"] == [1, 13, 24, 24, 23, 11]
    assert reply["variables"]["temperature"]["partial"] == [True, True, False, False, True, True]
    assert reply["daily"]["variables"]["temperature_max"]["value"][2:4] == [2, 3]


def test_a_time_between_steps_or_beyond_every_forecast_is_refused(client):
    half_past = {"valid_time": iso(EVENING + HOUR // 2)}
    assert_problem(client.get(PATH, params=half_past), 422, "invalid_input", "not on a step of 1h")
    assert len(got(client, PATH, resolution="30m", **half_past)["rows"]["issue_time"]) == 4
    for far in ("1970-01-01T00:00Z", "2099-12-31T23:00Z"):
        assert_problem(client.get(PATH, params={"valid_time": far}), 404, "not_found", "No forecast")


def test_issue_times_can_be_stepped_through_either_way(client):
    def listed(**params):
        return got(client, "/forecast/mast/issues", **params)["issue_time"]

    times = [iso(each) for each in ISSUES]
    assert listed() == times[::-1]
    assert listed(before=times[3], limit=2) == [times[2], times[1]]
    assert listed(after=times[3], limit=2) == [times[5], times[4]]
    assert listed(after=times[1], before=times[5], limit=2) == [times[4], times[3]]
    assert listed(before=times[0]) == []
