"""A table of observations."""

from collections.abc import Mapping

import numpy as np

from app.errors import InvalidInput
from app.ingest.batch import CLOCK_SKEW, UNSTATED, Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.rows.repeats import without_repeats
from app.ingest.rows.steps import SIGNS_OF_A_FORECAST, explained, placed, time_column
from app.ingest.site_ids import NO_SITES
from app.ingest.table import Table
from app.ingest.tables.fields import Fields, find_fields
from app.ingest.tables.intervals import INTERVAL_FIELDS, STAMP_SLACK
from app.ingest.tables.moments import TIME_PARTS
from app.ingest.tables.values import converted
from app.learn.history import Readings
from app.learn.whole_hours import LONGEST_STEP_HOURS
from app.weather.site import Site
from app.weather.times import HOUR, iso
from app.weather.variables import find

_OBSERVATION_KEYS = ("site", "valid_time", "available_time", *TIME_PARTS)
_SUNLIGHT = "shortwave_radiation"


def read_observations(
    table: Table,
    received_at: int | None = None,
    options: ImportOptions = NO_OPTIONS,
    known: Mapping[str, Site] = NO_SITES,
) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    if signs := [name for name in SIGNS_OF_A_FORECAST if name in fields]:
        raise InvalidInput(
            f"{table.origin} has the field {signs[-1]}, so it holds model runs. Send those to POST /nwp, "
            "or leave the field out."
        )
    if not (moments := placed(fields, batch, known)):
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
            future, time_column(fields), f"is in the future: it is now {iso(received_at)}. Check the time zone."
        )
    if not any(map(find, numbers)):
        fields.warn("no column is a variable that is forecast. If one should be, use --column temperature=HEADING.")
    rows = converted(fields, numbers, site, valid_time, available_time)
    rows = without_repeats(fields, np.stack([site[rows.row], rows.valid_time, available_time[rows.row]]), rows)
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
    _warn_of_long_steps(fields, batch)
    return explained(batch, fields, "observations")


def _warn_of_long_steps(fields: Fields, batch: Batch) -> None:
    found = (each[_SUNLIGHT].valid_time for each in batch.observations.values() if _SUNLIGHT in each)
    coarse = sum(len(times) > 2 and np.diff(times).min() > 1.5 * HOUR for times in found)
    if fields.table.findings.so_far("sites with long steps", coarse):
        fields.warn(
            f"{_SUNLIGHT} comes in steps of several hours, and each value is taken for the mean of its step. Steps "
            f"over {LONGEST_STEP_HOURS} hours are not used. If it is the last hour's alone, leave it out with --ignore."
        )
