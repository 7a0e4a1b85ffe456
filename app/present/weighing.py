"""The range of a weighted mean of hours."""

from collections.abc import Sequence

import numpy as np

from app.learn.periods import spread_of_means
from app.learn.prediction import Prediction
from app.present.block import Block
from app.present.quantities import quantity
from app.weather.arrays import Floats, Ints


def ranges_of_means(block: Block, predictions: Sequence[Prediction], index: Ints, weights: Floats) -> None:
    """Set the range of each variable that has weights. `index` is [step, part], `weights` [variable, step, part]."""
    hours = predictions[0].value.shape[1]
    by_hour = np.zeros((*weights.shape[:2], hours + 1), np.float32)  # the last column takes what lies beyond
    by_hour[:, np.arange(len(index))[:, None], np.where((index < 0) | (index > hours), hours, index)] = weights
    for row in np.flatnonzero(weights.any(axis=(1, 2))).tolist():
        if quantity(block.names[row]).ranged:
            block.scale[row], block.quantiles[row] = spread_of_means(predictions[row], by_hour[row, :, :hours])
