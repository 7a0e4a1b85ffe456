"""A server's slow reads, in processes beside it. In its own they would hold up the quick ones, and leave it large."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from app.service import logs
from app.service.context import Service
from app.service.pool import Pool
from app.service.pool_context import service_of

P = ParamSpec("P")
T = TypeVar("T")
_PROCESSES = 2
_IDLE_SECONDS = 600  # a process takes a second or two to start, which someone who is browsing should meet only once
_pool: Pool | None = None


def aside(work: Callable[P, T]) -> Callable[P, T]:
    """For a top-level function that only reads. Anywhere but in a server it is simply called."""

    @wraps(work)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        if _pool is None:
            return work(*arguments, **named)
        task = partial(call, *map(_portable, arguments), **{name: _portable(each) for name, each in named.items()})
        return _pool.submit(logs.carried(task)).result()

    return call


@contextmanager
def setting_aside() -> Iterator[None]:
    """Around a server process's run."""
    global _pool
    pool, stopping = Pool(threads=_PROCESSES), threading.Event()

    def close_idle() -> None:
        while not stopping.wait(_IDLE_SECONDS / 10):
            pool.close_idle(_IDLE_SECONDS)

    threading.Thread(target=close_idle, name="aside", daemon=True).start()
    _pool = pool
    try:
        yield
    finally:
        _pool = None
        stopping.set()
        pool.abandon()


@dataclass(frozen=True)
class _Reopened:
    """It arrives as the other process's own service, with the same clock."""

    service: Service

    def __reduce__(self) -> tuple[Any, ...]:
        return service_of, (self.service.settings, self.service.clock.portable())


def _portable(argument: object) -> Any:
    return _Reopened(argument) if isinstance(argument, Service) else argument
