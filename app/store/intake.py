"""New runs and observations, written for many sites in a few statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Table, exists, func, select

from app.learn.history import EARLIEST_VALID_BEFORE_INIT, History, Readings
from app.store.database import Connection, insert_many
from app.store.inputs import packed_run
from app.store.tables.inputs import observations, observed_variables, runs
from app.store.tables.sites import sites

MOST_SITES = 1000  # in one call, for the databases limit the parameters of a statement
_RUN_COLUMNS = ("source", "init_time", "available_time", "reconstructed", "last_valid_time", "packed")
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
    def of(cls, new: History) -> "Addition":
        readings = new.observations.values()
        return cls(
            new.site.id,
            [
                (r.source, r.init_time, r.available_time, int(r.reconstructed), int(r.valid_time[-1]), packed_run(r))
                for r in new.runs
            ],
            {name: _in_decimals(each) for name, each in new.observations.items()},
            min([run.available_time for run in new.runs] + [int(each.available_time.min()) for each in readings]),
            min([run.init_time for run in new.runs] + [int(each.valid_time.min()) for each in readings]),
        )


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


def overlapped(connection: Connection, incoming: Iterable[History]) -> set[str]:
    """The sites that may already hold rows for the times that come in. Those with like times are asked together."""
    by_span: dict[tuple[Table, int, int], list[str]] = defaultdict(list)
    for history in incoming:
        if init_times := [run.init_time for run in history.runs]:
            by_span[runs, min(init_times), max(init_times)].append(history.site.id)
        if readings := history.observations.values():
            first, last = min(r.valid_time.min() for r in readings), max(r.valid_time.max() for r in readings)
            by_span[observations, int(first), int(last)].append(history.site.id)
    found: set[str] = set()
    for (table, first, last), site_ids in by_span.items():
        moment = runs.c.init_time if table is runs else observations.c.valid_time
        within: list[ColumnElement[bool]] = [moment.between(first, last)]
        if table is runs:  # its index is by reach
            within.append(runs.c.last_valid_time >= first - EARLIEST_VALID_BEFORE_INIT)
        held = exists().where(table.c.site == sites.c.id, *within)
        found.update(connection.scalars(select(sites.c.id).where(sites.c.id.in_(site_ids), held)))
    return found


def add(connection: Connection, additions: Sequence[Addition], revision_of: Mapping[str, int], now: int) -> None:
    stamp = ("site", "revision", "stored_at")
    run_rows = ((each.site_id, revision_of[each.site_id], now, *row) for each in additions for row in each.runs)
    insert_many(connection, runs, (*stamp, *_RUN_COLUMNS), run_rows)
    if observed := [each for each in additions if each.observations]:
        rows = (
            _rows_of(readings, each.site_id, revision_of[each.site_id], now, name)
            for each in observed
            for name, readings in each.observations.items()
        )
        insert_many(connection, observations, (*stamp, *_READING_COLUMNS), chain.from_iterable(rows))
        _note_variables(connection, observed, revision_of)


def _rows_of(readings: Readings, *constants: object) -> Iterator[tuple[Any, ...]]:
    numbers = readings.valid_time.data, readings.available_time.data, readings.value.data  # lists would fill memory
    return zip(*map(repeat, constants), *numbers, strict=False)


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
