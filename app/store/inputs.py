"""Model runs and observations. Rows are only ever added."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import ColumnElement, Table, bindparam, exists, func, select

from app.ingest.run_blocks import RunBlock
from app.learn.history import EARLIEST_VALID_BEFORE_INIT, History, Readings, Run
from app.store import declarations, packing
from app.store.database import Connection
from app.store.tables.inputs import observations, observed_variables, runs
from app.weather.site import Site
from app.weather.times import HOUR, next_hour

_NEVER = 2**62
_READING = np.dtype(
    [("variable", object), ("valid_time", np.int64), ("available_time", np.int64), ("value", np.float32)]
)
_ROWS_AT_ONCE = 200
_NAMES_AT_ONCE = 50_000  # a row's name takes more room than its numbers
_MOST_LISTED = 10_000  # the databases limit the parameters of a statement
_ARRIVALS = select(
    *(
        select(func.min(table.c.available_time))
        .where(
            table.c.site == bindparam("site"), reach >= bindparam("since"), table.c.available_time > bindparam("after")
        )
        .scalar_subquery()
        for table, reach in ((runs, runs.c.last_valid_time), (observations, observations.c.valid_time))
    ),
    # A report from the second half of an hour, as airports make them, stands for the next hour and waits for it.
    exists().where(
        observations.c.site == bindparam("site"),
        observations.c.valid_time.between(bindparam("half_past"), bindparam("after")),
        observations.c.available_time <= bindparam("after"),
    ),
)


class _PackedRun(msgspec.Struct):
    """The arrays may be packed beforehand."""

    seconds_after_init: Any
    columns: tuple[str, ...]
    values: Any


@dataclass(frozen=True)
class _Columns:
    columns: tuple[str, ...]


def packed_runs(block: RunBlock) -> Iterator[bytes]:
    seconds = (block.valid_time - np.repeat(block.init_time, np.diff(block.edges))).astype(np.int32)
    times, values = (packing.packed_stretches(each, block.spans()) for each in (seconds, block.values))
    return map(packing.pack, map(_PackedRun, times, repeat(block.columns), values))


def load(
    connection: Connection, site: Site, *, since: int, known_at: int, revision: int, until: int = _NEVER
) -> History:
    """What bears on the time from `since` on, and began by `until`, as it stood at one time and revision."""

    def known(table: Table) -> tuple[ColumnElement[bool], ...]:
        return table.c.available_time <= known_at, table.c.revision <= revision

    found = readings_of(connection, site.id, observations.c.valid_time.between(since, until), *known(observations))
    nothing = Readings(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
    ever = [name for name, first in observed_since(connection, site.id, revision).items() if first <= known_at]
    return History(
        site,
        _runs_of(connection, site.id, runs.c.last_valid_time >= since, runs.c.init_time <= until, *known(runs)),
        {name: found.get(name, nothing) for name in sorted(ever)},
        [entry.declaration for entry in declarations.entries(connection, site.id, in_force_at=revision)],
    )


def runs_begun(
    connection: Connection, site_id: str, sources: Collection[str], init_times: Collection[int]
) -> list[Run]:
    """At least those of these sources and times, available yet or not."""
    earliest, latest = min(init_times), max(init_times)
    lists = ((runs.c.source, sources), (runs.c.init_time, init_times))
    return _runs_of(
        connection,
        site_id,
        runs.c.last_valid_time >= earliest - EARLIEST_VALID_BEFORE_INIT,
        runs.c.init_time.between(earliest, latest),
        *(column.in_(listed) for column, listed in lists if len(listed) <= _MOST_LISTED),
    )


def readings_between(connection: Connection, site_id: str, first: int, last: int) -> dict[str, Readings]:
    """Available yet or not."""
    return readings_of(connection, site_id, observations.c.valid_time.between(first, last))


def next_arrival(connection: Connection, site_id: str, *, since: int, after: int) -> int | None:
    """When the next stored row that bears on the time from `since` on can first be used."""
    hour = next_hour(after)
    asked = {"site": site_id, "since": since, "after": after, "half_past": hour - HOUR // 2}
    *arrivals, is_waiting = connection.execute(_ARRIVALS, asked).one()
    return min((moment for moment in [*arrivals, hour if is_waiting else None] if moment is not None), default=None)


def readings_of(connection: Connection, site_id: str, *conditions: ColumnElement[bool]) -> dict[str, Readings]:
    column = observations.c
    query = select(column.variable, column.valid_time, column.available_time, column.value)
    query = query.where(column.site == site_id, *conditions)
    # In parts, since a long list of rows would keep the garbage collector busy.
    parts = connection.execute(query.order_by(*observations.primary_key)).partitions(_ROWS_AT_ONCE)
    rows, found = map(tuple, chain.from_iterable(parts)), defaultdict(list)
    while len(some := np.fromiter(islice(rows, _NAMES_AT_ONCE), _READING)):
        for name in dict.fromkeys(some["variable"]):
            own = some["variable"] == name
            found[name].append([some[field][own] for field in ("valid_time", "available_time", "value")])
    return {name: Readings(*map(np.concatenate, zip(*each, strict=True))) for name, each in found.items()}


def _runs_of(connection: Connection, site_id: str, *conditions: ColumnElement[bool]) -> list[Run]:
    columns = runs.c["available_time", "id", "source", "init_time", "reconstructed", "packed"]
    query = select(*columns).where(runs.c.site == site_id, *conditions)
    result = []
    for available_time, _, source, init_time, reconstructed, packed in sorted(
        map(tuple, connection.execute(query).all())
    ):
        body = packing.unpack(packed, _PackedRun)
        valid_time = body.seconds_after_init + np.int64(init_time)
        result.append(Run(source, init_time, available_time, valid_time, body.columns, body.values, reconstructed))
    return result


def sources_of(connection: Connection, site_id: str) -> dict[str, int]:
    """Each source, with the last valid_time that it has."""
    query = select(runs.c.source, func.max(runs.c.last_valid_time)).where(runs.c.site == site_id)
    return dict(connection.execute(query.group_by(runs.c.source).order_by(runs.c.source)).all())


def observed_since(connection: Connection, site_id: str, revision: int) -> dict[str, int]:
    column = observed_variables.c
    query = select(column.variable, func.min(column.since)).where(column.site == site_id, column.revision <= revision)
    return dict(connection.execute(query.group_by(column.variable)).all())


def everything(connection: Connection, site: Site) -> History:
    """Every row, available yet or not."""
    return History(site, _runs_of(connection, site.id), readings_of(connection, site.id))


def run_columns(connection: Connection, site_id: str) -> set[str]:
    query = select(runs.c.packed).where(runs.c.site == site_id).execution_options(yield_per=500)
    return {name for packed in connection.scalars(query) for name in packing.unpack(packed, _Columns).columns}
