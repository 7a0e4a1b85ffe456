"""What noticing shifts gains and costs: the error in the weeks after an upgrade, a sensor's jump or a false alarm.

python -m benchmarks.shift_costs DATA_FOLDER [alarms|TRIAL]...

Every date lies in the later half of its archive.
"""

import sys
from collections.abc import Mapping
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import numpy as np

from app.learn.forecasting import Forecaster
from app.learn.history import History
from app.learn.outlook import Outlooks
from app.learn.sampling import training_cases
from app.learn.training import observed_sample, train
from app.learn.truth import truth
from app.service.pool import use_one_thread
from app.weather.arrays import known_mean
from app.weather.times import DAY, HOUR, iso
from benchmarks.archives import print_table
from benchmarks.shifts import (
    ARCHIVES,
    NAME,
    PLANTED_C,
    InForce,
    days_of,
    histories,
    jumped,
    planted,
    recorder,
    spells,
    view_at,
    watched,
)

WEEKS = 4
Errors = dict[str, np.ndarray]  # the mean squared error in each week, by arm


def mended(history: History, start: int, amount: float) -> History:
    return jumped(history, start, amount, start + 14 * DAY)


TRIALS = {  # the archive, what happens, whether to all of its sites, and on how many dates; the sites take turns
    "france": ("france", planted, True, 7),
    "france-sensor": ("france", mended, False, 7),
    "virginia": ("virginia", planted, True, 4),
    "budva-icon": ("budva", partial(planted, source="icon"), True, 1),
}


def weeks_from(start: int) -> range:
    return range(start, start + 7 * WEEKS * DAY, DAY)


def weekly_errors(history: History, true: History, name: str, days: range, arms: Mapping[str, InForce]) -> Errors:
    """Up to 48 h ahead, of four issues a day. Training is weekly, and at each change of what is in force."""
    end = days[-1] + 9 * DAY
    whole = view_at(true, end, len(days) + 39)

    @cache
    def trained(now: int, declared: tuple):
        view = view_at(history, now, 730, declared)
        candidate = train(observed_sample(view, training_cases(view, [name], 0, now)[name], now), None)
        return candidate.model if candidate.verdict.outcome == "promoted" else None

    def squares(by_day: InForce):
        model, before = trained(days[0] - 4 * DAY, ()), ()
        for day, now in enumerate(days):
            declared = tuple(by_day.get(now, ()))
            if declared != before or day % 7 == 3:
                model, before = trained(now, declared) or model, declared
            outlooks = Outlooks(view_at(history, now + DAY, 35, declared), now + np.arange(1, 24, 6) * HOUR)
            forecast = Forecaster.of(outlooks.of(name)).predict(model)
            yield (forecast.value[:, :48].ravel() - truth(whole, name, forecast.valid_time[:, :48].ravel(), end)) ** 2

    return {arm: known_mean(np.reshape(list(squares(by_day)), (WEEKS, -1)), axis=1) for arm, by_day in arms.items()}


def arms_of(history: History, others: list[History], days: range) -> dict[str, InForce]:
    own, witnesses = recorder(history, days), [recorder(each, days) for each in others]
    arms = {"off": {}, "alone": watched(own, [], days)}
    return arms | {"together": watched(own, witnesses, days)} if others else arms


def print_errors(title: str, trials: list[Errors]) -> None:
    pooled = {arm: np.sqrt(known_mean(np.array([each[arm] for each in trials]), axis=0)) for arm in trials[0]}
    rows = [{"": arm} | {f"Week {n}": f"{each:.2f}" for n, each in enumerate(rmse, 1)} for arm, rmse in pooled.items()]
    print_table(f"RMSE: {title}", rows)


def after_planting(data: Path, label: str) -> None:
    """The forecasts are scored against the readings as they really were."""
    name, plant, at_all_sites, dates = TRIALS[label]
    archive, trials = histories(data, name), []
    starts = days_of(archive)[-40::-40][:dates]
    for start, history, amount in zip(starts, cycle(archive), cycle([PLANTED_C, -PLANTED_C])):
        days, changed = weeks_from(start), plant(history, start, amount)
        others = [plant(each, start, amount) if at_all_sites else each for each in archive if each is not history]
        untouched = weekly_errors(history, history, NAME, days, {"untouched": {}}) if at_all_sites else {}
        trials.append(untouched | weekly_errors(changed, history, NAME, days, arms_of(changed, others, days)))
    print_errors(label, trials)


def after_alarms(data: Path) -> None:
    """From the day of each alarm that an untouched site raises, when it is judged alone."""
    for history in (each for archive in ARCHIVES for each in histories(data, archive)):
        days = days_of([history])
        days = days[len(days) // 2 :]
        by_day = watched(recorder(history, days), [], days)
        for alarm, (first, *later) in spells(by_day).items():
            title = f"{history.site.id}, {alarm.subject}'s {alarm.variable}, {iso(first)}, for {1 + len(later)} days"
            errors = weekly_errors(history, history, alarm.variable, weeks_from(first), {"off": {}, "alone": by_day})
            print_errors(title, [errors])


if __name__ == "__main__":
    use_one_thread()
    for part in sys.argv[2:] or ["alarms", *TRIALS]:
        after_alarms(Path(sys.argv[1])) if part == "alarms" else after_planting(Path(sys.argv[1]), part)
