"""Marks for observations that are not to be believed. Real extremes, fog, calm and fronts must pass.

Every check reads windows of [time, hour] that hold only what was known at that time, so a mark can come later, as
when the next reading shows the last to have been a spike.
"""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from app.learn.quality.neighbours import known_neighbours
from app.learn.quality.values import is_impossible, is_sentinel, looks_converted
from app.weather.arrays import Floats, Ints, Mask, filled, known_mean, known_median
from app.weather.variables import describe


class Mark(IntEnum):
    none = 0
    excluded = 1
    sentinel = 2
    impossible = 3
    wrong_unit = 4
    spike = 5
    stuck = 6


# There and back again within hours. A front goes one way only.
_SPIKE = {"temperature": 7.0, "dew_point": 9.0, "relative_humidity": 50.0, "wind_speed": 14.0}
_SPIKE_REACH_HOURS = 3
_UNCONFIRMED = 1.5  # times that, for the newest reading, until the next one bears it out
_FEWEST_STUCK_READINGS = 6
_BLOCK_DAYS = 30


def marks(
    observed: Mapping[str, Floats], modelled: Mapping[str, Floats], excluded: Mapping[str, Mask]
) -> dict[str, Ints]:
    """`modelled` is the blend as it stood at each hour; it may be missing."""
    fog = _fog(observed)
    result: dict[str, Ints] = {}
    for name, values in observed.items():
        mark = np.zeros(values.shape, dtype=np.uint8)
        values = values.copy()
        for kind in list(Mark)[1:]:
            wrong = _fails(kind, name, values, modelled[name], excluded[name], fog) & ~np.isnan(values)
            if wrong.any():
                mark[wrong], values[wrong] = kind, np.nan
        result[name] = mark
    return result


def _fails(kind: Mark, name: str, values: Floats, modelled: Floats, excluded: Mask, fog: Mask | bool) -> Mask:
    match kind:
        case Mark.sentinel:
            return is_sentinel(name, values)
        case Mark.impossible:
            return is_impossible(name, values)
        case Mark.wrong_unit:
            return _wrong_unit(name, values, modelled)
        case Mark.spike:
            return _spikes(name, values, modelled)
        case Mark.stuck:
            return _stuck(name, values, modelled, fog)
    return excluded


def _fog(observed: Mapping[str, Floats]) -> Mask | bool:
    if "relative_humidity" in observed:
        return observed["relative_humidity"] >= 95
    if "temperature" in observed and "dew_point" in observed:
        return observed["temperature"] - observed["dew_point"] <= 1
    return False


def _blocks(values: Floats, size: int) -> Floats:
    """[time, block, step], counted back from the newest step."""
    padded = np.pad(values, ((0, 0), (-values.shape[1] % size, 0)), constant_values=np.nan)
    return padded.reshape(len(values), -1, size)


def _usual(values: Floats, size: int) -> Floats:
    """At each step, the median of its block."""
    medians = known_median(_blocks(values, size).reshape(-1, size)).reshape(len(values), -1)
    return np.repeat(medians, size, axis=1)[:, -values.shape[1] :]


def _wrong_unit(name: str, values: Floats, modelled: Floats) -> Mask:
    if describe(name).kind == "wind_speed":
        return _inflated_wind(values, modelled)
    suspect = looks_converted(name, values, modelled)
    if suspect.any() and describe(name).unit == "degC":
        # If the reading is ordinary for the site, it is the model that is astray.
        suspect &= ~(values - _usual(np.where(suspect, np.nan, values), 24 * _BLOCK_DAYS) < 15)
    return suspect


def _inflated_wind(values: Floats, modelled: Floats) -> Mask:
    """Days on end with several times the site's usual share of the model's wind: km/h show sooner than knots."""
    both = values + 0 * modelled, modelled + 0 * values
    seen, expected = (known_mean(_blocks(each, 24), axis=2) for each in both)
    share = seen / np.maximum(expected, 0.5)
    excess = share / np.maximum(_usual(share, _BLOCK_DAYS), 0.3)
    inflated = (_spell_lengths(excess > 2.5) >= 3) | (_spell_lengths(excess > 1.6) >= 7)
    return np.repeat(inflated, 24, axis=1)[:, -values.shape[1] :]


