"""Gives up on a PostgreSQL server that has fallen silent.

Keepalives find a host that is gone, but not a frozen server or a stuck proxy, whose kernel still answers. A limit on
statements would also end sound long ones. So when a transaction takes long, a new connection tests the server.
"""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary, finalize

from sqlalchemy import Engine, event

_SUSPECT_AFTER_SECONDS = 2.0


class SilenceWatch:
    def __init__(self, engine: Engine, times_out: Callable[[], bool]) -> None:
        self.is_silent = False
        self._times_out = times_out
        self._lock = threading.Lock()
        self._begun: dict[object, float] = {}
        self._sockets: WeakKeyDictionary[Any, socket.socket] = WeakKeyDictionary()
        self._is_watching = False
        event.listen(engine, "connect", self._opened, insert=True)
        event.listen(engine, "close", self._closed)

    @contextmanager
    def watching(self) -> Iterator[None]:
        transaction = object()
        with self._lock:
            self._begun[transaction] = time.monotonic()
            if not self._is_watching:
                threading.Thread(target=self._watch, name="silence", daemon=True).start()
                self._is_watching = True
        try:
            yield
        finally:
            with self._lock:
                del self._begun[transaction]

    def _watch(self) -> None:
        while True:
            time.sleep(_SUSPECT_AFTER_SECONDS / 2)
            with self._lock:
                if not self._begun and not self.is_silent:
                    self._is_watching = False
                    return
                waited = time.monotonic() - min(self._begun.values(), default=0)
            if self.is_silent or waited > _SUSPECT_AFTER_SECONDS:
                self.is_silent = self._times_out()
            if self.is_silent:
                self._cut()

    def _cut(self) -> None:
        """Whoever waits on a connection then finds it closed."""
        with self._lock:
            for each in list(self._sockets.values()):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def _opened(self, connection: Any, _: object) -> None:
        # A copy, since the driver may close its descriptor at any time and the number be used again.
        copy = socket.socket(fileno=os.dup(connection.fileno()))
        finalize(connection, copy.close)
        with self._lock:
            self._sockets[connection] = copy

    def _closed(self, connection: Any, _: object) -> None:
        with self._lock:
            if copy := self._sockets.pop(connection, None):
                copy.close()
