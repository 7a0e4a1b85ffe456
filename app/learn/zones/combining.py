"""From the members' latest forecasts to the zone's. The service and hindcasts both come through here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from app.learn.issued import Feed, Forecast, Inputs
from app.learn.limits import finished
from app.learn.outlook import HORIZON_DAYS, HORIZON_HOURS
from app.learn.prediction import Prediction
from app.learn.zones.means import Mean
from app.learn.zones.predicting import Gathered
from app.learn.zones.warning import missing_members, passed_on
from app.learn.zones.zone import Member, Zone
from app.weather.site import Site
from app.weather.times import DAY, HOUR, local_day_starts
from app.weather.variables import describe, in_order

_RAGGED_HOURS, _RAGGED_DAYS = 12, 1


def in_reach(zone: Zone, issue_time: int) -> Zone:
    """The part of a zone that bears on a forecast issued then."""
    today = local_day_starts(zone.site.timezone, issue_time, issue_time)[0]
    return zone.between(int(today), issue_time + HORIZON_DAYS * DAY)


def combined(
    zone: Zone, members: Iterable[Member], issue_time: int, *, deleted: Collection[str] = (), revision: int = 0
) -> Forecast | None:
    """None if no member has anything left to forecast. `members` is read once, and none of them is held."""
    gathering = _Gathering(in_reach(zone, issue_time), issue_time)
    for member in members:
        gathering.add(member)
    means = gathering.served()
    predictions = {name: each.prediction(issue_time) for name, each in gathering.variables.items() if name in means}
    if not predictions:
        return None
    shares = gathering.shares()
    return Forecast(
        site=zone.site,
        issue_time=issue_time,
        predictions=_finished(predictions),
        models={},
        inputs=Inputs(revision, gathering.sources, gathering.sensors, ever_observed=bool(gathering.sensors)),
        warnings=missing_members(shares, means, gathering.issued, deleted) | passed_on(shares, gathering.warnings),
        uncorrected={name: mean.value.round(2) for name, mean in gathering.uncorrected.items() if name in means},
        members=gathering.issued,
    )


class _Gathering:
    def __init__(self, zone: Zone, issue_time: int) -> None:
        self._rows = {site_id: row for row, site_id in enumerate(zone.members)}
        self._issue_time, self._today = issue_time, _date(zone.site, issue_time)
        hours = (issue_time // HOUR + 1 + np.arange(HORIZON_HOURS)) * HOUR
        days = local_day_starts(zone.site.timezone, issue_time, issue_time + (HORIZON_DAYS + 1) * DAY)
        days = days[: HORIZON_DAYS + 1]
        self._hourly, self._daily = (hours, zone.shares(hours), _RAGGED_HOURS), (days, zone.shares(days), _RAGGED_DAYS)
        self.variables: dict[str, Gathered] = {}
        self.uncorrected: dict[str, Mean] = defaultdict(lambda: Mean(*self._hourly))
        self.issued: dict[str, int] = {}
        self.warnings: dict[str, dict[str, str]] = defaultdict(dict)  # by code and site
        self.sources: dict[str, Feed] = {}
        self.sensors: dict[str, Feed] = {}

    def add(self, member: Member) -> None:
        forecast, site = member.forecast, member.forecast.site
        if (row := self._rows.get(site.id)) is None:
            return
        hours_behind = self._issue_time // HOUR - forecast.issue_time // HOUR
        days_behind = self._today - _date(site, forecast.issue_time)  # days are matched by date, each in its own zone
        for name, prediction in forecast.predictions.items():
            daily = describe(name).daily
            if describe(name).kind != "wind_direction":
                if name not in self.variables:
                    self.variables[name] = Gathered(name, Mean(*(self._daily if daily else self._hourly)))
                behind = days_behind if daily else hours_behind
                self.variables[name].add(row, site, behind, prediction, member.errors.get(name))
        for name, values in forecast.uncorrected.items():
            self.uncorrected[name].add(row, hours_behind, values, {})
        for code, text in forecast.warnings.items():
            self.warnings[code][site.id] = text
        self.issued[site.id] = forecast.issue_time
        _keep_freshest(self.sources, forecast.inputs.sources)
        _keep_freshest(self.sensors, forecast.inputs.sensors)

    def served(self) -> dict[str, Mean]:
        """A few members that forecast more variables or more hours than the rest do not speak for the zone."""
        means = {name: each.mean for name, each in self.variables.items()} | self.uncorrected
        best = max((each.mean.coverage.max() for each in self.variables.values()), default=0)
        for mean in means.values():
            mean.serve_from(0.499 * best)
        return {name: mean for name, mean in means.items() if mean.served.any()}

    def shares(self) -> dict[str, float]:
        """Each member's weight at the first hour at which it has any."""
        shares = np.column_stack([self._hourly[1], self._daily[1]])
        return dict(zip(self._rows, shares[np.arange(len(shares)), (shares > 0).argmax(axis=1)].tolist(), strict=True))


def _date(site: Site, moment: int) -> int:
    return datetime.fromtimestamp(moment, ZoneInfo(site.timezone)).toordinal()


def _keep_freshest(held: dict[str, Feed], feeds: Mapping[str, Feed]) -> None:
    for name, feed in feeds.items():
        held[name] = max(held.get(name, feed), feed, key=lambda each: (each.newest, each.overdue_from))


def _finished(predictions: Mapping[str, Prediction]) -> dict[str, Prediction]:
    """Humidity stays the mean of the members', which that of the mean temperature and dew point is not."""
    humid = {name: each for name, each in predictions.items() if describe(name).kind == "relative_humidity"}
    done = finished(humid) | finished({name: each for name, each in predictions.items() if name not in humid})
    return {name: done[name] for name in in_order(list(done))}
