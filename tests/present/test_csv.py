import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.present import as_csv, csv_text
from tests.support.issued import shown, table_of


def parsed(body):
    return list(csv.DictReader(io.StringIO(body.decode(), newline=""), strict=True))


@given(
    resolution=st.sampled_from(["15m", "1h", "1d"]),
    variables=st.sampled_from(["", "all", "heating_degree_days", "wind_direction cloud_cover"]),
    means=st.booleans(),
    above=st.sampled_from([(), ("temperature:15", "wind_speed:15", "temperature_max:20")]),
    units=st.sampled_from(["metric", "imperial"]),
)
def test_csv_holds_what_json_does(valley, **options):
    options |= {"hours": 5, "timezone": "local", "warnings": {"stale_nwp": "...", "store_unavailable": "..."}}
    table, reply = table_of(valley, **options), shown(valley, **options)
    rows = iter(parsed(as_csv.header(table.options) + as_csv.rows(table)))
    for steps in (reply, reply.get("daily", {"variables": {}})):
        for name, series in steps["variables"].items():
            lists = {key: each for key, each in series.items() if isinstance(each, list) and key != "reasons"}
            lists |= {f"above_{level}": chances for level, chances in series.get("above", {}).items()}
            for step, valid_time in enumerate(steps["valid_time"]):
                expected = {key: "" if each[step] is None else str(each[step]).lower() for key, each in lists.items()}
                expected |= {"variable": name, "valid_time": valid_time, "reasons": " ".join(series["reasons"][step])}
                expected |= {"unit": series["unit"], "warnings": "stale_nwp store_unavailable"}
                assert expected.items() <= next(rows).items()
    assert next(rows, None) is None


@pytest.mark.parametrize("text", ["=1+1", "+1", "-cmd|x", "@SUM(A1)", "\t=1", "  =1", "\r=1"])
def test_text_that_a_spreadsheet_would_run_is_disarmed(text):
    assert parsed(csv_text.lines([["name"], [text]])) == [{"name": "'" + text}]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_text_stays_in_its_cell_and_a_number_stays_a_number(text):
    body = csv_text.lines([["name", "value", "none"], ["x" + text, -1.5, float("nan")]])
    assert parsed(body) == [{"name": "x" + text, "value": "-1.5", "none": ""}]
