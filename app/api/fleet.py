"""Every site and zone at a glance."""

from datetime import datetime
from typing import Literal

import orjson
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from app.api.common import Opened
from app.service import fleet

router = APIRouter(tags=["monitoring"])


class LiveSkill(BaseModel):
    """Of the forecasts issued in the last 14 days, up to 48 hours ahead."""

    days: int = Field(examples=[14])
    cases: int = Field(examples=[2140])
    rmse: float = Field(examples=[1.21])
    raw_rmse: float = Field(examples=[1.64])
    bias: float = Field(description="The forecast less the observation", examples=[-0.08])
    cover: float = Field(description="The share of observations between p10 and p90", examples=[0.81])
    flag_rate: float = Field(examples=[0.07])
    worse_than_raw: bool = Field(description="By more than luck explains", examples=[False])


class HottestDay(BaseModel):
    probability: float = Field(description="Of reaching the site's default threshold", examples=[0.62])
    valid_time: datetime


class FleetSite(BaseModel):
    site: str = Field(examples=["budva"])
    name: str = Field(examples=["Budva"])
    timezone: str = Field(examples=["Europe/Podgorica"])
    is_zone: bool
    issue_time: datetime | None
    state: Literal["ok", "warning", "no_forecast"]
    warnings: list[str] = Field(description="The forecast's, and worse_than_raw and model_shift", examples=[[]])
    last_observation: datetime | None
    newest_run: datetime | None
    variable: str | None = Field(description="The one that tier, skill and flags are of", examples=["temperature"])
    tier: Literal["raw", "bias", "trained"] | None
    gain_on_raw: float | None = Field(description="1 - rmse / raw_rmse", examples=[0.26])
    skill: LiveSkill | None
    flagged_hours: int = Field(description="In the next 48 hours", examples=[3])
    heat: HottestDay | None


class Fleet(BaseModel):
    now: datetime
    sites: list[FleetSite]


@router.get("/fleet", response_model=Fleet)
def read_fleet(service: Opened) -> Response:
    """Each site's and zone's freshness, tier, recent skill, and coming flags and heat."""
    return Response(orjson.dumps(fleet.read_fleet(service)), media_type="application/json")
