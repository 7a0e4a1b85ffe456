"""What forecasts are scored against: each hour's believed reading, and a zone's weighted mean of those."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from app.learn.history import History
from app.learn.outlook import LOOKBACK
from app.learn.view import AsOfView
from app.learn.zones import Zone
from app.learn.zones.warning import MISSING_MEMBER
from app.present.observed import Observed
from app.weather.arrays import Floats, Ints, filled, missing, ratio
from app.weather.times import HOUR
from app.weather.variables import DAILY, describe
from app.weather.wind import direction_degrees

_LEAST_COVERAGE = 0.499  # half of the weight, as for a zone's forecast


def of_site(history: History, hours: Ints, now: int) -> dict[str, Observed]:
    unmarked = np.full(len(hours), None)
    found = _with_directions(_believed(history, hours, now))
    return {name: Observed(hours * HOUR, each.round(2), unmarked)[~np.isnan(each)] for name, each in found.items()}


def of_zone(zone: Zone, members: Iterable[History], hours: Ints, now: int) -> dict[str, Observed]:
    """Where a member has no reading the others share its weight, and the hour is marked."""
    shares = dict(zip(zone.members, zone.shares(hours * HOUR), strict=True))
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros((2, len(hours))))
    for history in members:
        for name, values in _believed(history, hours, now).items():
            sums[name] += np.array([filled(values), ~np.isnan(values)]) * shares[history.site.id]
    result = {}
    for name, values in _with_directions({name: ratio(*each) for name, each in sums.items()}).items():
        coverage = sums[name.replace("wind_direction", "wind_u")][1]
        mark = np.where(coverage < 1 - 1e-5, MISSING_MEMBER, np.array(None))
        whole = Observed(hours * HOUR, values.round(2), mark, coverage=coverage.round(3))
        result[name] = whole[(coverage >= _LEAST_COVERAGE) & ~np.isnan(values)]
    return result


def _believed(history: History, hours: Ints, now: int) -> dict[str, Floats]:
    view, around = AsOfView(history), LOOKBACK // HOUR
    names = view.observed_variables - set(DAILY)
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
