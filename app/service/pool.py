"""The processes in which training, backtests and bursts of issuing run."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from app.errors import ProcessDied
from app.service import logs

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST_DEATHS = 3


class _Process(ProcessPoolExecutor):
    def __init__(self, niceness: int) -> None:
        # Forking after OpenMP has run would hang.
        super().__init__(1, multiprocessing.get_context("spawn"), _prepare, (niceness,))

    def kill(self) -> None:
        for process in list((self._processes or {}).values()):
            process.kill()
        self.shutdown()


class Pool(ThreadPoolExecutor):
    """A process for each core, started when needed. One that dies takes no other task with it, and its own is repeated.

    The standard pool fails every task at one death, so each process is a pool of its own, with a thread to wait on it.
    """

    def __init__(self, niceness: int = 0, threads: int | None = None) -> None:
        super().__init__(threads or CORES, "pool")
        self._cores, self._cores_in_use, self._core_is_free = CORES, 0, threading.Condition()
        self._niceness, self._lock, self._is_abandoned = niceness, threading.Lock(), False
        self._busy: set[_Process] = set()
        self._idle_since: dict[_Process, float] = {}

    @property
    def width(self) -> int:
        """How many tasks it runs at once."""
        return CORES

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        with self._lock:
            if self._is_abandoned:
                raise CancelledError
            return super().submit(self._run, partial(function, *arguments, **keywords))

    def spare_a_core(self, is_needed: bool) -> None:
        """From the next task on. One task can always run."""
        with self._core_is_free:
            self._cores = max(CORES - is_needed, 1)
            self._core_is_free.notify(max(self._cores - self._cores_in_use, 0))

    def close_idle(self, seconds: float) -> None:
        with self._lock:
            for process in [each for each, since in self._idle_since.items() if time.monotonic() - since > seconds]:
                del self._idle_since[process]
                process.kill()

    def abandon(self) -> None:
        """Stop at once, with whatever work is under way."""
        with self._lock:
            self._is_abandoned = True
            self.shutdown(wait=False, cancel_futures=True)
            for process in [*self._busy, *self._idle_since]:
                process.kill()

    def _run(self, task: Callable[[], T]) -> T:
        with self._core_is_free:
            self._core_is_free.wait_for(lambda: self._cores_in_use < self._cores)
            self._cores_in_use += 1
        try:
            return self._run_in_process(task)
        finally:
            with self._core_is_free:
                self._cores_in_use -= 1
                self._core_is_free.notify()

    def _run_in_process(self, task: Callable[[], T]) -> T:
        for _ in range(_MOST_DEATHS):
            process = None
            try:
                with self._lock:
                    if self._is_abandoned:
                        raise CancelledError
                    process = self._idle_since.popitem()[0] if self._idle_since else _Process(self._niceness)
                    self._busy.add(process)
                    future = process.submit(task)
                return future.result()
            except BrokenExecutor:
                with self._lock:
                    self._busy.discard(process)
            finally:
                self._rest(process)
        raise ProcessDied(f"Its process died {_MOST_DEATHS} times. Check the memory, and the system's log.")

    def _rest(self, process: _Process | None) -> None:
        with self._lock:
            if process in self._busy:
                self._busy.remove(process)
                self._idle_since[process] = time.monotonic()


@contextmanager
def open_pool() -> Iterator[Executor]:
    pool = Pool()
    try:
        yield pool
    finally:
        pool.abandon()


def width_of(executor: Executor) -> int:
    return executor.width if isinstance(executor, Pool) else CORES


def submitted(executor: Executor, function: Callable[..., T], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Future[T]]:
    """Each task's future, in order. Only a few run ahead of the caller, so results never pile up in memory."""
    futures = (executor.submit(logs.carried(function), *arguments) for arguments in tasks)
    ahead: list[Future[T]] = []
    try:
        for future in futures:
            ahead.append(future)
            while len(ahead) >= 4 * width_of(executor):
                yield ahead.pop(0)
        while ahead:
            yield ahead.pop(0)
    finally:
        for future in ahead:
            future.cancel()


def use_one_thread() -> None:
    """Work is spread over processes, and one thread also makes sums come out the same on any machine."""
    import scipy.linalg  # noqa: F401  # it brings a BLAS of its own, which must be loaded to be limited

    threadpool_limits(1)


def end_with_parent(end: Callable[[], None]) -> None:
    """A parent that is killed outright cannot stop its children."""
    if parent := multiprocessing.parent_process():

        def wait() -> None:
            parent.join()
            end()

        threading.Thread(target=wait, name="parent", daemon=True).start()


def _prepare(niceness: int) -> None:
    end_with_parent(lambda: os._exit(1))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    if hasattr(os, "nice"):
        os.nice(niceness)  # before the slow imports
    use_one_thread()
