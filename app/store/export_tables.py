"""Which tables an export holds, and taking them from one moment of a store."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import ColumnElement, Table, select

from app.store.database import Connection, Database
from app.store.export_rows import stored_rows, write_rows
from app.store.tables import metadata
from app.store.tables.models import models
from app.store.tables.sites import sites, zone_weights

# Every other table is exported by its `site` column.
OF_THE_STORE = ("api_keys", "feed_usage", "watched_files", "replay_clock")
LEFT_OUT = {
    **dict.fromkeys(("jobs", "job_results"), "what is due follows from the sites"),
    "restored": "it tells of this store's own imports",
    **dict.fromkeys(("digests", "scores", "skill"), "it is made again from the rest"),
}


def exported() -> list[Table]:
    return [table for table in metadata.sorted_tables if table.name not in LEFT_OUT]


def owner_of(table: Table) -> str:
    """The column that names the site to which a row belongs."""
    return "id" if table.name == sites.name else "site"


@contextmanager
def snapshot(database: Database) -> Iterator[Connection]:
    """Every query sees the store as it was at the first. No writer waits for it."""
    with database.reading() as connection:
        on_sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN" if on_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )
        yield connection


def with_members(connection: Connection, site_ids: Collection[str]) -> set[str]:
    return {*site_ids, *connection.scalars(select(zone_weights.c.member).where(zone_weights.c.site.in_(site_ids)))}


def model_files(connection: Connection, site_ids: Collection[str]) -> list[str]:
    query = select(models.c.file).distinct().where(models.c.file.is_not(None), *_of_sites(models, site_ids))
    return list(connection.scalars(query))


def write_table(connection: Connection, folder: Path, table: Table, site_ids: Collection[str] = ()) -> None:
    """No sites means the whole store."""
    withheld = site_ids and table.name in OF_THE_STORE
    write_rows(folder, table, () if withheld else stored_rows(connection, table, *_of_sites(table, site_ids)))


def _of_sites(table: Table, site_ids: Collection[str]) -> list[ColumnElement[bool]]:
    if not site_ids:
        return []
    own = table.c[owner_of(table)].in_(site_ids)
    return [own | models.c.id.in_(select(models.c.shared_id).where(own).correlate(None)) if table is models else own]
