"""Jobs that recur. Of each kind there is one row, so they neither overlap nor pile up."""

from sqlalchemy import delete, exists, select

from app.store import jobs
from app.store.database import Connection, Database, lock
from app.store.jobs import Kind
from app.store.tables.jobs import jobs as table


def queue(database: Database, kind: Kind, slot: int, now: int) -> None:
    """Unless this slot has had its round, or an earlier one is not over."""
    with database.reading() as connection:
        if _is_taken(connection, kind, slot):
            return
    with database.writing() as connection:
        lock(connection, f"rounds of {kind}")
        if not _is_taken(connection, kind, slot):
            connection.execute(delete(table).where(table.c.status.in_(["succeeded", "failed"]), table.c.kind == kind))
            jobs.add(connection, kind, {}, now, key=f"{kind}:{slot}")


def _is_taken(connection: Connection, kind: Kind, slot: int) -> bool:
    done = table.c.key.in_([f"{kind}:{slot}", f"{kind}:{slot + 1}"])  # another process's clock may be ahead
    unfinished = table.c.status.in_(["queued", "running"]) & (table.c.kind == kind)
    return bool(connection.scalar(select(exists().where(done | unfinished))))
