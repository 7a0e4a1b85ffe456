"""Jobs that recur. Of each kind there is one row, so they neither overlap nor pile up."""

from sqlalchemy import delete, select

from app.store import jobs
from app.store.database import Database
from app.store.jobs import Kind
from app.store.tables.jobs import jobs as table


def queue(database: Database, kind: Kind, slot: int, now: int) -> None:
    """Unless this slot has had its round, or an earlier one is not over."""
    with database.reading() as connection:
        last = connection.execute(select(table.c.id, table.c.key, table.c.status).where(table.c.kind == kind)).all()
    if any(row.key == f"{kind}:{slot}" or row.status in ("queued", "running") for row in last):
        return
    jobs.add_scheduled(database, kind, {str(slot): {}}, now)
    if last:
        with database.writing() as connection:
            connection.execute(delete(table).where(table.c.id.in_([row.id for row in last])))
