"""The gate that every request passes, before any cached reply or route."""

from collections.abc import Collection
from functools import partial
from urllib.parse import unquote

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access_local import why_not_local
from app.api.access_openapi import describe_access
from app.api.access_rules import LOOKING, ROLES, role_needed, route_path
from app.api.problems import problem_of
from app.errors import Forbidden, InvalidInput, NotAuthenticated, SitecastError
from app.service.actors import LOCAL, acting_as
from app.service.key_format import KEY, redacted
from app.service.key_ring import KeyRing, unverifiable
from app.service.keys import MAKE_A_KEY
from app.service.settings import Settings
from app.store.keys import Key, Role

_HOW_TO_SEND = "Send the header `Authorization: Bearer KEY`."


def guard(app: FastAPI, settings: Settings) -> None:
    app.add_middleware(Gate, allowed_origins=settings.cors_origins)
    if settings.cors_origins:
        # Outside the gate, since a preflight carries no key, and a page must be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["*"],
        )
    describe_access(app)


class Gate:
    def __init__(self, app: ASGIApp, allowed_origins: Collection[str]) -> None:
        self._app = app
        self._allowed_origins = frozenset(origin.encode() for origin in allowed_origins)
        self._ring: KeyRing | None = None  # the service opens after the middleware is built

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, partial(self._load_keys_at_start, scope, send))
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        try:
            _refuse_key_in_url(scope)
            await self._admit(scope)
        except SitecastError as refusal:
            return await problem_of(refusal)(scope, receive, send)
        if scope["method"] in LOOKING:
            return await self._app(scope, receive, send)
        with acting_as(scope["actor"]):
            return await self._app(scope, receive, send)

    async def _load_keys_at_start(self, scope: Scope, send: Send, message: Message) -> None:
        if message["type"] == "lifespan.startup.complete":
            await self._ring_of(scope).freshen()
        await send(message)

    def _ring_of(self, scope: Scope) -> KeyRing:
        self._ring = self._ring or KeyRing(scope["app"].state.service)
        return self._ring

    async def _admit(self, scope: Scope) -> None:
        """Name the caller in `scope["actor"]`, or refuse."""
        ring = self._ring_of(scope)
        headers, needed = dict(scope["headers"]), role_needed(scope["method"], route_path(scope))
        if needed is None and (ring.required or not why_not_local(scope, headers, self._allowed_origins)):
            return  # a probe never waits for the database
        await ring.freshen()
        scheme, _, text = headers.get(b"authorization", b"").partition(b" ")
        key = await ring.find(text.strip()) if needed and scheme.lower() == b"bearer" else None
        if ring.required is False:
            if reason := why_not_local(scope, headers, self._allowed_origins):
                raise Forbidden(
                    f"This server has no keys, so it serves its own machine alone, and this request {reason}. "
                    f"Make a key there with {MAKE_A_KEY}. {_HOW_TO_SEND}"
                )
            scope["actor"] = LOCAL
        elif needed is not None:
            if ring.required is None:
                raise unverifiable()
            _authorise(scope, key, needed, was_sent=bool(scheme))


def _authorise(scope: Scope, key: Key | None, needed: Role, *, was_sent: bool) -> None:
    if key is None:
        cause = "The Authorization header holds no key of this server." if was_sent else "This server requires a key."
        raise NotAuthenticated(f"{cause} {_HOW_TO_SEND} Its operator makes one with `sitecast key create`.")
    scope["actor"] = f"key:{key.name}"
    if key.revoked_at is not None:
        raise NotAuthenticated("This key has been revoked. The operator makes a new one with `sitecast key create`.")
    if ROLES.index(key.role) < ROLES.index(needed):
        raise Forbidden(
            f"The key {key.name!r} has the role {key.role}, and this request needs {needed}. "
            f"Use a key made with `sitecast key create NAME --role {needed}`."
        )


def _refuse_key_in_url(scope: Scope) -> None:
    """The scope itself is changed, because the server and the middleware outside log from it."""
    path, query = scope["path"], scope["query_string"]
    if (query and KEY.search(unquote(query))) or ("sitecast_" in path and KEY.search(path)):
        scope.update(path=redacted(path), raw_path=redacted(path).encode(errors="replace"), query_string=b"")
        raise InvalidInput(
            f"The URL holds a key, which proxies and browsers may have recorded. Consider revoking it. {_HOW_TO_SEND}"
        )
