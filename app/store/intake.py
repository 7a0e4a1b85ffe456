"""New runs and observations, written for many sites in a few statements."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Table, exists, func, select

from app.ingest.run_blocks import RunBlock
from app.ingest.site_rows import SiteRows
from app.learn.history import EARLIEST_VALID_BEFORE_INIT, History, Readings
from app.store import inputs
from app.store.database import Connection, insert_groups, insert_many
from app.store.tables.inputs import observations, observed_variables, runs
from app.store.tables.sites import sites
from app.weather.site import Site

MOST_SITES = 1000  # in one call, for the databases limit the parameters of a statement
_RUN_COLUMNS = ("source", "init_time", "available_time", "last_valid_time", "reconstructed", "packed")
_READING_COLUMNS = ("variable", "valid_time", "available_time", "value")


@dataclass(frozen=True)
class Addition:
    """A site's new rows, ready to be written."""

    site_id: str
    runs: list[tuple[Any, ...]]
    observations: dict[str, Readings]
    first_arrival: int
    oldest: int  # init_time or valid_time

    @classmethod
    def of(cls, site_id: str, new: SiteRows) -> "Addition":
        parts: list[RunBlock | Readings] = [*new.blocks, *new.observations.values()]
        return cls(
            site_id,
            [row for block in new.blocks for row in _run_rows(block)],
            {name: _in_decimals(each) for name, each in new.observations.items()},
            min(int(each.available_time.min()) for each in parts),
            min(first for first, _ in _spans(new).values()),
        )


def _run_rows(block: RunBlock) -> Iterator[tuple[Any, ...]]:
    times = block.init_time, block.available_time, block.valid_time[block.edges[1:] - 1]
    return zip(
        block.source,
        *(each.tolist() for each in times),
        repeat(int(block.reconstructed)),
        inputs.packed_runs(block),
        strict=False,
    )


def _spans(rows: SiteRows) -> dict[Table, tuple[int, int]]:
    """The first and the last init_time of the runs, and valid_time of the observations."""
    moments = {
        runs: [block.init_time for block in rows.blocks],
        observations: [each.valid_time for each in rows.observations.values()],
    }
    return {
        table: (int(min(each.min() for each in found)), int(max(each.max() for each in found)))
        for table, found in moments.items()
        if found
    }


def _in_decimals(readings: Readings) -> Readings:
    """By way of the shortest decimal form, so that the table shows 22.4 and not 22.399999618."""
    distinct, position = np.unique(readings.value, return_inverse=True)
    return Readings(readings.valid_time, readings.available_time, distinct.astype(str).astype(np.float64)[position])


def revisions(connection: Connection, site_ids: Collection[str], *, for_update: bool = False) -> dict[str, int]:
    """Of deleted sites too, which keep their rows."""
    query = select(sites.c.id, sites.c.revision).where(sites.c.id.in_(site_ids))
    if for_update and connection.dialect.name == "postgresql":
        # In the order in which Python sorts ids, so that locks cannot cross.
        query = query.order_by(sites.c.id.collate("C")).with_for_update(key_share=True)
    return dict(connection.execute(query).all())


def never_scheduled(connection: Connection, site_ids: Collection[str]) -> set[str]:
    """For training."""
    return set(connection.scalars(select(sites.c.id).where(sites.c.id.in_(site_ids), sites.c.retrain_due_at.is_(None))))


def overlapped(connection: Connection, incoming: Mapping[str, SiteRows]) -> set[str]:
    """The sites that may already hold rows for the times that come in. Those with like times are asked together."""
    by_span: dict[tuple[Table, int, int], list[str]] = defaultdict(list)
    for site_id, rows in incoming.items():
        for table, (first, last) in _spans(rows).items():
            by_span[table, first, last].append(site_id)
    found: set[str] = set()
    for (table, first, last), site_ids in by_span.items():
        moment = runs.c.init_time if table is runs else observations.c.valid_time
        within: list[ColumnElement[bool]] = [moment.between(first, last)]
        if table is runs:  # its index is by reach
            within.append(runs.c.last_valid_time >= first - EARLIEST_VALID_BEFORE_INIT)
        has_rows = exists().where(table.c.site == sites.c.id, *within)
        found.update(connection.scalars(select(sites.c.id).where(sites.c.id.in_(site_ids), has_rows)))
    return found


def held(connection: Connection, site: Site, incoming: SiteRows) -> History:
    """Whatever the store has for the times that come in."""
    sources = {source for block in incoming.blocks for source in block.source}
    init_times = {moment for block in incoming.blocks for moment in block.init_time.tolist()}
    span = _spans(incoming).get(observations)
    return History(
        site,
        inputs.runs_begun(connection, site.id, sources, init_times) if sources else [],
        inputs.readings_between(connection, site.id, *span) if span else {},
    )


def add(connection: Connection, additions: Sequence[Addition], revision_of: Mapping[str, int], now: int) -> None:
    stamp = ("site", "revision", "stored_at")
    of_runs = (((each.site_id, revision_of[each.site_id], now), each.runs) for each in additions)
    insert_groups(connection, runs, (*stamp, *_RUN_COLUMNS), of_runs)
    if observed := [each for each in additions if each.observations]:
        of_readings = (
            ((each.site_id, revision_of[each.site_id], now, name), _reading_rows(readings))
            for each in observed
            for name, readings in each.observations.items()
        )
        insert_groups(connection, observations, (*stamp, *_READING_COLUMNS), of_readings)
        _note_variables(connection, observed, revision_of)


def _reading_rows(readings: Readings) -> Iterator[tuple[Any, ...]]:
    """From the arrays' own memory, which lists would take several times."""
    return zip(readings.valid_time.data, readings.available_time.data, readings.value.data, strict=True)


def _note_variables(connection: Connection, additions: Sequence[Addition], revision_of: Mapping[str, int]) -> None:
    column = observed_variables.c
    query = select(column.site, column.variable, func.min(column.since)).group_by(column.site, column.variable)
    found = connection.execute(query.where(column.site.in_([each.site_id for each in additions])))
    known_since = {(site_id, name): since for site_id, name, since in found}
    earlier = [
        (each.site_id, name, revision_of[each.site_id], since)
        for each in additions
        for name, readings in each.observations.items()
        if (since := int(readings.available_time.min())) < known_since.get((each.site_id, name), since + 1)
    ]
    insert_many(connection, observed_variables, ("site", "variable", "revision", "since"), earlier)
