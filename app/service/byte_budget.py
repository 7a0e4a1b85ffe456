"""A cache that is bounded by the size of what it holds."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
_OVERHEAD_BYTES = 600  # of an entry, so that many tiny ones are bounded too


class ByteBudget(Generic[T]):
    """The entries that were put longest ago make room. Reading takes no lock."""

    def __init__(self, most_bytes: int) -> None:
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._room = most_bytes
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        with self._lock:
            if old := self._entries.pop(key, None):
                self._room += old[1]
            self._entries[key] = (value, size + _OVERHEAD_BYTES)
            self._room -= size + _OVERHEAD_BYTES
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
