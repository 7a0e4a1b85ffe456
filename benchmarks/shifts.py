"""Noticing shifts on the real archives: the alarms as they are, and with a source or the sensor made to jump.

python -m benchmarks.shifts DATA_FOLDER [earlier|later]

The thresholds were chosen on the earlier half of each archive, so the later half is the default.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from app.learn.history import Declaration, History
from app.learn.quality.declared import shifted
from app.learn.quality.shifts import DAYS_WATCHED, MOST_WITNESSES, changes
from app.learn.quality.steps import DAYS_READ, Records, records_of
from app.learn.view import AsOfView
from app.service.files import read_files
from app.service.pool import use_one_thread
from app.weather.times import DAY, YEAR
from benchmarks.archives import print_table

NAME, PLANTED_C = "temperature", 2.0
ARCHIVES = ("budva", "france", "hannover", "virginia")
Recorder = Callable[[int], Records]
InForce = dict[int, list[Declaration]]  # on each day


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


def recorder(history: History, days: range) -> Recorder:
    """For any of the days. The view itself hides what came after each."""
    return cache(partial(records_of, view_at(history, days[-1], (days[-1] - days[0]) // DAY + DAYS_READ + 2)))


def watched(own: Recorder, others: Sequence[Recorder], days: Iterable[int]) -> InForce:
    in_force, ever, result = [], [], {}
    for now in days:

        def witnesses(_: str, now: int = now) -> list[Records]:
            return [other(now) for other in others[:MOST_WITNESSES]]

        for change in list(changes(own(now), witnesses, in_force, ever)):
            in_force = [each for each in (*in_force, change.declared) if each and each != change.withdrawn]
            ever.append(change.declared or replace(change.withdrawn, end=now))
        result[now] = in_force
    return result


def spells(by_day: InForce) -> dict[Declaration, list[int]]:
    """The days on which each shift was in force, whatever its amount."""
    result = {}
    for now, in_force in by_day.items():
        for each in in_force:
            result.setdefault(replace(each, amount=None), []).append(now)
    return result


def days_of(archive: Sequence[History]) -> range:
    first, last = (each(run.init_time for history in archive for run in history.runs) for each in (min, max))
    return range(first // DAY * DAY + DAY, last // DAY * DAY, DAY)


def measured(archive: list[History], days: range) -> dict[str, dict[str, object]]:
    """With each site judged alone and, if there are several, with the others as its witnesses."""
    fleets = {"alone": False, "together": True} if len(archive) > 1 else {"alone": False}
    untouched = [recorder(history, days) for history in archive]

    def at_each_site(own: list[Recorder], others: list[Recorder], days: range) -> dict[str, list[dict]]:
        return {
            fleet: [spells(watched(each, (others[:n] + others[n + 1 :]) * is_one, days)) for n, each in enumerate(own)]
            for fleet, is_one in fleets.items()
        }

    cases, upgrades, sensors = 0, {fleet: [] for fleet in fleets}, dict.fromkeys(fleets, 0)
    for turn, start in enumerate(days[DAYS_READ:-DAYS_READ:30]):
        amount, month = PLANTED_C * (-1) ** turn, range(start, start + 31 * DAY, DAY)
        fortnight = month[: DAYS_WATCHED + 1]
        upgraded = [recorder(planted(history, start, amount), month) for history in archive]
        faulty = [recorder(jumped(history, start, amount), fortnight) for history in archive]
        cases += sum(name == NAME for each in upgraded for _, name in each(start))
        for fleet, found in at_each_site(upgraded, upgraded, month).items():
            upgrades[fleet] += [(np.array(each) - start) / DAY for each in _first_of_each_source(found)]
        for fleet, found in at_each_site(faulty, untouched, fortnight).items():
            sensors[fleet] += len(_first_of_each_source(found))

    delivered = {(each.site.id, run.source, run.init_time // DAY * DAY) for each in archive for run in each.runs}
    source_days = sum(day in days for *_, day in delivered)
    rows = {}
    for fleet, found in at_each_site(untouched, untouched, days).items():
        alarms = [shift.variable for at_site in found for shift in at_site]
        noticed = [each for each in upgrades[fleet] if each[0] <= DAYS_WATCHED]
        rows[fleet] = {
            "Source-years": f"{source_days * DAY / YEAR:.1f}",
            "Alarms: temperature, dew point": f"{alarms.count(NAME)}, {alarms.count('dew_point')}",
            "Cases": cases,
            "Noticed in 7 days, %": f"{100 * sum(each[0] <= 7 for each in noticed) / cases:.0f}",
            "In 14 days, %": f"{100 * len(noticed) / cases:.0f}",
            "In force on day 30, %": f"{100 * sum(each[-1] == 30 for each in noticed) / cases:.0f}",
            "Sensor taken for a shift, %": f"{100 * sensors[fleet] / cases:.0f}",
        }
    return rows


def _first_of_each_source(found: list[dict[Declaration, list[int]]]) -> list[list[int]]:
    """The days in force of each source's first shift in temperature, at all sites."""
    return [
        days
        for at_site in found
        for days in {
            shift.subject: days for shift, days in reversed(at_site.items()) if shift.variable == NAME
        }.values()
    ]


if __name__ == "__main__":
    use_one_thread()
    half, table = (*sys.argv, "later")[2], []
    for name in ARCHIVES:
        archive = histories(Path(sys.argv[1]), name)
        days = days_of(archive)
        days = {"earlier": days[: len(days) // 2], "later": days[len(days) // 2 :]}[half]
        table += [{"Archive": f"{name}, {fleet}"} | row for fleet, row in measured(archive, days).items()]
    print_table(f"Shifts in the {half} half", table)
