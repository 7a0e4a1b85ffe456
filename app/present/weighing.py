"""The range of a weighted mean of hours."""

from collections.abc import Sequence

import numpy as np

from app.learn.prediction import Prediction
from app.learn.weighted_sums import scale_of_sums
from app.weather.arrays import Floats, Ints, filled


def scale_of_means(predictions: Sequence[Prediction], index: Ints, scales: Floats, weights: Floats) -> Floats:
    """[variable, step], missing where there is no range or no weight.

    `index` [step, hour] holds each step's neighbouring hours; their `scales` and `weights` are [variable, step, hour].
    """
    # A day's hours come with two to spare, which must not move its middle.
    ends = np.minimum(np.maximum(index[:, :24][:, [0, -1]], 0), predictions[0].value.shape[1] - 1)
    persistence = np.concatenate([each.persistence for each in predictions])
    scale = scale_of_sums(persistence, (ends.sum(axis=1) + 1) // 2, filled(scales) * weights)
    return np.where(((weights > 0) & ~np.isnan(scales)).any(axis=2), scale, np.nan)
