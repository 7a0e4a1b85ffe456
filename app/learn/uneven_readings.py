"""Readings from between the hours, and sunlight over several, turned into those of each hour."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from app.learn.history import History
from app.learn.hourly_readings import HourlyReadings, hour_of
from app.learn.quality.values import possible
from app.learn.whole_hours import CLOSE_ENOUGH, LONGEST_STEP_HOURS, REACH_HOURS, observed_steps, on_the_hour, spread
from app.weather.arrays import Floats, Ints, filled
from app.weather.times import HOUR
from app.weather.variables import INTERVAL_MEANS


class UnevenReadings:
    def __init__(self, history: History, readings: Mapping[str, HourlyReadings]) -> None:
        self._site, self._readings = history.site, readings
        self._seconds_late: dict[str, HourlyReadings] = {}
        for name in readings:
            found = history.observations[name]
            late = found.valid_time - hour_of(name, found.valid_time) * HOUR
            if (np.abs(late) > CLOSE_ENOUGH).any():
                self._seconds_late[name] = HourlyReadings(name, replace(found, value=late.astype(np.float32)))

    def hourly(self, name: str, believed: Floats, known_at: Ints, first_hour: Ints) -> Floats:
        """[time, hour], from the believed reading nearest to each hour and from those known around the window."""
        if name not in self._seconds_late and name not in INTERVAL_MEANS:
            return believed
        margin = REACH_HOURS if name in INTERVAL_MEANS else LONGEST_STEP_HOURS
        inside, start, width = np.s_[:, margin:-margin], first_hour - margin, believed.shape[1] + 2 * margin
        values = self._readings[name].windows(known_at, start, width)
        is_reported = ~np.isnan(values)
        values = possible(name, values)
        values[inside] = believed
        if name in self._seconds_late:
            values = on_the_hour(name, values, self._seconds_late[name].windows(known_at, start, width))
        if name in INTERVAL_MEANS and ((step := observed_steps(is_reported))[is_reported] > 1).any():
            is_spread = (step > 1) & (step <= LONGEST_STEP_HOURS) & (np.arange(width) >= LONGEST_STEP_HOURS)
            means = np.where(is_spread, values, np.float32("nan"))
            values[step > 1] = np.nan
            hours = start[:, None] + np.arange(width)
            values = filled(values, spread(self._site, name, means, hours, step[~np.isnan(means)]))
        return values[inside]
