"""A place on disk for what would not fit in memory."""

import io
import pickle
import weakref
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Generic, TypeVar

from app.errors import StoreUnavailable

T = TypeVar("T")
_IN_MEMORY_BYTES = 2**20


class Scratch(Generic[T]):
    """Its file has no name, so nobody else can write to it, and it goes with this object or a killed process."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def put(self, item: T) -> int:
        """The place from which to get it back."""
        try:
            place = self._file.seek(0, io.SEEK_END)
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise StoreUnavailable(
                f"The rows cannot be set aside on disk ({error.strerror}). Nothing is stored. "
                "Free space in the temporary folder, or name another with TMPDIR."
            ) from error
        return place

    def get(self, place: int) -> T:
        self._file.seek(place)
        return pickle.load(self._file)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()
