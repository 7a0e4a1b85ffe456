"""The chosen cases of an outlook, with the quantities that several features share."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np

from app.learn.outlook import Outlook, Series
from app.learn.recent_errors import RecentErrors, latest
from app.weather.arrays import Floats, Ints, Mask, filled, ratio, zeroed
from app.weather.sun import clear_sky_w_m2, sun_height
from app.weather.times import DAY, HOUR, YEAR

Features: TypeAlias = Iterator[tuple[str, Floats]]
FeatureGroup: TypeAlias = Callable[["Rows"], Features]
_LONGEST_REACH = 37  # steps before now that a running mean may take in


class Rows:
    def __init__(self, outlook: Outlook, wanted: Mask, lead: Ints) -> None:
        self.outlook = outlook
        self.issue, self.step = np.nonzero(wanted)
        self.lead = lead
        self.valid_time = outlook.valid_time[wanted]
        self.steps_per_day = 1 if outlook.variable.daily else 24
        self._cells: dict[tuple[int, int, int], Ints] = {}
        self.raw = self.at(outlook.blend)
        self.errors = RecentErrors(outlook.observed - outlook.blend.past, self.steps_per_day)
        self.usual_error = self.at_time_of_day(self.errors.usual)

    def at(self, series: Series, shift: int = 0) -> Floats:
        layout = series.now, series.values.shape[1], shift
        if layout not in self._cells:
            self._cells[layout] = series.cells(self.issue, self.step + shift)
        return series.values.take(self._cells[layout])

    def at_time_of_day(self, cycle: Floats) -> Floats:
        return cycle[self.issue, self.step % self.steps_per_day]

    def running_mean(self, series: Series) -> Callable[[int, int], Floats]:
        """A function that gives the mean from `first` to `last` steps after each case's own."""
        start = max(series.now - _LONGEST_REACH, 0)
        values = series.values[:, start:]
        unknown = np.isnan(values)
        total = zeroed(values, unknown).astype(np.float64).cumsum(axis=1)
        count = (~unknown).astype(np.float32).cumsum(axis=1)
        sums = [Series(each, series.now - start) for each in (total, count)]
        return lambda first, last: ratio(*(self.at(each, last) - self.at(each, first - 1) for each in sums))

    def sun_at(self, moments: Ints) -> Floats:
        return np.maximum(self._at_site(sun_height, moments), 0)

    def _at_site(self, function: Callable[[Ints, float, float], Floats], moments: Ints) -> Floats:
        distinct, inverse = np.unique(moments, return_inverse=True)
        return function(distinct, self.outlook.site.latitude, self.outlook.site.longitude)[inverse]

    @cached_property
    def sun(self) -> Floats:
        return self.sun_at(self.valid_time)

    @cached_property
    def night(self) -> Floats:
        """From -0.5 by day to 0.5 by night, an hour behind the sun."""
        return np.clip(1 - 6 * self.sun_at(self.valid_time - HOUR), 0, 1) - 0.5

    @cached_property
    def amplitude(self) -> Floats:
        if self.outlook.variable.kind != "shortwave_radiation":
            return np.ones(len(self.raw), dtype=np.float32)
        # A station's clock or its averaging may be an hour off, which matters most under a low sun.
        before, clear, after = (self._at_site(clear_sky_w_m2, self.valid_time + shift) for shift in (-HOUR, 0, HOUR))
        return np.where(clear > 0, (np.maximum(clear, (before + after) / 2) + 80) / 750, 0).astype(np.float32)

    @cached_property
    def day_waves(self) -> dict[str, Floats]:
        return _waves(self.valid_time / DAY + self.outlook.site.longitude / 360, harmonics=3)

    @cached_property
    def year_waves(self) -> dict[str, Floats]:
        return _waves(self.valid_time / YEAR, harmonics=2)

    @cached_property
    def last_observed_step(self) -> Ints:
        return -1 - latest(self.errors.errors)[1][self.issue]

    @cached_property
    def steps_since_observation(self) -> Floats:
        return np.where(self.errors.days[self.issue] > 0, self.step - self.last_observed_step, np.nan)

    @cached_property
    def latest_surprise(self) -> Floats:
        return latest(self.errors.surprises)[0][self.issue]

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of the sources; missing with only one."""
        values = np.array([self.at(series) for series in self.outlook.sources.values()])
        count = (~np.isnan(values)).sum(axis=0, dtype=np.float32)
        return np.sqrt(ratio(filled((values - self.raw) ** 2).sum(axis=0), count - 1))

    def weather(self, column: str) -> Floats | None:
        series = self.outlook.blend if column == self.outlook.name else self.outlook.weather.get(column)
        return self.at(series) if series else None


def _waves(cycles: Floats, harmonics: int) -> dict[str, Floats]:
    angle = (2 * np.pi * (cycles % 1)).astype(np.float32)
    return {f"{wave.__name__}{n}": wave(n * angle) for n in range(1, harmonics + 1) for wave in (np.sin, np.cos)}
