"""Features of the forecast variable itself, as the sources have it."""

import numpy as np

from app.learn.features.rows import Features, Rows
from app.learn.recent_errors import RecentErrors
from app.weather.arrays import filled, known_mean, known_median

_AVERAGE_SUN = 0.2


def anomaly(rows: Rows) -> Features:
    """How far the blend is from the last weeks' weather: a forecast far ahead is drawn back towards that."""
    modelled, observed = (
        RecentErrors(past, rows.steps_per_day) for past in (rows.outlook.blend.past, rows.outlook.observed)
    )
    departure = rows.raw - rows.at_time_of_day(modelled.cycle)
    yield "unusual_weather:departure_from_observed", rows.raw - rows.at_time_of_day(observed.cycle)
    yield "unusual_weather:level", rows.raw
    yield "unusual_weather:departure", departure
    yield "unusual_weather:departure_size", np.abs(departure)


def differences(rows: Rows) -> Features:
    outlook = rows.outlook
    yield "model_differences:since_yesterday", rows.raw - rows.at(outlook.day_before)
    yield "model_differences:spread", rows.spread
    if len(outlook.sources) < 2:
        return
    several = np.where(np.isnan(rows.spread), np.nan, 1)
    smooth_blend = rows.running_mean(outlook.blend)(-6, 6)
    past = np.concatenate([series.past - outlook.blend.past for series in outlook.sources.values()])
    habits = np.split(RecentErrors(past, rows.steps_per_day).usual, len(outlook.sources))
    departures = []
    for (source, series), habit in zip(outlook.sources.items(), habits, strict=True):
        departure = (rows.at(series) - rows.raw) * several
        departures.append(departure - filled(rows.at_time_of_day(habit)))
        yield f"model_differences:source_{source}", departures[-1]
        if not outlook.variable.daily:
            yield f"model_differences:smoothed_{source}", rows.running_mean(series)(-6, 6) - smooth_blend - departure
    each = np.array(departures).T
    # Sources differ in reach, so the blend's bias shifts wherever one of them ends.
    yield "model_differences:mix", known_mean(each, axis=1)
    yield "model_differences:median", known_median(each) - known_mean(each, axis=1)


def timing(rows: Rows) -> Features:
    """The same run's nearby hours, which reveal errors of timing and of amplitude."""
    blend = rows.outlook.blend
    for hours in (-24, -12, -6, -3, -2, -1, 1, 2, 3, 6, 12, 24):
        yield f"timing:{hours:+d}h", rows.at(blend, hours) - rows.raw
    yield "timing:change_x_night", (rows.at(blend, -3) - rows.raw) * rows.night

    below_day_mean = rows.running_mean(blend)(-12, 11) - rows.raw
    yield "timing:day_mean", below_day_mean
    yield "timing:day_mean_x_night", below_day_mean * rows.night
    yield "timing:day_mean_x_sun", below_day_mean * (rows.sun - _AVERAGE_SUN)
    if (speed := rows.weather("wind_speed")) is not None:
        yield "timing:day_mean_x_calm", below_day_mean * (np.exp(-speed / 2) - 0.3)

    around = np.array([rows.at(blend, hours) for hours in range(-12, 12, 3)])
    highest, lowest = np.fmax.reduce(around), np.fmin.reduce(around)
    yield "timing:day_highest", highest - rows.raw
    yield "timing:day_lowest", lowest - rows.raw
    for name in ("sin1", "cos1", "sin2", "cos2"):
        yield f"timing:range_x_{name}", (highest - lowest - 4 * rows.outlook.variable.usual_miss) * rows.day_waves[name]


def neighbouring_days(rows: Rows) -> Features:
    for days in (-1, 1):
        yield f"timing:{days:+d}d", rows.at(rows.outlook.blend, days) - rows.raw
