"""The model registry: every version that was trained, with its verdict, and which one is in service."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, TypeAlias

from sqlalchemy import ColumnElement, select, update

from app.errors import NotFound
from app.store.database import Connection
from app.store.tables.models import models

# held: it passed, but a rollback is in force. retired: it failed in service, and a simpler tier took over.
Status: TypeAlias = Literal["active", "superseded", "rejected", "held", "retired"]


@dataclass(frozen=True)
class Version:
    id: str
    site: str | None  # None for a model shared between sites
    variable: str
    method: str
    status: Status
    pinned: bool  # put in service by hand, so that scheduled training leaves it there
    trained_at: int
    promoted_at: int | None
    window_start: int
    window_end: int
    file: str | None  # a rejected version keeps none
    shared_id: str | None
    details: dict[str, Any]  # verdict, scores, features, settings and library versions


def _where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Version]:
    query = select(*(models.c[field.name] for field in fields(Version))).where(*conditions)
    return [
        Version(*row) for row in connection.execute(query.order_by(models.c.serial.desc()).limit(limit).offset(offset))
    ]


def add(connection: Connection, version: Version) -> None:
    connection.execute(models.insert().values(**asdict(version)))


def get(connection: Connection, model_id: str) -> Version:
    if found := _where(connection, models.c.id == model_id.replace("\0", "?")):
        return found[0]
    raise NotFound(f"There is no model {model_id[:80]!r}. GET /models lists them.")


def search(connection: Connection, *, limit: int | None = None, offset: int = 0, **equal: str | None) -> list[Version]:
    """Newest first. A filter that is None is left out."""
    conditions = [models.c[name] == value.replace("\0", "?") for name, value in equal.items() if value is not None]
    return _where(connection, *conditions, limit=limit, offset=offset)


def active(connection: Connection, site_id: str | None) -> dict[str, Version]:
    """By variable: a site's models in service, or with None the shared ones."""
    return {each.variable: each for each in _where(connection, models.c.site == site_id, models.c.status == "active")}


def withdraw(connection: Connection, site_id: str | None, variable: str, status: Status) -> None:
    in_service = (models.c.site == site_id, models.c.variable == variable, models.c.status == "active")
    connection.execute(update(models).where(*in_service).values(status=status, pinned=False))


def unpin(connection: Connection, site_id: str, variables: Collection[str]) -> None:
    chosen = [models.c.variable.in_(variables)] if variables else []
    connection.execute(update(models).where(models.c.site == site_id, *chosen).values(pinned=False))


def activate(connection: Connection, version: Version, now: int, *, pinned: bool = False) -> None:
    withdraw(connection, version.site, version.variable, "superseded")
    changes = {"status": "active", "promoted_at": now, "pinned": pinned}
    connection.execute(update(models).where(models.c.id == version.id).values(changes))
