"""The record of who changed what."""

from typing import Any

from app.service.actors import actor
from app.service.context import Service
from app.store import audit
from app.store.database import Connection


def record(connection: Connection, now: int, action: str, site_id: str | None, **details: Any) -> None:
    """Call it in the transaction that makes the change, so that neither is stored without the other."""
    audit.add(connection, now, actor(), action, site_id, details)


def entries(service: Service, search: audit.Search) -> list[audit.Entry]:
    with service.database.reading() as connection:
        return audit.entries(connection, search)
