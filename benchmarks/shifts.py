"""Noticing shifts on the real archives: the alarms as they are, and with a source or the sensor made to jump.

python -m benchmarks.shifts DATA_FOLDER
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.learn.history import Declaration, History
from app.learn.quality.declared import shifted
from app.learn.quality.shifts import DAYS_READ, DAYS_WATCHED, changes
from app.learn.view import AsOfView
from app.service.files import read_files
from app.service.pool import use_one_thread
from app.weather.times import DAY, YEAR
from benchmarks.archives import print_table

NAME, PLANTED_C = "temperature", 2.0
ARCHIVES = ("budva", "france", "hannover", "virginia")


def histories(data: Path, archive: str) -> list[History]:
    return list(read_files([data / archive]).histories({}))


def planted(history: History, start: int, amount: float, source: str | None = None) -> History:
    shift = Declaration("shift", source, start, None, NAME, amount)
    runs = [
        shifted(run, shift) if run.init_time >= start and source in (None, run.source) else run for run in history.runs
    ]
    return replace(history, runs=runs)


def jumped(history: History, start: int, amount: float, end: float = np.inf) -> History:
    """With a sensor that reads `amount` too high from `start` until `end`."""
    readings = history.observations[NAME]
    off = np.float32(amount) * ((readings.valid_time >= start) & (readings.valid_time < end))
    return replace(history, observations={**history.observations, NAME: replace(readings, value=readings.value + off)})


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


def alarms_at(history: History) -> tuple[dict[Declaration, int], list[Declaration]]:
    """Each alarm with the day on which it was raised, and the declarations that were left in force."""
    view, in_force, ever, raised = AsOfView(history), [], [], {}
    first, last = (int(each) // DAY * DAY for each in view.arrivals[[0, -1]])
    # The view hides what came after each day, so it need only be made again for a new declaration.
    for now in range(first + DAY, last, DAY):
        if reviewed(view, now, in_force, ever):
            view = AsOfView(replace(history, declarations=list(in_force)))
            raised = {replace(each, amount=None): now for each in ever} | raised
    return raised, in_force


def alarms(archive: list[History]) -> dict[str, object]:
    found = [alarms_at(history) for history in archive]
    days = sum(len({(run.source, run.init_time // DAY) for run in history.runs}) for history in archive)
    variables = [each.variable for raised, _ in found for each in raised]
    return {
        "Source-years": f"{days * DAY / YEAR:.0f}",
        **{f"Alarms, {name}": variables.count(name) for name in (NAME, "dew_point")},
        "Never withdrawn": sum(len(left) for _, left in found),
    }


def delays(archive: list[History], plant) -> Iterator[float]:
    """For each source and one date in 60, the days until it is said to have shifted."""
    for history in archive:
        first, last = (each(run.init_time for run in history.runs) // DAY * DAY for each in (min, max))
        for turn, start in enumerate(range(first + DAYS_READ * DAY, last - 16 * DAY, 60 * DAY)):
            days = range(start, start + DAYS_WATCHED * DAY + 1, DAY)
            view = view_at(plant(history, start, PLANTED_C * (-1) ** turn), days[-1], DAYS_READ + 18)
            delay = dict.fromkeys(view.sources, np.inf)
            for now in days[::-1]:
                shifts = (change.declared for change in changes(view, now, [], []))
                delay |= {each.subject: (now - start) / DAY for each in shifts if each.variable == NAME}
            yield from delay.values()


def noticed(archive: list[History]) -> dict[str, object]:
    of_sources, of_sensors = (np.array(list(delays(archive, plant))) for plant in (planted, jumped))
    return {
        "Planted": len(of_sources),
        **{f"Noticed in {days} days, %": f"{100 * np.mean(of_sources <= days):.0f}" for days in (5, DAYS_WATCHED)},
        "Sensor taken for it, %": f"{100 * np.mean(of_sensors <= DAYS_WATCHED):.0f}",
    }


if __name__ == "__main__":
    use_one_thread()
    archives = {name: histories(Path(sys.argv[1]), name) for name in ARCHIVES}
    for measure in (alarms, noticed):
        print_table(measure.__name__, [{"Archive": name} | measure(each) for name, each in archives.items()])
