"""The range of a weighted mean of hours."""

import numpy as np

from app.learn.persistence import correlations
from app.learn.sheet import Sheet
from app.weather.arrays import Floats, Ints


def scale_of_means(sheet: Sheet, index: Ints, scales: Floats, weights: Floats) -> Floats:
    """[variable, step], missing where there is no range or no weight.

    `index` [step, hour] holds each step's neighbouring hours; their `scales` and `weights` are [variable, step, hour].
    """
    # A day's hours come with two to spare, which must not move its middle.
    ends = np.minimum(np.maximum(index[:, (0, min(23, index.shape[1] - 1))], 0), len(sheet.valid_time) - 1)
    by_lag = _products_by_lag(np.fmax(scales, 0) * weights)
    together = correlations(sheet.persistence, (ends[:, 0] + ends[:, 1] + 1) // 2, index.shape[1])
    scale = np.sqrt(by_lag[..., 0] + 2 * np.vecdot(by_lag[..., 1:], together[..., 1:]), dtype=np.float32)
    scale[~((weights > 0) & (scales >= 0)).any(axis=2)] = np.nan
    return scale


def _products_by_lag(scaled: Floats) -> Floats:
    """[..., lag]: the sum over all pairs of hours so far apart."""
    hours = scaled.shape[-1]
    padded = np.zeros((*scaled.shape[:-1], 2 * hours), scaled.dtype)
    padded[..., :hours] = scaled
    shifted = np.ndarray((*scaled.shape, hours), scaled.dtype, padded, 0, (*padded.strides, padded.itemsize))
    by_lag: Floats = np.einsum("vpli,vpi->vpl", shifted, scaled)
    return by_lag
