"""The record of who changed what. Entries are only ever added."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from app.store.database import Connection
from app.store.tables.access import audit


@dataclass(frozen=True)
class Entry:
    serial: int
    at: int
    actor: str
    action: str
    site: str | None
    details: dict[str, Any]


@dataclass(frozen=True)
class Search:
    limit: int
    site: str | None = None
    actor: str | None = None
    action: str | None = None
    start: int | None = None
    end: int | None = None
    before: int | None = None  # a serial


def add(
    connection: Connection, at: int, actor: str, action: str, site_id: str | None, details: Mapping[str, Any]
) -> None:
    connection.execute(audit.insert().values(at=at, actor=actor, action=action, site=site_id, details=details))


def entries(connection: Connection, search: Search) -> list[Entry]:
    """Newest first."""
    query = select(audit).order_by(audit.c.serial.desc()).limit(search.limit)
    for name in ("site", "actor", "action"):
        if (value := getattr(search, name)) is not None:
            query = query.where(audit.c[name] == value.replace("\0", "?"))
    if search.start is not None:
        query = query.where(audit.c.at >= search.start)
    if search.end is not None:
        query = query.where(audit.c.at <= search.end)
    if search.before is not None:
        query = query.where(audit.c.serial < search.before)
    return [Entry(*row) for row in connection.execute(query)]
