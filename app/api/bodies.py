"""Limits on bodies. A large one waits on disk for its turn, so that memory holds one at a time."""

import asyncio
import gzip
import io
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access_rules import LOOKING, ROW_ROUTES, route_path
from app.api.problems import problem_of
from app.errors import InvalidInput, SitecastError, StoreUnavailable, TooBusy, TooLarge, TooSlow, UnsupportedMediaType

MOST_ROWS_BYTES = 64 * 2**20
MOST_OTHER_BYTES = 4 * 2**20
MOST_WAITING_BYTES = 2**30
LONGEST_SILENCE_SECONDS = 60.0
_SMALL_BYTES = 256 * 2**10


class LimitedBodies:
    """Hands each route its body whole and unpacked."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turn = asyncio.Lock()
        self._waiting_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in LOOKING:
            return await self._app(scope, receive, send)
        async with AsyncExitStack() as held:
            try:
                unread = [await held.enter_async_context(self._body(Request(scope, receive)))]
            except ClientDisconnect:
                return None
            except SitecastError as refusal:
                return await problem_of(refusal)(scope, receive, send)

            async def replay() -> Message:
                return {"type": "http.request", "body": unread.pop()} if unread else await receive()

            return await self._app(scope, replay, send)

    @asynccontextmanager
    async def _body(self, request: Request) -> AsyncIterator[bytes]:
        most = MOST_ROWS_BYTES if route_path(request.scope) in ROW_ROUTES else MOST_OTHER_BYTES
        encoding = request.headers.get("content-encoding", "identity").lower()
        if encoding not in ("identity", "gzip"):
            raise UnsupportedMediaType(f"Content-Encoding {encoding[:40]!r} is not read. Use gzip, or none.")
        _check_size(int(request.headers.get("content-length", 0)), most)
        async with self._spooled(request, most) as spool:
            if encoding == "identity" and spool.tell() <= _SMALL_BYTES:
                yield _read(spool, encoding, _SMALL_BYTES)
            elif len(start := await asyncio.to_thread(_read, spool, encoding, _SMALL_BYTES + 1)) <= _SMALL_BYTES:
                yield start
            else:
                del start
                async with self._turn:
                    body = await asyncio.to_thread(_read, spool, encoding, most + 1)
                    _check_size(len(body), most, " once unpacked")
                    yield body

    @asynccontextmanager
    async def _spooled(self, request: Request, most: int) -> AsyncIterator[IO[bytes]]:
        size, chunks = 0, request.stream()
        try:
            with SpooledTemporaryFile(_SMALL_BYTES) as spool:
                while chunk := await _next_chunk(chunks):
                    size += len(chunk)
                    self._waiting_bytes += len(chunk)
                    _check_size(size, most)
                    if size > _SMALL_BYTES and self._waiting_bytes > MOST_WAITING_BYTES:
                        raise TooBusy(
                            "Too many large bodies are waiting. Nothing of this one is stored: send it again."
                        )
                    with _noting_a_full_disk():
                        spool.write(chunk)
                        spool.flush()
                yield spool
        finally:
            self._waiting_bytes -= size


async def _next_chunk(chunks: AsyncIterator[bytes]) -> bytes:
    try:
        async with asyncio.timeout(LONGEST_SILENCE_SECONDS):
            return await anext(chunks, b"")
    except TimeoutError:
        raise TooSlow(
            f"The body stopped coming for {LONGEST_SILENCE_SECONDS:g} s. Nothing of it is stored: send it again."
        ) from None


@contextmanager
def _noting_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreUnavailable(
            f"The server cannot hold the body ({error.strerror}). Free space in its TMPDIR, or send smaller parts."
        ) from error


def _check_size(size: int, most: int, when: str = "") -> None:
    if size > most:
        remedy = ", or use `sitecast import`" if most == MOST_ROWS_BYTES else ""
        raise TooLarge(f"The body is over {most / 2**20:g} MiB{when}. Send it in parts{remedy}.")


def _read(spool: IO[bytes], encoding: str, most: int) -> bytes:
    """No more than `most` bytes are ever unpacked."""
    size = spool.seek(0, io.SEEK_END)
    spool.seek(0)
    if encoding == "identity":
        return spool.read(min(size, most))
    try:
        return gzip.GzipFile(fileobj=spool, mode="rb").read(most)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(f"The body is not whole gzip ({error}). Pack it again, or drop Content-Encoding.") from error
