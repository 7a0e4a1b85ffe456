"""Observations and model runs, sent as they happen."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa
from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from app.api.common import Opened
from app.errors import TooLarge, UnsupportedMediaType
from app.ingest.batch import Batch
from app.ingest.formats import csv_pieces
from app.ingest.json_rows import json_pieces
from app.ingest.parts import read_in_parts
from app.ingest.rows import read_observations, read_runs
from app.ingest.table import Table
from app.service import importing
from app.service.context import Service
from app.service.feeds.posted import complete_hours
from app.service.importing import Stored

MOST_ROWS = 1_000_000
MOST_VALUES = 10_000_000
_FORMATS = {"application/json": json_pieces, "text/csv": csv_pieces}

pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps what is freed, which adds 100 MB to a server's peak
router = APIRouter(tags=["inputs"])


def _rows_like(example: dict[str, Any]) -> dict[str, Any]:
    csv = f"{','.join(example)}\n{','.join(map(str, example.values()))}\n"
    content = {
        "application/json": {"schema": {"type": "array", "items": {"type": "object"}}, "example": [example]},
        "text/csv": {"schema": {"type": "string"}, "example": csv},
    }
    return {"requestBody": {"required": True, "content": content}}


_OBSERVATION = {"site": "budva", "valid_time": "2025-07-15T00:00Z", "temperature": 22.6}
_RUN = {"source": "ecmwf", "init_time": "2025-07-14T12:00Z", "available_time": "2025-07-14T19:00Z"}


@router.post("/observations", openapi_extra=_rows_like(_OBSERVATION))
async def post_observations(request: Request, service: Opened) -> Stored:
    """All rows are stored, or none. A new forecast follows within seconds."""
    return await _take(request, service, read_observations)


@router.post("/nwp", openapi_extra=_rows_like(_OBSERVATION | _RUN))
async def post_runs(request: Request, service: Opened) -> Stored:
    """All rows are stored, or none. A run may come in several parts."""
    return await _take(request, service, lambda table, _: read_runs(table))


async def _take(request: Request, service: Service, read: Callable[[Table, int], Batch]) -> Stored:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _FORMATS:
        raise UnsupportedMediaType(f"Send the rows with a Content-Type of {' or '.join(_FORMATS)}.")
    body = b"".join([chunk async for chunk in request.stream() if chunk])  # `request.body` would copy it

    def store() -> Stored:
        _check_size(body, media_type)
        now = service.clock.now()
        batch = read_in_parts(_FORMATS[media_type]("The request", io.BytesIO(body)), lambda table: read(table, now))
        complete_hours(service, batch)
        stored = importing.store(service, batch, received_at=now)
        return replace(stored, warnings=[*batch.warnings, *stored.warnings])

    return await run_in_threadpool(store)


def _check_size(body: bytes, media_type: str) -> None:
    """By counting marks, since parsing takes memory by the row and the value, not by the byte."""
    if media_type == "text/csv":
        rows = max(body.count(b"\n"), body.count(b"\r")) - 1
    else:
        rows = body.count(b"{") + body.count(b"[") - 1
    values = max(body.count(separator) for separator in (b",", b";", b"\t", b"|"))
    for count, most, what in ((rows, MOST_ROWS, "rows"), (values, MOST_VALUES, "values")):
        if count > most:
            raise TooLarge(f"The body has over {most:,} {what}. Send it in parts, or use `sitecast import`.")
