"""Who is acting, and the record of what they changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from app.store import audit
from app.store.database import Connection

SCHEDULER = "scheduler"
_actor = ContextVar("actor", default=SCHEDULER)


def actor() -> str:
    return _actor.get()


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    token = _actor.set(name)
    try:
        yield
    finally:
        _actor.reset(token)


def record(connection: Connection, now: int, action: str, site_id: str | None, **details: Any) -> None:
    """Call it in the transaction that makes the change, so that neither is stored without the other."""
    audit.add(connection, now, actor(), action, site_id, details)
