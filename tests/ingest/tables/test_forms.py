"""One table as people, spreadsheets and loggers write it."""

import gzip
import io
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

PLAIN = "site,valid_time,temperature\nnice,2025-07-15T00:00Z,21.5\nnice,2025-07-15T01:00Z,-3.125\n"
EXPECTED = {"2025-07-15T00:00": 21.5, "2025-07-15T01:00": -3.12}
HEADER, *ROWS = PLAIN.splitlines()
FORMS = {
    "byte-order mark and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "a spreadsheet's error": PLAIN + "nice,2025-07-15T02:00Z,#DIV/0!\n",
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": PLAIN.replace("21.5", '"21,5"').replace("-3.125", '"-3,125"'),
    "titles": f"Station report, July\nSite,Nice\nExported,2025-07-16,by,me\n\n{PLAIN}",
    "header as words": PLAIN.replace(HEADER, "Station ID, Valid Time ,AIR TEMPERATURE [°C]"),
    "units row": PLAIN.replace(HEADER, f"{HEADER}\n,UTC,deg C"),
    "separator after the rows only": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "separator after the header only": PLAIN.replace(HEADER, f"{HEADER},"),
    "blank rows and comments": "\n".join([HEADER, "", ROWS[0], "  ", "# serviced", ROWS[1], ",,"]),
    "typographic minus": PLAIN.replace("-3", "\N{MINUS SIGN}3"),
    "remarks": f'{HEADER},Remarks\n{ROWS[0]},"cleaned,\nthen checked"\n{ROWS[1]},\n',
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_makes_no_difference(read, form):
    assert read.observed(FORMS[form]) == EXPECTED


def one_row(heading, cell):
    return f'site,valid_time,"{heading}"\nnice,2025-07-15T00:00Z,"{cell}"\n'


@pytest.mark.parametrize(
    ("heading", "cell", "variable", "value"),
    [
        ("Temp (°F)", 212, "temperature", 100),
        ("temperature_degF", 32, "temperature", 0),
        ("TempF", -40, "temperature", -40),
        ("Dew point ℉", 50, "dew_point", 10),
        ("temperature [K]", 293.15, "temperature", 20),
        ("Temperature (0.1 degC)", 215, "temperature", 21.5),
        ("Wind Speed (km/h)", 36, "wind_speed", 10),
        ("wind speed in knots", 100, "wind_speed", 51.44),
        ("wind_speed_100m_mph", 100, "wind_speed_100m", 44.7),
        ("Wind speed (80 m) [m s-1]", 7, "wind_speed_80m", 7),
        ("Wind speed at 80m", "Calm", "wind_speed_80m", 0),
        ("Wind Dir", "NNW", "wind_direction", 337.5),
        ("RH %", 80, "relative_humidity", 80),
        ("GHI (W/m²)", 500, "shortwave_radiation", 500),
        ("GHI (MJ/m2)", 1.8, "shortwave_radiation", 500),
        ("Pressure (inHg)", 29.92, "pressure", 1013.21),
        ("Rain (in)", 0.5, "precipitation", 12.7),
        ("pressure", "1.013,2", "pressure", 1013.2),
        ("pressure", "1,013.2", "pressure", 1013.2),
        ("pressure", "1\N{NO-BREAK SPACE}013,2", "pressure", 1013.2),
        ("Battery (V)", 12.6, "battery_v", 12.6),
    ],
)
def test_headings_and_units(read, heading, cell, variable, value):
    assert read.observed(one_row(heading, cell), variable) == {"2025-07-15T00:00": value}


@pytest.mark.parametrize(
    ("text", "remedy", "options", "variable", "value"),
    [
        (one_row("Temp (Ré)", 50), "--unit temperature=", {"units": {"temperature": "F"}}, "temperature", 10),
        (one_row("pressure", "1,013"), "--decimal", {"decimal": "point"}, "pressure", 1013),
        (one_row("wind_speed", "1,013"), "--decimal", {"decimal": "comma"}, "wind_speed", 1.01),
        (one_row("pressure", "1.013").replace(",", ";"), "--decimal", {"decimal": "comma"}, "pressure", 1013),
        (one_row("RH", 0.85), "=fraction", {"units": {"relative_humidity": "fraction"}}, "relative_humidity", 85),
        (one_row("Temp °C", 5).encode("cp1252"), "--encoding", {"encoding": "cp1252"}, "temperature", 5),
        (one_row("Temp °C", 5).encode("utf-16"), "--encoding", {"encoding": "utf-16"}, "temperature", 5),
        (one_row("temp", 5) + "nice,2025-07-15T01:00Z,ERR\n", "--missing", {"missing": ["err"]}, "temperature", 5),
        (
            "site,valid_time,Temp (F),Temp (C)\nnice,2025-07-15T00:00Z,50,11\n",
            "--column temperature=",
            {"columns": {"temperature": "Temp (F)"}},
            "temperature",
            10,
        ),
        (
            "site,valid_time,temperature,unit\nnice,2025-07-15T00:00Z,50,F\n",
            "--ignore",
            {"ignore": ["Unit"], "units": {"temperature": "degF"}},
            "temperature",
            10,
        ),
    ],
)
def test_what_is_in_doubt_is_refused_with_the_option_that_settles_it(read, text, remedy, options, variable, value):
    assert remedy in read.refusal(text)
    assert read.observed(text, variable, **options) == {"2025-07-15T00:00": value}


def test_another_column_tells_the_decimal_mark(read):
    text = "site;valid_time;temperature;pressure\nnice;2025-07-15T00:00Z;{};1.013\n"
    assert list(read.observed(text.format("2,5"), "pressure").values()) == [1013]
    assert list(read.observed(text.format("2.5"), "pressure").values()) == [1.01]


def test_a_missing_number_is_matched_by_its_value_before_the_unit_is_converted(read):
    text = one_row("Temp (F)", 50) + "nice,2025-07-15T01:00Z,-99.0\n"
    assert read.observed(text, missing=["-99"]) == {"2025-07-15T00:00": 10}


def test_a_logger_file_with_named_columns(read):
    text = (
        '"TOA5","mast","CR1000","1234","Std.32","CPU:met.CR1","5678","Hourly"\n'
        '"TIMESTAMP","RECORD","AirT_Avg","WS_Avg"\n"TS","RN","Deg F","meters/second"\n"","","Avg","Avg"\n'
        '"2025-07-15 01:00:00",0,50,"NAN"\n"2025-07-15 02:00:00",1,59,4\n'
    )
    options = {"sites": ["nice"], "timezone": "+01:00"}
    batch = read(text, columns={"temperature": "airt_avg", "wind_speed": "WS_Avg"}, **options)
    assert set(batch.observations["nice"]) == {"temperature", "wind_speed"}
    assert read.series(batch) == {"2025-07-15T00:00": 10, "2025-07-15T01:00": 15}
    assert "No column is headed 'AirTemp'" in read.refusal(text, columns={"temperature": "AirTemp"}, **options)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (FORMS["remarks"], "'Remarks' holds no numbers"),
        (one_row("Temp", 50), "taken to be in degC"),
        (one_row("Lufttemperatur", 5), "no column is a variable that is forecast"),
        (one_row("temperature_2m", 5), "taken to be in degC"),
        (HEADER, "has no rows"),
        (f"{HEADER},Outside (°F)\n{ROWS[0]},50", "kept unconverted as outside_f"),
        (f"{HEADER},rain\nnice,2025-07-15T00:10Z,20,1", "taken to be an hour's"),
    ],
)
def test_what_may_not_be_meant_is_warned_of(read, text, warning):
    (only,) = read(text).warnings
    assert warning in only


