"""Times are whole seconds since 1970, UTC. An "hour" is such a time divided by 3600."""

from datetime import UTC, datetime, time, timedelta

import numpy as np

from app.weather.arrays import Ints
from app.weather.dates import dates_between, local_date, moments_at

MINUTE = 60
HOUR = 3600
DAY = 24 * HOUR
YEAR = 365.25 * DAY


def iso(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def iso_list(moments: Ints) -> list[str]:
    return np.datetime_as_string(moments.astype("datetime64[s]"), timezone="UTC").tolist()


def next_hour(moment: int) -> int:
    return (moment // HOUR + 1) * HOUR


def hours_up(seconds: Ints) -> Ints:
    """Seconds as whole hours, rounded up."""
    return -(-seconds // HOUR)


def local_day_starts(timezone: str, first: int, last: int) -> Ints:
    """The start of each local day, from the one that holds `first` to the one after that which holds `last`."""
    days = dates_between(local_date(timezone, first), local_date(timezone, last) + timedelta(1))
    return moments_at(timezone, days, time())


def local_day_bounds(timezone: str, moments: Ints) -> tuple[Ints, Ints]:
    """The start and the end of the local day that holds each moment."""
    starts = local_day_starts(timezone, int(moments.min()), int(moments.max()))
    day = np.searchsorted(starts, moments, side="right") - 1
    return starts[day], starts[day + 1]
