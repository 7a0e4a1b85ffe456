"""Model values in the wrong unit. They count as missing, and the rest of their run is used."""

import numpy as np

from app.learn.quality.values import celsius, looks_converted
from app.weather.arrays import Floats, Ints, known_mean, known_median, missing
from app.weather.variables import find

_EARLIER_RUNS = {"degC": 8, "m/s": 2}  # that a run is compared with
_LEAP = 15  # degrees, from one run's mean to another's
_FEWEST_SHARED_ROWS = 8
_PER_METRE_A_SECOND = (1.944, 2.237, 3.6)  # knots, miles an hour, km/h


def without_wrong_units(column: str, runs: Floats, first_hour: Ints) -> Floats:
    """`runs` is one source's [run, hour], in order of arrival. A run is judged by itself and by earlier ones alone."""
    variable = find(column)
    if variable is None or variable.unit not in ("degC", "%", "m/s") or variable.kind in ("wind_u", "wind_v"):
        return runs
    runs = runs.copy()
    if variable.unit == "%":
        runs[np.fmax.reduce(runs, axis=1) <= 1] = np.nan
        may_have_odd_rows = bool((runs <= 1).any())
    else:
        runs[_rescaled_runs(variable.unit, runs, first_hour)] = np.nan
        may_have_odd_rows = variable.unit == "degC" and bool((_span(runs, axis=1) > 20).any())
    if may_have_odd_rows:
        runs.flat[_odd_cells(column, variable.unit, runs)] = np.nan
    return runs


def _span(values: Floats, axis: int) -> Floats:
    return np.fmax.reduce(values, axis=axis) - np.fmin.reduce(values, axis=axis)


def _odd_cells(column: str, unit: str, runs: Floats) -> Ints:
    """The flat positions of single values that look converted, beside the nearest known ones of their run."""
    cells = np.flatnonzero(~np.isnan(runs))
    value, in_one_run = runs.take(cells), np.diff(cells // runs.shape[1]) == 0
    before, after = missing(2, len(cells))
    before[1:], after[:-1] = np.where(in_one_run, value[:-1], np.nan), np.where(in_one_run, value[1:], np.nan)
    return cells[looks_converted(column, value, (np.fmax if unit == "degC" else np.fmin)(before, after))]


def _rescaled_runs(unit: str, runs: Floats, first_hour: Ints) -> list[int]:
    mean, wrong = known_mean(runs, axis=1), []
    if unit == "degC" and not _span(mean, axis=0) > _LEAP:
        return []
    for lag in range(1, _EARLIER_RUNS[unit] + 1):
        later, earlier = mean[lag:], mean[:-lag]
        leapt = later - earlier > _LEAP if unit == "degC" else later > 1.6 * earlier
        for run in np.flatnonzero(leapt) + lag:
            shift = int(first_hour[run] - first_hour[run - lag])
            if shift >= 0 and _rescaled(unit, runs[run, : max(runs.shape[1] - shift, 0)], runs[run - lag, shift:]):
                wrong.append(int(run))
    return wrong


def _rescaled(unit: str, later: Floats, earlier: Floats) -> bool:
    """Whether another unit explains the later run, and does so better than a change in the weather would."""
    both = ~np.isnan(later) & ~np.isnan(earlier)
    if both.sum() < _FEWEST_SHARED_ROWS:
        return False
    later, earlier = later[both], earlier[both]
    if unit == "degC":
        fits = abs(celsius(later.mean()) - earlier.mean()) < 4 and later.std() > 1.4 * earlier.std() > 0
    else:
        fits = len(later) >= 24 and later.mean() > 1.8 * earlier.mean() and later.std() > 1.6 * earlier.std() > 0.5
        fits = fits and any(np.std(later / factor - earlier) < 0.2 * earlier.mean() for factor in _PER_METRE_A_SECOND)
    # A storm or a thaw that the last run lacked must never be taken for a unit, so the two must rise and fall together.
    return bool(fits and np.corrcoef(later, earlier)[0, 1] > 0.8)


def drop_odd_sources(column: str, sources: Floats) -> None:
    """In [source, ...], blank what the other sources show to be in the wrong unit."""
    variable = find(column)
    if len(sources) < 2 or variable is None or variable.unit != "degC":
        return
    apart = _span(sources, axis=0) > 20
    if apart.any():
        values = sources[:, apart]
        cooler = np.where(values < np.fmin.reduce(values) + 15, values, np.nan)
        sources[:, apart] = np.where(looks_converted(column, values, known_median(cooler.T)), np.nan, values)
