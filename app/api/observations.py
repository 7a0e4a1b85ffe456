"""Observations, read back."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.cached import respond
from app.api.common import Moment, Opened, seconds
from app.api.forecast_queries import Names, StyleQuery
from app.api.forecasts import OR_CSV, UNCHANGED
from app.api.problems import documented
from app.present import csv_text
from app.present.options import Format
from app.service import observations
from app.service.aside import aside
from app.service.context import Service
from app.service.observations import USUAL_SPAN_DAYS, ObservationRequest, Spacing
from app.service.reply_cache import Reply
from app.weather.times import DAY

router = APIRouter(tags=["history"], responses=documented(404))
_LONG_SPAN = 62 * DAY


class ObservationQuery(StyleQuery):
    start: Moment | None = Field(None, description=f"Default: {USUAL_SPAN_DAYS} days before the end")
    end: Moment | None = Field(None, description="Default: now")
    variables: Names = Field(default_factory=list, description="Comma-separated; default all")
    resolution: Spacing | None = Field(
        None, description="Every reading as reported, or the believed value of each hour. A zone has only the latter."
    )
    marked: bool = Field(False, description="Only the rows that have a mark")
    format: Format = "json"


class Observation(BaseModel):
    valid_time: datetime = Field(examples=["2025-07-15T00:00:00Z"])
    variable: str = Field(examples=["temperature"])
    value: float = Field(examples=[22.4])
    unit: str | None = Field(description="Null for a column of the user's own", examples=["degC"])
    available_time: datetime | None = Field(description="Of a reading as reported")
    mark: Literal["excluded", "sentinel", "impossible", "wrong_unit", "spike", "stuck", "missing_member"] | None
    coverage: float | None = Field(None, description="In a zone, the share of the weight that has a reading")


@router.get("/observations/{site}", response_model=list[Observation], responses=OR_CSV | {304: UNCHANGED})
def read_observations(
    site: str, query: Annotated[ObservationQuery, Query()], request: Request, service: Opened
) -> Response:
    """The last revision of each of a site's readings, with its mark; or a zone's weighted mean of each hour."""
    asked = ObservationRequest(
        start=seconds(query.start),
        end=seconds(query.end),
        variables=query.variables,
        resolution=query.resolution,
        marked_only=query.marked,
        units=query.units,
        timezone=query.timezone,
    )
    is_long = asked.start is not None and (asked.end or service.clock.now()) - asked.start > _LONG_SPAN
    return respond(request, (_long_reply if is_long else _reply)(service, site, asked, query.format))


def _reply(service: Service, site: str, asked: ObservationRequest, form: Format) -> Reply:
    found = observations.read_observations(service, site, asked)
    return Reply.of(found.as_csv(), csv_text.MEDIA_TYPE) if form == "csv" else Reply.of(found.as_json())


@aside
def _long_reply(service: Service, site: str, asked: ObservationRequest, form: Format) -> Reply:
    return _reply(service, site, asked, form)
