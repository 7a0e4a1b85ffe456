"""A site's forecasts, one after another."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Moment, Opened, seconds
from app.api.problems import documented
from app.service import vintages

router = APIRouter(tags=["history"], responses=documented(404, 503))


class IssuesQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    before: Moment | None = Field(None, description="Only those issued before this time")
    after: Moment | None = Field(None, description="Only those issued after it; without `before`, the first of them")
    limit: int = Field(100, ge=1, le=10_000)


class Issues(BaseModel):
    site: str
    issue_time: list[datetime] = Field(description="Newest first", examples=[["2025-07-15T00:31:56Z"]])


@router.get("/forecast/{site}/issues")
def list_issues(site: str, query: Annotated[IssuesQuery, Query()], service: Opened) -> Issues:
    """When forecasts were issued. Each time serves as an `as_of`, so hindcasts are not among them."""
    found = vintages.issues(service, site, before=seconds(query.before), after=seconds(query.after), limit=query.limit)
    return Issues.model_validate({"site": site, "issue_time": found})
