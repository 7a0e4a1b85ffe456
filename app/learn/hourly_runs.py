"""One source's runs, each brought to hourly steps from its own values alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.learn.history import Run
from app.learn.quality.runs import without_wrong_units
from app.learn.quality.values import possible
from app.learn.whole_hours import CLOSE_ENOUGH, LONGEST_STEP_HOURS, on_the_hour, spread
from app.weather.arrays import Floats, Ints, filled, missing
from app.weather.implied import winds_at_heights, with_implied
from app.weather.site import Site
from app.weather.times import DAY, HOUR, hours_up, local_day_bounds
from app.weather.variables import DAILY, INTERVAL_MEANS, INTERVAL_SUMS

_LONGEST_RUN_HOURS = 17 * 24  # nothing beyond is ever in reach of a forecast
_RECONSTRUCTED_HANDICAP = DAY + 1  # such a run yields to a real one that is up to a day older
DAY_PREFIX = "day_"  # marks the other columns of a daily source, which describe the whole day


@dataclass(frozen=True)
class HourlyRuns:
    """Runs in the order in which they became available."""

    init_time: Ints
    available_time: Ints
    rank: Ints  # where runs overlap, the highest stands
    first_hour: Ints
    columns: dict[str, Floats]  # [run, hours since first_hour]


def to_hourly(site: Site, parts: Sequence[Run], wind_heights: Collection[str]) -> HourlyRuns:
    runs = _name_daily_columns(site, _joined(sorted(parts, key=lambda run: (run.available_time, run.init_time))))
    first_hour, hours, columns, late = _on_hours(runs)
    columns = {name: without_wrong_units(name, possible(name, values), first_hour) for name, values in columns.items()}
    if late is not None:
        columns = {name: on_the_hour(name, values, late) for name, values in columns.items()}
    columns = with_implied(columns)
    for name, values in columns.items():
        if name in INTERVAL_MEANS or name in INTERVAL_SUMS:
            columns[name] = spread(site, name, values, hours, _steps(values))
        elif name not in DAILY:
            columns[name] = _interpolated(values)
    for name, values in winds_at_heights(columns, wind_heights).items():
        columns[name] = filled(columns[name], values) if name in columns else values
    init_time, available_time = np.array([(run.init_time, run.available_time) for run in runs]).T
    rank = init_time - _RECONSTRUCTED_HANDICAP * np.array([run.reconstructed for run in runs])
    return HourlyRuns(init_time, available_time, rank, first_hour, columns)


def _merged(earlier: Run, later: Run) -> Run:
    """A run as it stands once a later part has added to it or revised it."""
    valid_time = np.union1d(earlier.valid_time, later.valid_time)
    columns = tuple(sorted({*earlier.columns, *later.columns}))
    values = filled(later.values_at(columns, valid_time), earlier.values_at(columns, valid_time))
    return replace(later, valid_time=valid_time, columns=columns, values=values)


def _joined(parts: Sequence[Run]) -> list[Run]:
    so_far: dict[tuple[int, bool], Run] = {}
    versions: dict[tuple[int, bool, int], Run] = {}
    for part in parts:
        run = (part.init_time, part.reconstructed)
        so_far[run] = versions[*run, part.available_time] = _merged(so_far[run], part) if run in so_far else part
    return list(versions.values())


def _name_daily_columns(site: Site, runs: list[Run]) -> list[Run]:
    def named(run: Run) -> Run:
        extremes = [index for index, name in enumerate(run.columns) if name in DAILY]
        if not extremes or np.isnan(run.values[extremes]).all():
            return run
        if (local_day_bounds(site.timezone, run.valid_time)[0] != run.valid_time).any():
            return run
        columns = tuple(name if name in DAILY else DAY_PREFIX + name for name in run.columns)
        return replace(run, columns=columns, valid_time=hours_up(run.valid_time) * HOUR)

    return [named(run) for run in runs]


def _on_hours(runs: Sequence[Run]) -> tuple[Ints, Ints, dict[str, Floats], Floats | None]:
    """Each row under its nearest hour, with room before the first for the interval that it may describe.

    Last, the seconds by which each is later than its hour, unless all are close enough.
    """
    lengths = [len(run.valid_time) for run in runs]
    row_starts = np.cumsum([0, *lengths])
    valid_time = np.concatenate([run.valid_time for run in runs])
    run_of_row = np.repeat(np.arange(len(runs)), lengths)
    hour = (valid_time + HOUR // 2) // HOUR
    first_hour = hour[row_starts[:-1]] - (LONGEST_STEP_HOURS - 1)
    slot = hour - first_hour[run_of_row]

    layouts = {run.columns for run in runs}
    names = sorted({name for layout in layouts for name in layout})
    positions = {layout: np.array([names.index(name) for name in layout]) for layout in layouts}
    rows = missing(len(names), len(valid_time))
    for run, start, end in zip(runs, row_starts, row_starts[1:], strict=False):
        rows[positions[run.columns], start:end] = run.values

    shape = (len(runs), min(int(slot.max()) + 1, _LONGEST_RUN_HOURS))
    nearest_first = np.argsort(np.abs(valid_time - hour * HOUR), kind="stable")
    nearest_first = nearest_first[slot[nearest_first] < shape[1]]
    cells, chosen = np.unique((run_of_row * shape[1] + slot)[nearest_first], return_index=True)
    grid = missing(len(names), shape[0] * shape[1])
    grid[:, cells] = rows[:, nearest_first[chosen]]
    late = None
    if np.abs(valid_time - hour * HOUR).max() > CLOSE_ENOUGH:
        late = missing(*shape)
        late.put(cells, (valid_time - hour * HOUR)[nearest_first[chosen]])
    columns = dict(zip(names, grid.reshape(-1, *shape), strict=True))
    return first_hour, first_hour[:, None] + np.arange(shape[1]), columns, late


def _interpolated(values: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(values))
    gaps = np.diff(known)
    bridged = np.flatnonzero((gaps > 1) & (gaps <= LONGEST_STEP_HOURS))
    bridged = bridged[known[bridged] % values.shape[1] + gaps[bridged] < values.shape[1]]  # within one run
    start, gap, result = known[bridged], gaps[bridged], values.flatten()
    for hours in range(1, gap.max(initial=0)):
        left, width = start[gap > hours], gap[gap > hours]
        result[left + hours] = result[left] + (result[left + width] - result[left]) * np.float64(hours) / width
    return result.reshape(values.shape)


def _steps(values: Floats) -> Ints:
    """A value spans the shorter of the gaps either side, so that a missing neighbour does not stretch it."""
    run, end = np.nonzero(~np.isnan(values))
    gap: Ints = np.where(np.diff(run) == 0, np.diff(end), LONGEST_STEP_HOURS + 1)
    step = np.minimum(np.append(LONGEST_STEP_HOURS + 1, gap), np.append(gap, LONGEST_STEP_HOURS + 1))[: len(run)]
    return np.where(step <= LONGEST_STEP_HOURS, step, 1)
