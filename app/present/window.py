"""The hours and days of a forecast that a request covers."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.learn.outlook import HORIZON_HOURS
from app.present.options import Options
from app.weather.arrays import Ints
from app.weather.times import DAY, HOUR, local_day_starts, next_hour


@dataclass(frozen=True, slots=True)
class Window:
    moment: int
    options: Options

    def steps(self, seconds: int, last: int) -> Ints:
        """From the first whole hour after the moment, to `last` unless the request says how far."""
        options, soonest = self.options, next_hour(self.moment)
        first = max(soonest, -(-(options.start or 0) // seconds) * seconds)
        asked = [first + options.hours * HOUR - 1] if options.hours else []
        asked += [options.end] if options.end is not None else []
        return np.arange(first, min(*asked or [last], soonest + HORIZON_HOURS * HOUR - 1) + 1, seconds)

    def days(self, timezone: str, first: int, last: int) -> tuple[int, ...]:
        """The start of each local day that the request touches from `first` to `last`, then the last one's end."""
        options = self.options
        first = max(first, options.start or 0)
        if options.hours:
            last = min(last, max(self.moment, (options.start or 0) - 1) + options.hours * HOUR)
        if options.end is not None:
            last = min(last, options.end)
        calendar = _calendar(timezone, self.moment // DAY)
        begin, end = bisect_right(calendar, first) - 1, bisect_right(calendar, last)
        return calendar[begin : end + 1] if begin < end else ()


@lru_cache(maxsize=1024)
def _calendar(timezone: str, utc_day: int) -> tuple[int, ...]:
    return tuple(local_day_starts(timezone, utc_day * DAY, (utc_day + 3) * DAY + HORIZON_HOURS * HOUR).tolist())
