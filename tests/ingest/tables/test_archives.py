"""The archive's own form, as CSV and as JSON."""

import gzip
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidInput
from app.ingest.formats import csv_pieces
from app.ingest.json_rows import json_pieces
from app.ingest.rows.any_kind import read_any
from app.weather.site import Site
from app.weather.times import HOUR, iso
from tests.support.clock import at

SITES = "site,name,latitude,longitude,elevation,timezone\nbar,Bar,42.1,19.1,,europe/podgorica\n"
OBSERVED = "site,valid_time,temperature\n"
RUNS = "site,source,init_time,available_time,valid_time,temperature\n"
T0, T6, T9 = "2025-07-15T00:00Z", "2025-07-15T06:00Z", "2025-07-15T09:00Z"


def test_a_folder_gives_sites_runs_and_observations(read, tmp_path):
    (tmp_path / "sites.csv").write_text(SITES)
    (tmp_path / "nwp.csv.gz").write_bytes(gzip.compress(f"{RUNS}bar,gfs,{T0},{T6},{T9},21.5\n".encode()))
    (tmp_path / "observations.csv").write_text(f"{OBSERVED}bar,{T9},20\n")
    (tmp_path / "references.csv").write_text("not,read\n")
    (history,) = read(tmp_path).histories({})
    assert history.site == Site("bar", "Bar", 42.1, 19.1, None, "Europe/Podgorica")
    (run,) = history.runs
    assert (run.source, run.init_time, run.available_time, run.values.tolist()) == ("gfs", at(T0), at(T6), [[21.5]])
    assert history.observations["temperature"].available_time.tolist() == [at(T9) + 1]


