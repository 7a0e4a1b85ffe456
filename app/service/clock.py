"""The only clock: real time, or a replay that all of a store's processes share."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from app.errors import StoreUnavailable
from app.store import replay
from app.store.database import Database

_MARK_EVERY_SECONDS = 1.0
# A replay runs on for this long after its last mark. So a process that joins live ones reads exactly their time,
# and one that follows a crash starts no earlier than the crash.
_RUNS_ON_SECONDS = 3.0


class Clock:
    def now(self) -> int:
        return int(self.exact())

    def exact(self) -> float:
        return time.time()

    def close(self) -> None:
        pass

    def portable(self) -> "Clock":
        """One that tells the same time in a task's process."""
        return self


@dataclass(frozen=True)
class _Shifted(Clock):
    speed: float
    ahead: float

    def exact(self) -> float:
        return self.speed * time.time() + self.ahead


class ReplayClock(Clock):
    """Runs on from `start`, or from where the store's clock last stood if that is later."""

    def __init__(self, database: Database, start: float, speed: float = 1.0) -> None:
        self._database = database
        self._running = _Shifted(speed, start - speed * time.time())
        self._agree()
        self._closed = threading.Event()
        self._keeper = threading.Thread(target=self._keep_agreeing, name="clock", daemon=True)
        self._keeper.start()

    def exact(self) -> float:
        return self._running.exact()

    def portable(self) -> Clock:
        return self._running

    def close(self) -> None:
        self._closed.set()
        self._keeper.join()
        with suppress(StoreUnavailable):
            self._agree()

    def _agree(self) -> None:
        with self._database.writing() as connection:
            mark, real_now = replay.last_mark(connection), time.time()
            speed, ahead = self._running.speed, self._running.ahead
            if mark:
                stood_at, real_time = mark
                ahead = max(ahead, stood_at + speed * (min(real_now - real_time, _RUNS_ON_SECONDS) - real_now))
                self._running = _Shifted(speed, ahead)
            replay.mark(connection, speed * real_now + ahead, real_now)

    def _keep_agreeing(self) -> None:
        while not self._closed.wait(_MARK_EVERY_SECONDS):
            with suppress(StoreUnavailable):
                self._agree()
