"""Operators' declarations. One that is withdrawn stays on record, since past forecasts were made under it."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import or_, select, update

from app.learn.history import Declaration
from app.store.database import Connection
from app.store.tables.inputs import declarations


@dataclass(frozen=True)
class Entry:
    id: str
    declaration: Declaration
    note: str
    declared_at: int
    withdrawn_at: int | None = None

    def stood_at(self, moment: int) -> bool:
        return self.declared_at <= moment and (self.withdrawn_at is None or moment < self.withdrawn_at)


def add(connection: Connection, site_id: str, entry: Entry, revision: int) -> None:
    record = {"id": entry.id, "note": entry.note, "declared_at": entry.declared_at, **asdict(entry.declaration)}
    connection.execute(declarations.insert().values(site=site_id, revision=revision, **record))


def withdraw(connection: Connection, entry_id: str, revision: int, now: int, *, lapsed: bool = False) -> None:
    """A shift that has `lapsed` is given an end, which tells it from one that an operator has withdrawn."""
    changes = {"withdrawn_at": now, "withdrawn_revision": revision} | ({"end": now} if lapsed else {})
    connection.execute(update(declarations).where(declarations.c.id == entry_id).values(changes))


def entries(connection: Connection, site_id: str, *, in_force_at: int | None = None) -> list[Entry]:
    """Oldest first: all of them, or those in force at a revision."""
    column = declarations.c
    query = select(declarations).where(column.site == site_id).order_by(column.revision)
    if in_force_at is not None:
        standing = or_(column.withdrawn_revision.is_(None), column.withdrawn_revision > in_force_at)
        query = query.where(column.revision <= in_force_at, standing)
    return [_entry(row) for row in connection.execute(query)]


def shifts_since(connection: Connection, start: int) -> list[tuple[str, Entry]]:
    """Those in force at any site, each with its site."""
    column = declarations.c
    query = select(declarations).where(column.kind == "shift", column.start >= start, column.withdrawn_at.is_(None))
    return [(row.site, _entry(row)) for row in connection.execute(query.order_by(column.revision))]


def _entry(row: Any) -> Entry:
    declaration = Declaration(row.kind, row.subject, row.start, row.end, row.variable, row.amount)
    return Entry(row.id, declaration, row.note, row.declared_at, row.withdrawn_at)
