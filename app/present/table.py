"""A stored forecast as the table of series that a request asks for. The renderers take it from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from app.learn.issued import Forecast
from app.learn.sheet import Sheet, sheet_of
from app.present import days
from app.present.block import cap_of
from app.present.derived import prediction_of
from app.present.options import Options
from app.present.quantities import DEGREE_DAYS, chosen, quantity
from app.present.series import Series, series_of, unit_of
from app.present.steps import on_steps
from app.present.window import Window
from app.weather.arrays import Floats, Ints
from app.weather.times import HOUR, MINUTE, next_hour

STEP_SECONDS = {"15m": 15 * MINUTE, "30m": 30 * MINUTE, "1h": HOUR}


@dataclass(slots=True)
class Steps:
    valid_time: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    variables: dict[str, Series] = field(default_factory=dict)
    hours_in_day: Floats | None = None
    last_hour: int = 0  # at which any of these variables has a value, even beyond the hours asked for


@dataclass(slots=True)
class Table:
    forecast: Forecast
    options: Options
    warnings: Mapping[str, str]
    steps: Steps  # at the resolution asked for
    daily: Steps  # the variables that exist only by day

    @property
    def timezone(self) -> str:
        return self.options.timezone_at(self.forecast.site)


def tabulate(forecast: Forecast, moment: int, options: Options, warnings: Mapping[str, str]) -> Table:
    """The forecast from the first whole hour after `moment`. A variable that it lacks is an `InvalidInput`."""
    names = chosen(forecast, [*(options.variables or forecast.predictions), *(t.variable for t in options.thresholds)])
    hourly, daily = ([name for name in names if quantity(name).daily == each] for each in (False, True))
    window = Window(moment, options)
    steps = _hourly(forecast, hourly, window) if hourly else Steps()
    return Table(forecast, options, warnings, steps, _daily(forecast, daily, window) if daily else Steps())


def last_with_value(forecast: Forecast, *, daily: bool) -> int:
    """The last hour, or the start of the last day, at which a corrected variable has a value; else zero."""
    names = [name for name in forecast.predictions if quantity(name).daily == daily]
    return sheet_of(forecast.predictions, names).last_with_value() if names else 0


def _hourly(forecast: Forecast, names: Sequence[str], window: Window) -> Steps:
    options = window.options
    sheet = _with_their_supports(forecast, names, options)
    last = sheet.last_with_value(len(names))
    if options.resolution == "1d":
        first = next_hour(window.moment)
        edges = window.days(forecast.site.timezone, first, last)
        return _by_day(edges, series_of(forecast, days.day_means(sheet, edges, first), names, options), last)
    seconds = STEP_SECONDS[options.resolution]
    valid_time = window.steps(seconds, last)
    block = on_steps(forecast.site, sheet, valid_time, seconds, means=options.means)
    return Steps(valid_time, series_of(forecast, block, names, options), last_hour=last)


def _with_their_supports(forecast: Forecast, names: Sequence[str], options: Options) -> Sheet:
    """The named variables, then any others that their ranges or their means depend on."""
    supports = [cap for cap in map(cap_of, names) if cap and cap in forecast.predictions]
    if options.resolution == "1d":
        supports += [part for name in names if quantity(name).circular for part in days.components_of(name)]
    wanted = list(dict.fromkeys([*names, *supports]))
    if all(name in forecast.predictions for name in names):
        return sheet_of(forecast.predictions, wanted)
    return Sheet.of([prediction_of(forecast, name) for name in wanted])


def _daily(forecast: Forecast, names: Sequence[str], window: Window) -> Steps:
    options = window.options
    corrected = [name for name in names if name not in DEGREE_DAYS]
    extremes = sheet_of(forecast.predictions, corrected) if corrected else None
    air = sheet_of(forecast.predictions, ["temperature"]) if len(corrected) < len(names) else None
    first = window.moment if extremes else next_hour(window.moment)
    edges = window.days(forecast.site.timezone, first, max(each.last_with_value() for each in (extremes, air) if each))
    blocks = [days.day_extremes(extremes, np.array(edges[:-1], np.int64))] if extremes else []
    if air:
        means = days.day_means(air, edges, next_hour(window.moment))
        base_c = unit_of("temperature", options.units).stored(options.degree_day_base)
        blocks += [days.degree_days(name, means, base_c) for name in names if name in DEGREE_DAYS]
    found = {name: each for block in blocks for name, each in series_of(forecast, block, names, options).items()}
    return _by_day(edges, {name: found[name] for name in names})


def _by_day(edges: tuple[int, ...], variables: dict[str, Series], last_hour: int = 0) -> Steps:
    times = np.array(edges, np.int64)
    return Steps(times[:-1], variables, (times[1:] - times[:-1]) / HOUR, last_hour)
