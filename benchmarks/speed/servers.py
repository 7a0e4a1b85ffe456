"""A fleet behind a real `sitecast serve`, on either database."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

import httpx
from sqlalchemy import func, select

from app.service import keys
from app.service.context import open_service
from app.service.settings import Settings
from app.store import sites, skill
from app.store.database import Database, insert_many
from app.store.skill import Score
from app.store.tables import metadata
from benchmarks.speed.fleet import NOW, Fleet
from tests.support.postgres import running_cluster
from tests.support.processes import serving


@contextmanager
def served(fleet: Fleet, settings: Settings | None = None) -> Iterator[httpx.Client]:
    """With one worker and its scheduler, and a key required. `settings` name another database than the fleet's own."""
    settings = settings or fleet.settings
    with open_service(settings) as service:
        key = keys.create(service, f"benchmark-{len(keys.by_digest(service))}", "admin")[1]
    chosen = {"SITECAST_DATABASE_URL": settings.database_url, "SITECAST_LOG_LEVEL": "warning"}
    with serving(fleet.environment | chosen) as server:
        server.headers["Authorization"] = f"Bearer {key}"
        yield server


def mark_as_scored(fleet: Fleet) -> None:
    """Or a server would begin by scoring every site and zone, and not be idle."""
    with open_service(fleet.settings) as service, service.database.writing() as connection:
        for site_id in sites.everyone(connection, with_zones=True):
            skill.put(connection, site_id, Score(NOW, None, NOW, []), {})


@contextmanager
def in_postgresql(fleet: Fleet, without: Collection[str] = ()) -> Iterator[Settings]:
    """A copy of its tables, but for those named, in a new cluster."""
    with running_cluster() as cluster, closing(sqlite3.connect(fleet.folder / "sitecast.db")) as original:
        settings = fleet.settings.model_copy(update={"database_url": cluster.new_database()})
        with open_service(settings) as service:
            _copy(original, service.database, without)
        yield settings


def _copy(original: sqlite3.Connection, database: Database, without: Collection[str]) -> None:
    with database.writing() as connection:
        for table in (each for each in metadata.sorted_tables if each.name not in without):
            names = [f'"{column.name}"' for column in table.c]
            connection.execute(table.delete())
            insert_many(connection, table, names, original.execute(f"SELECT {', '.join(names)} FROM {table.name}"))
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                connection.execute(select(func.setval(sequence, func.max(serial))))
        connection.exec_driver_sql("ANALYZE")