def _spell_lengths(holds: Mask) -> Ints:
    """At each step where something holds, for how many steps in a row it does."""
    before, after = known_neighbours(~np.pad(holds, ((0, 0), (1, 1))))
    return (after - before - 1)[:, 1:-1]


def _readings(values: Floats) -> tuple[Ints, Floats, Floats]:
    """The known cells in order: their flat positions, values, and the hours since the one before in the same window."""
    cells = np.flatnonzero(~np.isnan(values))
    gap = np.empty(len(cells) + 1, dtype=np.float32)
    gap[1:-1] = cells[1:] - cells[:-1]
    gap[np.searchsorted(cells, np.arange(len(values)) * values.shape[1])] = np.inf
    return cells, values.take(cells), gap[:-1]


def _spikes(name: str, values: Floats, modelled: Floats) -> Mask:
    result = np.zeros(values.shape, dtype=bool)
    limit = _SPIKE.get(describe(name).kind)
    if limit is None:
        return result
    cells, value, gap = _readings(values)
    into = np.where(gap <= _SPIKE_REACH_HOURS, np.diff(value, prepend=np.float32(0)), np.nan)
    at = np.flatnonzero(np.abs(into) > limit)
    out = np.append(into, np.float32("nan"))[at + 1]
    newest = np.append(gap, np.inf)[at + 1] == np.inf
    # What the model saw coming is no spike, such as a desert's afternoon between two sparse readings.
    unforeseen = np.abs(into[at] - filled(modelled.flat[cells[at]] - modelled.flat[cells[at - 1]]))
    confirmed = (out * np.sign(into[at]) < -limit) & (unforeseen > limit)
    # The reading after a spike jumps too, but only back to where the series was.
    returning = np.append(False, confirmed[:-1] & (np.diff(at) == 1))[: len(at)]
    unconfirmed = newest & (np.minimum(np.abs(into[at]), unforeseen) > _UNCONFIRMED * limit)
    result.flat[cells[at[(confirmed | unconfirmed) & ~returning]]] = True
    return result


def _stuck(name: str, values: Floats, modelled: Floats, fog: Mask | bool) -> Mask:
    result = np.zeros(values.shape, dtype=bool)
    cells, value, gap = _readings(values)
    starts = np.flatnonzero((np.diff(value, prepend=np.float32("nan")) != 0) | (gap > 24))
    counts = np.diff(starts, append=len(cells))
    long = counts >= _FEWEST_STUCK_READINGS
    if not long.any():
        return result

    def spell_mean(grid: Floats | Mask | bool) -> Floats:
        at_cells = np.broadcast_to(grid, values.shape).take(cells).astype(np.float32)
        return (np.add.reduceat(filled(at_cells), starts) / counts)[long]

    hours = (cells[starts + counts - 1] - cells[starts] + 1)[long]
    stuck = np.zeros(len(starts), dtype=bool)
    stuck[long] = hours >= _patience_hours(name, value[starts][long], spell_mean(modelled), spell_mean(fog) > 0.5)
    result.flat[cells[np.repeat(stuck, counts)]] = True
    return result


def _patience_hours(name: str, value: Floats, modelled: Floats, fog: Mask) -> Floats:
    """How long real weather can hold one value."""
    variable = describe(name)
    if variable.daily:
        return np.full(len(value), 7 * 24.0)
    match variable.kind:
        case "wind_speed":  # a calm lasts, but not in a modelled breeze: then the cups are iced
            return np.where(value > 0, 18, np.where(modelled > 4, 12, 72))
        case "shortwave_radiation":
            return np.where(value > 5, 6, np.where(modelled > 30, 36, np.inf))
        case "relative_humidity":
            return np.where(value >= 95, 120, 14)
        case "temperature" | "dew_point":
            whole_degrees = (value % 1 == 0) | (np.abs((value * 1.8 + 0.5) % 1 - 0.5) < 0.02)
            return np.where(whole_degrees, 24, 8) * np.where(fog | (np.abs(value) < 1), 2.0, 1)
    return np.where(value % 360 == 0, np.inf, 24)  # a direction or a component; zero stands for calm
