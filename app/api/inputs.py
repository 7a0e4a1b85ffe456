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
from app.ingest.rows.observations import read_observations
from app.ingest.rows.runs import read_runs
from app.ingest.table import Table
from app.service import importing
from app.service.context import Service
from app.service.feeds.posted import complete_hours
from app.service.importing import Stored

MOST_ROWS = 1_000_000
MOST_VALUES = 10_000_000
# A site's rows are all in memory at once, and so are those that the store holds for the same times.
MOST_ROWS_OF_A_SITE = 150_000
MOST_VALUES_OF_A_SITE = 1_500_000
MOST_RUNS_OF_A_SITE = 50_000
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
    return await _take(request, service, _read_runs)


def _read_runs(table: Table, _: int) -> Batch:
    batch = read_runs(table)
    for blocks in batch.blocks.values():
        _check(sum(len(block.source) for block in blocks), MOST_RUNS_OF_A_SITE, "runs of one site")
    return batch


async def _take(request: Request, service: Service, read: Callable[[Table, int], Batch]) -> Stored:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _FORMATS:
        raise UnsupportedMediaType(f"Send the rows with a Content-Type of {' or '.join(_FORMATS)}.")
    body = b"".join([chunk async for chunk in request.stream() if chunk])  # `request.body` would copy it

    def store() -> Stored:
        _check_size(body, media_type)
        now = service.clock.now()
        pieces = _FORMATS[media_type]("The request", io.BytesIO(body))
        batch = read_in_parts(pieces, lambda table: read(table, now), check_part=_check_one_site)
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
    _check(rows, MOST_ROWS, "rows")
    _check(values, MOST_VALUES, "values")


def _check_one_site(rows: int, columns: int) -> None:
    """Several sites share a part only as long as it stays far smaller."""
    _check(rows, MOST_ROWS_OF_A_SITE, "rows of one site")
    _check(rows * columns, MOST_VALUES_OF_A_SITE, "values of one site")


def _check(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLarge(f"The body has over {most:,} {what}. Send it in parts, or use `sitecast import`.")
