"""How the service is doing: for people, and for Prometheus."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api.common import Opened
from app.service import exposition, status

router = APIRouter(tags=["monitoring"])
_EXAMPLE = {
    "now": "2025-07-15T09:00:00Z",
    "state": "critical",
    "sites": 7,
    "findings": [
        {
            "code": "no_forecast",
            "severity": "critical",
            "summary": "No current forecast",
            "remedy": "Send a new model run: repair the feed, POST /nwp, or `sitecast import`.",
            "count": 1,
            "examples": ["budva: its last ran out at 2025-07-15T06:00:00Z."],
        }
    ],
}


@router.get("/status", responses={200: {"content": {"application/json": {"example": _EXAMPLE}}}})
def read_status(
    service: Opened,
    examples: Annotated[int, Query(ge=0, le=100_000, description="The most for each finding")] = status.USUAL_EXAMPLES,
) -> status.Status:
    """What is wrong and what to do. The reply is 200 whatever the state, and also while the database is down."""
    return status.read_status(service, examples)


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics(
    service: Opened, sites: Annotated[bool, Query(description="Include the series of each site")] = True
) -> Response:
    """In Prometheus's text format, for all the workers of this server."""
    return Response(exposition.read_metrics(service, by_site=sites), media_type=CONTENT_TYPE_PLAIN_0_0_4)
