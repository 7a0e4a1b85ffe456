"""Questions about the whole store that only the status and the metrics ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Row, exists, func, select

from app.store.database import Connection, Database
from app.store.identity import file_of
from app.store.tables.feeds import feeds
from app.store.tables.jobs import jobs
from app.store.tables.models import models
from app.store.tables.sites import sites

_LIVE = sites.c.deleted_at.is_(None)


@dataclass(frozen=True)
class Waiting:
    kind: str
    status: str
    count: int
    since: int


def folder_of(database: Database) -> Path | None:
    """Where it lies on this machine, if it does."""
    file = file_of(database)
    return file.parent if file else None


def queue(connection: Connection) -> list[Waiting]:
    query = select(jobs.c.kind, jobs.c.status, func.count(), func.min(jobs.c.created_at))
    query = query.where(jobs.c.status.in_(["queued", "running"])).group_by(jobs.c.kind, jobs.c.status)
    return [Waiting(*row) for row in connection.execute(query)]


def any_lease_held(connection: Connection, real_now: float) -> bool:
    return bool(connection.scalar(select(exists().where(jobs.c.status == "running", jobs.c.leased_until > real_now))))


def failed_jobs(connection: Connection, since: int) -> list[tuple[str, str, str]]:
    """Id, kind and error, newest first."""
    query = select(jobs.c.id, jobs.c.kind, jobs.c.error).where(jobs.c.status == "failed", jobs.c.finished_at >= since)
    return [(row.id, row.kind, row.error) for row in connection.execute(query.order_by(jobs.c.serial.desc()))]


def feed_faults(connection: Connection) -> dict[str, dict[str, str]]:
    """By site and stream."""
    rows = connection.execute(select(feeds.c.site, feeds.c.faults).join(sites).where(_LIVE).order_by(feeds.c.site))
    return {site_id: faults for site_id, faults in rows if faults}


def in_service(connection: Connection) -> Sequence[Row[str, str | None, str, str, bool]]:
    """Each version's id, site, variable and file, and whether it is pinned."""
    query = select(*models.c["id", "site", "variable", "file", "pinned"]).outerjoin(sites)
    query = query.where(models.c.status == "active", _LIVE).order_by(models.c.serial)
    return connection.execute(query).all()
