"""How good the issued forecasts have been."""

from datetime import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Moment, Opened, seconds
from app.api.history import USUAL_AT, TimeOfDay
from app.api.problems import documented
from app.present.units import Units
from app.service import verification
from app.service.aside import aside
from app.service.verification import USUAL_SPAN_DAYS, Verified

router = APIRouter(tags=["verification"], responses=documented(404))


class VerificationQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    variables: str = Field("", description="Comma-separated; default all")
    start: Moment | None = Field(None, description=f"The first issue_time. Default: {USUAL_SPAN_DAYS} days before end")
    end: Moment | None = Field(None, description="The last issue_time. Default: now")
    cutoff: TimeOfDay = Field(USUAL_AT, description="When a benchmark source is compared, as HH:MM on the site's clock")
    units: Units = Field("metric", description="Imperial is degF and mph")


@router.get("/verification/{site}")
@aside
def read_verification(site: str, query: Annotated[VerificationQuery, Query()], service: Opened) -> Verified:
    """The forecasts that were issued, scored beside the raw blend, each source and any vendor on identical cases."""
    return verification.verify(
        service,
        [site],
        variables=query.variables.replace(",", " ").split(),
        start=seconds(query.start),
        end=seconds(query.end),
        cutoff=time.fromisoformat(query.cutoff),
        units=query.units,
    )
