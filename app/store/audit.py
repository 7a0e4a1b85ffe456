"""The record of who changed what. Entries are only ever added."""

from collections.abc import Mapping
from typing import Any

from app.store.database import Connection
from app.store.tables.access import audit


def add(
    connection: Connection, at: int, actor: str, action: str, site_id: str | None, details: Mapping[str, Any]
) -> None:
    connection.execute(audit.insert().values(at=at, actor=actor, action=action, site=site_id, details=details))