def test_an_open_quote_does_not_swallow_rows(read):
    assert "row 2: a quote is not closed" in read.refusal(f'{HEADER},note\n{ROWS[0]},"new mast\n{ROWS[1]},fine\n')


def test_a_second_table_does_not_turn_the_first_into_a_title(read):
    assert "row 4" in read.refusal(f"{PLAIN}{HEADER},wind_speed\nnice,2025-07-16T00:00Z,1,2\n")


def test_sites_are_chosen_and_renamed(read):
    text = PLAIN + "0042,2025-07-15T00:00Z,7\n"
    assert list(read(text, sites=["nice"]).first_seen) == ["nice"]
    assert read.observed(text, site="austin", sites=["austin=0042"]) == {"2025-07-15T00:00": 7}
    assert "--site austin=0042" in read.refusal(text, sites=["austin"])


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_with_notes_titles_and_real_dates(read):
    midnight = datetime.fromisoformat("2025-07-15T00:00")
    rows = [["July"], [], [None, "Site", "Time (UTC)", "Temp (°C)"], [None, 4911, midnight, "21,5"]]
    rows += [[None, 4911, midnight + timedelta(minutes=59, seconds=59.998), -3.125]]
    assert read.observed(workbook(Notes=[["Read me"]], Data=rows), site="4911", name="a.XLSX") == EXPECTED
    assert "row 6: temperature" in read.refusal(workbook(Data=[*rows, [None, 4911, midnight, "hot"]]), name="a.xlsx")


