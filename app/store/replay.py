"""Where a store's replay clock last stood."""

from sqlalchemy import select

from app.store.database import Connection, lock, upsert
from app.store.tables.jobs import replay_clock


def last_mark(connection: Connection) -> tuple[float, float] | None:
    """The clock's time, and the real time at which it stood there. Others wait until this transaction ends."""
    lock(connection, "clock")
    row = connection.execute(select(replay_clock.c.stood_at, replay_clock.c.real_time)).first()
    return (row.stood_at, row.real_time) if row else None


def mark(connection: Connection, stood_at: float, real_time: float) -> None:
    values = {"stood_at": stood_at, "real_time": real_time}
    statement = upsert(connection, replay_clock).values(id=1, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=values))
