"""The probability of extreme heat."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Opened
from app.api.problems import documented
from app.present.units import Units
from app.service import heat

router = APIRouter(tags=["forecasts"], responses=documented(404, 409, 503))
ByDay = list[float | None]


class HeatQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    threshold: float | None = Field(None, description="Default: the 95th percentile of the site's observed maxima")
    units: Units = Field("metric", description="Of the threshold and the maximum: degC, or degF")
    explain: bool = Field(True, description="Whether to add SHAP and LIME")


class HeatShap(BaseModel):
    base: ByDay
    contributions: dict[str, ByDay] = Field(description="Largest first; the base plus their sum is the probability")


class HeatLime(BaseModel):
    intercept: ByDay
    weights: dict[str, ByDay] = Field(description="Largest first")
    r_squared: ByDay = Field(description="How well the line fits the model nearby")


class Heat(BaseModel):
    site: str
    issue_time: datetime
    warnings: list[str]
    warning_details: dict[str, str] = Field(description="For each warning, its cause and remedy")
    threshold: float
    unit: str
    source: Literal["forecast", "observations"]
    method: str
    model: str | None = Field(description="The registry's id")
    valid_time: list[datetime] = Field(description="The start of each local day, from the one in progress")
    probability: ByDay = Field(description="That the day's maximum reaches the threshold")
    value: ByDay = Field(description="The forecast maximum")
    shap: HeatShap | None = None
    lime: HeatLime | None = None


@router.get("/heat/{site}")
def read_heat(site: str, query: Annotated[HeatQuery, Query()], service: Opened) -> Heat:
    """For each of three days, the probability that the maximum temperature reaches the threshold, and why."""
    return Heat.model_validate(heat.read_heat(service, site, query.threshold, units=query.units, explain=query.explain))
