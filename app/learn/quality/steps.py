"""A source's bias at a site, day by day, and how well a step on one of those days fits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from app.learn.truth import truth
from app.learn.view import AsOfView
from app.weather.arrays import Floats, known_mean
from app.weather.times import DAY, HOUR

DAYS_READ = 45
WATCHED = ("temperature", "dew_point")
_FEWEST_DAYS_BEFORE, _FEWEST_DAYS_AFTER = 14, 3
_SHARED_HOURS = 120
_PERSISTENCE = 2  # days of weather that make one piece of evidence
_LEAST_VARIANCE = 0.01


@dataclass(frozen=True)
class Step:
    """Odds are given as their logarithms."""

    size: float  # by the error and the jump together
    standard_errors: float
    size_by_error: float
    standard_errors_by_error: float
    jump: float  # NaN where the runs do not overlap
    odds_on_source: float  # against a step in the sensor, on this day or any other; above zero only by the jump
    since: Floats  # each later day's error, less the mean before
    variance: float  # of a day's error, allowing for its persistence

    def odds_on_end(self, amount: float) -> float:
        """Below zero if `amount` lessens the error of the last day, of the last two together, and so on."""
        harm = (self.since - amount) ** 2 - self.since**2
        return float(np.cumsum(harm[::-1]).max() / (2 * self.variance))


@dataclass(frozen=True)
class Record:
    """One source and variable, on each of the last DAYS_READ midnights."""

    init_time: Floats  # of the newest run
    error: Floats  # of the 24 hours up to then, where the leads are shortest and the noise is least
    jump: Floats  # from the runs of a day before, over the hours that they share

    def day_of(self, start: int) -> int:
        return int(np.count_nonzero(~(self.init_time >= start)))

    def step(self, day: int, first: int = 0) -> Step | None:
        """The error of `day` itself may be of old runs or new, so it counts for neither side."""
        before, after = _known(self.error[first:day]), _known(self.error[day + 1 :])
        if len(before) < _FEWEST_DAYS_BEFORE or len(after) < _FEWEST_DAYS_AFTER:
            return None
        scatter = (_squares(before) + _squares(after)) / (len(before) + len(after) - 2) + _LEAST_VARIANCE
        by_error = float(after.mean() - before.mean())
        sizes, variances = [by_error], [_PERSISTENCE * scatter * (1 / len(before) + 1 / len(after))]
        odds, usual = -self._misdating(day, first) / (2 * scatter), _known(np.delete(self.jump, day))
        jump = float(self.jump[day] - usual.mean()) if len(usual) >= _FEWEST_DAYS_BEFORE else np.nan
        if not np.isnan(jump):
            sizes.append(jump)
            variances.append(float(usual.var()) + _LEAST_VARIANCE)
            odds += (jump**2 - (jump - by_error) ** 2) / (2 * variances[1])
        weights = 1 / np.array(variances)
        size = float(np.average(sizes, weights=weights))
        return Step(
            size=size,
            standard_errors=abs(size) * float(weights.sum()) ** 0.5,
            size_by_error=by_error,
            standard_errors_by_error=abs(by_error) * float(weights[0]) ** 0.5,
            jump=jump,
            odds_on_source=odds,
            since=after - before.mean(),
            variance=_PERSISTENCE * scatter,
        )

    def _misdating(self, day: int, first: int) -> float:
        """How much more of the error's sum of squares a step on the best of all days would explain."""
        error = _known(self.error[first:])
        count = np.arange(1, len(error))
        explained = np.cumsum(error - error.mean())[:-1] ** 2 * len(error) / (count * count[::-1])
        split = len(_known(self.error[first:day])) - 1
        return float(explained.max() - explained[split : split + 2].max())


Records: TypeAlias = dict[tuple[str, str], Record]  # by source and variable


def pooled(records: Sequence[Record]) -> Record:
    """Their mean. Weather that they share stays in its scatter, so that neighbours do not count twice."""
    both = np.array([(each.error, each.jump) for each in records])
    return Record(records[0].init_time, *known_mean(both - known_mean(both, axis=2)[..., None], axis=0))


def records_of(view: AsOfView, now: int) -> Records:
    days = (now // DAY - np.arange(DAYS_READ)[::-1]) * DAY
    hours, result = days[:, None] + np.arange(-23, 1) * HOUR, {}
    for name in (each for each in WATCHED if each in view.columns and each in view.observed_variables):
        observed = truth(view, name, hours.ravel(), now).reshape(hours.shape)
        today, yesterday = (
            view.modelled([name], at, days // HOUR - 23, _SHARED_HOURS)[:, 0] for at in (days, days - DAY)
        )
        error = known_mean(today[..., :24] - observed, axis=2)
        change = np.where(today == yesterday, np.nan, today - yesterday)  # they are equal where no new run reaches
        # Far ahead, runs differ more by chance.
        weights = np.where(np.isnan(change), np.nan, 1 / (known_mean(change**2, axis=1)[:, None] + 0.05))
        jump = known_mean(change * weights, axis=2) / known_mean(weights, axis=2)
        for source, *record in zip(view.sources, view.newest_init(days), error, jump, strict=True):
            result[source, name] = Record(*record)
    return result


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _squares(values: Floats) -> float:
    return float(values.var()) * len(values)
