"""Values that are stamped between two hours, or describe several, as values of each whole UTC hour.

The grids are [row, hour], with every value under its nearest hour. A row is a run, or what was known at one time.
"""

import numpy as np
import scipy  # it loads each submodule on first use

from app.weather.arrays import Floats, Ints, Mask, missing
from app.weather.site import Site
from app.weather.sun import clear_sky_w_m2
from app.weather.times import HOUR, MINUTE
from app.weather.variables import DAILY, INTERVAL_SUMS
from app.weather.wind import turn_degrees

LONGEST_STEP_HOURS = 6  # a longer step says nothing about the hours in between
CLOSE_ENOUGH = 10 * MINUTE  # to the hour, as are airports' reports
_PACE_HOURS = 24  # a station's step is its shortest gap within so many hours
REACH_HOURS = 2 * _PACE_HOURS + LONGEST_STEP_HOURS  # how far away a reading can bear on an hour


def on_the_hour(name: str, values: Floats, seconds_late: Floats) -> Floats:
    """Interpolated between the values either side of each hour. One without such a partner stands for its hour.

    For a mean or a sum, that comes to weighing two intervals by how much of the hour's own they cover.
    """
    if name in DAILY:
        return values
    row, hour = np.nonzero(~np.isnan(values))
    value, late = values[row, hour], seconds_late[row, hour]
    own = np.flatnonzero(np.abs(late) > CLOSE_ENOUGH)
    other = np.clip(own - np.sign(late[own]).astype(int), 0, len(row) - 1)
    is_pair = (other != own) & (row[other] == row[own]) & (np.abs(hour[other] - hour[own]) <= LONGEST_STEP_HOURS)
    own, other = own[is_pair], other[is_pair]
    share = -late[own] / ((hour[other] - hour[own]) * HOUR + late[other] - late[own])
    result = values.copy()
    if name.startswith("wind_direction"):
        result[row[own], hour[own]] = (value[own] + share * turn_degrees(value[own], value[other])) % 360
    else:
        result[row[own], hour[own]] = value[own] + share * (value[other] - value[own])
    return result


def observed_steps(is_reported: Mask) -> Ints:
    """The hours that a reading would describe. A few that go missing do not stretch the others."""
    row, hour = np.nonzero(is_reported)
    gap = np.diff(hour)
    pairs = np.flatnonzero((np.diff(row) == 0) & (gap <= _PACE_HOURS))
    gaps = np.full(is_reported.shape, _PACE_HOURS + 1, dtype=np.int8)
    gaps[row[pairs], hour[pairs + 1]] = gap[pairs]
    shortest = scipy.ndimage.minimum_filter1d(gaps, 2 * _PACE_HOURS + 1, axis=1, mode="nearest")
    return np.where(shortest > _PACE_HOURS, 1, shortest).astype(np.int64)


def spread(site: Site, name: str, values: Floats, hours: Ints, step: Ints) -> Floats:
    """Share each interval's mean or sum among its hours; sunlight follows the sun's path. Each value has a `step`."""
    run, end = np.nonzero(~np.isnan(values))
    row = np.repeat(np.arange(len(run)), step)
    cells = run[row], end[row] - (np.arange(len(row)) - np.repeat(np.cumsum(step) - step, step))
    share = np.ones(len(row), dtype=np.float32)
    if name in INTERVAL_SUMS:
        share /= step[row]
    elif name != "longwave_radiation":
        distinct, inverse = np.unique(hours[cells], return_inverse=True)
        clear = clear_sky_w_m2(distinct * HOUR, site.latitude, site.longitude)[inverse]
        mean_clear = (np.bincount(row, clear) / step)[row]
        # Under a very low sun the ratio to a clear sky is mostly noise.
        share = (clear / np.where(step[row] > 1, np.maximum(mean_clear, 10), np.maximum(clear, 1e-9))).astype(
            np.float32
        )
    result = missing(*values.shape)
    result[cells] = values[run, end][row] * share
    return result
