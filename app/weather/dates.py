"""Dates on a site's calendar, and the moments at which its clock shows a given time."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from app.weather.arrays import Ints


def local_date(timezone: str, moment: int) -> date:
    return datetime.fromtimestamp(moment, ZoneInfo(timezone)).date()


def dates_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def moments_at(timezone: str, days: Iterable[date], at: time) -> Ints:
    """A time that the clock shows twice is the first. One that it skips is read as if the clock had not changed."""
    zone = ZoneInfo(timezone)
    return np.array([datetime.combine(day, at, zone).timestamp() for day in days], dtype=np.int64)
