"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from typing import Any, TypeAlias

from sqlalchemy import Connection, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolExhausted

from app.errors import DatabaseUnavailable, InvalidSetting
from app.store.silence import SilenceWatch

__all__ = ["Connection", "Database", "insert_groups", "insert_many", "lock", "upsert"]

Rows: TypeAlias = Iterable[Sequence[Any]]
_DRIVERS = {"sqlite": "sqlite", "postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg"}
_SQLITE_WAIT_SECONDS = 120  # for another writer, such as a long import
_POOL_WAIT_SECONDS = 10
_ROWS_A_STATEMENT = 200  # on SQLite, nearly twice as fast as one
_READ_ONLY = "25006"  # the SQLSTATE of a standby, during a failover
_FROZEN_AFTER = "5min"  # between two statements of a write
# Either side gives up on a vanished peer after 20 s, which also frees the locks of a replica that has lost its network.
_KEEPALIVES = {"keepalives_idle": 5, "keepalives_interval": 5, "keepalives_count": 3}
_POSTGRESQL_DEFAULTS = {"connect_timeout": 5, "tcp_user_timeout": 30_000, **_KEEPALIVES}


class Database:
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
            address = address.set(drivername=_DRIVERS[address.get_backend_name()])
        except (ArgumentError, KeyError, ValueError) as error:
            raise InvalidSetting(
                "SITECAST_DATABASE_URL is not a SQLite or PostgreSQL address. "
                "Write it like sqlite:///sitecast.db or postgresql://user:password@host/sitecast."
            ) from error
        self._is_sqlite = address.drivername == "sqlite"
        if not self._is_sqlite and "@" in f"{address.host}{address.database}":  # errors would show the password's rest
            raise InvalidSetting("SITECAST_DATABASE_URL has a second @. Write one that is in the password as %40.")
        if self._is_sqlite and address.database in (None, "", ":memory:"):
            raise InvalidSetting("SITECAST_DATABASE_URL names no file, and processes must share the store. Name one.")
        self.name = address.set(query={}).render_as_string(hide_password=True)
        defaults = {"timeout": _SQLITE_WAIT_SECONDS} if self._is_sqlite else _POSTGRESQL_DEFAULTS
        self.engine = create_engine(
            address.set(query={name: str(value) for name, value in defaults.items()} | dict(address.query)),
            pool_pre_ping=not self._is_sqlite,
            max_overflow=20,
            pool_timeout=_POOL_WAIT_SECONDS,
        )
        event.listen(self.engine, "connect", _prepare_sqlite if self._is_sqlite else _prepare_postgresql)
        self._silence = None if self._is_sqlite else SilenceWatch(self.engine, self._times_out)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._silence and self._silence.is_silent:
            raise self._unavailable("it does not answer")
        try:
            with self._silence.watching() if self._silence else nullcontext(), self.engine.begin() as connection:
                yield connection
        except PoolExhausted as error:
            raise DatabaseUnavailable(f"Every connection to the database {self.name} is busy. Try again.") from error
        except DBAPIError as error:
            if not _is_outage(error):
                raise
            raise self._unavailable(str(error.orig).strip().partition("\n")[0]) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: all of it is stored, or none."""
        with self.reading() as connection:
            if self._is_sqlite:
                # A transaction that read first could not wait for the write lock later.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A process that is frozen, but whose host still answers, would keep its locks for ever.
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_FROZEN_AFTER}'")
            yield connection

    def check(self) -> None:
        with self.reading() as connection:
            connection.execute(select(1))

    def close(self) -> None:
        self.engine.dispose()

    def is_down(self) -> bool:
        """Whether its server is stopped, starting or out of reach. One that refuses a password is not down."""
        if self._is_sqlite:
            return False
        pq = self._driver.pq
        return pq.PGconn.ping(self._conninfo().encode()) in (pq.Ping.REJECT, pq.Ping.NO_RESPONSE)

    @property
    def _driver(self) -> Any:
        """SQLAlchemy loads psycopg only for PostgreSQL, which spares other commands the wait."""
        return self.engine.dialect.loaded_dbapi

    def _times_out(self) -> bool:
        try:
            self._driver.connect(self._conninfo()).close()
        except self._driver.Error as error:
            return isinstance(error, self._driver.errors.ConnectionTimeout)
        return False

    def _conninfo(self) -> str:
        _, options = self.engine.dialect.create_connect_args(self.engine.url)
        options = {name: each for name, each in options.items() if name != "context"}
        return self._driver.conninfo.make_conninfo(**options)

    def _unavailable(self, cause: str) -> DatabaseUnavailable:
        return DatabaseUnavailable(
            f"The database {self.name} cannot be used ({cause}). Check it, its disk and SITECAST_DATABASE_URL."
        )


def _is_outage(error: DBAPIError) -> bool:
    """Any other error is a fault of ours."""
    return (
        isinstance(error, OperationalError)
        or error.connection_invalidated
        or type(error.orig) is sqlite3.DatabaseError  # the bare class: a damaged file
        or getattr(error.orig, "sqlstate", None) == _READ_ONLY
    )


def _prepare_postgresql(connection: Any, _: object) -> None:
    connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
    connection.commit()


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `writing` begins its own transactions
    connection.execute("PRAGMA foreign_keys = ON")


def lock(connection: Connection, name: str) -> None:
    """Hold a named lock until the transaction ends. On SQLite a writer is alone already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"sitecast {name}".encode()))))


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that can say what to do on a conflict."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def insert_many(connection: Connection, table: Table, columns: Sequence[str], rows: Rows) -> None:
    insert_groups(connection, table, columns, [((), rows)])


def insert_groups(
    connection: Connection, table: Table, columns: Sequence[str], groups: Iterable[tuple[Sequence[Any], Rows]]
) -> None:
    """Each group has the values of the first columns once, and then its rows of the others.

    Straight through the driver, which is many times faster than binding each row in SQLAlchemy.
    """
    target = f"{table.name} ({', '.join(columns)})"
    cursor: Any = connection.connection.cursor()
    try:
        if connection.dialect.name == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for shared, rows in groups:
                    for row in rows:
                        copy.write_row((*shared, *row))
            return
        for shared, rows in groups:
            cells, width = chain.from_iterable(rows), len(columns) - len(shared)
            start, marks = f"INSERT INTO {target} SELECT {'?, ' * len(shared)}*", f"({', '.join('?' * width)})"
            while some := list(islice(cells, _ROWS_A_STATEMENT * width)):
                cursor.execute(f"{start} FROM (VALUES {', '.join([marks] * (len(some) // width))})", [*shared, *some])
    except connection.dialect.loaded_dbapi.Error as error:
        raise DBAPIError.instance(None, None, error, connection.dialect.loaded_dbapi.Error) from error
