"""A process's copy of the keys, so that checking one takes no query, and goes on through a database outage."""

import asyncio
import logging
import math
from time import monotonic

from app.errors import StoreUnavailable
from app.service import keys
from app.service.context import Service
from app.service.key_format import KEY, digest_of
from app.store.keys import Key

_RENEW_AFTER = 0.5  # seconds, after which a request has the copy renewed in the background
_TRUST_FOR = 1.0  # seconds, after which a request waits for that
_PATIENCE = 1.0  # seconds, after which a database that hangs is taken to be out
_PAUSE = 0.05  # seconds between readings, however many wrong keys come

log = logging.getLogger(__name__)


class KeyRing:
    """For use within one event loop."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._keys: dict[bytes, Key] = {}
        self._reading: asyncio.Task[None] | None = None
        self._began_at = self._checked_at = -math.inf
        self._answered = False  # whether the last reading succeeded
        # None until the store has answered. Once true it stays so, even if the database is swapped for an empty one.
        self.required: bool | None = True if service.settings.require_keys else None

    async def freshen(self) -> None:
        age = monotonic() - self._checked_at
        if age < _RENEW_AFTER and self.required is not None:
            return
        reading = self._read()
        if not self._keys and self.required is not False:  # there is nothing to fall back on
            await asyncio.shield(reading)
        elif age > _TRUST_FOR and (patience := self._began_at + _PATIENCE - monotonic()) > 0:
            await asyncio.wait([reading], timeout=patience)

    async def find(self, text: bytes) -> Key | None:
        """One that is not known may have just been made, so the store is asked."""
        digest = digest_of(text)
        if digest in self._keys or not KEY.fullmatch(text.decode("latin-1")):
            return self._keys.get(digest)
        asked_at = monotonic()
        await asyncio.shield(self._read())
        if self._answered and digest not in self._keys and self._checked_at < asked_at:
            await asyncio.shield(self._read())  # that reading had begun too early to tell
        if not self._answered and digest not in self._keys:
            raise unverifiable()
        return self._keys.get(digest)

    def _read(self) -> asyncio.Task[None]:
        if self._reading is None or self._reading.done():
            self._began_at = max(monotonic(), self._began_at + _PAUSE)
            self._reading = asyncio.create_task(self._load())
        return self._reading

    async def _load(self) -> None:
        await asyncio.sleep(self._began_at - monotonic())
        began_at = monotonic()
        try:
            # Not in the routes' threads, which slow requests may all have taken.
            self._keys = await asyncio.to_thread(keys.by_digest, self._service)
        except StoreUnavailable as error:
            if self._answered or self._checked_at == -math.inf:
                log.warning("Keys cannot be read, so those last read stay in force. %s", error)
            self._answered, self._checked_at = False, monotonic()
        else:
            self._answered, self._checked_at = True, began_at
            self.required = self.required or bool(self._keys)


def unverifiable() -> StoreUnavailable:
    """It does not name the database, since the caller may be anyone."""
    return StoreUnavailable(
        "The database cannot be used. Try again shortly. The log has the cause: check it and SITECAST_DATABASE_URL."
    )
