"""Adds to each route's description the key that it needs, and the refusals that come before any route."""

from typing import Any

from fastapi import FastAPI

from app.api.access_rules import LOOKING, role_needed
from app.api.problems import problem_response

_SCHEME = {
    "type": "http",
    "scheme": "bearer",
    "description": "Made by `sitecast key create`. A server without keys needs none, and serves its own machine alone.",
}


def describe_access(app: FastAPI) -> None:
    undescribed = app.openapi

    def described() -> dict[str, Any]:
        document = undescribed()  # FastAPI keeps it, and returns the same one each time
        components = document.setdefault("components", {})
        if "securitySchemes" not in components:
            components["securitySchemes"] = {"key": _SCHEME}
            for path, operations in document["paths"].items():
                for method, operation in operations.items():
                    _describe(method.upper(), path, operation)
            for unused in ("HTTPValidationError", "ValidationError"):
                components.get("schemas", {}).pop(unused, None)
        return document

    app.openapi = described  # type: ignore[method-assign]


def _describe(method: str, path: str, operation: dict[str, Any]) -> None:
    statuses = [403, 422]
    if role := role_needed(method, path):
        operation["security"], operation["x-role"] = [{"key": []}], role
        operation["description"] = f"{operation.get('description', '')}\n\nRole: `{role}`.".strip()
        statuses += [401, 503]
    if method not in LOOKING:
        statuses += [408, 413, 415, 429]
    responses = operation["responses"] | {str(status): problem_response(status) for status in statuses}
    operation["responses"] = dict(sorted(responses.items()))
