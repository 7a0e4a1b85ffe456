"""Dates, zones, clock changes and intervals."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import at


def table(header, *times, site="nice"):
    """Each row's temperature is its position."""
    return f"site;{header};temperature\n" + "".join(f"{site};{time};{n}\n" for n, time in enumerate(times))


def hourly_from(start, count):
    first = datetime.fromisoformat(start)
    return {f"{first + timedelta(hours=n):%Y-%m-%dT%H:%M}": n for n in range(count)}


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("valid_time", "2025-07-15t18:30:00.000+05:30"),
        ("valid_time", "2025-07-15 08:00 -0500"),
        ("valid_time", "20250715T130000Z"),
        ("valid_time", "2025-07-15 13:00:00 UTC"),
        ("valid_time", "1752584400"),
        ("valid_time", "1752584400000"),
        ("time_utc", "2025071513"),
        ("Timestamp (UTC+2)", "2025/7/15 15:00"),
        ("Time (Europe/London)", "15-Jul-2025 14:00"),
        ("Local time", "July 15, 2025 3:00 PM"),
        ("Date/Time (LST)", "15.07.2025 14:00"),
        ("Date;Time (GMT)", "7/15/2025;1:00 pm"),
        ("Date;Hour UTC", "20250715;13"),
        ("Date;Hour UTC", "2025-07-15 00:00:00;1300"),
        ("Year;Month;Day;Hour (UTC);Minute", "2025;7;15;13;0"),
    ],
)
def test_spellings_of_one_moment(read, header, text):
    assert read.observed(table(header, text)) == {"2025-07-15T13:00": 0}


def test_twelve_am_is_midnight_and_hour_24_ends_the_day(read):
    text = table("date;time", "2025-07-15;12:10 AM", "2025-07-15;12:10 PM", "2025-07-15;24:00")
    assert list(read.observed(text, timezone="UTC")) == ["2025-07-15T00:10", "2025-07-15T12:10", "2025-07-16T00:00"]


@pytest.mark.parametrize(
    ("zone", "hour"), [("UTC", 12), ("local", 10), ("standard", 11), ("utc-5", 17), ("asia/tokyo", 3)]
)
def test_a_time_without_a_zone_needs_the_option(read, zone, hour):
    text = table("valid_time", "2025-07-15 12:00")
    assert "row 2: valid_time" in read.refusal(text)
    assert "--timezone" in read.refusal(text)
    assert list(read.observed(text, timezone=zone)) == [f"2025-07-15T{hour:02}:00"]


def test_local_time_is_each_sites_own(read):
    text = table("valid_time", "2025-07-15 12:00") + "austin;2025-07-15 12:00;5\n"
    assert read.observed(text, site="austin", timezone="local") == {"2025-07-15T17:00": 5}
    assert "'mars', which is not known" in read.refusal(text.replace("austin", "mars"), timezone="local")


@pytest.mark.parametrize(
    ("date", "order", "day"),
    [("01/02/2025", "dmy", "2025-02-01"), ("01/02/2025", "mdy", "2025-01-02"), ("25.07.15", "ymd", "2025-07-15")],
)
def test_the_order_of_day_and_month_is_not_guessed(read, date, order, day):
    text = table("valid_time", f"{date} 06:00Z")
    assert "--date-order" in read.refusal(text)
    assert list(read.observed(text, date_order=order)) == [f"{day}T06:00"]


def test_one_date_settles_the_order_for_the_file_and_two_orders_are_refused(read):
    assert "2025-02-01T06:00" in read.observed(table("valid_time", "01/02/2025 06:00Z", "13/02/2025 06:00Z"))
    assert "row 3" in read.refusal(table("valid_time", "13/02/2025 06:00Z", "02/14/2025 06:00Z"))


def test_dates_alone_are_local_days_and_only_for_daily_variables(read):
    text = "site,Date,Tmax (C)\nnice,2025-01-15,9\nnice,2025-07-15,30\n"
    assert read.observed(text, "temperature_max") == {"2025-01-14T23:00": 9, "2025-07-14T22:00": 30}
    assert "no time of day" in read.refusal(text.replace("Tmax", "Temp"), timezone="UTC")


@given(
    change=st.sampled_from(
        [
            ("Europe/Paris", "2025-03-30T01:00Z"),
            ("Europe/Paris", "2025-10-26T01:00Z"),
            ("America/Chicago", "2025-11-02T07:00Z"),
            ("Australia/Lord_Howe", "2025-04-05T15:00Z"),
            ("America/Santiago", "2025-04-06T03:00Z"),
        ]
    ),
    minutes=st.sampled_from([10, 15, 30]),
    past=st.integers(0, 9),
    newest_first=st.booleans(),
)
def test_local_times_across_a_clock_change_come_back(read, change, minutes, past, newest_first):
    zone, moment = change
    moments = [at(moment) + (past + n * minutes) * 60 for n in range(-20, 20)][:: -1 if newest_first else 1]
    text = table("valid_time", *(f"{datetime.fromtimestamp(t, ZoneInfo(zone)):%F %R}" for t in moments))
    expected = {f"{datetime.fromtimestamp(t, UTC):%FT%R}": n for n, t in enumerate(moments)}
    assert read.observed(text, timezone=zone) == expected


