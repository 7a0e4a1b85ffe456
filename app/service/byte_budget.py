"""A cache that is bounded by the size of what it holds."""

import random
import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
_OVERHEAD_BYTES = 600  # of an entry, so that many tiny ones are bounded too


class ByteBudget(Generic[T]):
    """Reading takes no lock.

    Entries chosen at random make room. Callers go round their sites, and once those did not quite fit, dropping the
    oldest would drop each just before it is wanted.
    """

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = self._room = most_bytes
        self._entries: dict[Hashable, tuple[T, int]] = {}
        self._keys: list[Hashable] = []
        self._lock, self._random = threading.Lock(), random.Random(0)

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        size += _OVERHEAD_BYTES
        with self._lock:
            if old := self._entries.get(key):
                self._room += old[1]
            else:
                self._keys.append(key)
            self._entries[key] = (value, size)
            self._room -= size
            while self._room < 0:
                keys, chosen = self._keys, self._random.randrange(len(self._keys))
                keys[chosen], keys[-1] = keys[-1], keys[chosen]
                self._room += self._entries.pop(keys.pop())[1]