def test_paths_that_are_no_archive_are_refused(read, tmp_path):
    assert "has no sites.csv" in read.refusal(tmp_path)
    assert "does not exist" in read.refusal(tmp_path / "absent.csv")
    assert "cannot be read" in read.refusal(gzip.compress(OBSERVED.encode() * 50)[:-12], name="cut.csv.gz")
    assert "cannot be read" in read.refusal(gzip.compress(b"")[:10] + b"\xff" * 40, name="spoilt.csv.gz")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["is empty"]),
        ("one,two\n", ["lacks the field valid_time"]),
        (f"valid_time,temperature\n{T0},1\n", ["lacks the field site", "--site"]),
        (f"site,valid_time\nnice,{T0}\n", ["no field with values"]),
        (f"{OBSERVED}nice,{T0},1\n\nnice,{T6},warm\n", ["row 4", "temperature 'warm'", "12.5"]),
        (f"{OBSERVED}nice,{T0},inf\n", ["row 2", "temperature 'inf'"]),
        (f"{OBSERVED}nice,{T0},1e39\n", ["row 2", "temperature '1e39'"]),
        (f"{OBSERVED}nice,{T0},1\n  \nnice,{T6},1,5\n", ["row 4", "4 fields"]),
        (f"{OBSERVED}nice,{T0},1\nnice,2025-07", ["row 3", "2 fields"]),
        (f"{OBSERVED}nice,2025-02-30T00:00Z,1\n", ["row 2", "valid_time", "not a time"]),
        (f"{OBSERVED}nice,2025-07-15T24:30Z,1\n", ["row 2", "valid_time", "not a time"]),
        (f"{OBSERVED}nice,1969-07-15T00:00Z,1\n", ["row 2", "1970"]),
        (f"{OBSERVED}nice,,1\n", ["row 2", "valid_time is empty"]),
        (f"{OBSERVED}a/b,{T0},1\n", ["row 2", "cannot be an id"]),
        (f"{OBSERVED}nice,{T0},1\nNice,{T0},1\n", ["row 3", "'Nice' is not known"]),
        (f"{OBSERVED}nice,{T0},1\nnice,{T0},2\n", ["row 3", "contradicts row 2"]),
        (f"site,valid_time,temperature,Temperature\nnice,{T0},1,2\n", ["temperature 2 times"]),
        (f"site,valid_time,available_time,temperature\nnice,{T6},{T0},1\n", ["row 2", "before valid_time"]),
        (f"site,valid_time,temperature_max\nnice,{T0},30\n", ["start of the local day", "2025-07-14T22:00"]),
        (f"site,issue_time,valid_time,temperature\nnice,{T0},{T6},1\n", ["lacks the field init_time"]),
        (f"{RUNS}nice,gfs,{T6},{T0},{T9},1\n", ["row 2", "before init_time"]),
        (f"{RUNS}nice,gfs,{T0},{T6},2026-07-15T00:00Z,1\n", ["row 2", "60 days"]),
        (f"{RUNS}nice,gfs,{T0},{T6},{T6},1\nnice,GFS,{T0},{T6},{T9},1\n", ["row 3", "also written 'gfs'"]),
        (SITES.replace("42.1", "95"), ["row 2", "latitude '95'"]),
        (SITES.replace("europe/", ""), ["row 2", "IANA"]),
        (f"{SITES}bar,Bar,1,1,,UTC\n", ["row 3", "listed before"]),
        (",".join(f"c{n}" for n in range(301)), ["limit is 300"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_refusal_names_the_place_and_the_cause(read, text, expected):
    message = read.refusal(text)
    assert [part for part in expected if part not in message] == [], message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[", "is not JSON"),
        ("{}", "is not an array"),
        ("[{}, 1]", "row 2: it is not an object"),
        (json.dumps([{"site": "nice", "valid_time": T0, "temperature": True}]), "row 1: temperature"),
        (json.dumps([{"site": "nice", "valid_time": T0, "temperature": [1]}]), "row 1: temperature"),
    ],
)
def test_json_refusals(read, text, expected):
    assert expected in read.refusal(text, name="rows.json")


def test_rows_for_one_time_are_joined_and_impossible_values_are_kept(read):
    batch = read(f"site,valid_time,temperature,wind_speed\nnice,{T0},9999,\nnice,{T0},,3\nnice,{T0},9999,3\n")
    assert read.series(batch) == {"2025-07-15T00:00": 9999}
    assert read.series(batch, "wind_speed") == {"2025-07-15T00:00": 3}


def test_predictors_that_look_like_units_or_times_keep_their_names_and_values(read):
    names = ["hour", "rain", "precipitation", "shortwave_radiation_w", "temperature_gradient_x", "wind_speed_100m"]
    text = f"{RUNS.strip()},{','.join(names)}\nnice,gfs,{T0},{T6},{T9}{',7' * 7}\n"
    (run,) = read(text).runs["nice"]
    assert set(run.columns) == {"temperature", *names}
    assert (run.values == 7).all()


def test_options_supply_what_a_table_of_runs_lacks(read):
    text = f"init_time,valid_time,temperature\n{T0},{T9},1\n"
    assert "--source" in read.refusal(text, sites=["nice"])
    assert "--delay" in read.refusal(text, sites=["nice"], source="own")
    for when in ({"delay": 6 * HOUR}, {"available_time": T6}):
        (run,) = read(text, sites=["nice"], source="own", **when).runs["nice"]
        assert (run.source, run.available_time) == ("own", at(T6))
    assert "is after --available-time" in read.refusal(text, sites=["nice"], source="a", available_time=at(T0) - 1)


def test_a_daily_value_is_known_when_its_day_ends(read):
    batch = read("site,valid_time,temperature_max\nnice,2025-03-29T23:00Z,18\n")
    (history,) = batch.histories({"nice": Site("nice", "", 0, 0, 0, "Europe/Paris")})
    assert history.observations["temperature_max"].available_time.tolist() == [at("2025-03-30T22:00Z")]


CELLS = st.dictionaries(
    st.tuples(st.sampled_from(["a", "b", "007"]), st.integers(0, 3), st.integers(1, 40)),
    st.floats(-5000, 5000).map(lambda value: round(value, 3)),
    min_size=1,
)


@given(cells=CELLS, as_json=st.booleans())
def test_every_cell_of_any_runs_comes_back(cells, as_json):
    inits = [at(T0) + n * 6 * HOUR for n in range(4)]
    rows = [
        dict(zip(RUNS.strip().split(","), (site, "m", iso(t), iso(t), iso(t + lead * HOUR), value), strict=True))
        for (site, run, lead), value in cells.items()
        for t in [inits[run]]
    ]
    text = json.dumps(rows) if as_json else RUNS + "\n".join(",".join(map(str, row.values())) for row in rows)
    batch = read_any(*(json_pieces if as_json else csv_pieces)("rows", io.BytesIO(text.encode())))
    batch.take_back(batch.first_seen)
    found = {
        (site, inits.index(run.init_time), (time - run.init_time) // HOUR): value
        for site, runs in batch.runs.items()
        for run in runs
        for time, value in zip(run.valid_time, run.values[0], strict=True)
    }
    assert found == {key: np.float32(value) for key, value in cells.items()}


PIECES = [
    *',;\t"\n\r\0 .-:#(',
    "",
    "nice",
    T0,
    "2025-03-30",
    "01/02/25",
    "25",
    "2",
    "1,234",
    "degF",
    "é",
    "hour",
    "date",
]


@given(
    header=st.sampled_from(["", OBSERVED, RUNS, SITES, "site,date,hour_ending,ghi\n", "site,year,month,day,tmax\n"]),
    rows=st.lists(st.lists(st.sampled_from(PIECES), max_size=7), max_size=4),
)
def test_any_text_is_read_or_refused_with_the_file_named(read, header, rows):
    try:
        read(header + "\n".join(map(",".join, rows)), timezone="local")
    except InvalidInput as error:
        assert "table.csv" in str(error)  # noqa: PT017
