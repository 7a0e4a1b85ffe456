"""How replies change as the clock moves on and inputs fail to come."""

import pytest

from app.store import sites
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, days_before, history, hours_before, mild, readings, run
from tests.support.http import assert_problem
from tests.support.stores import contents, load, load_and_issue


@pytest.fixture
def read(service, client):
    """Reads with the cache as warm as a scheduler would keep it."""

    def at(moment, path="/forecast/mast"):
        service.clock.set(moment)
        with service.database.reading() as connection:
            service.replies.refresh(lambda: sites.latest_issues(connection))
        return client.get(path)

    return at


def test_a_reply_starts_at_the_next_whole_hour_and_reading_stores_nothing(service, mast, read):
    before = contents(service)
    firsts = [read(MIDNIGHT + seconds).json()["valid_time"][0] for seconds in (HOUR - 2, HOUR - 1, HOUR)]
    assert firsts == ["2025-07-15T01:00:00Z", "2025-07-15T01:00:00Z", "2025-07-15T02:00:00Z"]
    assert contents(service) == before


def test_hours_beyond_the_last_run_are_null(mast, read):
    found = read(NOW + HOUR, "/forecast/mast?hours=192").json()["variables"]["temperature"]
    assert found["value"] == [10] * 47 + [None] * 145
    assert (found["p90"][-1], found["unreliable"][-1], found["reasons"][-1]) == (None, False, [])


def test_a_repeated_read_is_served_from_the_cache_until_there_is_a_new_forecast(service, client, mast, read):
    first = read(NOW)
    assert service.replies.get(("/forecast/mast", b""), NOW).body == first.content
    again = read(NOW + 1)
    assert (again.content, again.headers["content-type"]) == (first.content, "application/json")
    load_and_issue(service, history(run(source="other", temperature=14)))
    assert client.get("/forecast/mast").json()["variables"]["temperature"]["value"][0] == 12
    assert client.get("/forecast/mast?as_of=2025-07-15T00:30:00Z").json() == first.json()


def test_warnings_grow_true_without_a_new_forecast(service, read):
    often = [run(MIDNIGHT - hours * HOUR, source="often", hours=120, temperature=mild) for hours in (0, 3, 6)]
    daily = [run(init, source="daily", hours=120, temperature=mild) for init in days_before(MIDNIGHT, 2)]
    load_and_issue(service, history(*often, *daily, temperature=readings(hours_before(MIDNIGHT, 2), mild)))
    replies = [read(NOW + hours * HOUR).json() for hours in (0, 5, 18, 60)]
    assert [set(each["warnings"]) for each in replies] == [
        set(),
        {"stale_observations"},
        {"stale_observations", "missing_source"},
        {"stale_observations", "stale_nwp"},
    ]
    assert "often" in replies[2]["warning_details"]["missing_source"]


@pytest.mark.parametrize("route", ["forecast", "explain"])
def test_a_forecast_with_no_hour_left_is_unavailable(mast, read, route):
    assert len(read(MIDNIGHT + 2 * DAY - 1, f"/{route}/mast").json()["valid_time"]) == 1
    assert_problem(read(MIDNIGHT + 2 * DAY, f"/{route}/mast"), 503, "no_current_forecast", "POST /nwp")
    assert read(MIDNIGHT + 2 * DAY, f"/{route}/mast?as_of=2025-07-15T12:00Z").is_success


def test_the_rest_of_a_local_day_does_not_keep_a_spent_hourly_forecast_alive(service, read):
    load_and_issue(service, history(run(hours=45, temperature=10)))
    assert_problem(read(MIDNIGHT + 45 * HOUR), 503, "no_current_forecast")


def test_a_site_without_a_run_is_unavailable(service, read):
    load(service, history())
    assert_problem(read(NOW), 503, "no_current_forecast", "SITECAST_NOW")


def test_a_daily_source_is_served_until_its_last_day_ends(service, read):
    load_and_issue(service, history(run(valid_time=[MIDNIGHT + DAY], temperature_max=30)))
    reply = read(MIDNIGHT + 2 * DAY - 1).json()
    assert (reply["variables"], reply["daily"]["variables"]["temperature_max"]["value"]) == ({}, [30])
    assert_problem(read(MIDNIGHT + 2 * DAY), 503, "no_current_forecast")


def test_one_silent_sensor_is_named(service, read):
    times = hours_before(MIDNIGHT, 2)
    sensors = {"temperature": readings(times[:-6], mild), "wind_speed": readings(times, lambda t: mild(t) / 4)}
    load_and_issue(service, history(run(temperature=mild, wind_speed=4), **sensors))
    assert (
        "temperature since 2025-07-14T18:00:00Z, 6 h ago" in read(NOW).json()["warning_details"]["stale_observations"]
    )
