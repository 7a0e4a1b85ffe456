"""Precipitation and radiation over each step of a run, from totals over whatever periods the model chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.ingest.gridded.fields import Field
from app.learn.whole_hours import LONGEST_STEP_HOURS
from app.weather.arrays import Floats, Ints, missing
from app.weather.site import Site
from app.weather.sun import sun_height
from app.weather.times import HOUR, MINUTE
from app.weather.variables import INTERVAL_MEANS

_LONGEST = LONGEST_STEP_HOURS * HOUR


@dataclass(frozen=True)
class Period:
    start: int
    end: int
    total: Floats  # [site]


def shortest_periods(fields: Sequence[Field]) -> list[Period]:
    """For each time, the total over the shortest period that ends then and that the fields reveal."""
    totals = {(each.start, each.stamp.valid_time): each.values[0] for each in fields if each.start is not None}
    rates = {each.stamp.valid_time: each.values[0] for each in fields if each.start is None}
    periods = []
    if not totals:
        periods = [Period(a, b, (rates[a] + rates[b]) / 2 * (b - a)) for a, b in pairwise(sorted(rates))]
    for start in {start for start, _ in totals}:
        ends = sorted(end for since, end in totals if since == start and end > start)
        periods += [Period(start, end, totals[start, end]) for end in ends[:1]]
        periods += [Period(a, b, totals[start, b] - totals[start, a]) for a, b in pairwise(ends)]
    by_end = {period.end: period for period in sorted(periods, key=lambda period: (period.end, period.start))}
    return [period for period in by_end.values() if period.end - period.start <= _LONGEST]


def over_steps(name: str, periods: Sequence[Period], valid_time: Ints, sites: Sequence[Site]) -> Floats:
    """[time, site]: the sum or the mean over the step that ends at each time; missing unless periods cover it all."""
    result = missing(len(valid_time), len(sites))
    for row, (end, step) in enumerate(zip(valid_time.tolist(), _steps(valid_time), strict=True)):
        total, reached = np.zeros(len(sites)), end - step
        for period in periods:
            if period.start <= reached < min(period.end, end):
                until = min(period.end, end)
                total, reached = total + period.total * _share(name, period, reached, until, sites), until
        if reached == end:
            # Packing rounds each total on its own, so a dry step can come out a little below zero.
            result[row] = np.maximum(total, 0) / (step if name in INTERVAL_MEANS else 1)
    return result


def _steps(valid_time: Ints) -> list[int]:
    """The step that each row of a run is taken to describe when the run is brought to hours."""
    gaps = np.diff(valid_time).tolist()
    either_side = zip([np.inf, *gaps], [*gaps, np.inf], strict=True)
    return [next(int(gap) for gap in (*pair, HOUR) if gap <= _LONGEST) for pair in either_side]


def _share(name: str, period: Period, start: int, end: int, sites: Sequence[Site]) -> Floats | float:
    """How much of a period's total falls in a part of it: evenly, but sunlight follows the sun."""
    even = (end - start) / (period.end - period.start)
    if even == 1 or name not in INTERVAL_MEANS or name == "longwave_radiation":
        return even
    latitude, longitude = np.array([(site.latitude, site.longitude) for site in sites]).T[..., None]
    moments = np.arange(period.start, period.end, 5 * MINUTE) + 150
    weights = np.maximum(sun_height(moments, latitude, longitude), 1e-6)
    return weights[:, (moments > start) & (moments <= end)].sum(axis=1) / weights.sum(axis=1)
