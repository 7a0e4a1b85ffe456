"""What has been declared: a period to leave out, a source to do without or that has shifted, a moved sensor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.learn.history import Declaration, History, Run
from app.weather.arrays import Floats, Ints, Mask, known_mean
from app.weather.times import DAY, HOUR
from app.weather.variables import centre_of, describe

MOVE_SPAN = 30 * DAY  # either side of a move, from which its effect is measured
_SCALED = ("wind_speed", "shortwave_radiation")  # a move multiplies these, and adds to the others
_UNMOVED = ("wind_direction", "wind_u", "wind_v")


def concerning(declarations: Sequence[Declaration], kind: str, subject: str) -> list[Declaration]:
    return [each for each in declarations if each.kind == kind and each.subject in (None, subject)]


def within(declarations: Sequence[Declaration], moments: Ints) -> Mask:
    result = np.zeros(moments.shape, dtype=bool)
    for each in declarations:
        result |= (moments >= each.start) & (each.end is None or moments < each.end)
    return result


def predictive_runs(history: History) -> list[Run]:
    """No benchmark, and of a suspended source nothing from the start on, unless the run came after the end."""
    runs = [run for run in history.runs if not run.is_benchmark]
    if not history.declarations:
        return runs
    result = []
    for run in runs:
        for shift in concerning(history.declarations, "shift", run.source):
            if run.init_time < shift.start:
                run = shifted(run, shift)
        in_force = (
            each
            for each in concerning(history.declarations, "suspend", run.source)
            if run.available_time < (each.end or np.inf)
        )
        start = min((each.start for each in in_force), default=None)
        if start is None:
            result.append(run)
        elif (kept := run.valid_time < start).any():
            result.append(replace(run, valid_time=run.valid_time[kept], values=run.values[:, kept]))
    return result


def shifted(run: Run, shift: Declaration) -> Run:
    """An earlier run as the upgraded model would have had it, so that all the history stays fit to learn from."""
    moved = np.array([(centre_of(column) or column) == shift.variable for column in run.columns])
    return replace(run, values=run.values + np.float32(shift.amount or 0) * moved[:, None])


def effect_of_move(
    name: str, move: Declaration, first_hour: int, observed: Floats, modelled: Floats
) -> tuple[float, float]:
    """The factor and the offset that make readings from before a move read as the moved sensor would have.

    They come from how the station differed from the blend on either side, hour of the day by hour of the day.
    """
    kind = describe(name).kind
    after = (first_hour + np.arange(len(observed))) * HOUR >= move.start
    usable = ~np.isnan(observed + modelled)

    def cycle(values: Floats, side: Mask) -> Floats:
        return known_mean(np.where(usable & side, values, np.nan).reshape(-1, 24), axis=0)

    cycles = np.array([cycle(values, side) for side in (~after, after) for values in (observed, modelled)])
    shared = ~np.isnan(cycles).any(axis=0)
    if kind in _UNMOVED or not shared.any():
        return 1.0, 0.0
    seen_before, expected_before, seen_after, expected_after = cycles[:, shared].mean(axis=1).tolist()
    days = float((usable & after).sum() / shared.sum())
    trust = days / (days + 0.5)
    if kind not in _SCALED:
        return 1.0, trust * ((seen_after - expected_after) - (seen_before - expected_before))
    if min(seen_before, expected_before, seen_after, expected_after) <= 0:
        return 1.0, 0.0
    return float(np.clip(seen_after / expected_after / (seen_before / expected_before), 0.2, 5) ** trust), 0.0
