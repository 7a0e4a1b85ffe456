"""Who is acting: `key:NAME`, `user:NAME` for a command, `local` for a request without keys, or `scheduler`."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SCHEDULER, LOCAL = "scheduler", "local"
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


def system_user() -> str:
    try:
        return f"user:{getpass.getuser()}"
    except (KeyError, OSError):  # a container may run under a number that has no name
        return f"user:{os.getuid()}"
