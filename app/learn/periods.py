"""The range of a mean over several hours. Their errors move together in part, so percentiles cannot be averaged."""

import numpy as np

from app.learn.prediction import Prediction
from app.learn.weighted_sums import scale_of_sums
from app.weather.arrays import Floats, filled


def spread_of_means(prediction: Prediction, weights: Floats) -> tuple[Floats, Floats]:
    """For one issue and weights by [period, step]: each weighted sum's scale [period], and quantiles [level]."""
    # A period is a short run of steps, so only a window of that length is looked at.
    counts, steps = weights != 0, weights.shape[1]
    first = counts.argmax(axis=1)
    period = np.arange(len(weights))
    length = (steps - counts[:, ::-1].argmax(axis=1) - first) * counts[period, first]
    hour = np.arange(length.max(initial=1))
    window = np.minimum(first, steps - len(hour))[:, None] + hour
    scaled = weights[period[:, None], window] * filled(prediction.scale[0])[window]
    return scale_of_sums(prediction.persistence, first + length // 2, scaled[None])[0], prediction.quantiles[0]
