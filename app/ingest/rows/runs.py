"""A table of model runs."""

from collections.abc import Iterator, Mapping
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.ingest.batch import LONGEST_RUN_DAYS, UNSTATED, Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.rows.repeats import numbered, without_repeats
from app.ingest.rows.steps import explained, placed, time_column
from app.ingest.run_blocks import RunBlock
from app.ingest.site_ids import NO_SITES, sources_of
from app.ingest.table import Table
from app.ingest.tables.fields import find_fields
from app.ingest.tables.moments import TIME_PARTS, Moments
from app.ingest.tables.values import Values, converted
from app.learn.history import EARLIEST_VALID_BEFORE_INIT
from app.weather.arrays import Ints
from app.weather.site import Site
from app.weather.times import DAY

_RUN_KEYS = ("site", "source", "init_time", "available_time", "valid_time")


class _Heads(NamedTuple):
    """What each row of the table says of its run."""

    site: Ints
    source: NDArray[np.object_]
    init_time: Ints
    available_time: Ints


def read_runs(table: Table, options: ImportOptions = NO_OPTIONS, known: Mapping[str, Site] = NO_SITES) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    if not (moments := placed(fields, batch, known)):
        return batch
    table, site = fields.table, moments.site
    table.require(
        "init_time", remedy="It is read as model runs (for observations, --ignore what says otherwise). Add it"
    )
    source, sources = sources_of(fields)
    init_time = moments.of_field("init_time")
    available_time = _run_arrivals(moments, init_time)
    # Beside a whole valid_time, an hour or a month is a predictor like any other.
    keys = (*_RUN_KEYS, *(() if "valid_time" in fields else TIME_PARTS))
    numbers = {name: fields.numbers(name) for name in fields.value_names(keys)}
    run_number = numbered(np.stack([site, source, init_time, available_time]))
    valid_time = moments.valid_time(run_number, numbers)
    outside = (valid_time < init_time - EARLIEST_VALID_BEFORE_INIT) | (valid_time > init_time + LONGEST_RUN_DAYS * DAY)
    table.refuse_any(
        outside & (valid_time != UNSTATED),
        time_column(fields),
        f"is not between 2 days before init_time and {LONGEST_RUN_DAYS} days after. Check both times.",
    )
    rows = converted(fields, numbers, run_number, valid_time, available_time)
    rows = without_repeats(fields, np.stack([run_number[rows.row], rows.valid_time]), rows)
    heads = _Heads(site, np.array(sources, dtype=object)[source], init_time, available_time)
    for owner, block in _blocks(rows, run_number, heads):
        batch.blocks[moments.site_ids[owner]].append(block)
    return explained(batch, fields, "model runs")


def _blocks(rows: Values, run_number: Ints, heads: _Heads) -> Iterator[tuple[int, RunBlock]]:
    """Each with its site. A run leaves out the times and the columns for which it has no value."""
    if not (has_value := ~np.isnan(rows.values).all(axis=0)).all():
        rows = rows[np.flatnonzero(has_value)]
    edges = np.flatnonzero(np.diff(run_number[rows.row], prepend=-1, append=-1))
    site, source, init_time, available_time = _Heads._make(each[rows.row[edges[:-1]]] for each in heads)
    has_column = np.logical_or.reduceat(~np.isnan(rows.values), edges[:-1], axis=1)
    changes = np.diff(np.vstack([site, has_column]), prepend=-1, append=-1).any(axis=0)
    for start, end in pairwise(np.flatnonzero(changes).tolist()):
        span, columns = slice(edges[start], edges[end]), has_column[:, start]
        block = RunBlock(
            source[start:end].tolist(),
            init_time[start:end],
            available_time[start:end],
            edges[start : end + 1] - span.start,
            rows.valid_time[span],
            tuple(compress(rows.names, columns)),
            rows.values[columns, span],
        )
        yield site[start], block


def _run_arrivals(moments: Moments, init_time: Ints) -> Ints:
    table, options = moments.fields.table, moments.fields.options
    remedy = "Give the time at which the run could be had."
    if "available_time" in table.cells:
        available_time = moments.of_field("available_time")
        table.refuse_any(available_time < init_time, "available_time", f"is before init_time. {remedy}")
        return available_time
    if options.delay is not None:
        return init_time + int(options.delay.total_seconds())
    if not options.available_time:
        table.require("available_time", remedy="Add it, say how long after init_time a run can be had with --delay")
    given = int(options.available_time.timestamp()) if options.available_time else 0
    table.refuse_any(given < init_time, "init_time", f"is after --available-time. {remedy}")
    return np.full(len(table), given)
