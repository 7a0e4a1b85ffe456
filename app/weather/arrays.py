"""The array types, and means that pass over missing values."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def missing(*shape: int) -> Floats:
    return np.full(shape, np.nan, dtype=np.float32)


def filled(values: Floats, fallback: Floats | float = 0.0) -> Floats:
    """`values`, with `fallback` wherever they are missing."""
    return np.where(np.isnan(values), fallback, values)


def zeroed(values: Floats, where: Mask) -> Floats:
    """Twice as fast as `np.where` if the gaps come in stretches, as they do in time series."""
    result = values.copy(order="K")
    np.copyto(result, 0, where=where)
    return result


def ratio(total: Floats, count: Floats) -> Floats:
    """`total / count`, missing where there was nothing to count."""
    return total / np.where(count > 0, count, np.float32("nan"))


def known_mean(values: Floats, axis: int) -> Floats:
    """Like `np.nanmean`, but faster, and silent about slices that are wholly missing."""
    unknown = np.isnan(values)
    return ratio(zeroed(values, unknown).sum(axis), values.shape[axis] - unknown.sum(axis, dtype=np.float32))


def weighted_quantile(values: Floats, levels: Floats | float, weights: Floats) -> Floats:
    order = np.argsort(values, kind="stable")
    ordered = weights[order].astype(np.float64)
    position = (np.cumsum(ordered) - ordered / 2) / ordered.sum()
    return np.asarray(np.interp(levels, position, values[order]))


def known_median(values: Floats) -> Floats:
    """The median of each row's known values."""
    ordered = np.sort(values, axis=1)  # NaN sorts last
    count, row = (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    return (ordered[row, (count - 1) // 2] + ordered[row, count // 2]) / 2
