"""Claims jobs and runs them. Leases go by real time, whatever the service's clock says."""

import logging
import secrets
import threading
import time
from collections import defaultdict
from contextlib import suppress

from app.errors import DatabaseUnavailable, SitecastError
from app.service.attempts import carry_out
from app.service.cluster_pool import ClusterPool
from app.service.context import Service
from app.service.issuing import Issuer
from app.service.job_kinds import HANDLERS, WIDE_LANES, Attempt
from app.service.journal import LeasedJournal
from app.service.own_load import OwnLoad
from app.service.pool import Pool
from app.store import jobs
from app.store.jobs import Kind

log = logging.getLogger(__name__)
_LOOK_EVERY_SECONDS = 0.2
_REPORT_EVERY_SECONDS = 30
_POOL_IDLE_SECONDS = 30
_STOP_SECONDS = 2  # a call to a feed cannot be cut short, and need not be waited for
_TRAINING_NICENESS = 5  # readers and forecasts come first; with more, a busy host would never train
_BUSY_CORES = 1 / 3  # a server so busy is left a core: niceness makes the pool's turns rarer, but no shorter
_ISSUING_PATIENCE_SECONDS = 30  # with a cluster that is busy or stuck
_MOST_THREADS = 64  # of a lane; they share the process's connections


class Worker:
    """One thread looks for work and keeps the leases. Each lane's threads last only while it has jobs."""

    def __init__(self, service: Service) -> None:
        self._service, self._lease_seconds = service, service.settings.lease_seconds
        # Two, so that no forecast waits for training.
        if cluster := service.cluster:
            self._training: Pool = ClusterPool(cluster, _TRAINING_NICENESS)
            self._issuing: Pool = ClusterPool(cluster, patience=_ISSUING_PATIENCE_SECONDS)
        else:
            self._training, self._issuing = Pool(_TRAINING_NICENESS), Pool()
        self._issuer, self._own_load = Issuer(self._issuing), OwnLoad()
        self._lanes: dict[str, list[Kind]] = defaultdict(list)
        for kind, handler in HANDLERS.items():
            if kind != "watch" or service.settings.watch_folder:
                self._lanes[handler.lane].append(kind)
        self._threads: dict[threading.Thread, str] = {}
        self._held: set[str] = set()
        self._dropped: set[str] = set()  # leases of interrupted jobs, to hand back
        self._renewed_at = self._failed_at = self._reported_at = float("-inf")
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="worker", daemon=True)

    def start(self) -> None:
        if self._service.cluster:
            self._service.cluster.watch()
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        self._training.abandon()
        self._issuing.abandon()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in [self._keeper, *self._threads]:
            thread.join(max(deadline - time.monotonic(), 0))
        if leases := self._held | self._dropped:
            with suppress(DatabaseUnavailable), self._service.database.writing() as connection:
                jobs.release(connection, *leases)

    def _keep(self) -> None:
        while not self._stopping.wait(_LOOK_EVERY_SECONDS):
            try:
                is_busy = self._own_load.cores() > _BUSY_CORES
                for pool in (self._training, self._issuing):
                    pool.spare_a_core(is_busy)
                    pool.close_idle(_POOL_IDLE_SECONDS)
                self._keep_leases()
                self._start_threads()
            except Exception as error:
                self._note_fault(error)
                self._stopping.wait(1)

    def _keep_leases(self) -> None:
        dropped = set(self._dropped)
        if dropped or (self._held and time.monotonic() - self._renewed_at > self._lease_seconds / 6):
            with self._service.database.writing() as connection:
                jobs.release(connection, *dropped)
                jobs.renew(connection, set(self._held), time.time() + self._lease_seconds)
            self._dropped -= dropped
            self._renewed_at = time.monotonic()

    def _start_threads(self) -> None:
        with self._service.database.reading() as connection:
            waiting = jobs.waiting_kinds(connection, time.time())
        self._threads = {thread: lane for thread, lane in self._threads.items() if thread.is_alive()}
        width = min(self._training.width, _MOST_THREADS)
        for lane, kinds in self._lanes.items():
            most = width if lane in WIDE_LANES else 1
            if waiting.intersection(kinds) and list(self._threads.values()).count(lane) < most:
                thread = threading.Thread(target=self._drain, args=[kinds], name=f"worker-{lane}", daemon=True)
                thread.start()
                self._threads[thread] = lane

    def _drain(self, kinds: list[Kind]) -> None:
        while not self._stopping.is_set():
            lease = secrets.token_hex(8)
            self._held.add(lease)  # before the claim, whose answer may get lost
            try:
                if not self._run_next(kinds, lease):
                    return
            except Exception as error:
                if isinstance(error, DatabaseUnavailable) or self._stopping.is_set():
                    self._dropped.add(lease)  # any other is left to run out, which counts against the job
                self._note_fault(error)
                return
            finally:
                self._held.discard(lease)

    def _run_next(self, kinds: list[Kind], lease: str) -> bool:
        service = self._service
        # Nobody could renew a lease during an outage, so their holders get the time to do so.
        take_over = time.monotonic() - self._failed_at > self._lease_seconds / 2
        with service.database.writing() as connection:
            job = jobs.claim(connection, kinds, lease, time.time(), self._lease_seconds, take_over=take_over)
        if job:
            journal = LeasedJournal(service.database, job.id, lease)
            carry_out(Attempt(service, job, journal, self._training, self._issuer, self._stopping))
        return job is not None

    def _note_fault(self, error: Exception) -> None:
        self._failed_at = time.monotonic()
        if self._failed_at - self._reported_at > _REPORT_EVERY_SECONDS and not self._stopping.is_set():
            self._reported_at = self._failed_at
            log.error("Jobs are waiting. %s", error, exc_info=None if isinstance(error, SitecastError) else error)
