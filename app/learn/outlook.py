"""What was known of one variable at each of several issue times: its recent past and the days ahead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.learn.days import EXTREME, by_day, daily_extreme
from app.learn.hourly_runs import DAY_PREFIX
from app.learn.view import AsOfView
from app.weather.arrays import Floats, Ints, known_mean, missing
from app.weather.site import Site
from app.weather.times import DAY, HOUR, hours_up, local_day_starts
from app.weather.variables import DAILY, Variable, describe

HORIZON_HOURS = 192
HORIZON_DAYS = HORIZON_HOURS // 24
PAST_DAYS = 30
LOOKBACK = (PAST_DAYS + 2) * DAY  # the history that one forecast needs, with room to interpolate
_PAST_HOURS = 24 * PAST_DAYS
_NEAR_HOURS = 26  # back to the start of the longest local day
_AHEAD_HOURS = HORIZON_HOURS + 26


@dataclass(frozen=True)
class Series:
    """Values by [issue, step], where a step is an hour or a local day and `now` is the first step forecast."""

    values: Floats
    now: int

    def at(self, issue: Ints, step: Ints | int) -> Floats:
        return self.values.take(self.cells(issue, step))

    def cells(self, issue: Ints, step: Ints | int) -> Ints:
        """Flat positions. A step beyond either end is that end."""
        width = self.values.shape[1]
        return issue * width + np.minimum(np.maximum(step + self.now, 0), width - 1)

    def __sub__(self, other: "Series") -> "Series":
        now = min(self.now, other.now)
        return Series(self.values[:, self.now - now :] - other.values[:, other.now - now :], now)

    @property
    def past(self) -> Floats:
        return self.values[:, : self.now]

    @property
    def ahead(self) -> Floats:
        return self.values[:, self.now :]


@dataclass(frozen=True)
class Outlook:
    site: Site
    name: str
    issue_time: Ints
    valid_time: Ints  # [issue, step], from now on
    blend: Series
    sources: dict[str, Series]
    day_before: Series  # the blend as it stood 24 hours earlier
    observed: Floats  # [issue, past step]
    weather: dict[str, Series]  # the blend of every other column
    other_errors: dict[str, Floats]  # [issue, past hour]: how wrong the blend has just been about other variables
    run_age_hours: Floats  # [issue]
    extreme_so_far: Floats  # [issue]: for a daily variable, today's observed extreme

    @property
    def variable(self) -> Variable:
        return describe(self.name)


class Outlooks:
    """The outlooks of a site's variables at a batch of issue times, sharing the work that they have in common."""

    def __init__(self, view: AsOfView, issue_time: Ints, observed_by: Ints | None = None) -> None:
        """`observed_by` holds back later observations, so that training sees a station that has fallen silent."""
        self.view = view
        self.issue_time = issue_time
        self._observed_by = issue_time if observed_by is None else np.minimum(observed_by, issue_time)
        self._now = issue_time // HOUR + 1
        self._temperatures: dict[tuple[int, int], Floats] = {}

    def of(self, name: str) -> Outlook:
        return self._daily(name) if name in DAILY else self._hourly(name)

    def _modelled(self, columns: Sequence[str], past_hours: int, earlier_by: int = 0) -> Floats:
        known_at = self.issue_time - earlier_by
        return self.view.modelled(columns, known_at, self._now - past_hours, past_hours + _AHEAD_HOURS)

    def _sources(self, name: str, past_hours: int, earlier_by: int = 0) -> Floats:
        """[source, issue, hour]. Temperature is kept, since the daily extremes read it too."""
        kept = self._temperatures if name == "temperature" else {}
        if (past_hours, earlier_by) not in kept:
            kept[past_hours, earlier_by] = self._modelled([name], past_hours, earlier_by)[:, 0]
        return kept[past_hours, earlier_by]

    @cached_property
    def _run_age_hours(self) -> Floats:
        return (self.issue_time - self.view.newest_init(self.issue_time)) / HOUR

    @cached_property
    def _observed(self) -> dict[str, Floats]:
        return self.view.observed(self._observed_by, self._now - _PAST_HOURS, _PAST_HOURS)

    @cached_property
    def _weather(self) -> dict[str, Floats]:
        columns = [name for name in self.view.columns if name not in self.view.mast_winds]
        by_source = self._modelled(columns, _NEAR_HOURS)
        return {name: known_mean(by_source[:, index], axis=0) for index, name in enumerate(columns)}

    def _other_errors(self, name: str) -> dict[str, Floats]:
        return {
            other: self._observed[other][:, -_NEAR_HOURS:] - blend[:, :_NEAR_HOURS]
            for other, blend in self._weather.items()
            if other != name and other in self._observed and other not in DAILY
        }

    def _hourly(self, name: str) -> Outlook:
        sources = self._sources(name, _PAST_HOURS)
        sources[:, self.issue_time < self.view.mast_winds.get(name, 0)] = np.nan
        weather = {
            other: Series(values, _NEAR_HOURS)
            for other, values in self._weather.items()
            if other != name and other not in DAILY and not other.startswith(DAY_PREFIX)
        }
        return self._outlook(
            name,
            valid_time=(self._now[:, None] + np.arange(HORIZON_HOURS)) * HOUR,
            sources=sources,
            day_before=Series(known_mean(self._sources(name, _NEAR_HOURS, DAY), axis=0), _NEAR_HOURS),
            observed=self._observed.get(name, missing(len(self._now), _PAST_HOURS)),
            weather=weather,
            extreme_so_far=missing(len(self._now)),
        )

    def _daily(self, name: str) -> Outlook:
        past_days = PAST_DAYS - 2  # those that lie wholly within the hours looked back on
        first, last = int(self.issue_time.min()), int(self.issue_time.max())
        calendar = local_day_starts(self.view.site.timezone, first - PAST_DAYS * DAY, last + (HORIZON_DAYS + 2) * DAY)
        today = np.searchsorted(calendar, self.issue_time, side="right") - 1
        bounds = calendar[today[:, None] + np.arange(-past_days, HORIZON_DAYS + 2)]
        edges = hours_up(bounds) - self._now[:, None]
        past, ahead = edges[:, : past_days + 1], edges[:, past_days:]

        def modelled(day_edges: Ints, past_hours: int, earlier_by: int = 0) -> Floats:
            stated, hourly = (self._sources(column, past_hours, earlier_by) for column in (name, "temperature"))
            return daily_extreme(name, stated, hourly, day_edges + past_hours)

        unobserved = missing(len(self._now), _PAST_HOURS)
        reported, temperature = (self._observed.get(column, unobserved) for column in (name, "temperature"))
        weather = {
            other.removeprefix(DAY_PREFIX): Series(known_mean(by_day(values, ahead + _NEAR_HOURS), axis=-1), 0)
            for other, values in self._weather.items()
            if other != name and not (DAY_PREFIX + other in self._weather and not other.startswith(DAY_PREFIX))
        }
        so_far = EXTREME[name].reduce(by_day(temperature, ahead[:, :2] + _PAST_HOURS), axis=-1)[:, 0]
        return self._outlook(
            name,
            valid_time=bounds[:, past_days:-1],
            sources=modelled(edges, _PAST_HOURS),
            day_before=Series(known_mean(modelled(ahead, _NEAR_HOURS, DAY), axis=0), 0),
            observed=daily_extreme(name, reported, temperature, past + _PAST_HOURS),
            weather=weather,
            extreme_so_far=so_far,
        )

    def _outlook(
        self,
        name: str,
        *,
        valid_time: Ints,
        sources: Floats,
        day_before: Series,
        observed: Floats,
        weather: dict[str, Series],
        extreme_so_far: Floats,
    ) -> Outlook:
        now = observed.shape[1]
        in_use = ~np.isnan(sources[:, :, now:]).all(axis=-1)
        return Outlook(
            site=self.view.site,
            name=name,
            issue_time=self.issue_time,
            valid_time=valid_time,
            blend=Series(known_mean(sources, axis=0), now),
            sources={source: Series(values, now) for source, values in zip(self.view.sources, sources, strict=True)},
            day_before=day_before,
            observed=observed,
            weather=weather,
            other_errors=self._other_errors(name),
            run_age_hours=known_mean(np.where(in_use, self._run_age_hours, np.nan), axis=0).astype(np.float32),
            extreme_so_far=extreme_so_far,
        )
