"""A table that is read a site at a time has the outcome of reading it whole."""

import io
import json
import tracemalloc
from functools import partial
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidInput, StoreUnavailable
from app.ingest.files.options import ImportOptions
from app.ingest.formats import csv_pieces
from app.ingest.json_rows import json_pieces
from app.ingest.parts import read_in_parts
from app.ingest.pieces import Pieces
from app.ingest.rows.any_kind import read_any
from app.ingest.scratch import Scratch
from app.ingest.table import Table
from app.weather.site import Site

KNOWN = {name: Site(name, name, 0, 0, 0, "Europe/Paris") for name in "abcde"}


def outcome(read):
    try:
        batch = read()
    except InvalidInput as error:
        return str(error)
    rows = {site: repr(batch.rows_of(site)) for site in batch.first_seen}
    return rows, batch.first_seen, batch.notes, batch.warnings, batch.hour_ends, batch.passed_over


def both_ways(content, pieces=csv_pieces, block=16, **given):
    """The outcome, once it is known to be the same."""
    options = ImportOptions(**given)
    data = content.encode() if isinstance(content, str) else content
    read = partial(read_any, options=options, known=KNOWN)
    whole = outcome(lambda: read(Pieces(pieces("t", io.BytesIO(data), options)).whole()))
    with (
        patch("app.ingest.pieces.MOST_CELLS", 1),
        patch("app.ingest.pieces._MOST_HEAPS", 2),
        patch("app.ingest.text.BLOCK_BYTES", block),
        patch("app.ingest.formats._HEAD_CHARACTERS", 400),
    ):
        assert outcome(lambda: read_in_parts(pieces("t", io.BytesIO(data), options), read, options, KNOWN)) == whole
    return whole


@pytest.mark.parametrize(
    ("header", "first", "last", "expected"),
    [
        ("valid_time;temperature", "01/02/2025 10:00Z;5", "13/02/2025 10:00Z;5", "order dmy"),
        ("valid_time;temperature", "02/13/2025 10:00Z;5", "13/02/2025 10:00Z;5", "is not a time"),
        ("valid_time;pressure", "2025-02-01 10:00Z;1,013", "2025-02-01 10:00Z;998.5", "1013."),
        ("valid_time;pressure", "2025-02-01 10:00Z;1,013", "2025-02-01 10:00Z;998,5", "1.013"),
        ("valid_time;relative_humidity", "2025-02-01 10:00Z;0.5", "2025-02-01 10:00Z;50", "[0.5]"),
        ("valid_time;relative_humidity", "2025-02-01 10:00Z;0.05", "2025-02-01 10:00Z;0.5", "row 2: relative_h"),
        ("valid_time;temperature;x", "2025-02-01 10:00Z;5;off", "2025-02-01 10:00Z;5;1", "row 2: x 'off'"),
        ("valid_time;temperature;", "2025-02-01 10:00Z;5;", "2025-02-01 10:00Z;5;1", "has no name"),
        ("date;time;temperature", "2025-02-01;30;5", "2025-02-01;1030;5", "1738369800"),
        ("valid_time;temperature", "2025-02-01;5", "2025-02-01 10:00;5", "1738368000"),
        ("valid_time;temperature", "never;5", "2025-02-01 10:00Z;x", "row 3: temperature"),
    ],
)
def test_one_site_decides_how_another_is_read(header, first, last, expected):
    assert expected in str(both_ways(f"site;{header}\na;{first}\nb;{last}\n", timezone="UTC"))


def test_a_second_spelling_of_a_source_is_found_at_another_site():
    times = "2025-02-01T00:00Z,2025-02-01T05:00Z,2025-02-01T09:00Z,5"
    rows = "".join(f"{site},{source},{times}\n" for site, source in [("a", "icon"), ("b", "gfs"), ("a", "GFS")])
    found = both_ways(f"site,source,init_time,available_time,valid_time,temperature\n{rows}")
    assert "row 4: source 'GFS' is also written 'gfs'" in found


CELLS = {
    "site": ["a", "b", "c", "d", "e"],
    "date": ["2025-10-26", "26.10.2025", "01.02.2025", "2025-03-30"],
    "time": ["1", "2", "3", "24", "02:10", "02:20", "300"],
    "temperature": ["5", "", "1,5", "2.5", "1,234"],
    "relative_humidity": ["", "0.05", "0.5", "50"],
    "precipitation": ["0", "1", ""],
    "remark": ["", '"two\nlines"', '5" of snow', '"a ""b"";\r\nc"', "pm", "7"],
}


