"""Tables of sites, model runs or observations, checked and turned into a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from app.errors import InvalidInput
from app.ingest.batch import CLOCK_SKEW, LONGEST_RUN_DAYS, UNSTATED, Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.site_ids import NO_SITES, sites_of, sources_of
from app.ingest.sites import SiteFields
from app.ingest.table import Table
from app.ingest.tables.fields import Fields, find_fields
from app.ingest.tables.intervals import INTERVAL_FIELDS, STAMP_SLACK
from app.ingest.tables.moments import TIME_PARTS, Moments
from app.ingest.tables.values import Values, converted
from app.learn.history import EARLIEST_VALID_BEFORE_INIT, Readings, Run
from app.weather.arrays import Floats, Ints, Mask
from app.weather.site import Site
from app.weather.times import DAY, HOUR, iso
from app.weather.variables import find

_RUN_KEYS = ("site", "source", "init_time", "available_time", "valid_time")
_OBSERVATION_KEYS = ("site", "valid_time", "available_time", *TIME_PARTS)
_SIGNS_OF_A_FORECAST = ("source", "init_time", "issue_time", "lead", "lead_time", "lead_hours", "forecast_hour")


def read_any(
    table: Table,
    options: ImportOptions = NO_OPTIONS,
    known: Mapping[str, Site] = NO_SITES,
    received_at: int | None = None,
) -> Batch:
    """A table tells by its fields what it holds."""
    fields = find_fields(table, options)
    if any(name in fields for name in _SIGNS_OF_A_FORECAST):
        return read_runs(table, options, known)
    if "latitude" in fields and not any(name in fields for name in ("valid_time", *TIME_PARTS)):
        return read_sites(table, options)
    return read_observations(table, received_at, options, known)


def read_sites(table: Table, options: ImportOptions = NO_OPTIONS) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    fields.table.require("site", "latitude", "longitude", "timezone")
    position, ids = sites_of(fields, batch, NO_SITES)
    table, columns = fields.table, site_columns(fields)
    for row, index in enumerate(position):
        try:
            site = SiteFields.model_validate({name: values[row] for name, values in columns.items()}).as_site(
                ids[index]
            )
        except ValidationError as error:
            fault = error.errors()[0]
            table.refuse(row, str(fault["loc"][0]), f"is not valid: {fault['msg'].removeprefix('Value error, ')}.")
        if batch.sites.setdefault(site.id, site) != site:
            table.refuse(row, "site", "is listed before with other details. Keep one of the rows.")
    return _explained(batch, fields, "sites")


def site_columns(fields: Fields) -> dict[str, list[Any]]:
    """Those of a site's details that the table has, in our units."""
    columns = {name: fields.table.cells[name].to_pylist() for name in ("name", "timezone") if name in fields}
    for name in (name for name in ("latitude", "longitude", "elevation") if name in fields):
        numbers = fields.numbers(name)
        numbers = unit.converted(numbers) if (unit := fields.unit(name, numbers)) else numbers
        columns[name] = [None if np.isnan(value) else value for value in numbers.tolist()]
    return columns


def read_runs(table: Table, options: ImportOptions = NO_OPTIONS, known: Mapping[str, Site] = NO_SITES) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    if not (moments := _placed(fields, batch, known)):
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
    run_number = _numbered(np.stack([site, source, init_time, available_time]))
    valid_time = moments.valid_time(run_number, numbers)
    outside = (valid_time < init_time - EARLIEST_VALID_BEFORE_INIT) | (valid_time > init_time + LONGEST_RUN_DAYS * DAY)
    table.refuse_any(
        outside & (valid_time != UNSTATED),
        _time_column(fields),
        f"is not between 2 days before init_time and {LONGEST_RUN_DAYS} days after. Check both times.",
    )
    rows = converted(fields, numbers, run_number, valid_time, available_time)
    rows = _without_repeats(fields, np.stack([run_number[rows.row], rows.valid_time]), rows)
    starts = np.flatnonzero(np.diff(run_number[rows.row], prepend=-1))
    first = rows.row[starts]
    is_whole = np.logical_and.reduceat(~np.isnan(rows.values).any(axis=0), starts)
    by_run = (site[first], source[first], init_time[first], available_time[first], is_whole)
    spans = pairwise([*starts.tolist(), len(rows.row)])
    for (start, end), owner, name, init, available, whole in zip(spans, *map(np.ndarray.tolist, by_run), strict=True):
        run = Run(sources[name], init, available, rows.valid_time[start:end], rows.names, rows.values[:, start:end])
        if trimmed := run if whole else run.trimmed():
            batch.runs[moments.site_ids[owner]].append(trimmed)
    return _explained(batch, fields, "model runs")


