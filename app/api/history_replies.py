"""The forms of a history and of a list of vintages, for OpenAPI. The replies are written by `app.present`."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from app.api.forecast_replies import Numbers
from app.present.quantities import Statistic

_ROWS = {"valid_time": ["2025-07-14T22:00:00Z"], "issue_time": ["2025-07-14T06:31:56Z"], "origin": ["issued"]}
_VALUES = {"value": [22.4], "p10": [21.5], "p90": [23.2], "raw": [23.9], "unreliable": [False], "reasons": [[]]}
_EXAMPLE: dict[str, Any] = {
    "site": "budva",
    "warnings": [],
    "warning_details": {},
    "variables": {"temperature": {"unit": "degC", "statistic": "instant", "tier": ["trained"], **_VALUES}},
}
_VINTAGES: dict[str, Any] = _EXAMPLE | {"valid_time": "2025-07-14T22:00:00Z", "rows": _ROWS | {"warnings": [[]]}}
_HISTORY: dict[str, Any] = _EXAMPLE | {"at": "09:00", "start": "2025-07-15", "end": "2025-07-15"}
_HISTORY["rows"] = _ROWS | {"day": [1], "warnings": [[]]}


class PastRows(BaseModel):
    valid_time: list[datetime]
    issue_time: list[datetime | None]
    origin: list[Literal["issued", "hindcast", "none"]]
    day: list[int] | None = Field(None, description="In a history, how many days ahead")
    warnings: list[list[str]]


class PastVariable(BaseModel):
    """As in a forecast, with a value for each row. A chance is named like `above_30`."""

    model_config = ConfigDict(extra="allow")

    unit: str
    statistic: Statistic | None = None
    tier: list[Literal["raw", "bias", "trained"] | None]
    value: Numbers
    p10: Numbers
    p90: Numbers
    raw: Numbers
    unreliable: list[bool]
    reasons: list[list[str]]


class PastSteps(BaseModel):
    rows: PastRows
    variables: dict[str, PastVariable]


class _Past(PastSteps):
    site: str
    warnings: list[str] = Field(description="Those that any row has")
    warning_details: dict[str, str]
    daily: PastSteps | None = Field(None, description="The variables that exist only by day")


class History(_Past):
    model_config = ConfigDict(json_schema_extra={"examples": [_HISTORY]})

    at: str
    start: date
    end: date


class Vintages(_Past):
    model_config = ConfigDict(json_schema_extra={"examples": [_VINTAGES]})

    valid_time: datetime


class Issues(BaseModel):
    site: str
    issue_time: list[datetime] = Field(description="Newest first", examples=[["2025-07-15T00:31:56Z"]])
