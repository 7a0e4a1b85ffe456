"""A table's measurements in our units, with radiation and precipitation over the hour that ends at valid_time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from app.ingest.tables import intervals
from app.ingest.tables.fields import Fields
from app.ingest.tables.headings import CLOCKS
from app.weather.arrays import Floats, Ints
from app.weather.times import HOUR


@dataclass(frozen=True)
class Values:
    """Rows of values. Each stems from a row of the table, whose site, run and available_time it shares."""

    row: Ints
    valid_time: Ints
    names: tuple[str, ...]
    values: Floats  # [name, row]

    def __getitem__(self, rows: Ints) -> "Values":
        return Values(self.row[rows], self.valid_time[rows], self.names, self.values.take(rows, axis=1))


def converted(fields: Fields, numbers: Mapping[str, Floats], series: Ints, valid_time: Ints, known_at: Ints) -> Values:
    columns, names, step = dict(numbers), tuple(numbers), np.full(len(series), float(HOUR))
    interval_names = [name for name in names if name in intervals.INTERVAL_FIELDS]
    clocks = [name for name in ("valid_time", *CLOCKS) if name in fields]
    at_start = fields.options.stamps == "start" or (not fields.options.stamps and clocks == ["hour_beginning"])
    units = {name: fields.unit(name, columns[name]) for name in names}
    needs_steps = at_start or any(unit and unit.seconds_power for unit in units.values())
    so_far = fields.table.findings.so_far
    # The services' own files hold hourly values, however often they report.
    if interval_names and (needs_steps or (not fields.layout and so_far("off the hour", (valid_time % HOUR).any()))):
        step = intervals.steps(series, valid_time)
        if so_far("lone rows", ((np.bincount(series)[series] == 1) & (valid_time % HOUR > 0)).sum()):
            fields.warn(
                f"a lone row's {interval_names[0]} is taken to be an hour's. Shorter ones are joined if they come "
                "together, or are posted one by one up to the full hour."
            )
    for name, unit in units.items():
        if unit:
            columns[name] = unit.converted(columns[name], step).round(6)
    if fields.layout and fields.layout.gauge_stations and "precipitation" in columns:
        columns["precipitation"] = _gauged(fields, fields.layout.gauge_stations, valid_time, columns["precipitation"])

    parts = [Values(np.arange(len(series)), valid_time, names, np.array([*columns.values()], dtype=np.float32))]
    ends, is_short = valid_time + at_start * step.astype(np.int64), step < intervals.SUB_HOURLY
    are_joined = bool(so_far("short rows", is_short.sum()))
    for name in interval_names if at_start or are_joined else ():
        parts[0].values[names.index(name)] = np.nan
        long, short = np.flatnonzero(~is_short), np.flatnonzero(is_short)
        hours = intervals.hourly(name, series[short], ends[short], step[short], known_at[short], columns[name][short])
        hours = hours[~np.isin(hours["series"] * 2**32 + hours["end"], series[long] * 2**32 + ends[long])]
        rows = np.r_[long, short[hours["row"].to_numpy()]]
        parts.append(Values(rows, np.r_[ends[long], hours["end"]], names, np.full((len(names), len(rows)), np.nan)))
        parts[-1].values[names.index(name)] = np.r_[columns[name][long], hours["value"]]
        fields.note(name, "moved to the end of its interval" * at_start, "joined into hours" * are_joined)
        if partial := so_far(f"partial hours of {name}", hours["value"].isna().sum()):
            fields.warn(f"{name} is left out for {partial} hours of which the rows cover only a part.")
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        row=np.concatenate([part.row for part in parts]),
        valid_time=np.concatenate([part.valid_time for part in parts]),
        values=np.concatenate([part.values for part in parts], axis=1, dtype=np.float32),
    )


def _gauged(fields: Fields, stations: str, valid_time: Ints, totals: Floats) -> Floats:
    position, codes = fields.table.distinct("site")
    has_gauge = np.array([bool(re.fullmatch(stations, code)) for code in codes])[position]
    fields.note("precipitation", "from the routine reports of stations in the United States")
    return intervals.routine_reports(position, valid_time, np.where(has_gauge, totals, np.nan))
