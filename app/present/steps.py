"""From a forecast's hours to shorter steps, and to the means of the steps that end at each time."""

import numpy as np

from app.learn.sheet import Sheet
from app.present.block import Block, circular_rows
from app.present.quantities import quantity
from app.present.weighing import scale_of_means
from app.weather.arrays import Floats, Ints, filled
from app.weather.site import Site
from app.weather.sun import clear_sky_w_m2
from app.weather.times import HOUR, hours_up
from app.weather.wind import turn_degrees


def on_steps(site: Site, sheet: Sheet, valid_time: Ints, seconds: int, *, means: bool) -> Block:
    """An instant changes evenly from hour to hour, so its mean over a step is its value half way through."""
    ends = hours_up(valid_time) * HOUR
    index = (ends - sheet.valid_time.item(0)) // HOUR
    block = Block.of(sheet, index)
    if seconds == HOUR and not means:
        return block
    before = Block.of(sheet, index - 1)
    is_instant = np.array([quantity(name).statistic == "instant" for name in block.names])
    back = (is_instant[:, None] * (ends - valid_time + means * seconds / 2) / HOUR).astype(np.float32)
    # The hour before the first is not forecast: a mean then rests on the hour's end alone, and says so.
    lacks_start = (back > 0) & np.isnan(before.value)
    back[lacks_start] = 0
    if means:
        block.partial = lacks_start & ~np.isnan(block.value)
    else:
        block.value[lacks_start] = block.raw[lacks_start] = np.nan

    for own, earlier in ((block.value, before.value), (block.raw, before.raw)):
        change = earlier - own
        for row in circular_rows(block.names):
            change[row] = turn_degrees(own[row], earlier[row])
        own += back * filled(change)
    block.reasons = np.where(np.isnan(block.value), 0, block.reasons | before.reasons * (back > 0))
    if seconds == HOUR:
        pairs = ((index - 1, index), (before.scale, block.scale), (back, 1 - back))
        block.scale = scale_of_means(sheet, *(np.stack(pair, axis=-1) for pair in pairs))
    else:
        # Nothing is known between the hours, so the range there is no narrower than at them.
        block.scale += back * filled(before.scale - block.scale)
        for row in np.flatnonzero(~is_instant).tolist():
            share = _share_of_hour(site, block.names[row], valid_time, seconds)
            for numbers in (block.value, block.raw, block.scale):
                numbers[row] *= share
    return block


def _share_of_hour(site: Site, name: str, valid_time: Ints, seconds: int) -> Floats | float:
    """A step's value over its hour's. Rain is spread evenly; sunlight follows the sun and keeps the hour's energy."""
    if quantity(name).statistic == "sum":
        return seconds / HOUR
    hours, hour = np.unique(hours_up(valid_time) * HOUR, return_inverse=True)
    clear = clear_sky_w_m2(hours[:, None] - np.arange(0, HOUR, seconds), site.latitude, site.longitude, seconds)
    if name == "direct_normal_radiation":
        clear = np.minimum(clear, 100)  # facing the sun, only a very low one is weaker
    mean = clear.mean(axis=1, keepdims=True)
    shares = np.divide(clear, mean, out=np.ones_like(clear), where=mean > 0)
    return shares[hour, (hours[hour] - valid_time) // seconds]
