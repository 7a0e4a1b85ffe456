"""How the errors of one forecast's hours move together: their correlation, by lead and by the hours between them."""

import numpy as np

from app.learn.outlook import HORIZON_HOURS
from app.weather.arrays import Floats, Ints

_SPAN_ENDS = np.array([3, 24, 72])  # hours of lead
_SPAN_CENTRES = np.log([2, 12, 44, 120])
SPANS = len(_SPAN_CENTRES)
LAGS = np.array([1, 2, 4, 8, 14, 24])  # hours

# A persistence is a table [span, lag] of correlations in percent. This one serves until a site's own is known.
USUAL_PERSISTENCE = np.array(
    [[60, 42, 25, 12, 8, 8], [75, 58, 36, 18, 10, 14], [80, 66, 46, 28, 18, 20], [86, 75, 60, 44, 34, 32]], np.uint8
)
_USUAL_COUNTS_AS = 100  # pairs of hours


def _shares(points: Floats | Ints, knots: Floats | Ints) -> Floats:
    """[point, knot]: linear interpolation as a matrix."""
    return np.array([np.interp(points, knots, each) for each in np.eye(len(knots))], dtype=np.float32).T


SPAN_SHARES = _shares(np.log(np.arange(1, HORIZON_HOURS + 1)), _SPAN_CENTRES)  # [step, span]
_LAG_SHARES = _shares(np.arange(HORIZON_HOURS), LAGS)  # [hours apart, lag]


def span_of(lead: Ints) -> Ints:
    return np.searchsorted(_SPAN_ENDS, lead)


def correlations(persistence: Ints, step: Ints, hours: int) -> Floats:
    """[..., step, hours apart]: around each of these steps, from no hours apart to one less than `hours`."""
    by_lag = SPAN_SHARES[step] @ (persistence @ _LAG_SHARES[:hours].T) / 100
    by_lag[..., 0] = 1
    return by_lag


def fit_persistence(issue_time: Ints, lead: Ints, standard: Floats) -> Ints:
    """From errors of unit variance, in order of issue time and then of lead."""
    issue = np.cumsum(np.diff(issue_time, prepend=issue_time[0]) > 0)
    hour = issue * (2 * HORIZON_HOURS) + lead  # on one line, with the issues too far apart to pair
    span, width = span_of(lead), LAGS[-1] + 1
    pairs, products, squares = np.zeros((3, SPANS * width))
    for rows_apart in range(1, width):
        apart = hour[rows_apart:] - hour[:-rows_apart]
        first = np.flatnonzero((apart > 0) & (apart < width))
        cell, one, other = span[first] * width + apart[first], standard[first], standard[first + rows_apart]
        pairs += np.bincount(cell, minlength=len(pairs))
        products += np.bincount(cell, one * other, len(pairs))
        squares += np.bincount(cell, (one**2 + other**2) / 2, len(pairs))
    pairs, products, squares = (each.reshape(SPANS, -1) @ _LAG_SHARES[:width] for each in (pairs, products, squares))
    own, trust = 100 * products / np.maximum(squares, 1e-9), pairs / (pairs + _USUAL_COUNTS_AS)
    return np.rint(np.clip(trust * own + (1 - trust) * USUAL_PERSISTENCE, 0, 100)).astype(np.uint8)
