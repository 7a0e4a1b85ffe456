"""The as-of view: a site's inputs on an hourly grid, as they were known at given times.

Features, training, serving and backtests read inputs through this class alone, so it is the one place that keeps
the future out.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from app.learn.history import History, Run
from app.learn.hourly_readings import NEVER
from app.learn.hourly_runs import HourlyRuns, to_hourly
from app.learn.quality.declared import predictive_runs
from app.learn.quality.runs import drop_odd_sources
from app.learn.station import Station
from app.weather.arrays import Floats, Ints, missing
from app.weather.implied import WIND_KINDS, with_implied
from app.weather.variables import DAILY, find, in_order


class AsOfView:
    def __init__(self, history: History) -> None:
        self.site = history.site
        predictive = predictive_runs(history)
        layouts = {run.columns for run in predictive}
        supplied = {name for layout in layouts for name in with_implied(dict.fromkeys(layout, missing(0)))}
        # Winds observed at a height that no source has, each with the time from which that was known.
        self.mast_winds: dict[str, int] = {}
        for name, found in history.observations.items():
            variable = find(name)
            if not variable or not variable.kind.startswith("wind"):
                continue
            if variable.level.endswith("m") or (not variable.level and "wind_speed" not in supplied):
                since = int(found.available_time.min()) if len(found.value) else 0
                for wind in {kind + variable.level for kind in WIND_KINDS} - supplied:
                    self.mast_winds[wind] = min(since, self.mast_winds.get(wind, NEVER))
        by_source: dict[str, list[Run]] = defaultdict(list)
        for run in predictive:
            by_source[run.source].append(run)
        self._sources = {name: to_hourly(self.site, by_source[name], self.mast_winds) for name in sorted(by_source)}
        self.sources = tuple(self._sources)
        self.columns = tuple(sorted({name for runs in self._sources.values() for name in runs.columns}))
        self.station = Station(history, list(self._sources.values()))

    @property
    def variables(self) -> list[str]:
        """Every variable that the sources supply or imply."""
        directions = [name.replace("wind_u", "wind_direction") for name in self.columns if name.startswith("wind_u")]
        return in_order([*self.columns, *directions, *(DAILY if "temperature" in self.columns else ())])

    @cached_property
    def observed_variables(self) -> set[str]:
        """Every variable that the observations supply or imply."""
        names = set(with_implied(dict.fromkeys(self.station.variables, missing(0))))
        return names | set(DAILY) if "temperature" in names else names

    @property
    def arrivals(self) -> Ints:
        """Each time at which a run became available, ascending."""
        return np.unique(np.concatenate([np.empty(0, np.int64), *(r.available_time for r in self._sources.values())]))

    def modelled(self, columns: Sequence[str], known_at: Ints, first_hour: Ints, hours: int) -> Floats:
        """[source, column, time, hour]: for each hour, the newest run known at that time that covers it."""
        result = np.empty((len(self.sources), len(columns), len(known_at), hours), dtype=np.float32)
        for runs, windows in zip(self._sources.values(), result, strict=True):
            _replay(runs, columns, known_at, first_hour, windows)
        for index, column in enumerate(columns):
            drop_odd_sources(column, result[:, index])
        return result

    def observed(self, known_at: Ints, first_hour: Ints, hours: int) -> dict[str, Floats]:
        """[time, hour] for each variable that is observed or implied: its last revision known at that time."""
        return with_implied(self.station.believed(known_at, first_hour, hours))

    def newest_init(self, known_at: Ints) -> Floats:
        """[source, time]: the init_time of the newest run known, or NaN."""
        result = np.empty((len(self.sources), len(known_at)))
        for runs, newest in zip(self._sources.values(), result, strict=True):
            so_far = np.r_[np.nan, np.maximum.accumulate(runs.init_time)]
            newest[:] = so_far[np.searchsorted(runs.available_time, known_at, side="right")]
        return result


def _replay(runs: HourlyRuns, columns: Sequence[str], known_at: Ints, first_hour: Ints, windows: Floats) -> None:
    """Paint the runs onto one timeline as they arrive, and copy a window out of it at each time asked for."""
    held = [runs.columns[name] for name in columns if name in runs.columns]
    if not held:
        windows[:] = np.nan
        return
    hours, reach = windows.shape[-1], held[0].shape[1]
    origin, end = int(first_hour.min()) - reach, int(first_hour.max()) + hours
    near = np.flatnonzero((runs.first_hour > origin) & (runs.first_hour < end))
    arrived = np.searchsorted(runs.available_time[near], known_at, side="right").tolist()
    arrival = np.argsort(runs.rank[near], kind="stable")  # of each layer, from the bottom up
    values = missing(len(near), len(columns), reach)
    for index, name in enumerate(columns):
        if name in runs.columns:
            values[:, index] = runs.columns[name][near[arrival]]
    starts, layer_of = (runs.first_hour[near[arrival]] - origin).tolist(), np.argsort(arrival).tolist()
    layers = list(zip(arrival.tolist(), starts, values, ~np.isnan(values), strict=True))

    timeline, window_starts = missing(len(columns), end + reach - origin), (first_hour - origin).tolist()
    painted, top = 0, 0
    for time in sorted(range(len(arrived)), key=arrived.__getitem__):
        if new := layer_of[painted : arrived[time]]:
            painted, top = arrived[time], max(top, *new)
            # A run that comes late lies under some that are there already, so those are painted again.
            for number, start, layer, known in layers[min(new) : top + 1]:
                if number < painted:
                    np.copyto(timeline[:, start : start + reach], layer, where=known)
        windows[:, time] = timeline[:, window_starts[time] : window_starts[time] + hours]
