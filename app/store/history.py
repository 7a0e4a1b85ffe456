"""A site's past: its forecasts, whether issued or hindcast, and how much input it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from sqlalchemy import func, select

from app.learn.issued import Forecast
from app.store.database import Connection, upsert
from app.store.forecasts import packed, unpacked
from app.store.tables.forecasts import forecasts, hindcasts
from app.store.tables.inputs import observations, runs
from app.weather.variables import in_order

Origin: TypeAlias = Literal["issued", "hindcast"]
ORIGINS: tuple[Origin, ...] = ("issued", "hindcast")  # in order of precedence
_TABLES = {"issued": forecasts, "hindcast": hindcasts}
_AT_ONCE = 100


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


def each_of(
    connection: Connection, site_id: str, origin: Origin, times: Sequence[int | None]
) -> Iterator[Forecast | None]:
    """The forecast issued at each of the times, without its explanation. Only a few are held at once."""
    column = _TABLES[origin].c
    for first in range(0, len(times), _AT_ONCE):
        batch = times[first : first + _AT_ONCE]
        query = select(column.issue_time, column.packed).where(column.site == site_id)
        held = dict(connection.execute(query.where(column.issue_time.in_(set(batch) - {None}))).all())
        yield from (unpacked(held[time], explained=False) if time in held else None for time in batch)


def put_hindcasts(connection: Connection, made: Sequence[Forecast]) -> None:
    """Of one site. Each replaces that of the same time, and keeps the variables that only that one has."""
    site_id, rows = made[0].site.id, []
    for new, old in zip(
        made, each_of(connection, site_id, "hindcast", [each.issue_time for each in made]), strict=True
    ):
        both = {**(old.predictions if old else {}), **new.predictions}
        whole = replace(new, predictions={name: both[name] for name in in_order(list(both))})
        rows.append({"site": site_id, "issue_time": new.issue_time, "packed": packed(whole)})
    statement = upsert(connection, hindcasts)
    replacing = {"packed": statement.excluded.packed}
    connection.execute(statement.on_conflict_do_update(index_elements=["site", "issue_time"], set_=replacing), rows)


def first_run(connection: Connection, site_id: str) -> int | None:
    """When the oldest of a site's stored runs became available."""
    return connection.scalar(select(func.min(runs.c.available_time)).where(runs.c.site == site_id))


def count_readings(connection: Connection, site_id: str, start: int, end: int, at_most: int) -> int:
    within = select(observations.c.valid_time).where(
        observations.c.site == site_id, observations.c.valid_time.between(start, end)
    )
    return connection.execute(select(func.count()).select_from(within.limit(at_most).subquery())).scalar_one()
