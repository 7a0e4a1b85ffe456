"""The link to a Dask cluster: whether it answers, and which of its workers can be given tasks."""

import asyncio
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from app.errors import InvalidSetting, SitecastError, StoreUnavailable
from app.service.cluster_worker import Store, examine, release, sealed
from app.service.settings import Settings
from app.store.database import Database
from app.store.identity import file_of, identity
from app.store.parcels import Parcels

log = logging.getLogger(__name__)
_LOOK_EVERY_SECONDS, _ANSWER_SECONDS = 1, 5
_EXAMINE_SECONDS, _REEXAMINE_SECONDS = 60, 10  # a new worker has sitecast to import
_MOST_SKEW_SECONDS = 2  # a worker's clock dates the forecasts that it issues


@dataclass(frozen=True)
class Crew:
    """The cluster as it was last seen."""

    client: Any = None
    threads: Mapping[str, int] = field(default_factory=dict)  # of each worker that is fit, by its address
    refused: Mapping[str, str] = field(default_factory=dict)  # why each of the others is not
    fault: str = "has no worker"  # of a cluster with neither


class Cluster:
    def __init__(self, settings: Settings, database: Database | None = None) -> None:
        """Nothing is connected yet. Without a database, the workers need no store."""
        if not find_spec("distributed"):
            raise InvalidSetting("SITECAST_DASK_ADDRESS needs the dask extra: pip install 'sitecast[dask]'.")
        paths = {"DATABASE_URL": file_of(database), "MODELS_STORE": settings.models_store} if database else {}
        for name, path in paths.items():
            if isinstance(path, Path) and not path.is_absolute():
                raise InvalidSetting(
                    f"SITECAST_{name} is the relative path {path}, which the workers of SITECAST_DASK_ADDRESS cannot "
                    "find. Use PostgreSQL, and an object store or the full path of a shared folder."
                )
        release()  # of the code that is running, whatever is installed later
        self.crew, self.has_looked = Crew(), threading.Event()
        self._settings, self._database = settings, database
        self._client: Any = None
        self._verdicts: dict[str, tuple[str | None, float]] = {}  # by worker: why it is refused, and until when
        self._lock, self._closed, self._is_watched = threading.Lock(), threading.Event(), False

    def watch(self) -> None:
        """Keep `crew` up to date, through any outage."""
        self._is_watched = True
        threading.Thread(target=self._keep_looking, name="cluster", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self.crew = Crew()
        self._disconnect()

    def troubles(self) -> list[tuple[str, str]]:
        """Each one's code and description."""
        if not self._is_watched:
            self._look()
        crew, name = self.crew, f"The Dask cluster at {self._settings.dask_address}"
        found = [("worker_refused", f"Worker {worker}: {cause}") for worker, cause in crew.refused.items()]
        if self.has_looked.is_set() and not crew.threads:
            found.insert(0, ("cluster_unavailable", f"{name} {'has no fit worker' if found else crew.fault}."))
        return found

    def doubt(self) -> None:
        """Have every worker examined again."""
        self._verdicts = {}

    def _keep_looking(self) -> None:
        known: list[tuple[str, str]] = []
        while not self._closed.is_set():
            self._look()
            if (found := self.troubles()) != known and not self._closed.is_set():
                for _, trouble in (each for each in found if each not in known):
                    log.warning("%s%s", trouble, "" if self.crew.threads else " Meanwhile this machine does the work.")
                if not (known := found):
                    log.info("The Dask cluster is in order again")
            self._closed.wait(_LOOK_EVERY_SECONDS)
        self.close()

    def _look(self) -> None:
        with self._lock:
            try:
                self.crew = self._survey()
            except StoreUnavailable:
                self.crew = Crew(fault="cannot be checked while the store is away")
            except Exception as error:
                self.crew = Crew(fault=f"cannot be reached ({str(error) or 'no answer'})")
                self._disconnect()
            self.has_looked.set()

    def _survey(self) -> Crew:
        from distributed import Client  # slow to import

        warnings.filterwarnings("ignore", "Sending large graph")  # a backtest's tasks carry their data
        client = self._client = self._client or Client(  # type: ignore[no-untyped-call]
            self._settings.dask_address, timeout=_ANSWER_SECONDS, set_as_default=False, name="sitecast"
        )
        threads, now = client.nthreads(callback_timeout=_ANSWER_SECONDS), time.monotonic()
        verdicts = {worker: each for worker, each in self._verdicts.items() if worker in threads and each[1] > now}
        if new := [worker for worker in threads if worker not in verdicts]:
            for worker, cause in self._examined(client, new).items():
                verdicts[worker] = cause, (time.monotonic() + _REEXAMINE_SECONDS if cause else float("inf"))
            self._verdicts = verdicts
        fit = {worker: threads[worker] for worker, (cause, _) in verdicts.items() if not cause}
        return Crew(client, fit, {worker: cause for worker, (cause, _) in verdicts.items() if cause})

    def _examined(self, client: Any, workers: list[str]) -> dict[str, str | None]:
        with self._marked_store() as store:
            earliest, call = time.time() - _MOST_SKEW_SECONDS, (pickle.load, sealed(examine, release(), store))
            try:
                answers = client.run(
                    asyncio.to_thread, *call, workers=workers, on_error="return", callback_timeout=_EXAMINE_SECONDS
                )
            except TimeoutError:  # those that have passed before go on working
                return dict.fromkeys(workers, "It, or one that joined with it, did not answer. See their logs.")
        return {worker: _objection(answer, earliest) for worker, answer in answers.items()}

    @contextmanager
    def _marked_store(self) -> Iterator[Store | None]:
        if not self._database:
            yield None
            return
        settings, known_as = self._settings, identity(self._database)
        parcels = Parcels(settings.models_store)
        mark = parcels.leave("A worker that finds this sees the same store.")
        try:
            yield Store(settings.database_url, known_as, settings.models_store, mark)
        finally:
            parcels.remove([mark])

    def _disconnect(self) -> None:
        client, self._client, self._verdicts = self._client, None, {}
        if client:
            with suppress(Exception):  # it may be broken in any way
                client.close(timeout=1)


def _objection(answer: float | Exception, earliest: float) -> str | None:
    if isinstance(answer, SitecastError):
        return str(answer)
    if isinstance(answer, Exception):
        return f"It cannot run this sitecast ({answer!r}). Install the same everywhere."
    if not earliest <= answer <= time.time() + _MOST_SKEW_SECONDS:
        return "Its clock differs from this machine's. Keep them in step."
    return None
