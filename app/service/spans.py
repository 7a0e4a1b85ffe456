"""The stretch of time that a request asks about."""

from app.errors import InvalidInput
from app.weather.times import DAY, iso

LONGEST_DAYS = 800


def span(
    start: int | None, end: int | None, now: int, usual_days: int, most_days: int = LONGEST_DAYS
) -> tuple[int, int]:
    end = now if end is None else end
    start = end - usual_days * DAY if start is None else start
    if not 0 <= end - start <= most_days * DAY:
        raise InvalidInput(f"From {iso(start)} to {iso(end)} is not a span of 0 to {most_days} days. Change one.")
    return start, end
