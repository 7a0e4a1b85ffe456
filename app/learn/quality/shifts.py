"""Noticing that a source's bias has shifted, as after an upgrade of its weather model.

The weather can hold a source's error two degrees off for a week, and a sensor for longer. Only an upgrade also makes
the runs jump on that same day, at every site that uses the source, and leaves the site's other sources as they were.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.learn.history import Declaration, History
from app.learn.outlook import PAST_DAYS
from app.learn.quality.steps import DAYS_READ, Record, Records, Step, pooled

DAYS_WATCHED = 14  # a shift is looked for this far back, and its amount is measured again for as long
MOST_WITNESSES = 6
_SURE = {"temperature": 4.0, "dew_point": 6.0}  # standard errors; the weather moves a dew point's bias more
_SURE_BY_ERROR_ALONE = 2.0  # standard errors; a run that revises the weather makes a jump too
_LEAST_C, _MOST_C = 1.25, 4.5  # more is a fault of the feed, which passes
_LEAST_JUMP_C, _REVISED_BY_C = 1.0, 0.25
_BEYOND_DOUBT = 6.0  # odds at which a site's own record decides, whatever the other sites show
_DAYS_FOR_TRUST = 5  # for each so many that a step has lasted, it takes one more of the odds to end it


@dataclass(frozen=True)
class Change:
    """With both, an amount is revised. A shift that is only withdrawn has lapsed, and may come back."""

    withdrawn: Declaration | None
    declared: Declaration | None


def as_delivered(history: History) -> History:
    """With every source's runs as they came, for whatever looks back at a time before a shift was known."""
    return replace(history, declarations=[each for each in history.declarations if each.kind != "shift"])


def changes(
    records: Records,
    witnesses: Callable[[str], Sequence[Records]],
    in_force: Sequence[Declaration],
    ever: Sequence[Declaration],
) -> Iterator[Change]:
    """All records are of runs as delivered. `ever` is oldest first, and in it a shift that lapsed has an `end`.

    `witnesses` gives the records of other sites that use a source. It is called only where there is a step to judge.
    """
    for source, name in records:
        case = _Case(source, name, records, witnesses)
        own = [each for each in ever if (each.kind, each.subject, each.variable) == ("shift", source, name)]
        # What came before an earlier shift is of another level.
        days = [0, *sorted({case.record.day_of(each.start) for each in own})]
        is_open = own and (own[-1] in in_force or own[-1].end)  # what an operator has withdrawn stays so
        if is_open and (change := case.reviewed(own[-1], days[-1], days[-2])):
            yield change
        elif shift := case.new_shift(days[-1]):
            yield Change(None, shift)


@dataclass(frozen=True)
class _Case:
    source: str
    name: str
    records: Records
    witnesses: Callable[[str], Sequence[Records]]

    @property
    def record(self) -> Record:
        return self.records[self.source, self.name]

    def new_shift(self, first: int) -> Declaration | None:
        init_time = self.record.init_time
        steps = {
            day: step
            for day in range(DAYS_READ - DAYS_WATCHED, DAYS_READ)
            if init_time[day] > init_time[day - 1] and (step := self.record.step(day, first))
        }
        upgrades = [(odds, day) for day, step in steps.items() if (odds := self._odds_on_upgrade(step, day, first)) > 0]
        if not upgrades:
            return None
        _, day = max(upgrades)
        return Declaration("shift", self.source, int(init_time[day]), None, self.name, round(steps[day].size, 2))

    def reviewed(self, shift: Declaration, day: int, first: int) -> Change | None:
        """A shift must go on earning its place for as long as forecasts read any run that it has adjusted."""
        step = self.record.step(day, first) if day >= DAYS_READ - PAST_DAYS else None
        if not (step and shift.amount):
            return None
        measured = replace(shift, end=None, amount=round(step.size, 2))
        if shift.end:
            return Change(None, measured) if _has_lasted(step, like=shift.amount) else None
        if step.odds_on_end(shift.amount) > len(step.since) / _DAYS_FOR_TRUST:
            in_fleet = self._in_fleet(day, first)
            if not in_fleet or in_fleet.odds_on_end(shift.amount) > 0:
                return Change(shift, None)
        if abs(step.size_by_error) > _MOST_C:
            return Change(shift, None)
        if day >= DAYS_READ - DAYS_WATCHED and abs(step.size - shift.amount) > _REVISED_BY_C:
            return Change(shift, measured)
        return None

    def _odds_on_upgrade(self, step: Step, day: int, first: int) -> float:
        if not _has_lasted(step, like=step.size) or step.odds_on_source < -_BEYOND_DOUBT:
            return 0
        if in_fleet := self._in_fleet(day, first):
            if _has_lasted(in_fleet, like=step.size) and self._is_clear(in_fleet):
                return in_fleet.odds_on_source
            if step.odds_on_source < _BEYOND_DOUBT:
                return 0
        return step.odds_on_source if self._is_clear(step) and not self._is_at_station(step, day, first) else 0

    def _is_clear(self, step: Step) -> bool:
        return (
            step.standard_errors > _SURE[self.name]
            and step.standard_errors_by_error > _SURE_BY_ERROR_ALONE
            and step.jump * np.sign(step.size) > _LEAST_JUMP_C
            and step.odds_on_source > 0
        )

    def _in_fleet(self, day: int, first: int) -> Step | None:
        """The step at this site and its witnesses together; None without any."""
        theirs = (each.get((self.source, self.name)) for each in self.witnesses(self.source))
        able = [each for each in theirs if each and each.step(day, first)]
        return pooled([self.record, *able]).step(day, first) if able else None

    def _is_at_station(self, step: Step, day: int, first: int) -> bool:
        """Whether the error of the site's other sources has made the same step, though their runs did not jump."""
        theirs = (each for (source, name), each in self.records.items() if name == self.name and source != self.source)
        able = [each for each in theirs if each.step(day, first)]
        common = pooled(able).step(day, first) if able else None
        return bool(common and common.size_by_error / step.size_by_error > 0.5 and common.odds_on_source <= 0)


def _has_lasted(step: Step, like: float) -> bool:
    sizes = np.sign(like) * np.array([step.size, step.size_by_error])
    return bool(np.all((sizes > _LEAST_C) & (sizes < _MOST_C))) and step.odds_on_end(step.size) < 0
