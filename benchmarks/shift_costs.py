"""What noticing shifts gains and costs: the error in the weeks after an upgrade, a sensor's jump or a false alarm.

python -m benchmarks.shift_costs DATA_FOLDER [alarms|TRIAL]...
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from app.learn.forecasting import Forecaster
from app.learn.history import History
from app.learn.outlook import Outlooks
from app.learn.quality.shifts import DAYS_READ
from app.learn.sampling import training_cases
from app.learn.training import observed_sample, train
from app.learn.truth import truth
from app.service.pool import use_one_thread
from app.weather.times import DAY, HOUR, iso
from benchmarks.archives import print_table
from benchmarks.shifts import ARCHIVES, NAME, PLANTED_C, alarms_at, histories, jumped, planted, reviewed, view_at


def mended(history: History, start: int, amount: float) -> History:
    return jumped(history, start, amount, start + 14 * DAY)


THRICE = (40, 160, 280)  # days before the archive's end
TRIALS = {  # the archive, what happens to its first site, when, and for how many weeks it is followed
    "france": ("france", planted, THRICE, 3),
    "budva-icon": ("budva", partial(planted, source="icon"), THRICE[:1], 3),
    "france-sensor": ("france", mended, THRICE, 5),
}


def trained(history: History, now: int, declared=()):
    view = view_at(history, now, 730, declared)
    candidate = train(observed_sample(view, training_cases(view, [NAME], 0, now)[NAME], now), None)
    return candidate.model if candidate.verdict.outcome == "promoted" else None


def weekly_errors(history: History, start: int, weeks: int, model, *, watching: bool) -> np.ndarray:
    """The mean squared error up to 48 h ahead, of four issues a day, in each week from `start`."""
    end, in_force, ever, squares = start + (7 * weeks + 9) * DAY, [], [], []
    whole = view_at(history, end, 7 * weeks + 39)
    for day in range(7 * weeks):
        now = start + day * DAY
        changed = watching and reviewed(view_at(history, now, DAYS_READ + 2, in_force), now, in_force, ever)
        if changed or day % 7 == 3:
            model = trained(history, now, in_force) or model
        outlooks = Outlooks(view_at(history, now + DAY, 35, in_force), now + np.arange(1, 24, 6) * HOUR)
        forecast = Forecaster.of(outlooks.of(NAME)).predict(model)
        observed = truth(whole, NAME, forecast.valid_time[:, :48].ravel(), end)
        squares.append((forecast.value[:, :48].ravel() - observed) ** 2)
    return np.nanmean(np.reshape(squares, (weeks, -1)), axis=1)


def off_and_on(history: History, start: int, weeks: int, model) -> dict[str, np.ndarray]:
    return {
        f"noticing {arm}": weekly_errors(history, start, weeks, model, watching=arm == "on") for arm in ("off", "on")
    }


def print_errors(title: str, trials: list[dict[str, np.ndarray]]) -> None:
    pooled = {arm: np.sqrt(np.mean([each[arm] for each in trials], axis=0)) for arm in trials[0]}
    rows = [{"": arm} | {f"Week {n}": f"{each:.2f}" for n, each in enumerate(rmse, 1)} for arm, rmse in pooled.items()]
    print_table(f"RMSE of temperature: {title}", rows)


def after_planting(data: Path, label: str) -> None:
    archive, plant, days, weeks = TRIALS[label]
    history, trials = histories(data, archive)[0], []
    last = max(run.init_time for run in history.runs) // DAY * DAY
    for turn, start in enumerate(last - each * DAY for each in days):
        model, changed = trained(history, start - 4 * DAY), plant(history, start, PLANTED_C * (-1) ** turn)
        untouched = weekly_errors(history, start, weeks, model, watching=False)
        trials.append({"untouched": untouched} | off_and_on(changed, start, weeks, model))
    print_errors(label, trials)


def after_alarms(data: Path, weeks: int = 4) -> None:
    """From the day of each alarm that the untouched archives raise."""
    trials = []
    for history in (each for archive in ARCHIVES for each in histories(data, archive)):
        last = max(run.init_time for run in history.runs)
        for alarm, day in alarms_at(history)[0].items():
            if alarm.variable == NAME and day + 7 * weeks * DAY < last:
                trials.append(off_and_on(history, day, weeks, trained(history, day - 4 * DAY)))
                print_errors(f"{history.site.id}, {alarm.subject}, {iso(day)}", trials[-1:])
    print_errors(f"all {len(trials)} alarms", trials)


if __name__ == "__main__":
    use_one_thread()
    for part in sys.argv[2:] or ["alarms", *TRIALS]:
        after_alarms(Path(sys.argv[1])) if part == "alarms" else after_planting(Path(sys.argv[1]), part)
