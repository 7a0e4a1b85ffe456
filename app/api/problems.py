"""Every error as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app import errors
from app.api.access_rules import role_needed, route_path
from app.service.key_format import redacted
from app.service.key_ring import unverifiable

MEDIA_TYPE = "application/problem+json"
_STATUS = {
    errors.InvalidInput: 422,
    errors.TooLarge: 413,
    errors.TooBusy: 429,
    errors.TooSlow: 408,
    errors.UnsupportedMediaType: 415,
    errors.NotAuthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.ModelFileDamaged: 409,
    errors.NoCurrentForecast: 503,
    errors.StoreUnavailable: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "30"}, 503: {"Retry-After": "5"}}
_MEANINGS = {
    401: "The key is missing, unknown or revoked",
    403: "The key's role is too low, or a server without keys was called from elsewhere",
    404: "There is no such thing",
    408: "The body stopped coming",
    409: "It cannot be done as things stand",
    413: "The body is past a limit",
    415: "The body's Content-Type or Content-Encoding is not read",
    422: "A parameter or the body is not valid",
    429: "Too much is waiting already",
    503: "The database is out, or there is no current forecast",
}
_TIME_REMEDY = "Write a time like 2025-07-15T00:00Z, and a + in a URL as %2B"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy")
    code: str = Field(description="A stable name for the kind of error")


_PROBLEM_SCHEMA = Problem.model_json_schema()


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The errors of a route's own. Those that any route may give are added by `describe_access`."""
    return {status: problem_response(status) for status in statuses}


def problem_response(status: int) -> dict[str, Any]:
    response = {"description": _MEANINGS[status], "content": {MEDIA_TYPE: {"schema": _PROBLEM_SCHEMA}}}
    headers = {name: {"schema": {"type": "string"}, "example": text} for name, text in _HEADERS.get(status, {}).items()}
    return response | ({"headers": headers} if headers else {})


def problem_of(error: errors.SitecastError) -> JSONResponse:
    status = next((_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), 500)
    return _problem(status, error.code, str(error), _HEADERS.get(status))


def _problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    detail = redacted(detail).encode(errors="replace").decode()  # it may quote a key, or half a character
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code)
    return JSONResponse(problem.model_dump(), status, headers, MEDIA_TYPE)


def _described(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON ({fault['ctx']['error']}). Send a JSON object."
    place, *path = fault["loc"]
    field = f"{'.'.join(map(str, path))[:80]} in the {place}" if path else f"The {place}"
    remedy = f". {_TIME_REMEDY}" if fault["type"].startswith(("datetime", "timezone")) else ""
    if not path and fault["type"] in ("model_attributes_type", "missing"):
        remedy = ". Send a JSON object, with Content-Type: application/json"
    return f"{field}: {fault['msg'].removeprefix('Value error, ')}{remedy}."


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.SitecastError)
    async def ours(request: Request, error: errors.SitecastError) -> JSONResponse:
        is_open = role_needed(request.method, route_path(request.scope)) is None
        return problem_of(unverifiable() if is_open and isinstance(error, errors.StoreUnavailable) else error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return _problem(422, errors.InvalidInput.code, " ".join(map(_described, error.errors()[:5])))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == 400:  # FastAPI's answer to JSON that is not UTF-8, or is nested too deep
            return problem_of(errors.InvalidInput("The body cannot be read as JSON. Send a JSON object in UTF-8."))
        detail = f"{request.method} {request.url.path[:200]}: {error.detail}. /openapi.json describes every route."
        return _problem(error.status_code, HTTPStatus(error.status_code).name.lower(), detail, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> JSONResponse:
        return _problem(
            500, "internal_error", "This is a fault in sitecast. Its log has the details; please report it."
        )