def test_a_workbook_with_times_of_day_and_two_tables(read):
    header, day = ["site", "date", "time", "temperature"], date(2025, 7, 14)
    book = workbook(A=[header, ["nice", day, time(23), 1], ["nice", day, timedelta(hours=24), 2]], B=[header])
    assert "--sheet: A, B" in read.refusal(book, name="a.xlsx")
    found = read.observed(book, name="a.xlsx", sheet="a", timezone="UTC")
    assert found == {"2025-07-14T23:00": 1, "2025-07-15T00:00": 2}


def test_parquet_keeps_its_zone_and_needs_one(read):
    frame = pd.read_csv(io.StringIO(PLAIN), parse_dates=["valid_time"], dtype={"site": "category"})
    frame = frame.set_index("valid_time").astype({"temperature": "float32"})
    assert read.observed(frame.tz_convert("Asia/Kolkata").to_parquet(), name="a.parquet") == EXPECTED
    assert "--timezone" in read.refusal(frame.tz_localize(None).to_parquet(), name="a.parquet")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_refused(read, name):
    assert "cannot be read as" in read.refusal(PLAIN, name=name)


@given(
    values=st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=8),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    decimals=st.sampled_from([1, 2, 4]),
    separator=st.sampled_from(",;\t|"),
)
def test_numbers_in_any_local_style(read, values, marks, decimals, separator):
    values = [value / 10**decimals for value in values]
    cells = [f"{value:,.{decimals}f}".translate(str.maketrans(",.", marks)) for value in values]
    rows = [["site", "valid_time", "load"], *(["a", f"2025-07-15T0{n}:00Z", f'"{c}"'] for n, c in enumerate(cells))]
    found = read("\n".join(map(separator.join, rows))).observations["a"]["load"].value
    assert found.tolist() == pytest.approx(values, rel=1e-6)


def test_a_standard_height_is_the_plain_variable_unless_that_is_there_too(read):
    assert read.observed(one_row("temperature_2m (°F)", 50)) == {"2025-07-15T00:00": 10}
    for field in ("wind_speed", "wind_speed_10m"):
        found = read.observed(one_row("wind_speed_10m", 36), "wind_speed", units={field: "km/h"})
        assert found == {"2025-07-15T00:00": 10}
    both = read(f"{HEADER},temperature_2m\nnice,2025-07-15T00:00Z,20,21")
    assert [read.series(both, name)["2025-07-15T00:00"] for name in ("temperature", "temperature_2m")] == [20, 21]


def test_an_open_meteo_download(read):
    text = (
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n43.6,7.2,2.0,0,GMT,GMT\n\n"
        "time,temperature_2m (°C),wind_gusts_10m (km/h),pressure_msl (hPa)\n2025-07-15T00:00,21.5,72,1013.2\n"
    )
    found = read(text, sites=["nice"], timezone="UTC").observations["nice"]
    assert {name: each.value[0] for name, each in found.items()} == pytest.approx(
        {"temperature": 21.5, "wind_gust": 20, "pressure": 1013.2}
    )


@pytest.mark.parametrize("title", ["Temperatures in °F", "Units: deg F", "All in degrees Fahrenheit"])
def test_a_unit_in_the_title_is_not_passed_over(read, title):
    text = f"{title}\n{one_row('temperature', 50)}"
    assert "--unit temperature=degF" in read.refusal(text)
    assert read.observed(text, units={"temperature": "degF"}) == {"2025-07-15T00:00": 10}


def test_a_title_without_another_unit_changes_nothing(read):
    assert read.observed(f"Log of mast F in °C\n{PLAIN}") == EXPECTED


def test_a_unit_has_one_factor_at_most(read):
    assert "not a known unit" in read.refusal(one_row(f"temperature ({'10 ' * 300}C)", 1))


def test_packed_files(read):
    assert read.observed(gzip.compress(PLAIN.encode()), name="LOG.CSV.GZ") == EXPECTED
    assert "Unzip it" in read.refusal(b"PK", name="log.zip")


def test_a_position_with_three_decimals_is_not_in_doubt(read):
    site = read("site;lat;lon;timezone\nfarm;40,712;-73,901;UTC\n").sites["farm"]
    assert (site.latitude, site.longitude) == (40.712, -73.901)
