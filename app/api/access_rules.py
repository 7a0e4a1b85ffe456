"""Which role a request needs. Whatever is not named here needs `read` to look, and `admin` for anything else."""

from typing import get_args

from starlette.types import Scope

from app.store.keys import Role

ROLES: tuple[Role, ...] = get_args(Role)
LOOKING = frozenset({"GET", "HEAD"})
ROW_ROUTES = frozenset({"/observations", "/nwp"})
_OPEN = frozenset({"/", "/health", "/ready", "/docs", "/openapi.json"})  # none of them holds any data


def role_needed(method: str, path: str) -> Role | None:
    if method not in LOOKING:
        return "ingest" if method == "POST" and path in ROW_ROUTES else "admin"
    if path in _OPEN or path.startswith("/assets/"):
        return None
    return "admin" if path.startswith("/audit") else "read"


def route_path(scope: Scope) -> str:
    """The path that the router goes by: without the prefix under which a proxy shows the service."""
    path, prefix = scope["path"], scope.get("root_path")
    return path.removeprefix(prefix) if prefix and path.startswith(f"{prefix}/") else path
