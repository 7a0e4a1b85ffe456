"""What a hindcast is to do, and for which moments."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, time

import numpy as np

from app.errors import InvalidInput
from app.service.backtest_plan import Plan
from app.service.methods import require_variables
from app.store import history
from app.store.database import Connection
from app.verify.verifier import USUAL_CUTOFF
from app.weather.arrays import Ints
from app.weather.dates import dates_between, local_date, moments_at
from app.weather.times import DAY

# Training takes nearly all of the time, so it is rarer than in service, once a further week teaches a model little.
USUAL_RETRAIN_DAYS, WEEKLY_FOR_DAYS = 28, 90
LONGEST_RETRAIN_DAYS = 366
MOST_TIMES_OF_DAY = 4
LONGEST_DAYS = 3660
CURRENT_FOR = DAY  # an issued forecast that is no older leaves nothing for a hindcast to do


@dataclass(frozen=True)
class HindcastPlan:
    sites: tuple[str, ...]  # zones too
    variables: tuple[str, ...] = ()  # none means all that the sources supply or imply
    at: tuple[time, ...] = (USUAL_CUTOFF,)  # on the clock of each of `sites`
    start: date | None = None  # the first and the last day on which one is made
    end: date | None = None
    retrain_days: int | None = None

    def __post_init__(self) -> None:
        require_variables(self.variables)
        if not 1 <= len(self.at) <= MOST_TIMES_OF_DAY:
            raise InvalidInput(f"at has {len(self.at)} times of day. Give from 1 to {MOST_TIMES_OF_DAY}.")
        if self.start and self.end and self.end < self.start:
            raise InvalidInput(f"end ({self.end}) is before start ({self.start}). Swap them.")
        if self.retrain_days is not None and not 1 <= self.retrain_days <= LONGEST_RETRAIN_DAYS:
            raise InvalidInput(f"retrain_days is {self.retrain_days}. Choose from 1 to {LONGEST_RETRAIN_DAYS}.")

    @property
    def retrain_every(self) -> int:
        return (self.retrain_days or USUAL_RETRAIN_DAYS) * DAY

    def backtest_of(self, variable: str, method: str) -> Plan:
        weekly_for = 0 if self.retrain_days else WEEKLY_FOR_DAYS * DAY
        return Plan([variable], method, self.retrain_every, weekly_for=weekly_for)

    def moments(self, connection: Connection, site_id: str, clocks: Collection[str], first: int, now: int) -> Ints:
        """The times of day in each of the time zones `clocks`, from `first` to now, that no issued forecast serves."""
        found = []
        for timezone in clocks:
            start = max(self.start or date.min, local_date(timezone, first))
            days = dates_between(start, min(self.end or date.max, local_date(timezone, now)))[-LONGEST_DAYS:]
            found += [moments_at(timezone, days, at) for at in self.at]
        moments = np.unique(np.concatenate(found))
        issued = history.issue_times(connection, site_id, "issued", first - CURRENT_FOR, now)
        return unserved(moments[(moments >= first) & (moments <= now)], issued)

    def by_period(self, moments: Ints) -> dict[int, Ints]:
        """Periods are as long as a model may serve, and are fixed to the calendar."""
        periods, firsts = np.unique(moments // self.retrain_every, return_index=True)
        return dict(zip(periods.tolist(), np.split(moments, firsts)[1:], strict=True))


def unserved(moments: Ints, issued: list[int]) -> Ints:
    """Those of the moments at which no issued forecast was current."""
    times = np.array(issued, np.int64)
    return moments[times.searchsorted(moments, side="right") == times.searchsorted(moments - CURRENT_FOR)]
