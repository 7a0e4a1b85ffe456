"""What a process remembers between reads: finished replies, each site's forecast, and whether the store answers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from time import monotonic
from typing import TypeAlias

import zstandard
from xxhash import xxh3_128_hexdigest

from app.errors import StoreUnavailable
from app.service.byte_budget import ByteBudget
from app.store.in_force import InForce

Key: TypeAlias = tuple[str, bytes]  # a path and its query
JSON = "application/json"
PATIENCE_SECONDS = 3.0  # a store that is silent for so long counts as down
_RETRY_SECONDS = 1.0
USUAL_MEBIBYTES = 128
_SHARE_OF_REPLIES = 0.7  # a packed forecast is about half the size of its reply
_REPLIES_A_SITE = 2  # that must fit before any is kept uncompressed


@dataclass(frozen=True, slots=True)
class Reply:
    body: bytes
    media_type: str
    tag: str  # a hash of the body, so every process gives the same
    site: str = ""
    issue_time: int = 0
    expires_at: int = 0  # zero for one that is not to be kept

    @classmethod
    def of(
        cls, body: bytes, media_type: str = JSON, site: str = "", issue_time: int = 0, expires_at: int = 0
    ) -> "Reply":
        return cls(body, media_type, tag_of(body), site, issue_time, expires_at)


def tag_of(body: bytes | memoryview) -> str:
    return f'"{xxh3_128_hexdigest(body)}"'


class ReplyCache:
    """Whatever it holds is current only while `refresh` keeps confirming each site's latest issue."""

    def __init__(self, mebibytes: int = USUAL_MEBIBYTES) -> None:
        self._replies = ByteBudget[tuple[Reply, bool]](int(_SHARE_OF_REPLIES * mebibytes * 2**20))
        self._forecasts = ByteBudget[InForce](int((1 - _SHARE_OF_REPLIES) * mebibytes * 2**20))
        self._latest_issues: dict[str, int | None] = {}
        self._refreshing = threading.Lock()
        # In real time:
        self._confirmed_until = self._down_until = -inf
        self._overdue_from = inf  # for the refresh under way

    def get(self, key: Key, now: int) -> Reply | None:
        reply, is_compressed = self._replies.get(key) or (None, False)
        if not (reply and now < reply.expires_at and self._is_confirmed(reply.site, reply.issue_time)):
            return None
        return replace(reply, body=zstandard.decompress(reply.body)) if is_compressed else reply

    def put(self, key: Key, reply: Reply) -> None:
        """One that is over its site's share is compressed, since unpacking it takes far less than making it again."""
        is_large = len(reply.body) * _REPLIES_A_SITE * len(self._latest_issues) > self._replies.most_bytes
        # Copied, since orjson and zstandard leave spare room behind their bytes.
        body = bytes(memoryview(zstandard.compress(reply.body, level=1) if is_large else reply.body))
        self._replies.put(key, (replace(reply, body=body), is_large), len(body) + len(key[1]))

    def keep(self, site: str, forecast: InForce) -> None:
        if forecast.packed:
            self._forecasts.put(site, forecast, len(forecast.packed))

    def current(self, site: str) -> InForce | None:
        kept = self._forecasts.get(site)
        return kept if kept and self._is_confirmed(site, kept.issue_time) else None

    def last_seen(self, site: str, *, unless_superseded: bool) -> InForce | None:
        """For an outage. A site that is known to be deleted has none."""
        kept = self._forecasts.get(site)
        if kept and unless_superseded:
            return kept if self._latest_issues.get(site) == kept.issue_time else None
        return kept if site in self._latest_issues or not self._latest_issues else None

    def refresh(self, latest_issues: Callable[[], dict[str, int | None]]) -> None:
        """Learn of other processes' forecasts, or that the store is down."""
        with self._refreshing:
            self._overdue_from = monotonic() + PATIENCE_SECONDS
            try:
                self._latest_issues = latest_issues()
                self._confirmed_until, self._down_until = monotonic() + PATIENCE_SECONDS, -inf
            except StoreUnavailable:
                self.note_outage()
                raise
            finally:
                self._overdue_from = inf

    def forget(self, site: str) -> None:
        """Call once this process has committed a change. It waits for a refresh that may have read the old state."""
        with self._refreshing:
            if site in self._latest_issues:
                self._latest_issues[site] = None

    def note_issue(self, site: str, issue_time: int | None) -> None:
        """As `forget`, for a site's latest issue as it stands in the store: only the first read of it then misses."""
        with self._refreshing:
            if site in self._latest_issues and issue_time:
                self._latest_issues[site] = max(self._latest_issues[site] or 0, issue_time)

    def note_outage(self) -> None:
        self._confirmed_until, self._down_until = -inf, monotonic() + _RETRY_SECONDS

    @property
    def store_is_down(self) -> bool:
        return not self._down_until <= monotonic() < self._overdue_from

    def _is_confirmed(self, site: str, issue_time: int | None) -> bool:
        return self._latest_issues.get(site) == issue_time and monotonic() < self._confirmed_until