def test_a_repeated_hour_that_the_rows_do_not_place_is_refused(read):
    text = table("valid_time", "2025-10-26 01:00", "2025-10-26 02:00", "2025-10-26 03:00")
    assert "row 3" in read.refusal(text, timezone="local")
    assert read.observed(text, timezone="local", repeated_hour="first")["2025-10-26T00:00"] == 1
    assert read.observed(text, timezone="local", repeated_hour="second")["2025-10-26T01:00"] == 1
    shuffled = table("valid_time", *(f"2025-10-26 0{hour}:00" for hour in (4, 2, 1, 2, 3)))
    assert "--repeated-hour" in read.refusal(shuffled, timezone="local")


def test_a_time_that_the_clocks_skip_is_refused_unless_its_row_is_empty(read):
    text = table("valid_time", "2025-03-30 01:00", "2025-03-30 02:00")
    assert "row 3: valid_time '2025-03-30 02:00' does not exist" in read.refusal(text, timezone="local")
    assert read.observed(text.replace(";1\n", ";\n"), timezone="local") == {"2025-03-30T00:00": 0}


DAY = list(range(1, 25))


@pytest.mark.parametrize(
    ("site", "date", "hours", "first"),
    [
        ("austin", "2025-07-15", DAY, "2025-07-15T06:00"),
        ("austin", "2025-03-09", [1, 2, *DAY[3:]], "2025-03-09T07:00"),
        ("austin", "2025-03-09", [1, *DAY[2:]], "2025-03-09T07:00"),
        ("austin", "2025-03-09", DAY[:23], "2025-03-09T07:00"),
        ("austin", "2025-11-02", [*DAY, 25], "2025-11-02T06:00"),
        ("austin", "2025-11-02", [1, 2, *DAY[1:]], "2025-11-02T06:00"),
        ("austin", "2025-11-02", [1, *DAY], "2025-11-02T06:00"),
        ("austin", "2025-11-02", [1, 2, "02X", *DAY[2:]], "2025-11-02T06:00"),
        ("austin", "2025-11-02", [1, 2, 25, *DAY[2:]], "2025-11-02T06:00"),
        ("nice", "2025-03-30", DAY[:23], "2025-03-30T00:00"),
        ("nice", "2025-10-26", [*DAY, 25], "2025-10-25T23:00"),
        ("nice", "2025-10-26", [1, 2, 3, *DAY[2:]], "2025-10-25T23:00"),
    ],
)
def test_each_way_of_numbering_a_days_hours_gives_an_unbroken_series(read, site, date, hours, first):
    text = table("Date;Hour Ending", *(f"{date};{hour}" for hour in hours), site=site)
    assert read.observed(text, timezone="local") == hourly_from(first, len(hours))


def test_a_flag_places_the_repeated_hour(read):
    text = table("date;HourEnding;DSTFlag", "2025-11-02;02:00;Y", "2025-11-02;02:00;N", site="austin")
    assert read.observed(text, timezone="local") == {"2025-11-02T08:00": 0, "2025-11-02T07:00": 1}


@pytest.mark.parametrize(
    ("date", "hours", "zone", "cause"),
    [
        ("2025-07-15", [24, 25], "local", "past the end of its day"),
        ("2025-11-02", [24, 25], "UTC", "past the end of its day"),
        ("2025-03-09", DAY, "local", "does not exist"),
        ("2025-11-02", DAY, "local", "comes twice"),
        ("2025-07-15", [26], "local", "not a time of day"),
    ],
)
def test_hours_that_do_not_fit_their_day_are_refused(read, date, hours, zone, cause):
    text = table("date;hour", *(f"{date};{hour}" for hour in hours), site="austin")
    assert cause in read.refusal(text, timezone=zone)


def quarters(heading, *values, first="2025-07-15T10:15"):
    start = datetime.fromisoformat(first)
    rows = (f"nice,{start + timedelta(minutes=15 * n):%FT%T}Z,{n},{value}\n" for n, value in enumerate(values))
    return f"site,valid_time,temperature,{heading}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("heading", "values", "variable", "expected"),
    [
        ("ghi", [100, 200, 300, 400], "shortwave_radiation", 250),
        ("ghi", [100, "", 300, 500], "shortwave_radiation", 300),
        ("ghi", [500, 500, -999, 500], "shortwave_radiation", -999),
        ("ghi (Wh/m2)", [25, 50, 75, 100], "shortwave_radiation", 250),
        ("rain", [1, 2, 3, 4], "precipitation", 10),
        ("rain (mm/h)", [4, 8, 12, 16], "precipitation", 10),
    ],
)
def test_short_intervals_become_the_hour_that_they_end_and_instants_stay(read, heading, values, variable, expected):
    batch = read(quarters(heading, *values))
    assert read.series(batch, variable) == {"2025-07-15T11:00": expected}
    assert [time[-5:] for time in read.series(batch)] == ["10:15", "10:30", "10:45", "11:00"]


