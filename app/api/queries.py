"""A query may hold only what OpenAPI describes. A misspelt `as_of` that was ignored would give a wrong answer."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qsl

from starlette.routing import compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.access_rules import route_path
from app.api.problems import problem_of
from app.errors import InvalidInput

MOST_QUERY_BYTES = 32 * 2**10


@dataclass(frozen=True)
class _Route:
    path: re.Pattern[str]
    may_repeat: dict[str, bool]  # for each parameter


class KnownParameters:
    """It stands inside the cache of replies, so a repeated read does not pay for it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._routes: dict[str, list[_Route]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["query_string"]:
            self._routes = self._routes or _routes_by_method(scope["app"].openapi())
            try:
                self._check(scope)
            except InvalidInput as refusal:
                return await problem_of(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check(self, scope: Scope) -> None:
        if len(query := scope["query_string"]) > MOST_QUERY_BYTES:
            raise InvalidInput(f"The query is over {MOST_QUERY_BYTES // 2**10} KiB. Ask in several requests.")
        path, method = route_path(scope), "GET" if scope["method"] == "HEAD" else scope["method"]
        route = next((each for each in self._routes.get(method, ()) if each.path.match(path)), None)
        if route is None:
            return  # a page of the dashboard, or a path that the router will refuse
        seen = set()
        for name, _ in parse_qsl(query.decode("latin-1"), keep_blank_values=True):
            if name not in route.may_repeat:
                raise InvalidInput(_unknown(name, list(route.may_repeat)))
            if name in seen and not route.may_repeat[name]:
                raise InvalidInput(f"{name} is in the query more than once. Give it once.")
            seen.add(name)


def _routes_by_method(document: dict[str, Any]) -> dict[str, list[_Route]]:
    """In the order in which the router tries them."""
    routes = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            schemas = {
                each["name"]: each["schema"] for each in operation.get("parameters", ()) if each["in"] == "query"
            }
            may_repeat = {
                name: any(form.get("type") == "array" for form in schema.get("anyOf", [schema]))
                for name, schema in schemas.items()
            }
            routes[method.upper()].append(_Route(compile_path(path)[0], may_repeat))
    return routes


def _unknown(name: str, known: list[str]) -> str:
    guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name[:80], known, n=1))
    remedy = f"This route takes {', '.join(known)}." if known else "This route takes none: leave it out."
    return f"{name[:80]!r} in the query is not a parameter.{guess} {remedy}"
