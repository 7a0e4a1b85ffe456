"""Several variables on the same steps, each step with its distribution. One pass of NumPy serves them all."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from app.learn.ranges import LEVELS, quantile_at
from app.learn.sheet import Sheet
from app.present.options import Side
from app.present.quantities import quantity
from app.weather.arrays import Floats, Ints, Mask

_NORMAL_LEVELS = np.r_[-6, ndtri(LEVELS), 6]  # with a far point either side, for the tails beyond the table


@dataclass(slots=True)
class Block:
    """Arrays are [variable, step] in stored units. An outcome is value + scale * quantile, held within the bounds."""

    names: tuple[str, ...]
    tier: Ints  # [variable]
    value: Floats
    raw: Floats
    scale: Floats
    reasons: Ints
    quantiles: Floats  # [variable, level]
    bounds: Floats  # [lowest or highest, variable, step or 1]
    extremes: dict[str, Floats] = field(default_factory=dict)  # of a day's hours
    hours: Floats | None = None  # those of a day that have a value
    partial: Mask | None = None

    @classmethod
    def of(cls, sheet: Sheet, index: Ints) -> "Block":
        """The sheet's steps at `index`, which may lie beyond them."""
        beyond = (index < 0) | (index >= len(sheet.valid_time))
        numbers, reasons = (
            sheet.numbers.take(index, axis=2, mode="clip"),
            sheet.reasons.take(index, axis=1, mode="clip"),
        )
        if np.count_nonzero(beyond):
            numbers[:, :, beyond], reasons[:, beyond] = np.nan, 0
        value, raw, scale = numbers[0], numbers[1], numbers[2]
        return cls(sheet.names, sheet.tier, value, raw, scale, reasons, sheet.quantiles, bounds_of(sheet.names))

    def percentiles(self, percents: tuple[float, ...]) -> Floats:
        """[percent, variable, step]"""
        offsets = (self.quantiles * _level_weights(percents)).sum(axis=2, keepdims=True) * self.scale
        for row in circular_rows(self.names):
            offsets[:, row] = np.minimum(np.maximum(offsets[:, row], -180), 180)
        values = np.minimum(np.maximum(self.value + offsets, self.bounds[0]), self.bounds[1])
        for row, air in _capped_rows(self.names).items():
            np.copyto(values[:, row], values[:, air], where=values[:, air] < values[:, row])
        return values

    def probability(self, row: int, side: Side, level: float) -> Floats:
        """The chance of a value strictly on that side of `level`: the inverse of `percentiles`."""
        sign = 1 if side == "above" else -1
        level = np.float32(level).item()  # so that it can equal a value or a bound
        table = self.quantiles[row]
        table = np.r_[table[0] - 10 * (table[1] - table[0]), table, table[-1] + 10 * (table[-1] - table[-2])]
        value, scale = self.value[row], self.scale[row]
        chance = ndtr(-sign * np.interp((level - value) / np.maximum(scale, 1e-9), table, _NORMAL_LEVELS))
        chance = np.where(scale == 0, sign * (value - level) > 0, chance)
        near, far = self.bounds[::sign, row]
        chance = np.where(sign * (near - level) > 0, 1, np.where(sign * (far - level) > 0, chance, 0))
        if (air := _capped_rows(self.names).get(row)) is not None:
            chance = (np.fmin if side == "above" else np.fmax)(chance, self.probability(air, side, level))
        return np.where(np.isnan(value), np.nan, chance)


@lru_cache(maxsize=256)
def bounds_of(names: tuple[str, ...]) -> Floats:
    return np.array([(each.lowest, each.highest) for each in map(quantity, names)], np.float32).T[..., None]


@lru_cache(maxsize=256)
def circular_rows(names: tuple[str, ...]) -> list[int]:
    return [row for row, name in enumerate(names) if quantity(name).circular]


def cap_of(name: str) -> str | None:
    """The temperature whose percentiles this variable's never lie above."""
    if name in ("wet_bulb_temperature", "wind_chill"):
        return "temperature"
    return name.replace("dew_point", "temperature") if name.startswith("dew_point") else None


@lru_cache(maxsize=256)
def _capped_rows(names: tuple[str, ...]) -> dict[int, int]:
    return {row: names.index(cap) for row, name in enumerate(names) if (cap := cap_of(name)) and cap in names}


@lru_cache(maxsize=256)
def _level_weights(percents: tuple[float, ...]) -> Floats:
    """[percent, 1, level]: what each level of a table of quantiles counts for in a percentile."""
    return np.array([quantile_at(np.eye(len(LEVELS), dtype=np.float32), percent) for percent in percents])[:, None]
