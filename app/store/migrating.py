"""Brings a store's schema up to date."""

import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import inspect, text
from sqlalchemy.exc import OperationalError

from app.errors import InvalidSetting
from app.store.database import Connection, Database, lock

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the migrations inside the package; a checkout keeps them beside it.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"


def migrate(database: Database, revision: str = "head") -> None:
    """A store that is up to date is only read."""
    if database.engine.dialect.name == "sqlite":
        _let_readers_pass_writers(database)
    with database.reading() as connection:
        found = schema_version(connection)
    if found != newest_version():
        _upgrade(database, revision)


def schema_version(connection: Connection) -> str:
    """Empty for a new store."""
    has_one = inspect(connection).has_table("alembic_version")
    return (has_one and connection.scalar(text("SELECT version_num FROM alembic_version"))) or ""


def newest_version() -> str:
    """Revisions are numbered, and their files named after them, which spares loading Alembic."""
    return max(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def _upgrade(database: Database, revision: str) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.writing() as connection:
        lock(connection, "migrations")
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise InvalidSetting(
                f"The database {database.name} has a schema that this release does not know ({error}). "
                "Upgrade sitecast, or point SITECAST_DATABASE_URL at another database."
            ) from error


def _let_readers_pass_writers(database: Database) -> None:
    with database.reading() as connection:
        # SQLite does not wait for the lock that this needs, so two first starts can collide.
        for _ in range(50):
            with suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            time.sleep(0.1)
