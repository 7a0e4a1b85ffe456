"""A forecast by local day: the mean of its hours, its forecast extremes, and its degree days."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from app.learn.days import EXTREME, LONGEST_DAY_HOURS
from app.learn.direction import direction
from app.learn.prediction import Prediction
from app.learn.sheet import Sheet
from app.present.block import Block, bounds_of, circular_rows
from app.present.quantities import DEGREE_DAYS, quantity
from app.present.weighing import scale_of_means
from app.weather.arrays import Floats, Ints, Mask, filled
from app.weather.times import HOUR, hours_up


def components_of(direction_name: str) -> list[str]:
    return [direction_name.replace("wind_direction", kind) for kind in ("wind_u", "wind_v")]


def day_means(sheet: Sheet, edges: tuple[int, ...], first_hour: int) -> Block:
    """Each day's mean, or its sum, over the hours from `first_hour` that have a value."""
    names = sheet.names
    days = _days_of(names, edges, sheet.valid_time.item(0), first_hour)
    hourly = Block.of(sheet, days.steps_to_come)
    weights = days.share * ~np.isnan(hourly.value)
    hours, used = weights.sum(axis=2), weights > 0
    is_empty = hours == 0
    weights /= np.where(days.is_sum | is_empty, 1, hours)[..., None]
    value, raw = (np.vecdot(filled(each), weights) for each in (hourly.value, hourly.raw))
    value[is_empty] = raw[is_empty] = np.nan
    within = np.where(used, hourly.value, np.nan)
    block = Block(
        names,
        sheet.tier,
        value,
        raw,
        scale=scale_of_means(sheet, days.steps, hourly.scale, weights),
        reasons=np.bitwise_or.reduce(hourly.reasons * used, axis=2),
        quantiles=hourly.quantiles,
        bounds=hourly.bounds,
        extremes={"max": np.fmax.reduce(within, axis=2), "min": np.fmin.reduce(within, axis=2)},
        hours=hours,
        partial=hours < days.hours,
    )
    for row in circular_rows(names):
        _point_along_mean_wind(block, sheet, row)
    return block


class _Days(NamedTuple):
    steps: Ints  # [day, hour]: the forecast's steps around each day
    steps_to_come: Ints  # the same, but -1 for those that have passed
    share: Floats  # [variable, day, hour]: how much of the hour belongs to the day
    hours: Floats  # [variable, day]
    is_sum: Mask  # [variable, 1]


@lru_cache(maxsize=256)
def _days_of(names: tuple[str, ...], edges: tuple[int, ...], first_step: int, first_hour: int) -> _Days:
    """An instant belongs to the day that holds it.

    The hour that ends at midnight belongs to the day before, and one that straddles midnight, as in India, is shared.
    """
    statistic = np.array([[quantity(name).statistic] for name in names])
    starts, ends = np.array(edges[:-1], np.int64)[:, None], np.array(edges[1:], np.int64)[:, None]
    valid_time = (hours_up(starts) + np.arange(LONGEST_DAY_HOURS + 1)) * HOUR
    overlap = (np.minimum(valid_time, ends) - np.maximum(valid_time - HOUR, starts)).clip(0) / HOUR
    share = np.where(statistic[..., None] == "instant", valid_time < ends, overlap).astype(np.float32)
    index = (valid_time - first_step) // HOUR
    return _Days(index, np.where(valid_time < first_hour, -1, index), share, share.sum(axis=2), statistic == "sum")


def _point_along_mean_wind(block: Block, sheet: Sheet, row: int) -> None:
    def mean_of(name: str) -> Prediction:
        own = block.names.index(name)
        arrays = {part: getattr(block, part)[own, None] for part in ("value", "raw", "scale", "reasons", "quantiles")}
        return replace(sheet.prediction(own, 0, {}), **arrays)

    mean = direction(*map(mean_of, components_of(block.names[row])))
    for part in ("value", "raw", "scale", "reasons", "quantiles"):
        getattr(block, part)[row] = getattr(mean, part)[0]
    for extreme in block.extremes.values():
        extreme[row] = np.nan  # a compass has none


def day_extremes(sheet: Sheet, starts: Ints) -> Block:
    """The forecast maximum and minimum. What has been observed of the first day bounds them."""
    index = sheet.valid_time.searchsorted(starts)
    block = Block.of(sheet, index)
    if len(index) and index[0] == 0:
        block.bounds = block.bounds.repeat(len(index), axis=2)
        for row, name in enumerate(sheet.names):
            bound = (int(name == "temperature_min"), row, 0)
            block.bounds[bound] = EXTREME[name](block.bounds[bound], sheet.observed_extreme[row])
    return block


def degree_days(name: str, temperature: Block, base_c: float) -> Block:
    """How far each day's mean lies beyond the base. Until it is held at zero, it has the mean's own distribution."""
    sign = DEGREE_DAYS[name]
    return replace(
        temperature,
        names=(name,),
        value=sign * (temperature.value - base_c),
        raw=sign * (temperature.raw - base_c),
        quantiles=sign * temperature.quantiles[:, ::sign],  # the levels lie evenly about the median
        bounds=bounds_of((name,)),
        extremes={},
    )
