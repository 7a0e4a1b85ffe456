"""Times as text. Replies name the same few hundred hours over and over, so each is written once."""

from datetime import datetime
from functools import lru_cache
from itertools import repeat
from zoneinfo import ZoneInfo

import numpy as np

from app.weather.arrays import Ints
from app.weather.times import iso


@lru_cache(maxsize=2**15)
def stamp(moment: int, timezone: str) -> str:
    return iso(moment) if timezone == "UTC" else datetime.fromtimestamp(moment, ZoneInfo(timezone)).isoformat()


def stamps(moments: Ints, timezone: str) -> list[str]:
    return list(map(stamp, moments.tolist(), repeat(timezone)))


def stamps_of_steps(valid_time: Ints, timezone: str) -> tuple[str, ...]:
    """For the steps of one forecast, which all of a fleet's share."""
    return _remembered(valid_time.astype(np.int64, copy=False).tobytes(), timezone)


@lru_cache(maxsize=256)
def _remembered(moments: bytes, timezone: str) -> tuple[str, ...]:
    return tuple(stamps(np.frombuffer(moments, np.int64), timezone))
