"""The forecast as it stood at one time of each day."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.weather.times import DAY, HOUR, iso
from tests.support.clock import at
from tests.support.histories import history, mild, readings, run
from tests.support.http import assert_problem, client_of
from tests.support.past import PARIS, frame, got, issue_at, scratch_service
from tests.support.stores import load, load_and_issue

PATH = "/forecast/paris/history"
FIRST = at("2025-10-20T00:00Z")  # the clocks go back on the 26th
SILENT = range(10, 16)  # days without a run, and so without a forecast
NOW = FIRST + 19 * DAY + 12 * HOUR


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """Runs of five days, each unlike the last, arrive at 05:00 and 17:00 UTC."""
    starts = [FIRST + half * 12 * HOUR for half in range(39) if half // 2 not in SILENT]
    runs = [
        run(
            start,
            hours=120,
            delay=5 * HOUR,
            temperature=lambda times, start=start: mild(times) + np.cos(start),
            dew_point=lambda times: mild(times) - 4,
            cloud_cover=40,
        )
        for start in starts
    ]
    with scratch_service(tmp_path_factory.mktemp("past")) as service, client_of(service) as client:
        service.clock.set(FIRST)
        load(service, history(*runs, site=PARIS))
        issue_at(service, "paris", [each.available_time for each in runs])
        service.clock.set(NOW)
        yield client


@given(
    clock=st.times().map(lambda each: time(each.hour, each.minute)),
    day=st.integers(0, 4),
    made_on=st.dates(date(2025, 10, 21), date(2025, 10, 29)),
    options=st.fixed_dictionaries(
        {
            "variables": st.sampled_from(["temperature", "all", "dew_point,temperature_max,heating_degree_days"]),
            "units": st.sampled_from(["metric", "imperial"]),
            "timezone": st.sampled_from(["UTC", "local", "Asia/Kolkata"]),
            "resolution": st.sampled_from(["15m", "1h", "1d"]),
            "means": st.booleans(),
            "percentiles": st.sampled_from(["50", "1,99"]),
            "above": st.just("temperature:14"),
        }
    ),
)
def test_a_history_is_the_as_of_reads_that_it_stands_for(past, clock, day, made_on, options):
    valid_on = made_on + timedelta(day)
    period = {"start": valid_on - timedelta(1), "end": valid_on + timedelta(1)}
    whole = frame(past, PATH, at=f"{clock:%H:%M}", day=day, **period, **options)
    cutoff = datetime.combine(made_on, clock, ZoneInfo(PARIS.timezone))
    then = frame(past, "/forecast/paris", as_of=cutoff.isoformat(), **options)

    def of_the_day(rows):
        is_step = ~rows.variable.str.contains("_max|_min|_days") & (options["resolution"] != "1d")
        closes = pd.to_timedelta((is_step & options["means"]).astype(int), unit="s")
        within = (pd.to_datetime(rows.valid_time, utc=True) - closes).dt.tz_convert(PARIS.timezone)
        kept = rows[(within.dt.date == valid_on) & rows.value.notna()]
        return kept[then.columns].map(str).to_numpy().tolist()

    assert of_the_day(whole) == of_the_day(then)
    assert of_the_day(then) or (day, clock.hour) == (0, 23) or day == 4


@pytest.mark.parametrize("options", [{}, {"resolution": "1d"}, {"means": True, "timezone": "local"}], ids=str)
def test_json_and_csv_hold_the_same_frame(past, options):
    options = options | {"variables": "temperature,temperature_max", "day": "1,8", "below": "temperature:12"}
    reply, rows = got(past, PATH, **options), frame(past, PATH, **options)
    for name, block in (("temperature", reply), ("temperature_max", reply["daily"])):
        ours = pd.DataFrame(block["rows"] | block["variables"][name])
        theirs = rows[rows.variable == name].reset_index()
        for column in {"valid_time", "issue_time", "origin", "day", "value", "p90", "below_12", "tier"} & set(ours):
            assert ours[column].dropna().to_dict() == theirs[column].dropna().to_dict(), column
        assert ours.value.notna().any()
    assert (rows.unreliable.dtype, rows.value.dtype) == (bool, float)


def test_every_hour_comes_once_through_a_change_of_the_clocks(past):
    rows = frame(past, PATH, variables="temperature", timezone="local", start="2025-10-25", end="2025-10-28")
    assert rows.groupby(rows.valid_time.str[:10]).size().tolist() == [24, 25, 24, 24]
    assert set(pd.to_datetime(rows.valid_time, utc=True).diff().dropna()) == {pd.Timedelta(hours=1)}
    # 06:30 in Paris is before the run of 05:00 UTC in summer, and after it in winter.
    issued = frame(past, PATH, variables="temperature_max", at="06:30", start="2025-10-26", end="2025-10-27")
    assert issued.issue_time.tolist() == ["2025-10-24T17:00:00Z", "2025-10-26T05:00:00Z"]


def test_a_day_of_means_ends_with_the_hour_that_ends_at_midnight(past):
    rows = frame(
        past, PATH, variables="temperature", timezone="local", means=True, start="2025-10-22", end="2025-10-22"
    )
    assert rows.valid_time.iloc[[0, -1]].tolist() == ["2025-10-22T01:00:00+02:00", "2025-10-23T00:00:00+02:00"]


def test_a_day_that_the_clocks_shorten_has_23_hours_and_a_cutoff_that_they_skip_still_counts(service, client):
    start = at("2025-03-28T00:00Z")
    runs = [run(start + day * DAY, hours=96, temperature=day) for day in range(3)]
    service.clock.set(start)
    load(service, history(*runs, site=PARIS))
    issue_at(service, "paris", [each.init_time for each in runs])
    service.clock.advance(12 * HOUR)
    rows = frame(client, PATH, variables="temperature", at="02:30", timezone="local")
    assert rows.groupby(rows.valid_time.str[:10]).value.agg(["size", "mean"]).to_numpy().tolist() == [
        [24, 0],
        [23, 1],
        [24, 2],
    ]


def test_old_forecasts_and_gaps_are_shown_as_such(past):
    reply = got(past, PATH, variables="temperature", resolution="1d", start="2025-10-30", end="2025-11-06")
    rows = pd.DataFrame(reply["rows"] | reply["variables"]["temperature"])
    assert rows.origin.tolist() == [*["issued"] * 5, "none", "none", "issued"]
    assert ["old_forecast" in each for each in rows.warnings] == [False, False, True, True, True, False, False, False]
    assert "stale_nwp" in rows.warnings[2]
    assert rows.partial.tolist()[3:5] == [False, True]
    assert rows.value.isna().tolist() == rows.issue_time.isna().tolist() == (rows.origin == "none").tolist()
    assert reply["warning_details"]["no_forecast"].startswith("For 2 days.")


def test_it_runs_from_the_first_forecast_to_the_last_cutoff_that_has_passed(past):
    def period(**params):
        reply = got(past, PATH, variables="temperature_max", **params)
        return reply["start"], reply["end"]

    assert period() == period(end="2030-01-01") == ("2025-10-21", "2025-11-09")
    assert period(at="14:00") == ("2025-10-21", "2025-11-08")
    assert period(at="03:00") == ("2025-10-22", "2025-11-09")


def test_a_variable_that_came_later_is_missing_before(service, client):
    runs = [run(FIRST, temperature=5, hours=96), run(FIRST + DAY, temperature=6, dew_point=1, hours=96)]
    service.clock.set(FIRST)
    load(service, history(*runs, site=PARIS))
    issue_at(service, "paris", [FIRST, FIRST + DAY])
    service.clock.advance(12 * HOUR)
    rows = frame(client, PATH, variables="temperature,dew_point", resolution="1d")
    assert rows.value.fillna(-1).tolist() == [5, -1, 6, 1]
    assert set(rows.origin) == {"issued"}


def test_an_unchanged_history_is_not_sent_again(past):
    tag = past.get(PATH).headers["etag"]
    assert past.get(PATH, headers={"If-None-Match": tag}).status_code == 304


@pytest.mark.parametrize(
    ("params", "phrase"),
    [
        ({"at": "9"}, "at"),
        ({"day": "9"}, "day"),
        ({"day": ","}, "day"),
        ({"start": "20251020"}, "start"),
        ({"start": "0001-01-01"}, "start"),
        ({"start": "2025-11-01", "end": "2025-10-01"}, "Swap"),
        ({"start": "1970-01-01"}, "3,660 days"),
        ({"start": "2016-01-01", "resolution": "15m", "variables": "all"}, "4,000,000"),
        ({"variables": "wind_speed"}, "Choose from temperature"),
        ({"above": "cloud_cover:3"}, "no range"),
        ({"as_of": iso(NOW)}, "as_of"),
    ],
    ids=str,
)
def test_a_bad_request_is_refused(past, params, phrase):
    assert_problem(past.get(PATH, params=params), 422, "invalid_input", phrase)


@pytest.mark.parametrize("period", [{"end": "1970-01-01"}, {"start": "2099-12-31"}], ids=str)
def test_a_period_without_forecasts_points_to_hindcasts(past, period):
    assert_problem(past.get(PATH, params=period), 404, "not_found", "sitecast hindcast paris")


def test_so_does_a_new_site(service, client):
    load_and_issue(service, history(run(temperature=10), temperature=readings([FIRST - 200 * DAY], 3)))
    assert_problem(client.get("/forecast/mast/history"), 404, "not_found", "sitecast hindcast mast")
    assert_problem(client.get("/forecast/nowhere/history"), 404, "not_found", "no site")
