"""What has been made of each file in the watched folder."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import delete, select

from app.store.database import Connection, upsert
from app.store.tables.feeds import watched_files


@dataclass(frozen=True)
class WatchedFile:
    path: str  # within the folder
    version: str  # changes whenever the file or its options do
    first_seen: float  # real time; of this version
    read_again_at: float | None  # real time; None once all of this version is stored
    error: str | None


def everything(connection: Connection) -> dict[str, WatchedFile]:
    return {row.path: WatchedFile(*row) for row in connection.execute(select(watched_files).order_by("path"))}


def put(connection: Connection, file: WatchedFile) -> None:
    statement = upsert(connection, watched_files).values(asdict(file))
    connection.execute(statement.on_conflict_do_update(index_elements=["path"], set_=asdict(file)))


def forget(connection: Connection, paths: Iterable[str]) -> None:
    for path in paths:
        connection.execute(delete(watched_files).where(watched_files.c.path == path))
