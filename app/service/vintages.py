"""A site's forecasts, one after another."""

from app.service.context import Service
from app.store import history, sites


def issues(service: Service, site_id: str, *, before: int | None, after: int | None, limit: int) -> list[int]:
    """Newest first. With `after` alone those next to it, so that a caller can step either way."""
    forwards = after is not None and before is None
    first, last = 0 if after is None else after + 1, 2**62 if before is None else before - 1
    with service.database.reading() as connection:
        sites.get(connection, site_id)
        found = history.issue_times(connection, site_id, "issued", first, last, newest_first=not forwards, limit=limit)
    return sorted(found, reverse=True)
