"""Adding an export's rows to a store. Nothing that the store holds is changed."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Table, delete, select
from sqlalchemy.exc import DataError, IntegrityError

from app.store import registry
from app.store.database import Connection, Database, upsert
from app.store.export_folder import not_whole
from app.store.export_rows import as_tuples, insert_rows, is_json, stored_rows, written_rows
from app.store.export_tables import owner_of
from app.store.tables.access import audit
from app.store.tables.jobs import replay_clock
from app.store.tables.models import models
from app.store.tables.sites import sites, zone_weights
from app.store.tables.storage import restored


@contextmanager
def refusing_bad_rows(database: Database, folder: Path) -> Iterator[None]:
    """For tables that match their hashes, and yet are not as an export writes them."""
    driver = database.engine.dialect.loaded_dbapi
    refused = (IntegrityError, DataError, driver.IntegrityError, driver.DataError)
    try:
        yield
    except (pa.ArrowException, FileNotFoundError, KeyError, ValueError, *refused) as error:
        raise not_whole(folder, f"its rows do not fit the store ({str(error).splitlines()[0][:200]!r})") from error


def origins(connection: Connection) -> dict[str, str | None]:
    """Every site and zone, deleted ones too, with the export that it came from."""
    return dict(connection.execute(select(sites.c.id, restored.c.export).outerjoin(restored)).all())


def note_origin(connection: Connection, site_ids: Collection[str], export_id: str) -> None:
    if site_ids:
        connection.execute(restored.insert(), [{"site": each, "export": export_id} for each in site_ids])


def rows_in(folder: Path, table: Table = sites) -> Iterator[dict[str, Any]]:
    for part in written_rows(folder, table):
        yield from part.to_pylist()


def members_of(folder: Path, zone_ids: Collection[str]) -> set[str]:
    return {row["member"] for row in rows_in(folder, zone_weights) if row["site"] in zone_ids}


def load_table(connection: Connection, folder: Path, table: Table, site_ids: set[str], *, whole: bool) -> int:
    """The rows of these sites, which the store does not have. `whole` adds those that belong to no site."""
    if table is models:
        parts = _new_models(connection, folder, site_ids, whole=whole)
    elif table is audit:
        parts = _new_entries(connection, folder, site_ids, whole=whole)
    else:
        wanted = pa.array(site_ids, pa.string())
        parts = (part.filter(pc.is_in(part[owner_of(table)], wanted)) for part in written_rows(folder, table))
    count = 0
    for part in parts:
        insert_rows(connection, table, part)
        count += len(part)
    return count


def _new_models(connection: Connection, folder: Path, site_ids: set[str], *, whole: bool) -> Iterator[pa.Table]:
    held = _shared_ids(connection)
    in_service = registry.active(connection, None)
    cited = {row["shared_id"] for row in rows_in(folder, models) if row["site"] in site_ids}
    for part in written_rows(folder, models):
        rows = []
        for row in part.to_pylist():
            if row["site"] in site_ids:
                rows.append(row)
            elif row["site"] is None and row["id"] not in held and (whole or row["id"] in cited):
                rivalled = row["status"] == "active" and row["variable"] in in_service
                rows.append(row | {"status": "superseded"} if rivalled else row)
        yield pa.Table.from_pylist(rows, part.schema)


def _new_entries(connection: Connection, folder: Path, site_ids: set[str], *, whole: bool) -> Iterator[pa.Table]:
    """The record outlives a site, so the store may have some of it."""
    held = Counter(row for part in stored_rows(connection, audit) for row in as_tuples(part))
    for part in written_rows(folder, audit):
        new = []
        for row, site_id in zip(as_tuples(part), part["site"].to_pylist(), strict=True):
            held[row] -= 1
            new.append(held[row] < 0 and (whole or site_id in site_ids))
        yield part.filter(pa.array(new, pa.bool_()))


def load_state(connection: Connection, folder: Path, table: Table) -> int:
    """A table of the store as a whole. Where both have a row, the store's own stays."""
    count = 0
    for row in rows_in(folder, table):
        if table is replay_clock:  # this very process may have started one
            connection.execute(delete(table))
        row |= {each.name: json.loads(row[each.name]) for each in filter(is_json, table.columns)}
        statement = upsert(connection, table).values(row).on_conflict_do_nothing()
        count += len(connection.execute(statement.returning(*table.primary_key)).all())
    return count


def keep_alive(connection: Connection) -> None:
    """PostgreSQL ends a write that is silent for minutes, as that of a frozen process."""
    connection.execute(select(1))


def files_in(folder: Path) -> set[str]:
    return {row["file"] for row in rows_in(folder, models) if row["file"]}


def files_of(connection: Connection, folder: Path, site_ids: set[str]) -> set[str]:
    """The model files of these sites, and of those shared models of the export that the store now has."""
    shared = _shared_ids(connection)
    rows = rows_in(folder, models)
    return {row["file"] for row in rows if row["file"] and (row["site"] in site_ids or row["id"] in shared)}


def _shared_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(models.c.id).where(models.c.site.is_(None))))
