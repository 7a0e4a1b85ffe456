"""An export of an earlier schema is brought up to date by the migrations that a store would go through."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import MetaData

from app.errors import InvalidSetting
from app.store.database import Database
from app.store.export_folder import TABLES, Export, from_a_later_release
from app.store.export_rows import insert_rows, written_rows
from app.store.export_tables import exported, snapshot, write_table
from app.store.migrating import migrate


@contextmanager
def tables_at(export: Export, schema: str) -> Iterator[Path]:
    """The folder of its tables, as they are in the current `schema`."""
    if export.manifest.schema == schema:
        yield export.folder / TABLES
        return
    with tempfile.TemporaryDirectory(prefix="sitecast-import-") as name:
        with closing(Database(f"sqlite:///{name}/scratch.db")) as scratch:
            load_as_it_was(scratch, export)
            migrate(scratch)
            with snapshot(scratch) as connection:
                for table in exported():
                    write_table(connection, Path(name), table)
        yield Path(name)


def load_as_it_was(empty: Database, export: Export) -> None:
    try:
        if not export.manifest.schema.isdecimal():  # Alembic would also take "head" or "-1"
            raise from_a_later_release(export.folder)
        migrate(empty, export.manifest.schema)
    except InvalidSetting as error:
        raise from_a_later_release(export.folder) from error
    with empty.writing() as connection:
        (then := MetaData()).reflect(connection)
        for table in then.sorted_tables:
            if table.name in export.manifest.tables:
                for part in written_rows(export.folder / TABLES, table):
                    insert_rows(connection, table, part)
