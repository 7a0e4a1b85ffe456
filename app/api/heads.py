"""A limit on a request's line and headers, which uvicorn would gather without end before any key is checked."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MOST_HEAD_BYTES = 128 * 2**10
_MOST_URL_BYTES = 2**16 - 1  # that httptools parses


class LimitedHeads(HttpToolsProtocol):
    _head_bytes = 0

    def on_url(self, url: bytes) -> None:
        # Cut short, its query is still over the limit, and is refused with a message that says so.
        super().on_url(url[: _MOST_URL_BYTES - len(self.url)])

    def data_received(self, data: bytes) -> None:
        # uvicorn begins a scope with each request, and puts the method in it once the headers are whole.
        unfinished = self.scope if self.scope and "method" not in self.scope else None
        super().data_received(data)
        if unfinished is None or "method" in unfinished:
            self._head_bytes = 0
            return
        self._head_bytes += len(data)
        if self._head_bytes > MOST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are over {MOST_HEAD_BYTES // 2**10} KiB. Shorten them.")
