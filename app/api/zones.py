"""Zones: named sets of sites with dated weights. Their forecasts are read like a site's."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Moment, Opened, seconds
from app.api.problems import documented
from app.errors import InvalidInput
from app.ingest.sites import Name, TimeZone
from app.learn import zones as learned
from app.service import zones

router = APIRouter(tags=["zones"], responses=documented(404))

_EXAMPLE: dict[str, Any] = {
    "name": "North",
    "timezone": "Europe/Paris",
    "weights": [
        {"sites": {"paris": 11.2, "lille": 1.2}},
        {"from": "2026-01-01T00:00:00+01:00", "sites": {"paris": 11.4, "lille": 1.2, "rennes": 0.8}},
    ],
}


class Weights(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, serialize_by_alias=True)

    valid_from: Moment | None = Field(None, alias="from", description="The first valid_time. Null: from the start")
    sites: dict[str, Annotated[float, Field(ge=0, le=1e15, strict=True)]] = Field(
        min_length=1, max_length=zones.MOST_SITES, description="In any unit: each is divided by their sum"
    )


class ZoneBody(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [_EXAMPLE]})

    zone: str | None = None  # so that what GET returns can be sent back
    name: Name | None = Field(None, description="Defaults to the zone's id")
    timezone: TimeZone | None = Field(None, description="Sets its days. Defaults to that of most of the weight")
    weights: list[Weights] = Field(min_length=1, max_length=zones.MOST_DATES)


class Zone(BaseModel):
    zone: str
    name: str
    timezone: str
    weights: list[Weights]

    @classmethod
    def of(cls, zone: learned.Zone) -> "Zone":
        weights = [
            {"from": datetime.fromtimestamp(each.valid_from, UTC) if each.valid_from else None, "sites": each.sites}
            for each in zone.weights
        ]
        site = zone.site
        return cls.model_validate({"zone": site.id, "name": site.name, "timezone": site.timezone, "weights": weights})


@router.get("/zones")
def list_zones(service: Opened) -> list[Zone]:
    """Every zone, with its dated weights."""
    return [Zone.of(zone) for zone in zones.list_zones(service)]


@router.get("/zones/{zone}")
def read_zone(zone: str, service: Opened) -> Zone:
    """One zone, in the form that PUT takes."""
    return Zone.of(zones.get_zone(service, zone))


@router.put("/zones/{zone}", responses={201: {"model": Zone, "description": "The zone is new"}, **documented(409)})
def put_zone(zone: str, body: ZoneBody, service: Opened, response: Response) -> Zone:
    """Add a zone or replace it. It is served at `/forecast/{zone}`: at once, or with over 100 sites shortly."""
    if body.zone not in (None, zone):
        raise InvalidInput("The zone in the body is not the one in the path. Leave it out of the body.")
    weights = [learned.Weights(seconds(each.valid_from) or learned.ALWAYS, each.sites) for each in body.weights]
    if zones.put_zone(service, zone, weights, name=body.name, timezone=body.timezone):
        response.status_code = 201
    return read_zone(zone, service)


@router.delete("/zones/{zone}", status_code=204, responses=documented(409))
def delete_zone(
    zone: str, service: Opened, purge: Annotated[bool, Query(description="Erase a deleted zone's forecasts")] = False
) -> None:
    """Take a zone out of service. Its forecasts stay until a second call with `purge=true`."""
    (zones.purge_zone if purge else zones.delete_zone)(service, zone)
