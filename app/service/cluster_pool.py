"""A pool whose tasks run on a Dask cluster, and on this machine whenever the cluster cannot take them."""

import logging
import pickle
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any, TypeVar

from app.errors import ClusterUnavailable, ProcessDied, StoreUnavailable
from app.service.cluster import Cluster, Crew
from app.service.cluster_worker import run, sealed
from app.service.pool import Pool
from app.service.settings import Settings
from app.store.database import Database

T = TypeVar("T")
log = logging.getLogger(__name__)
_MOST_IN_FLIGHT = 1024  # a thread waits on each
_ATTEMPTS = 3
_FIRST_LOOK_SECONDS, _CHECK_EVERY_SECONDS = 10, 0.5
_FETCH_SECONDS = 120  # for a result, whose worker may die before it is sent
_AVOIDED_FOR_SECONDS = 300


class _Overdue(Exception):
    pass


class ClusterPool(Pool):
    """Any task may come to run twice, as it may in a local pool."""

    def __init__(self, cluster: Cluster, niceness: int = 0, patience: float | None = None) -> None:
        """Tasks with a `patience` go ahead of all others, and are taken back after so many seconds."""
        super().__init__(niceness, _MOST_IN_FLIGHT)
        self._cluster, self._patience, self._avoided_until = cluster, patience, float("-inf")

    @property
    def width(self) -> int:
        return sum(self._cluster.crew.threads.values()) or super().width

    def _run(self, task: Callable[[], T]) -> T:
        self._cluster.has_looked.wait(0 if self._patience else _FIRST_LOOK_SECONDS)
        for _ in range(_ATTEMPTS):
            crew = self._cluster.crew
            if not crew.threads or time.monotonic() < self._avoided_until:
                break
            if (outcome := self._outcome(crew, task)) is None:
                continue
            result, error = pickle.loads(outcome)
            if isinstance(error, StoreUnavailable):  # perhaps only from there
                self._cluster.doubt()
                break
            if error:
                raise error
            return result
        return super()._run(task)

    def _outcome(self, crew: Crew, task: Callable[[], object]) -> bytes | None:
        """None if the cluster has lost the task. Dask itself repeats that of a dead worker, if another is left."""
        from distributed import KilledWorker

        envelope, key, future = sealed(run, task), f"sitecast-{secrets.token_hex(16)}", None
        try:
            priority = int(bool(self._patience))
            future = crew.client.submit(pickle.load, envelope, key=key, workers=list(crew.threads), priority=priority)
            return self._awaited(future, crew)
        except KilledWorker as error:
            raise ProcessDied("Every worker that took it died. Check their memory, and their logs.") from error
        except _Overdue:
            self._avoided_until = time.monotonic() + _AVOIDED_FOR_SECONDS
            log.warning("The Dask cluster is too slow with forecasts. For a while this machine makes them.")
        except Exception as error:
            if self._is_abandoned:
                raise CancelledError from error
            log.warning("The Dask cluster has lost a task, which is repeated (%s)", type(error).__name__)
            time.sleep(_CHECK_EVERY_SECONDS)
        finally:
            if future is not None:
                future.release()
        return None

    def _awaited(self, future: Any, crew: Crew) -> bytes:
        deadline = time.monotonic() + (self._patience or float("inf"))
        while not self._is_abandoned:
            with suppress(TimeoutError):
                future.exception(timeout=_CHECK_EVERY_SECONDS)
            if future.done():
                return future.result(timeout=self._patience or _FETCH_SECONDS)
            seen = self._cluster.crew
            if seen.client is not crew.client or seen.threads.keys().isdisjoint(crew.threads):
                break
            if time.monotonic() > deadline:
                raise _Overdue
        raise CancelledError


@contextmanager
def open_executor(settings: Settings, database: Database | None = None) -> Iterator[Executor]:
    """For a command: the cluster if one is set, which must then be usable at the start, or else a local pool."""
    with ExitStack() as opened:
        if settings.dask_address:
            cluster = opened.enter_context(closing(Cluster(settings, database)))
            troubles = [trouble for _, trouble in cluster.troubles()]
            if not cluster.crew.threads:
                raise ClusterUnavailable(f"{' '.join(troubles[:2])} To work here, unset SITECAST_DASK_ADDRESS.")
            cluster.watch()
        pool = ClusterPool(cluster) if settings.dask_address else Pool()
        opened.callback(pool.abandon)
        yield pool
