"""The sites that can tell whether a source has changed everywhere."""

from sqlalchemy import exists, select

from app.store.database import Connection
from app.store.tables.inputs import observations, runs
from app.store.tables.sites import sites


def of_source(connection: Connection, source: str, *, besides: str, since: int, known_at: int, most: int) -> list[str]:
    """The first other sites, by id, with both a run of the source and a reading for the time from `since` on."""
    having = [
        exists().where(table.c.site == sites.c.id, table.c.available_time <= known_at, *conditions)
        for table, conditions in (
            (runs, [runs.c.source == source, runs.c.last_valid_time >= since]),
            (observations, [observations.c.valid_time >= since]),
        )
    ]
    query = select(sites.c.id).where(sites.c.id != besides, sites.c.deleted_at.is_(None), *having)
    return list(connection.scalars(query.order_by(sites.c.id).limit(most)))
