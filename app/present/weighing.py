"""The range of a weighted mean of hours."""

import numpy as np

from app.learn.sheet import Sheet
from app.learn.weighted_sums import scale_of_sums
from app.weather.arrays import Floats, Ints, filled


def scale_of_means(sheet: Sheet, index: Ints, scales: Floats, weights: Floats) -> Floats:
    """[variable, step], missing where there is no range or no weight.

    `index` [step, hour] holds each step's neighbouring hours; their `scales` and `weights` are [variable, step, hour].
    """
    # A day's hours come with two to spare, which must not move its middle.
    ends = np.minimum(np.maximum(index[:, :24][:, [0, -1]], 0), len(sheet.valid_time) - 1)
    scale = scale_of_sums(sheet.persistence, (ends.sum(axis=1) + 1) // 2, filled(scales) * weights)
    return np.where(((weights > 0) & ~np.isnan(scales)).any(axis=2), scale, np.nan)
