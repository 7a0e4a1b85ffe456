"""Counting and removing a site's oldest rows, a few at a time."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from sqlalchemy import Column, ColumnElement, delete, func, select, update

from app.learn.issued import Forecast
from app.store import forecasts as issued
from app.store import registry
from app.store.database import Connection, upsert
from app.store.registry import Version
from app.store.tables.forecasts import forecasts
from app.store.tables.inputs import observations, runs
from app.store.tables.models import models
from app.store.tables.storage import retention_marks

Kind: TypeAlias = Literal["forecasts", "runs", "observations"]
# The time that a row ages by, and about how many rows one transaction removes.
_AGEING: dict[Kind, tuple[Column[Any], int]] = {
    "forecasts": (forecasts.c.issue_time, 200),
    "runs": (runs.c.last_valid_time, 500),
    "observations": (observations.c.valid_time, 5000),
}


@dataclass(frozen=True)
class Marks:
    thinned_until: int = 0
    read_until: int = 0
    last_used: dict[str, int] = field(default_factory=dict)


def marks_of(connection: Connection, site_id: str) -> Marks:
    row = connection.execute(select(retention_marks).where(retention_marks.c.site == site_id)).first()
    return Marks(row.thinned_until, row.read_until, row.last_used) if row else Marks()


def put_marks(connection: Connection, site_id: str, **changes: Any) -> None:
    statement = upsert(connection, retention_marks).values(asdict(Marks()) | changes | {"site": site_id})
    connection.execute(statement.on_conflict_do_update(index_elements=["site"], set_=changes))


def first_needed_issue(connection: Connection, site_id: str, moment: int | None) -> int | None:
    """Of the forecast that was in force at `moment`, or else of the first. None if there is no forecast."""
    time, own = forecasts.c.issue_time, forecasts.c.site == site_id
    in_force = None if moment is None else connection.scalar(select(func.max(time)).where(own, time <= moment))
    return in_force or connection.scalar(select(func.min(time)).where(own))


def _older(kind: Kind, site_id: str, before: int) -> tuple[ColumnElement[bool], ...]:
    time = _AGEING[kind][0]
    return time.table.c.site == site_id, time < before


def count(connection: Connection, kind: Kind, site_id: str, before: int, since: int | None = None) -> int:
    later = [] if since is None else [_AGEING[kind][0] >= since]
    return connection.scalar(select(func.count()).where(*_older(kind, site_id, before), *later)) or 0


def remove_oldest(connection: Connection, kind: Kind, site_id: str, before: int) -> int:
    """Always the oldest, so that what remains has no gap."""
    time, at_once = _AGEING[kind]
    last = connection.scalar(select(time).where(*_older(kind, site_id, before)).order_by(time).offset(at_once).limit(1))
    older = _older(kind, site_id, before if last is None else last + 1)
    return connection.execute(delete(time.table).where(*older)).rowcount


def forecasts_from(
    connection: Connection, site_id: str, since: int, before: int | None = None, limit: int | None = None
) -> Iterator[Forecast]:
    """Oldest first, and without their causes."""
    time = forecasts.c.issue_time
    query = select(forecasts.c.packed).where(forecasts.c.site == site_id, time >= since).order_by(time).limit(limit)
    query = query if before is None else query.where(time < before)
    for data in connection.scalars(query.execution_options(yield_per=100)):
        yield issued.unpacked(data, explained=False)


def rewrite(connection: Connection, site_id: str, issue_time: int, packed: bytes) -> None:
    this = forecasts.c.site == site_id, forecasts.c.issue_time == issue_time
    connection.execute(update(forecasts).where(*this).values(packed=packed))


def shared_versions(connection: Connection) -> list[Version]:
    """Newest first."""
    shared = select(models.c.id).where(models.c.site.is_(None)).order_by(models.c.serial.desc())
    return [registry.get(connection, model_id) for model_id in connection.scalars(shared).all()]


def shared_cited(connection: Connection, but_by: Collection[str]) -> set[str]:
    rows = connection.execute(select(models.c.id, models.c.shared_id).where(models.c.shared_id.is_not(None)))
    return {row.shared_id for row in rows if row.id not in but_by}


def remove_versions(connection: Connection, model_ids: Collection[str]) -> None:
    connection.execute(delete(models).where(models.c.id.in_(model_ids)))


def files_cited(connection: Connection) -> set[str]:
    return set(connection.scalars(select(models.c.file).where(models.c.file.is_not(None))))


def files_in_use(connection: Connection, names: Collection[str]) -> set[str]:
    return set(connection.scalars(select(models.c.file).where(models.c.file.in_(names))))