def test_part_of_an_hours_rain_is_not_passed_off_as_the_whole(read):
    batch = read(quarters("rain", *[1] * 4, 1, "", 1, 1, 1, first="2025-07-15T10:15:02"))
    assert read.series(batch, "precipitation") == {"2025-07-15T11:00": 4}
    assert "left out for 2 hours" in batch.warnings[0]


def test_intervals_stamped_at_their_start_are_moved_and_instants_are_not(read):
    text = quarters("rain", 1, 2, 3, 4, first="2025-07-15T10:00")
    assert read.observed(text, "precipitation", stamps="start") == {"2025-07-15T11:00": 10}
    batch = read("site,date,Hour Beginning,temperature,ghi\nnice,2025-07-15,10,20,500\n", timezone="UTC")
    assert read.series(batch) == {"2025-07-15T10:00": 20}
    assert read.series(batch, "shortwave_radiation") == {"2025-07-15T11:00": 500}


def test_hourly_reports_off_the_hour_stay_as_they_are(read):
    text = "site,valid_time,rain\nnice,2025-07-15T09:51Z,1\nnice,2025-07-15T10:51Z,2\n"
    assert read.observed(text, "precipitation") == {"2025-07-15T09:51": 1, "2025-07-15T10:51": 2}


def test_an_hours_sum_is_known_when_its_last_part_is(read):
    text = (
        "site,valid_time,available_time,rain\nnice,2025-07-15T10:30Z,2025-07-15T15:00Z,1\nnice,2025-07-15T11:00Z,,2\n"
    )
    rain = read(text).observations["nice"]["precipitation"]
    assert (rain.value.tolist(), rain.available_time.tolist()) == ([3], [at("2025-07-15T15:00Z")])


def test_the_short_intervals_of_each_run_are_joined_apart(read):
    rows = [
        f"nice,own,2025-07-15T0{run}:00Z,2025-07-15T{time}Z,{run}\n" for run in (1, 2) for time in ("10:30", "11:00")
    ]
    runs = read("site,source,init_time,valid_time,rain\n" + "".join(rows), delay=0).runs["nice"]
    assert [(run.valid_time.tolist(), run.values.tolist()) for run in runs] == [
        ([at("2025-07-15T11:00Z")], [[total]]) for total in (2, 4)
    ]


@pytest.mark.parametrize(
    ("heading", "hour"),
    [
        ("Time (UTC + 1)", 11),
        ("Time (UTC\N{MINUS SIGN}5)", 17),
        ("Time (yyyy/mm/dd hh:mm UTC)", 12),
        ("Time (local standard time)", 11),
        ("Local Standard Time", 11),
        ("Local time (UTC-5)", 17),
        ("Time (America/Chicago)", 17),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_a_zone_in_the_heading_goes_before_the_option(read, heading, hour, named):
    columns = {"valid_time": heading} if named else {}
    found = read.observed(table(heading, "2025-07-15 12:00"), timezone="local", columns=columns)
    assert found == {f"2025-07-15T{hour}:00": 0}


def test_an_offset_that_is_not_clear_is_refused(read):
    assert "UTC+05:30" in read.refusal(table("Time (UTC+5.30)", "2025-07-15 12:00"), timezone="UTC")


def test_min_beside_an_hour_is_the_minute(read):
    assert read.observed(table("date;hour;min", "2025-07-15;13;30"), timezone="UTC") == {"2025-07-15T13:30": 0}


@pytest.mark.parametrize(("heading", "cell"), [("AM/PM", "PM"), ("Half", "p.m."), ("Time zone", "UTC")])
def test_a_column_that_would_change_the_times_is_not_passed_over(read, heading, cell):
    table = f"site,date,time,{heading},temperature\nnice,2025-07-15,02:00,{cell},21.5\n"
    assert f"{heading!r} changes what the times mean" in read.refusal(table, timezone="local")


@pytest.mark.parametrize(("hours", "is_told"), [((6, 9, 12), True), ((6, 9, 10), False)])
def test_sunlight_in_long_steps_is_pointed_out(read, hours, is_told):
    rows = "".join(f"nice,2025-07-15T{hour:02}:00Z,300\n" for hour in hours)
    assert ("mean of its step" in "".join(read(f"site,valid_time,ghi\n{rows}").warnings)) == is_told


def test_each_of_many_iso_times_keeps_its_own_day_and_is_checked(read):
    rows = "site,valid_time,temperature\nnice,2025-02-27T10:00Z,1\nnice,2025-02-28T10:00Z,2\nnice,"
    assert list(read.observed(f"{rows}1 Mar 2025 10:00Z,3")) == [
        f"2025-{day}T10:00" for day in ("02-27", "02-28", "03-01")
    ]
    for wrong in ("2025-02-29T10:00Z", "2025-03-01Tnoon"):
        assert f"row 4: valid_time {wrong!r} is not a time" in read.refusal(f"{rows}{wrong},3")
