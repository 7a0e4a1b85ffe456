"""What every server process asks about the fleet several times a second, at a cost that stays low for a large one."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from sqlalchemy import func, null, select, union_all

from app.store import sites
from app.store.database import Connection
from app.store.tables.sites import sites as table

Work: TypeAlias = Literal["issue", "retrain"]
_LIVE = table.c.deleted_at.is_(None)
_OVERLAP_SECONDS = 10  # forecasts are not stored in the order of their issue times


def longest_due(connection: Connection, work: Work, now: int, limit: int) -> list[str]:
    due_at = table.c[f"{work}_due_at"]
    return list(connection.scalars(select(table.c.id).where(_LIVE, due_at <= now).order_by(due_at).limit(limit)))


def count_sites(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_LIVE, ~table.c.is_zone)).scalar_one()


class LatestIssues:
    """Each site's newest issue time. Only recent ones are read, and a count and a sum tell whether more has changed."""

    def __init__(self) -> None:
        self._known: dict[str, int | None] = {}
        self._sum = self._newest = 0

    def read(self, connection: Connection) -> dict[str, int | None]:
        since = self._newest - _OVERLAP_SECONDS
        recent = select(table.c.id, table.c.issued_at, null()).where(_LIVE, table.c.issued_at >= since)
        totals = select(null(), func.sum(table.c.issued_at), func.count()).where(_LIVE)
        expected = None
        rows: Iterable[Any] = connection.execute(union_all(totals, recent))  # one statement, so one snapshot
        for site_id, issued_at, count in rows:
            if site_id is None:
                expected = count, int(issued_at or 0)
            else:
                moment = int(issued_at)  # the sum has made the column a decimal
                self._sum += moment - (self._known.get(site_id) or 0)
                self._known[site_id], self._newest = moment, max(moment, self._newest)
        if expected != (len(self._known), self._sum):
            self._known = sites.latest_issues(connection)
            moments = [each or 0 for each in self._known.values()]
            self._sum, self._newest = sum(moments), max(moments, default=0)
        return dict(self._known)
