"""The observation-only heat model, trained on the years before each test year and issued at each of its midnights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from app.errors import InvalidInput
from app.learn.heat.record import maxima, observed_times, past_cases
from app.learn.heat.situations import situations
from app.learn.heat.training import FEWEST_DAYS, train, usable_days
from app.learn.history import History
from app.learn.hourly_readings import NEVER
from app.present.units import Unit
from app.service.context import Progress, unobserved
from app.service.heat import possible_threshold
from app.verify.heat import EventScores, event_scores
from app.weather.arrays import Floats
from app.weather.times import local_day_starts

TEST_YEARS = 3


@dataclass(frozen=True)
class TestedYear:
    year: int
    method: str
    validation: dict[str, float]
    happened: Floats  # [issue, day ahead]: 1, 0, or NaN if it was not observed
    probabilities: dict[str, Floats]  # the same, by forecaster


def backtest_heat(
    histories: Collection[History], threshold: float, progress: Progress = unobserved
) -> dict[str, list[TestedYear]]:
    """By site, those of its last years that have enough days before them."""
    possible_threshold(threshold, Unit("degC"))
    years = [_years(history)[-TEST_YEARS:] for history in histories]
    tasks = ((history, year) for history, own in zip(histories, years, strict=True) for year in own)
    total = sum(map(len, years))
    by_site: dict[str, list[TestedYear]] = {}
    for done, (history, year) in enumerate(tasks):
        progress("Testing years", done, total)
        if tested := _tested(History(history.site, [], history.observations), year, threshold):
            by_site.setdefault(history.site.id, []).append(tested)
    if not by_site:
        raise InvalidInput(
            f"No site has {FEWEST_DAYS} days of observed maxima before a calendar year to test on. "
            "Use an archive with temperature_max or hourly temperature over two years or more."
        )
    progress("Testing years", total, total)
    return by_site


def scores_of(years: Sequence[TestedYear], day: int) -> dict[str, EventScores]:
    """Each forecaster on the same days, at so many days ahead."""
    happened = np.concatenate([each.happened[:, day - 1] for each in years])
    known = ~np.isnan(happened)
    return {
        name: event_scores(
            np.concatenate([each.probabilities[name][:, day - 1] for each in years])[known], happened[known] == 1
        )
        for name in years[0].probabilities
    }


def _years(history: History) -> list[int]:
    zone = ZoneInfo(history.site.timezone)
    return sorted({datetime.fromtimestamp(moment, zone).year for moment in observed_times(history).tolist()})


def _tested(history: History, year: int, threshold: float) -> TestedYear | None:
    timezone = history.site.timezone
    start, end = (int(datetime(each, 1, 1, tzinfo=ZoneInfo(timezone)).timestamp()) for each in (year, year + 1))
    past, followed = past_cases(history, start)
    found = situations(history, local_day_starts(timezone, start, end - 1)[:-1])
    if usable_days(followed) < FEWEST_DAYS or not len(found):
        return None
    model = train(past, followed)
    _, probability = model.predict(model.scaling.inputs(found), threshold)
    observed = maxima(history, np.take_along_axis(found.valid_time, found.leads_served, axis=1), NEVER - 1)
    probabilities = {
        "sitecast": np.take_along_axis(probability, found.leads_served, axis=1),
        "persistence": np.ones_like(observed) * (found.last_maximum[:, None] >= threshold),
        "never": np.zeros_like(observed),
    }
    happened = np.where(np.isnan(observed), np.nan, observed >= threshold)
    return TestedYear(year, model.method, model.validation, happened, probabilities)
