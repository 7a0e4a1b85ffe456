"""The calls made to each weather service, counted across all processes and restarts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from sqlalchemy import select

from app.ingest.feeds.limits import Usage
from app.store.database import Database, lock, upsert
from app.store.tables.feeds import feed_usage


@contextmanager
def changing(database: Database, provider: str) -> Iterator[Usage]:
    """The provider's usage, which no one else can change meanwhile. Changes to it are stored."""
    with database.writing() as connection:
        lock(connection, f"usage of {provider}")
        stored = connection.scalar(select(feed_usage.c.usage).where(feed_usage.c.provider == provider))
        usage = Usage(**stored or {})
        yield usage
        statement = upsert(connection, feed_usage).values(provider=provider, usage=asdict(usage))
        connection.execute(statement.on_conflict_do_update(index_elements=["provider"], set_={"usage": asdict(usage)}))
