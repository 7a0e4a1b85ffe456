"""Noticing that a source's bias has shifted, as after an upgrade of its weather model.

The weather alone can hold a source's error two degrees off for a week. So a shift must show twice: as a step in the
error against the observations, and as a jump on that same day from one run to the next, over the hours that they share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.learn.history import Declaration, History
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.weather.arrays import Floats, Ints, known_mean
from app.weather.times import DAY, HOUR

DAYS_READ = 45
DAYS_WATCHED = 14  # a shift is looked for this far back, and once found is measured again for as long
_SURE = {"temperature": 4.0, "dew_point": 6.0}  # standard errors; the weather moves a dew point's bias more
_FEWEST_DAYS_BEFORE, _FEWEST_DAYS_AFTER = 14, 2
_LEAST_C, _MOST_C = 1.25, 4.5  # by each kind of evidence; more is a fault of the feed, which passes
_SURE_BY_ERROR_ALONE = 2.5  # standard errors; a run that revises the weather makes a jump too
_REVISED_BY_C, _FADED_C = 0.25, 0.75
_SHARED_HOURS = 120
_PERSISTENCE = 2  # days of weather that make one piece of evidence


@dataclass(frozen=True)
class Change:
    withdrawn: Declaration | None
    declared: Declaration | None


@dataclass(frozen=True)
class _Step:
    size: float
    size_by_error: float
    standard_errors: float
    is_borne_out: bool  # by both kinds of evidence


@dataclass(frozen=True)
class _Record:
    """One source and variable, day by day."""

    init_time: Floats
    error: Floats
    jump: Floats

    def step(self, day: int, first: int = 0) -> _Step | None:
        before, after = _known(self.error[first:day]), _known(self.error[day:])
        if len(before) < _FEWEST_DAYS_BEFORE or len(after) < _FEWEST_DAYS_AFTER:
            return None
        scatter = (before.var() * len(before) + after.var() * len(after)) / (len(before) + len(after) - 2)
        sizes = [after.mean() - before.mean()]
        variances = [_PERSISTENCE * (scatter + 0.01) * (1 / len(before) + 1 / len(after))]
        usual = _known(np.delete(self.jump, day))
        if len(usual) >= _FEWEST_DAYS_BEFORE and not np.isnan(self.jump[day]):  # runs need not overlap
            sizes.append(self.jump[day] - usual.mean())
            variances.append(usual.var() + 0.01)
        weights = 1 / np.array(variances)
        size = float(np.average(sizes, weights=weights))
        is_borne_out = all(_LEAST_C < each * np.sign(size) < _MOST_C for each in sizes)
        is_borne_out &= bool(abs(sizes[0]) > _SURE_BY_ERROR_ALONE * variances[0] ** 0.5)
        return _Step(size, float(sizes[0]), abs(size) * float(weights.sum()) ** 0.5, is_borne_out)

    def day_of(self, start: int) -> int:
        return int(np.count_nonzero(~(self.init_time >= start)))


def as_delivered(history: History) -> History:
    """With every source's runs as they came, for whatever looks back at a time before a shift was known."""
    return replace(history, declarations=[each for each in history.declarations if each.kind != "shift"])


def changes(view: AsOfView, now: int, in_force: Sequence[Declaration], ever: Sequence[Declaration]) -> Iterator[Change]:
    """`view` allows for the shifts `in_force` already. One of `ever` that was withdrawn is not declared again."""
    days = (now // DAY - np.arange(DAYS_READ)[::-1]) * DAY
    for name, sure in _SURE.items():
        if name not in view.columns or name not in view.observed_variables:
            continue
        for source, record in zip(view.sources, _records(view, name, days, now), strict=True):
            own = [each for each in ever if (each.kind, each.subject, each.variable) == ("shift", source, name)]
            last = max(own, key=lambda each: (each.start, each in in_force), default=None)
            first = record.day_of(last.start) if last else 0
            if last and first >= DAYS_READ - DAYS_WATCHED:
                if last in in_force:
                    yield from _measured_again(last, record.step(first))
                continue
            found = [
                (step.standard_errors, day, step.size)
                for day in range(DAYS_READ - DAYS_WATCHED, DAYS_READ)
                if record.init_time[day] > record.init_time[day - 1]
                and (step := record.step(day, first))
                and step.is_borne_out
            ]
            if found and max(found)[0] > sure:
                _, day, size = max(found)
                yield Change(None, Declaration("shift", source, int(record.init_time[day]), None, name, round(size, 2)))


def _measured_again(shift: Declaration, remaining: _Step | None) -> Iterator[Change]:
    if remaining and shift.amount:
        amount = round(shift.amount + remaining.size, 2)
        by_error = shift.amount + remaining.size_by_error  # the jump is one day's, and can never fade
        if not all(_FADED_C <= each * np.sign(shift.amount) < _MOST_C for each in (amount, by_error)):
            yield Change(shift, None)
        elif abs(remaining.size) > _REVISED_BY_C:
            yield Change(shift, replace(shift, amount=amount))


def _records(view: AsOfView, name: str, days: Ints, now: int) -> list[_Record]:
    """The error is that of the 24 hours up to each of the days, where the leads are shortest and the noise is least."""
    hours = days[:, None] + np.arange(-23, 1) * HOUR
    observed = truth(view, name, hours.ravel(), now).reshape(hours.shape)
    today, yesterday = (view.modelled([name], at, days // HOUR - 23, _SHARED_HOURS)[:, 0] for at in (days, days - DAY))
    error = known_mean(today[..., :24] - observed, axis=2)
    change = np.where(today == yesterday, np.nan, today - yesterday)  # they are equal where no new run reaches
    # Far ahead, runs differ more by chance.
    weights = np.where(np.isnan(change), np.nan, 1 / (known_mean(change**2, axis=1)[:, None] + 0.05))
    jump = known_mean(change * weights, axis=2) / known_mean(weights, axis=2)
    return [_Record(*each) for each in zip(view.newest_init(days), error, jump, strict=True)]


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
