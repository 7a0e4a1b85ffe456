"""Named bytes in a folder or an object store. Each is there whole, or not at all."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url

from app.errors import StoreUnavailable

if TYPE_CHECKING:
    from obstore import ObjectMeta

_CONNECT_WITHIN, _ANSWER_WITHIN = timedelta(seconds=3), timedelta(seconds=10)
_RETRIES = 2
_MOST_LISTED = 5000
_ABANDONED_AFTER_SECONDS = 3600
# Only this much of an error is shown, since the rest quotes the request, which may be signed.
_CAUSES = (r"<Code>(\w+)</Code>", r"([A-Z][a-z ]+) \(os error \d+\)", r'message: "([A-Z][a-z ]+)"', r"\b(Timed?Out)\b")


class Objects:
    def __init__(self, location: Path | str) -> None:
        """A folder, or a URL such as s3://bucket/prefix. Nothing is opened until it is used."""
        self.location = location

    @cached_property
    def _store(self) -> ObjectStore:
        if isinstance(self.location, Path):
            return LocalStore(self.location.absolute(), mkdir=True)
        return from_url(
            self.location,
            # Plain HTTP is used only for an endpoint that is written with http://.
            client_options={"allow_http": True, "connect_timeout": _CONNECT_WITHIN, "timeout": _ANSWER_WITHIN},
            retry_config={"max_retries": _RETRIES, "retry_timeout": _ANSWER_WITHIN},
        )

    def get(self, name: str) -> bytes | None:
        """None only if the store has answered that it holds no such object."""
        with self._explained("read"):
            try:
                return bytes(self._store.get(name).bytes())
            except FileNotFoundError as error:
                if "NoSuchBucket" in str(error):
                    raise
                return None

    def put(self, name: str, data: bytes) -> None:
        with self._explained("written to"):
            self._store.put(name, data, use_multipart=False)
            if isinstance(self.location, Path):  # the library renames a draft, but does not wait for the disk
                flush_to_disk(self.location / name, self.location)

    def remove(self, name: str) -> None:
        with self._explained("written to"), suppress(FileNotFoundError):
            self._store.delete(name)

    def sizes(self) -> dict[str, int]:
        return {each["path"]: each["size"] for each in self._listed()}

    def missing(self, names: Collection[str]) -> set[str]:
        """Its cost does not grow with the store. So of a large bucket only the start is seen, which lists by name."""
        if isinstance(self.location, Path):
            next(self._listed(at_once=1), None)  # it must be there to be read
            return {name for name in names if not os.access(f"{self.location}/{name}", os.R_OK)}
        seen = {each["path"] for each in islice(self._listed(), _MOST_LISTED)}
        last = max(seen) if len(seen) == _MOST_LISTED else None
        return {name for name in names if name not in seen and (last is None or name < last)}

    def older_than(self, seconds: float) -> list[str]:
        return [each["path"] for each in self._listed() if _age(each) > seconds]

    def age(self, name: str) -> float:
        """Seconds since it was last put, or zero if it is not there."""
        with self._explained("read"), suppress(FileNotFoundError):
            return _age(self._store.head(name))
        return 0

    def _listed(self, at_once: int = 1000) -> Iterator["ObjectMeta"]:
        with self._explained("listed"):
            yield from chain.from_iterable(self._store.list(chunk_size=at_once))

    def remove_drafts(self) -> None:
        """What a killed writer left in a folder. The library names a draft NAME#1, and never lists one."""
        if isinstance(self.location, Path):
            for draft in [*self.location.glob("*.model#*"), *self.location.glob("*.parcel#*")]:
                with suppress(OSError):
                    if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                        draft.unlink()

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            found = (match[1] for pattern in _CAUSES if (match := re.search(pattern, str(error))))
            cause = getattr(error, "strerror", None) or next(found, "no valid answer")
            access = "its permissions and its disk" if isinstance(self.location, Path) else "its endpoint and keys"
            raise StoreUnavailable(
                f"The model store {self.location} cannot be {verb} ({cause}). Check SITECAST_MODELS_STORE, {access}."
            ) from None


def _age(listed: "ObjectMeta") -> float:
    return time.time() - listed["last_modified"].timestamp()


def flush_to_disk(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
