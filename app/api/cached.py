"""Serves a repeated read from its finished bytes, before any routing or parsing, and answers a known tag with 304."""

from fastapi import Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.service.reply_cache import Key, Reply

_ALWAYS_ASK_AGAIN = (b"cache-control", b"private, no-cache")


def _key(scope: Scope) -> Key:
    return scope["path"], scope["query_string"]


def _message(scope: Scope, reply: Reply) -> tuple[int, list[tuple[bytes, bytes]], bytes]:
    tag = reply.tag.encode()
    headers = [(b"etag", tag), _ALWAYS_ASK_AGAIN]
    for name, known in scope["headers"]:
        # A weak tag matches too, since a proxy that compresses the reply makes it so.
        if name == b"if-none-match" and (tag.removeprefix(b"W/") in known or known == b"*"):
            return 304, headers, b""
    headers += [(b"content-type", reply.media_type.encode()), (b"content-length", b"%d" % len(reply.body))]
    return 200, headers, reply.body


def respond(request: Request, reply: Reply) -> Response:
    if reply.expires_at:
        request.app.state.service.replies.put(_key(request.scope), reply)
    status, headers, body = _message(request.scope, reply)
    response = Response(body, status)
    response.raw_headers = headers
    return response


class CachedReplies:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] == "GET":
            service = scope["app"].state.service
            if reply := service.replies.get(_key(scope), service.clock.now()):
                status, headers, body = _message(scope, reply)
                await send({"type": "http.response.start", "status": status, "headers": headers})
                return await send({"type": "http.response.body", "body": body})
        return await self._app(scope, receive, send)