@st.composite
def tables(draw):
    """Each column keeps to a few of its forms, or nearly every table would be refused."""
    forms = {name: draw(st.lists(st.sampled_from(cells), min_size=1, max_size=3)) for name, cells in CELLS.items()}
    forms["site"] = CELLS["site"]
    return draw(st.lists(st.tuples(*map(st.sampled_from, forms.values())), min_size=2, max_size=25))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(tables(), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([(), ("b",), ("a=c", "a=d")]))
def test_any_table_has_the_same_outcome(rows, newline, sites):
    text = newline.join(";".join(row) for row in [CELLS, *rows])
    both_ways(text, sites=sites, timezone="local", repeated_hour="first")


@pytest.mark.parametrize("fault", [b"a,1\n", b"a,2025-02-01T10:00Z,\xb0\n", b"a,2025-02-01T00:00Z,6\n"])
def test_a_late_fault_is_placed_in_the_whole_file(fault):
    rows = "".join(f"{site},2025-02-01T{hour:02}:00Z,5\r\n\r\n" for hour in range(10) for site in "ab")
    found = both_ways(f"site,valid_time,temperature\r\n{rows}".encode() + fault, block=7)
    assert "row 42" in found or "position 549" in found


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("ending", ["]", ",]", ",7]", ',{"site":"c","valid_time":1738404000,"dew_point":1.125}]', ""])
def test_json_is_cut_only_between_rows(indent, ending):
    rows = [
        {"site": site, "valid_time": 1738404000 + 3600 * hour, "temperature": hour / 8, "note": note}
        for hour, note in enumerate(["}, {", [{"a": 1}, {"b": 2}], "é", None])
        for site in "ab"
    ]
    found = both_ways(json.dumps(rows, indent=indent)[:-1] + ending, json_pieces)
    assert isinstance(found, str) == (ending in (",]", ",7]", ""))


def test_memory_does_not_grow_with_the_sites():
    def peak(sites):
        rows = (f"s{site},{1738404000 + 3600 * hour},5\n" for hour in range(2000) for site in range(sites))
        stream, pool = io.BytesIO(f"site,valid_time,temperature\n{''.join(rows)}".encode()), [0]

        def read(table):
            pool.append(pa.total_allocated_bytes() - before)
            return read_any(table)

        before = pa.total_allocated_bytes()
        tracemalloc.start()
        try:
            assert len(read_in_parts(csv_pieces("t", stream), read).first_seen) == sites
            return tracemalloc.get_traced_memory()[1] + max(pool)
        finally:
            tracemalloc.stop()

    with (
        patch("app.ingest.pieces.MOST_CELLS", 30_000),
        patch("app.ingest.text.BLOCK_BYTES", 2**17),
    ):
        few = peak(10)
        assert peak(100) < 1.5 * few


def test_a_table_that_is_sorted_by_site_is_set_aside_only_once(monkeypatch):
    def written(rows):
        with patch.object(Scratch, "put", autospec=True, side_effect=Scratch.put) as put:
            read_in_parts(csv_pieces("t", io.BytesIO(f"site,valid_time,x\n{''.join(rows)}".encode())), read_any)
        return sum(len(call.args[1]) for call in put.call_args_list if isinstance(call.args[1], Table))

    monkeypatch.setattr("app.ingest.pieces.MOST_CELLS", 8000)
    monkeypatch.setattr("app.ingest.text.BLOCK_BYTES", 1000)
    monkeypatch.setattr("app.ingest.formats._HEAD_CHARACTERS", 400)
    rows = [f"{site},{1738404000 + 3600 * hour},5\n" for hour in range(1000) for site in "abc"]
    assert written(rows) == 2 * len(rows)
    assert written(sorted(rows)) < 1.1 * len(rows)


def test_a_temporary_folder_that_takes_nothing_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    monkeypatch.setattr("app.ingest.pieces.MOST_CELLS", 1)
    with pytest.raises(StoreUnavailable, match="TMPDIR"):
        read_in_parts(
            csv_pieces("t", io.BytesIO(b"site,valid_time,temperature\na,1738404000,5\nb,1738404000,5\n")), read_any
        )
