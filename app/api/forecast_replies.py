"""The forms of forecasts and explanations, for OpenAPI. The replies themselves are written by `app.present`."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from app.present.quantities import Statistic

Numbers = list[float | None]

_HEADING: dict[str, Any] = {
    "site": "budva",
    "issue_time": "2025-07-15T00:30:04Z",
    "warnings": [],
    "warning_details": {},
    "valid_time": ["2025-07-15T01:00:00Z"],
}
_VALUES: dict[str, Any] = {
    "unit": "degC",
    "statistic": "instant",
    "method": "stack",
    "tier": "trained",
    "model": "047179c07d4c1b35",
    "value": [22.4],
    "raw": [23.9],
}
_FORECAST: dict[str, Any] = _HEADING | {
    "inputs": {"runs": {"ecmwf": "2025-07-15T00:00:00Z"}, "last_observation": "2025-07-15T00:00:00Z"},
    "variables": {"temperature": _VALUES | {"p10": [21.5], "p90": [23.2], "unreliable": [False], "reasons": [[]]}},
}


class _Heading(BaseModel):
    site: str
    issue_time: datetime
    warnings: list[str] = Field(examples=[["stale_observations"]])
    warning_details: dict[str, str] = Field(description="For each warning, its cause and remedy")


class _Values(BaseModel):
    unit: str
    statistic: Statistic = Field(
        description="An instant, or else of the step that ends at valid_time or the day that starts then"
    )
    method: str
    tier: Literal["raw", "bias", "trained"]
    model: str | None = Field(description="The registry's id")
    value: Numbers
    raw: Numbers = Field(description="The mean of the sources")


class Variable(_Values):
    model_config = ConfigDict(extra="allow")  # further percentiles

    p10: Numbers = Field(description="Null throughout for a variable that has no range")
    p90: Numbers
    unreliable: list[bool]
    reasons: list[list[str]]
    interpolated: bool = Field(False, description="The steps are shorter than the hours that are forecast")
    base: float | None = Field(None, description="Of degree days")
    max: Numbers | None = Field(None, description="The highest of a day's hours")
    min: Numbers | None = Field(None, description="The lowest of a day's hours")
    hours: Numbers | None = Field(None, description="How many of a day's hours have a value")
    partial: list[bool] | None = Field(None, description="Whether a mean or sum covers only part of its step")
    above: dict[str, Numbers] | None = Field(None, description="By level, the chance of being above it")
    below: dict[str, Numbers] | None = Field(None, description="By level, the chance of being below it")


class Steps(BaseModel):
    valid_time: list[datetime]
    hours_in_day: list[float] | None = Field(None, description="For days: 23, 24 or 25")
    variables: dict[str, Variable]


class Inputs(BaseModel):
    runs: dict[str, datetime] = Field(description="The init_time of each source's newest run")
    last_observation: datetime | None


class Forecast(_Heading, Steps):
    model_config = ConfigDict(json_schema_extra={"examples": [_FORECAST]})

    inputs: Inputs
    daily: Steps | None = Field(None, description="The variables that exist only by day")


class Missing(BaseModel):
    code: str = Field(examples=["not_found"])
    detail: str


class Forecasts(BaseModel):
    as_of: datetime = Field(description="The cut-off that all the sites share")
    forecasts: dict[str, Forecast]
    missing: dict[str, Missing] = Field(description="The error that each of the other sites would give alone")


class SinceLastIssue(BaseModel):
    issue_time: datetime
    sentence: str
    change: Numbers
    contributions: dict[str, Numbers] = Field(description="Largest first; they add up to the change")


class Explanation(_Heading, _Values):
    variable: str
    valid_time: list[datetime]
    contributions: dict[str, Numbers] = Field(description="Largest first; raw plus their sum is the value")
    sentences: list[str | None]
    since_last_issue: SinceLastIssue | None
