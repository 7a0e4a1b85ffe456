"""Whether two machines mean the same database by one address."""

import socket
from pathlib import Path

from sqlalchemy import func, select

from app.store.database import Database


def file_of(database: Database) -> Path | None:
    url = database.engine.url
    return Path(url.database) if url.database and url.get_backend_name() == "sqlite" else None


def identity(database: Database) -> object:
    """It creates nothing. SQLite's locks hold on one machine only, even where others can see the file."""
    if file := file_of(database):
        return socket.gethostname(), file.exists() and file.stat().st_ino
    with database.reading() as connection:
        return connection.scalar(select(func.pg_postmaster_start_time()))
