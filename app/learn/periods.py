"""The range of a mean over several hours. Their errors move together in part, so percentiles cannot be averaged."""

import numpy as np

from app.learn.prediction import Prediction
from app.weather.arrays import Floats, filled


def spread_of_means(prediction: Prediction, weights: Floats) -> tuple[Floats, Floats]:
    """For one issue and weights by [period, step]: each weighted sum's scale [period], and quantiles [level]."""
    step = np.arange(weights.shape[1])
    lag = np.abs(step[:, None] - step)
    correlation = 0.25 * np.exp(-lag / 72) + 0.75 * np.exp(-lag / 4)
    scaled = weights * filled(prediction.scale[0])
    return np.sqrt((scaled @ correlation * scaled).sum(axis=1)).astype(np.float32), prediction.quantiles[0]
