"""The expected miss of a weighted sum of neighbouring hours, for several variables at once."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from app.learn.persistence import correlations
from app.weather.arrays import Floats, Ints


def scale_of_sums(persistence: Ints, middle: Ints, scaled: Floats) -> Floats:
    """[variable, period], from each hour's weight times its scale [variable, period, hour].

    `persistence` is [variable, span, lag], and `middle` the step at the middle of each period.
    """
    hours = scaled.shape[-1]
    padded = np.concatenate([scaled, np.zeros_like(scaled)], axis=-1)
    shifted = as_strided(padded, (*scaled.shape, hours), (*padded.strides, padded.itemsize), writeable=False)
    by_lag = np.einsum("vpli,vpi->vpl", shifted, scaled)  # the sum over all pairs of hours so far apart
    between = np.vecdot(by_lag[..., 1:], correlations(persistence, middle, hours)[..., 1:])
    return np.sqrt(by_lag[..., 0] + 2 * between).astype(np.float32)
