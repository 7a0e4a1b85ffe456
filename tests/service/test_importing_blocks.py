"""Runs that travel end to end come out of the store as the table had them."""

import io
import itertools
from dataclasses import replace

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.ingest.formats import csv_pieces
from app.ingest.rows.runs import read_runs
from app.service import importing
from app.store import inputs
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, SITE, history, readings, run
from tests.support.stores import load

KEYS = st.tuples(st.sampled_from("ab"), st.integers(0, 2), st.integers(1, 3))
CELLS = st.tuples(*[st.sampled_from(["", "1.5", "7"])] * 2)
NUMBERS = itertools.count()


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, CELLS, min_size=1))
def test_each_run_keeps_its_values_and_no_empty_time_or_column(service, table):
    site, text, expected = (
        replace(SITE, id=f"s{next(NUMBERS)}"),
        "site,source,init_time,available_time,valid_time,x,y\n",
        {},
    )
    for (source, day, hour), cells in table.items():
        init_time, valid_time = MIDNIGHT + day * DAY, MIDNIGHT + day * DAY + hour * HOUR
        text += f"{site.id},{source},{init_time},{init_time},{valid_time},{','.join(cells)}\n"
        expected |= {(source, init_time, valid_time, n): float(c) for n, c in zip("xy", cells, strict=True) if c}
    batch = read_runs(*csv_pieces("t", io.BytesIO(text.encode())))
    batch.sites[site.id] = site
    importing.store(service, batch)
    with service.database.reading() as connection:
        stored = inputs.everything(connection, site).runs
    assert all(each.trimmed().values.shape == each.values.shape for each in stored)
    assert expected == {
        (each.source, each.init_time, each.valid_time[row], each.columns[column]): each.values[column, row]
        for each in stored
        for column, row in np.argwhere(~np.isnan(each.values))
    }
    assert importing.store(service, batch).runs == 0


def test_only_the_runs_that_are_asked_for_are_read_back(service):
    load(service, history(*(run(MIDNIGHT - day * DAY, source=name, x=1) for day in range(3) for name in "ab")))
    with service.database.reading() as connection:
        found = inputs.runs_begun(connection, SITE.id, ["a"], [MIDNIGHT - 2 * DAY, MIDNIGHT])
    assert [(each.source, each.init_time) for each in found] == [("a", MIDNIGHT - 2 * DAY), ("a", MIDNIGHT)]


def test_more_readings_than_go_into_one_statement_or_one_read(service, monkeypatch):
    monkeypatch.setattr("app.store.inputs._NAMES_AT_ONCE", 99)
    times = MIDNIGHT - np.arange(450)[::-1] * HOUR
    sent = {"x": readings(times, np.arange(450)), "y": readings(times[300:], 2)}
    load(service, history(**sent))
    with service.database.reading() as connection:
        found = inputs.everything(connection, SITE).observations
    np.testing.assert_equal({name: vars(each) for name, each in found.items()}, {n: vars(r) for n, r in sent.items()})
