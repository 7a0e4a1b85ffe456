"""One variable as it is served: converted, rounded, and saying what it is."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from app.errors import InvalidInput
from app.learn.flags import Reason
from app.learn.issued import Forecast
from app.present.block import Block, circular_rows
from app.present.derived import provenance
from app.present.options import Options, Resolution, Threshold
from app.present.quantities import DEGREE_DAYS, quantity
from app.present.units import Unit, Units, served_unit
from app.weather.arrays import Floats, Ints, Mask

# By the bits that a step has set.
REASON_NAMES = [tuple(str(reason.name) for reason in Reason(bits)) for bits in range(2 ** len(Reason))]


@dataclass(slots=True)
class Series:
    about: dict[str, Any]  # unit, statistic, method, tier, model, and where they apply interpolated and base
    numbers: dict[str, Floats]  # value, the percentiles, raw, and for a day max, min and hours
    probabilities: dict[Threshold, Floats]
    reasons: Ints
    partial: Mask | None  # for a mean over a step: whether part of the step is not forecast


def series_of(forecast: Forecast, block: Block, names: Collection[str], options: Options) -> dict[str, Series]:
    """Those of the block's variables that are among `names`."""
    middle = np.maximum([block.value, block.raw], 0) if block.names[0] in DEGREE_DAYS else [block.value, block.raw]
    labels = ("value", *options.percents, "raw", *block.extremes)
    percentiles = block.percentiles(tuple(options.percents.values()))
    numbers = converted(
        np.array([middle[0], *percentiles, middle[1], *block.extremes.values()]), block.names, options.units
    )
    result, manner = {}, (options.units, options.resolution, options.means, options.degree_day_base)
    for row, name in enumerate(block.names):
        if name in names:
            own = dict(zip(labels, numbers[:, row], strict=True))
            if block.hours is not None:
                own["hours"] = block.hours[row]
            chances = {each: _chance(block, row, each, options) for each in options.thresholds if each.variable == name}
            partial = None if block.partial is None else block.partial[row]
            about = _about(name, *manner) | provenance(forecast, name, block.tier.item(row))
            result[name] = Series(about, own, chances, block.reasons[row], partial)
    return result


@lru_cache(maxsize=4096)
def unit_of(name: str, units: Units) -> Unit:
    return served_unit(quantity(name).unit, units)


def converted(numbers: Floats, names: tuple[str, ...], units: Units) -> Floats:
    """[..., variable, step] in the served units. Imperial values follow from the metric ones as those are served."""
    factor, offset, steps = _conversion(names, "metric")
    numbers = np.rint(numbers * steps)
    for row in circular_rows(names):
        numbers[..., row, :] -= np.floor(numbers[..., row, :] / (360 * steps[row])) * (360 * steps[row])
    numbers /= steps
    if units != "metric":
        factor, offset, steps = _conversion(names, units)
        numbers = np.rint((numbers * factor + offset) * steps) / steps
    numbers += 0  # turns -0.0 into 0.0
    return numbers


@lru_cache(maxsize=256)
def _conversion(names: tuple[str, ...], units: Units) -> tuple[Floats, ...]:
    each_unit = [unit_of(name, units) for name in names]
    return tuple(
        np.array([(unit.factor, unit.offset, 10**unit.decimals) for unit in each_unit], np.float32).T[..., None]
    )


def _chance(block: Block, row: int, threshold: Threshold, options: Options) -> Floats:
    name = threshold.variable
    if not quantity(name).ranged or quantity(name).circular:
        lack = "is a direction" if quantity(name).circular else "has no range"
        raise InvalidInput(f"{name} {lack}, so it has no chance of being {threshold.side} a level. Choose another.")
    level = unit_of(name, options.units).stored(threshold.level)
    return block.probability(row, threshold.side, level).round(3).astype(np.float32)


@lru_cache(maxsize=1024, typed=True)
def _about(name: str, units: Units, resolution: Resolution, means: bool, base: float) -> dict[str, Any]:
    own = quantity(name)
    averaged = own.statistic == "instant" and (means or resolution == "1d")
    about: dict[str, Any] = {"unit": unit_of(name, units).name, "statistic": "mean" if averaged else own.statistic}
    if resolution in ("15m", "30m") and not own.daily:
        about["interpolated"] = True
    if name in DEGREE_DAYS:
        about["base"] = base
    return about
