"""What one task leaves for another. It waits in the model store, which every process and machine can reach."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from app.errors import StoreUnavailable
from app.store import packing
from app.store.objects import Objects
from app.weather.times import DAY

T = TypeVar("T")
_ENDING = ".parcel"


class Parcels:
    def __init__(self, location: Path | str) -> None:
        self._objects = Objects(location)

    def leave(self, content: object) -> str:
        name = secrets.token_hex(16) + _ENDING
        self._objects.put(name, packing.pack(content))
        return name

    def open(self, name: str, kind: type[T]) -> T:
        if (data := self._objects.get(name)) is None:
            raise StoreUnavailable(
                f"The model store {self._objects.location} lacks a file that was just put there. "
                "Every machine must see the same one: use a shared folder or an object store."
            )
        return packing.unpack(data, kind)

    def remove(self, names: Iterable[str]) -> None:
        with suppress(StoreUnavailable):  # `remove_abandoned` will
            for name in names:
                self._objects.remove(name)

    def remove_abandoned(self) -> None:
        """Those of a process that was killed."""
        self.remove(name for name in self._objects.older_than(DAY) if name.endswith(_ENDING))
