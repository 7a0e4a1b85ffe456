"""Times as text. Replies name the same few hundred hours over and over, so each is written once."""

from datetime import datetime
from functools import lru_cache
from itertools import repeat
from zoneinfo import ZoneInfo

from app.weather.arrays import Ints
from app.weather.times import iso


@lru_cache(maxsize=2**15)
def stamp(moment: int, timezone: str) -> str:
    return iso(moment) if timezone == "UTC" else datetime.fromtimestamp(moment, ZoneInfo(timezone)).isoformat()


def stamps(moments: Ints, timezone: str) -> list[str]:
    return list(map(stamp, moments.tolist(), repeat(timezone)))