def read_observations(
    table: Table,
    received_at: int | None = None,
    options: ImportOptions = NO_OPTIONS,
    known: Mapping[str, Site] = NO_SITES,
) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    if signs := [name for name in _SIGNS_OF_A_FORECAST if name in fields]:
        raise InvalidInput(
            f"{table.origin} has the field {signs[-1]}, so it holds model runs. Send those to POST /nwp, "
            "or leave the field out."
        )
    if not (moments := _placed(fields, batch, known)):
        return batch
    table, site = fields.table, moments.site
    numbers = {name: fields.numbers(name) for name in fields.value_names(_OBSERVATION_KEYS)}
    valid_time, available_time = moments.valid_time(site, numbers), np.full(len(table), UNSTATED)
    if "available_time" in fields:
        available_time = moments.of_field("available_time", optional=True)
        early = (available_time != UNSTATED) & (available_time < valid_time)
        table.refuse_any(early, "available_time", "is before valid_time. Correct it, or leave it empty.")
    if received_at is not None:
        future = (available_time == UNSTATED) & (valid_time > received_at + CLOCK_SKEW)
        table.refuse_any(
            future, _time_column(fields), f"is in the future: it is now {iso(received_at)}. Check the time zone."
        )
    if not any(map(find, numbers)):
        fields.warn("no column is a variable that is forecast. If one should be, use --column temperature=HEADING.")
    rows = converted(fields, numbers, site, valid_time, available_time)
    rows = _without_repeats(fields, np.stack([site[rows.row], rows.valid_time, available_time[rows.row]]), rows)
    if amounts := {name: fields.seconds_powers.get(name, 0) for name in numbers if name in INTERVAL_FIELDS}:
        is_end = (np.bincount(site)[site] == 1) & (valid_time % HOUR <= STAMP_SLACK)
        batch.hour_ends = {moments.site_ids[index]: amounts for index in site[is_end]}
    bounds = np.searchsorted(site[rows.row], np.arange(len(moments.site_ids) + 1))
    available_time = available_time[rows.row]
    for site_id, start, end in zip(moments.site_ids, bounds, bounds[1:], strict=False):
        for name, column in zip(rows.names, rows.values, strict=True):
            readings = Readings(rows.valid_time[start:end], available_time[start:end], column[start:end])
            if (has_value := ~np.isnan(readings.value)).any():
                batch.observations[site_id][name] = readings if has_value.all() else readings[has_value]
    return _explained(batch, fields, "observations")


def _placed(fields: Fields, batch: Batch, known: Mapping[str, Site]) -> Moments | None:
    """Find each row's site, and keep the rows of those asked for; None if no row is left."""
    table = fields.table
    if not len(table):
        if table.cells and not any(name in fields for name in ("valid_time", *TIME_PARTS)):
            table.require("valid_time")
        batch.warnings.append(f"{table.origin} has no rows.")
        return None
    for name, heading in fields.options.columns.items():
        if name not in fields:
            table.require(name, remedy=f"No column is headed {heading!r}. Check the spelling")
    site, site_ids = sites_of(fields, batch, known)
    first_rows = np.unique(site, return_index=True)[1]
    batch.first_seen = {id_: fields.table.place(row) for id_, row in zip(site_ids, first_rows, strict=True)}
    return Moments(fields, site, site_ids, known) if len(site) else None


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


def _time_column(fields: Fields) -> str:
    return next(name for name in ("valid_time", *TIME_PARTS) if name in fields)


def _in_order(keys: Ints) -> tuple[Ints, Mask]:
    """The rows in order of their keys [key, row], and which of them is then the first with its key."""
    order = np.lexsort(keys[::-1])
    return order, np.r_[True, np.diff(keys.take(order, axis=1)).any(axis=0)]


def _numbered(keys: Ints) -> Ints:
    (order, is_first), number = _in_order(keys), np.empty(keys.shape[1], dtype=np.int64)
    number[order] = np.cumsum(is_first) - 1
    return number


def _without_repeats(fields: Fields, keys: Ints, rows: Values) -> Values:
    """One row for each key, in order of key. Rows with the same key are joined, unless they contradict each other."""
    order, is_first = _in_order(keys)
    rows = rows[order]
    if is_first.all():
        return rows
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    joined = pd.DataFrame(rows.values.T).groupby(group).last().to_numpy().T
    # A weather service sends a corrected report after the first, for the same time.
    if not fields.layout:
        _refuse_contradictions(fields.table, rows, group, joined)
    return replace(rows[starts], values=joined)


def _refuse_contradictions(table: Table, rows: Values, group: Ints, last: Floats) -> None:
    for column, first in np.argwhere(np.abs(rows.values - last[:, group]) > 0)[:1]:
        other = np.flatnonzero((group == group[first]) & (rows.values[column] == last[column, group[first]]))[0]
        table.refuse(
            rows.row[other],
            rows.names[column],
            f"contradicts row {table.row_numbers[rows.row[first]]}, which is for the same site and times. "
            "Keep one, or give the revision a later available_time.",
        )


def _explained(batch: Batch, fields: Fields, content: str) -> Batch:
    table = fields.table
    kind: Sequence[str] = [fields.layout.name] if fields.layout else []
    rows = table.findings.so_far("rows", len(table))
    batch.notes = [f"{table.origin}: {rows:,} rows of {', '.join([content, *kind, table.form])}"]
    left_out = [f"left out: {', '.join(fields.left_out)}"] if fields.left_out else []
    batch.notes += [f"  {line}" for line in (*fields.notes, *left_out)]
    batch.warnings += fields.warnings
    return batch
