"""Shifts of a source's bias: false alarms on the real archives, how many planted ones are noticed, and what they cost.

python -m benchmarks.shifts DATA_FOLDER [alarms|noticed|TRIAL]...
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.ingest.simulated import SITES, simulate
from app.learn.forecasting import Forecaster
from app.learn.history import Declaration, History
from app.learn.outlook import Outlooks
from app.learn.quality.declared import shifted
from app.learn.quality.shifts import DAYS_READ, DAYS_WATCHED, changes
from app.learn.sampling import training_cases
from app.learn.training import observed_sample, train
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.service.files import read_files
from app.service.pool import use_one_thread
from app.weather.times import DAY, HOUR, YEAR
from benchmarks.archives import print_table

NAME, PLANTED_C, WEEKS = "temperature", 2.0, 3
THRICE = (40, 160, 280)  # days before the archive's end
TRIALS = {  # the archive, the source that shifts (None for all), and when
    "simulated": ("simulated", None, THRICE),
    "france": ("france", None, THRICE),
    "virginia": ("virginia", None, THRICE),
    "budva": ("budva", None, THRICE[:1]),
    "budva-ecmwf": ("budva", "ecmwf", THRICE[:1]),
}


def planted(history: History, start: int, amount: float, source: str | None = None) -> History:
    shift = Declaration("shift", source, start, None, NAME, amount)
    runs = [
        shifted(run, shift) if run.init_time >= start and source in (None, run.source) else run for run in history.runs
    ]
    return replace(history, runs=runs)


def view_at(history: History, now: int, days: int, declared=()) -> AsOfView:
    """Of the last days, and of nothing that came after `now`."""
    runs = [run for run in history.runs if now - days * DAY <= run.available_time <= now]
    readings = {
        name: each[(each.available_time <= now) & (each.valid_time >= now - days * DAY)]
        for name, each in history.observations.items()
    }
    return AsOfView(History(history.site, runs, readings, declared))


def reviewed(view: AsOfView, now: int, in_force: list[Declaration], ever: list[Declaration]) -> bool:
    found = list(changes(view, now, in_force, ever))
    for change in found:
        if change.withdrawn:
            in_force.remove(change.withdrawn)
        if change.declared:
            in_force.append(change.declared)
            ever.append(change.declared)
    return bool(found)


def alarms(folder: Path) -> dict[str, object]:
    false, years = [], 0.0
    for history in read_files([folder]).histories({}):
        view, in_force, ever = AsOfView(history), [], []
        first, last = (int(each) // DAY * DAY for each in view.arrivals[[0, -1]])
        # The view hides what came after each day, so it need only be made again for a new declaration.
        for now in range(first + DAY, last, DAY):
            if reviewed(view, now, in_force, ever):
                view = AsOfView(replace(history, declarations=list(in_force)))
        false += {(each.subject, each.variable, each.start) for each in ever}
        years += len({(run.source, run.init_time // DAY) for run in history.runs}) * DAY / YEAR
    counts = {f"Alarms, {name}": sum(each[1] == name for each in false) for name in (NAME, "dew_point")}
    return {"Archive": folder.name, "Source-years": f"{years:.0f}", **counts}


def noticed(folder: Path) -> dict[str, object]:
    delays = []
    for history in read_files([folder]).histories({}):
        first, last = (each(run.init_time for run in history.runs) // DAY * DAY for each in (min, max))
        for turn, start in enumerate(range(first + DAYS_READ * DAY, last - 16 * DAY, 60 * DAY)):
            days = range(start, start + DAYS_WATCHED * DAY + 1, DAY)
            view = view_at(planted(history, start, PLANTED_C * (-1) ** turn), days[-1], DAYS_READ + 18)
            delay = dict.fromkeys(view.sources, np.inf)
            for now in days[::-1]:
                shifts = (change.declared for change in changes(view, now, [], []))
                delay |= {each.subject: (now - start) / DAY for each in shifts if each.variable == NAME}
            delays += delay.values()
    shares = {f"Noticed in {days} days, %": f"{100 * np.mean(np.array(delays) <= days):.0f}" for days in (5, 14)}
    return {"Archive": folder.name, "Planted": len(delays), **shares}


def trained(history: History, now: int, declared=()):
    view = view_at(history, now, 730, declared)
    candidate = train(observed_sample(view, training_cases(view, [NAME], 0, now)[NAME], now), None)
    return candidate.model if candidate.verdict.outcome == "promoted" else None


def weekly_errors(history: History, start: int, model, *, watching: bool) -> np.ndarray:
    """The mean squared error up to 48 h ahead, of four issues a day, in each week from `start`."""
    whole, in_force, ever, squares = view_at(history, start + 30 * DAY, 60), [], [], []
    for day in range(7 * WEEKS):
        now = start + day * DAY
        changed = watching and reviewed(view_at(history, now, DAYS_READ + 2, in_force), now, in_force, ever)
        if changed or day % 7 == 3:
            model = trained(history, now, in_force) or model
        outlooks = Outlooks(view_at(history, now + DAY, 35, in_force), now + np.arange(1, 24, 6) * HOUR)
        forecast = Forecaster.of(outlooks.of(NAME)).predict(model)
        observed = truth(whole, NAME, forecast.valid_time[:, :48].ravel(), start + 30 * DAY)
        squares.append((forecast.value[:, :48].ravel() - observed) ** 2)
    return np.nanmean(np.reshape(squares, (WEEKS, -1)), axis=1)


def recovery(label: str, history: History, source: str | None, days: tuple[int, ...]) -> list[dict[str, object]]:
    last, errors = max(run.init_time for run in history.runs) // DAY * DAY, {}
    for turn, start in enumerate(last - each * DAY for each in days):
        model = trained(history, start - 4 * DAY)
        errors.setdefault(("none", ""), []).append(weekly_errors(history, start, model, watching=False))
        upgraded = planted(history, start, PLANTED_C * (-1) ** turn, source)
        for watching in (False, True):
            arm = source or "every source", "on" if watching else "off"
            errors.setdefault(arm, []).append(weekly_errors(upgraded, start, model, watching=watching))
    return [
        {"Site": label, "Shifted": source, "Noticing": watching}
        | {f"Week {week}": f"{each:.2f}" for week, each in enumerate(np.sqrt(np.mean(found, axis=0)), 1)}
        for (source, watching), found in errors.items()
    ]


if __name__ == "__main__":
    use_one_thread()
    data = Path(sys.argv[1])
    for part in sys.argv[2:] or ["alarms", "noticed", *TRIALS]:
        if measure := {"alarms": alarms, "noticed": noticed}.get(part):
            print_table(part, [measure(data / name) for name in ("budva", "france", "hannover", "virginia")])
        else:
            name, source, days = TRIALS[part]
            batch = simulate(SITES[:1], 0, 500 * DAY) if name == "simulated" else read_files([data / name])
            print_table("RMSE of temperature", recovery(name, next(iter(batch.histories({}))), source, days))
