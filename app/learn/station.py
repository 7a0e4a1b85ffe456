"""A site's observations as the as-of view shows them: checked, and as its sensors would read today."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.learn.history import Declaration, History
from app.learn.hourly_readings import NEVER, HourlyReadings
from app.learn.hourly_runs import HourlyRuns
from app.learn.quality.declared import MOVE_SPAN, concerning, effect_of_move, within
from app.learn.quality.observations import marks
from app.learn.quality.values import possible
from app.learn.uneven_readings import UnevenReadings
from app.weather.arrays import Floats, Ints, known_mean, missing
from app.weather.times import HOUR
from app.weather.variables import find

_Checked: TypeAlias = tuple[dict[str, Floats], dict[str, Ints]]


class Station:
    def __init__(self, history: History, sources: Sequence[HourlyRuns]) -> None:
        self._readings = {name: HourlyReadings(name, each) for name, each in history.observations.items() if find(name)}
        self._uneven = UnevenReadings(history, self._readings)
        self.variables = tuple(self._readings)
        self._declarations = history.declarations
        self._last_checked: dict[tuple[int, int, int], _Checked] = {}
        self._blend = {name: _standing_blend(name, sources) for name in self._readings}
        self._moves = {
            name: [(move.start, *self._effect(name, move)) for move in concerning(self._declarations, "move", name)]
            for name in self._readings
        }

    def checked(self, known_at: Ints, first_hour: Ints, hours: int) -> _Checked:
        """[time, hour] by variable: the readings as they were reported, and their marks."""
        if len(known_at) != 1:
            return self._checked(known_at, first_hour, hours)
        # An issue asks twice: for its features, and for its warnings.
        if (asked := (int(known_at[0]), int(first_hour[0]), hours)) not in self._last_checked:
            self._last_checked = {asked: self._checked(known_at, first_hour, hours)}
        return self._last_checked[asked]

    def _checked(self, known_at: Ints, first_hour: Ints, hours: int) -> _Checked:
        reported = {name: each.windows(known_at, first_hour, hours) for name, each in self._readings.items()}
        modelled = {name: self._modelled(name, first_hour, hours) for name in reported}
        moments = (first_hour[:, None] + np.arange(hours)) * HOUR
        excluded = {name: within(concerning(self._declarations, "exclude", name), moments) for name in reported}
        return reported, marks(reported, modelled, excluded)

    def believed(self, known_at: Ints, first_hour: Ints, hours: int) -> dict[str, Floats]:
        reported, marked = self.checked(known_at, first_hour, hours)
        result = {}
        for name, values in reported.items():
            values = possible(name, np.where(marked[name] > 0, np.float32("nan"), values))
            for start, factor, offset in sorted(self._moves[name]):
                before = (first_hour[:, None] + np.arange(hours)) * HOUR < start
                values = np.where(before, values * factor + offset, values)
            result[name] = self._uneven.hourly(name, values, known_at, first_hour)
        return result

    def _modelled(self, name: str, first_hour: Ints, hours: int) -> Floats:
        origin, blend = self._blend[name]
        start, end = int(first_hour.min()) - origin, int(first_hour.max()) + hours - origin
        # The blend has a missing value at either end, which stands for all that lies beyond.
        stretch = blend.take(np.arange(start, end), mode="clip")
        return sliding_window_view(stretch, hours)[first_hour - origin - start]

    def _effect(self, name: str, move: Declaration) -> tuple[float, float]:
        """Measured between this move's neighbours, on all that the history holds: it was declared after the fact."""
        first_hour, hours = np.array([(move.start - MOVE_SPAN) // HOUR]), 2 * MOVE_SPAN // HOUR
        reported, marked = self.checked(np.array([NEVER - 1]), first_hour, hours)
        moments, usable = (first_hour + np.arange(hours)) * HOUR, marked[name][0] == 0
        for other in concerning(self._declarations, "move", name):
            if other.start != move.start:
                usable &= (moments >= other.start) == (move.start >= other.start)
        observed = np.where(usable, reported[name][0], np.nan)
        return effect_of_move(name, move, int(first_hour[0]), observed, self._modelled(name, first_hour, hours)[0])


def _standing_blend(name: str, sources: Sequence[HourlyRuns]) -> tuple[int, Floats]:
    """A first hour, and from it on the blend as it stood before any reading for each hour can have been taken."""
    sources = [runs for runs in sources if name in runs.columns]
    if not sources:
        return 0, missing(1)
    origin = min(int(runs.first_hour.min()) for runs in sources) - 1
    end = max(int(runs.first_hour.max()) + runs.columns[name].shape[1] for runs in sources) + 1
    timelines = missing(len(sources), end - origin)
    for runs, timeline in zip(sources, timelines, strict=True):
        order = np.argsort(runs.rank, kind="stable")
        values = runs.columns[name][order]
        hour = runs.first_hour[order, None] + np.arange(values.shape[1])
        usable = ~np.isnan(values) & (runs.available_time[order, None] <= hour * HOUR - HOUR // 2)
        highest_rank = np.full(len(timeline), -1)
        np.maximum.at(highest_rank, hour[usable] - origin, np.flatnonzero(usable))
        timeline[highest_rank >= 0] = values.take(highest_rank[highest_rank >= 0])
    return origin, known_mean(timelines, axis=0)
