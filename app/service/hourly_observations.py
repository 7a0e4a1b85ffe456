"""What forecasts are scored against: each hour's believed reading, and a zone's weighted mean of those."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time

import numpy as np

from app.learn.history import History
from app.learn.outlook import LOOKBACK
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.learn.zones import Zone
from app.learn.zones.warning import MISSING_MEMBER
from app.present.observed import Observed
from app.weather.arrays import Floats, Ints, filled, missing, ratio
from app.weather.dates import moments_at
from app.weather.times import HOUR
from app.weather.variables import DAILY, describe
from app.weather.wind import direction_degrees

_LEAST_COVERAGE = 0.499  # half of the weight, as for a zone's forecast


def of_site(history: History, hours: Ints, now: int) -> dict[str, Observed]:
    unmarked = np.full(len(hours), None)
    found = _with_directions(_believed(AsOfView(history), hours, now))
    return {name: Observed(hours * HOUR, each.round(2), unmarked)[~np.isnan(each)] for name, each in found.items()}


def of_zone(
    zone: Zone, members: Iterable[History], hours: Ints, now: int, dates: Sequence[date] = ()
) -> dict[str, Observed]:
    """Where a member has no reading the others share its weight, and the step is marked.

    For `dates` it adds the mean of the members' own extremes, each on that date in its own time zone.
    """
    by_hour, by_day = hours * HOUR, moments_at(zone.site.timezone, dates, time())
    shares = dict(zip(zone.members, zip(zone.shares(by_hour), zone.shares(by_day), strict=True), strict=True))
    sums: dict[str, Floats] = {}
    for history in members:
        view, days = AsOfView(history), moments_at(history.site.timezone, dates, time())
        extremes = {name: truth(view, name, days, now) for name in DAILY if dates and name in view.observed_variables}
        for found, share in zip((_believed(view, hours, now), extremes), shares[history.site.id], strict=True):
            for name, values in found.items():
                sums[name] = sums.get(name, 0) + np.array([filled(values), ~np.isnan(values)], np.float64) * share
    result = {}
    for name, values in _with_directions({name: ratio(*each) for name, each in sums.items()}).items():
        coverage = sums[name.replace("wind_direction", "wind_u")][1]
        mark = np.where(coverage < 1 - 1e-5, MISSING_MEMBER, np.array(None))
        whole = Observed(by_day if name in DAILY else by_hour, values.round(2), mark, coverage=coverage.round(3))
        result[name] = whole[(coverage >= _LEAST_COVERAGE) & ~np.isnan(values)]
    return result


def _believed(view: AsOfView, hours: Ints, now: int) -> dict[str, Floats]:
    names, around = view.observed_variables - set(DAILY), LOOKBACK // HOUR
    if not len(hours):
        return dict.fromkeys(names, missing(0))
    after = min(around, max(now // HOUR + 1 - int(hours[-1]), 0))
    found = view.observed(np.array([now]), hours[:1] - around, around + len(hours) + after)
    return {name: found[name][0, around : around + len(hours)] for name in names}


def _with_directions(values: Mapping[str, Floats]) -> dict[str, Floats]:
    """A calm has none."""
    result = dict(values)
    for level in (describe(name).level for name in values if describe(name).kind == "wind_u"):
        if (v := values.get("wind_v" + level)) is not None:
            u = values["wind_u" + level]
            result["wind_direction" + level] = np.where((u == 0) & (v == 0), np.nan, direction_degrees(u, v))
    return result
