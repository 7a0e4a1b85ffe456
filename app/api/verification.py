"""How good the issued forecasts have been."""

from datetime import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Moment, Opened, seconds
from app.api.problems import documented
from app.present.units import Units
from app.service import verification
from app.service.aside import aside
from app.service.verification import USUAL_SPAN_DAYS, Verified
from app.verify.verifier import USUAL_CUTOFF

router = APIRouter(tags=["verification"], responses=documented(404))


class VerificationQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    variables: str = Field("", description="Comma-separated; default all")
    start: Moment | None = Field(None, description=f"The first issue_time. Default: {USUAL_SPAN_DAYS} days before end")
    end: Moment | None = Field(None, description="The last issue_time. Default: now")
    cutoff: str = Field(
        f"{USUAL_CUTOFF:%H:%M}",
        pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$",
        description="The time of day at the site at which a benchmark source is compared, as HH:MM",
    )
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
