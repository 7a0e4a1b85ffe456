"""A place on disk for what would not fit in memory."""

import pickle
import weakref
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

from app.errors import StoreUnavailable

T = TypeVar("T")


class Scratch(Generic[T]):
    """Its file has no name, so nobody else can write to it, and it goes with this object or a killed process.

    The newest item stays in memory, so a small job writes nothing.
    """

    def __init__(self) -> None:
        self._newest: dict[int, T] = {}
        self._end = 0

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, file)
        return file

    def put(self, item: T) -> int:
        """The place from which to get it back."""
        if self._newest:
            self._write(self._newest.pop(self._end))
        self._newest[self._end] = item
        return self._end

    def get(self, place: int) -> T:
        if place in self._newest:
            return self._newest[place]
        self._file.seek(place)
        return pickle.load(self._file)

    def _write(self, item: T) -> None:
        try:
            self._file.seek(self._end)
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise StoreUnavailable(
                f"The rows cannot be set aside on disk ({error.strerror}). Nothing is stored. "
                "Free space in the temporary folder, or name another with TMPDIR."
            ) from error
        self._end = self._file.tell()


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()
