"""A site's past forecasts, whether issued or hindcast."""

from typing import Literal, TypeAlias

from sqlalchemy import select

from app.store.database import Connection
from app.store.tables.forecasts import forecasts, hindcasts

Origin: TypeAlias = Literal["issued", "hindcast"]
_TABLES = {"issued": forecasts, "hindcast": hindcasts}


def issue_times(
    connection: Connection,
    site_id: str,
    origin: Origin,
    first: int,
    last: int,
    *,
    newest_first: bool = False,
    limit: int | None = None,
) -> list[int]:
    column = _TABLES[origin].c
    query = select(column.issue_time).where(column.site == site_id, column.issue_time.between(first, last))
    order = column.issue_time.desc() if newest_first else column.issue_time
    return list(connection.scalars(query.order_by(order).limit(limit)).all())
