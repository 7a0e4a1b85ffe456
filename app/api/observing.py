"""Gives every request an id, counts it, and logs it if it is worth a line."""

import logging
import re
import secrets
from functools import lru_cache
from itertools import count
from time import perf_counter

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.service import logs, metrics
from app.service.key_format import KEY

log = logging.getLogger("app.requests")
_HEADER = b"x-request-id"
_SANE_ID = re.compile(rb"[\w.:=+/-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_READS = {"GET", "HEAD", "OPTIONS"}
_SLOW_SECONDS = 1.0
_UNANSWERED = 499  # as nginx has it: the caller left first


class Observing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._prefix, self._serial = secrets.token_hex(6).encode(), count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, request_id = perf_counter(), _UNANSWERED, self._id_of(scope)

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                # A copy, since a cached reply's headers serve many requests.
                status, headers = message["status"], [*message.get("headers", ()), (_HEADER, request_id)]
                message = {**message, "headers": headers}
            await send(message)

        token, fault = logs.bind(request_id=request_id.decode()), None
        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            fault = error
            if status != _UNANSWERED:
                raise  # the reply is under way, and only a broken connection can tell the caller
            # Answered here and not further out, so that the reply and the traceback carry the id.
            reply = await scope["app"].exception_handlers[Exception](None, error)
            await reply(scope, receive, noting)
        finally:
            _note(scope, status, perf_counter() - started, fault)
            logs.unbind(token)
        return None

    def _id_of(self, scope: Scope) -> bytes:
        for name, value in scope["headers"]:
            if name == _HEADER and _SANE_ID.fullmatch(value) and not KEY.search(value.decode()):
                return value
        return b"%s-%x" % (self._prefix, next(self._serial))


def _note(scope: Scope, status: int, seconds: float, fault: Exception | None) -> None:
    method, path = scope["method"] if scope["method"] in _METHODS else "other", scope["path"][:500]
    route = _route_of(scope["app"], path)
    metrics.count_request(method, route, status, seconds)
    wanted = scope["app"].state.service.settings.log_requests
    notable = status >= 400 or method not in _READS or seconds > _SLOW_SECONDS
    if fault or wanted == "all" or (notable and wanted == "notable"):
        level = logging.ERROR if fault else logging.WARNING if status >= 500 else logging.INFO
        # Neither the query nor a header: a caller may have put a key in either.
        fields = {"method": method, "path": path, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
        fields["actor"] = scope.get("actor")
        log.log(level, "%s %s %d in %.0f ms", method, path, status, 1000 * seconds, extra=fields, exc_info=fault)


@lru_cache(50_000)
def _route_of(app: FastAPI, path: str) -> str:
    """Told from the path, since a cached or refused request never reaches the router."""
    return next((template for pattern, template in _templates(app) if pattern.fullmatch(path)), "other")


@lru_cache(1)
def _templates(app: FastAPI) -> list[tuple[re.Pattern[str], str]]:
    return [compile_path(route.path)[:2] for route in iter_route_contexts(app.routes) if route.path]
