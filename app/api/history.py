"""Past forecasts, and the hindcasts that stand in for them."""

from datetime import date, time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from app.api.cached import respond
from app.api.common import Moment, Opened, not_a_number, seconds
from app.api.forecast_queries import SeriesQuery, split
from app.api.forecasts import OR_CSV, UNCHANGED
from app.api.history_replies import History, Issues, Vintages
from app.api.problems import documented
from app.api.training import Job
from app.learn.outlook import HORIZON_DAYS
from app.present.options import Options
from app.service import hindcasting, history, vintages
from app.service.aside import aside
from app.service.context import Service
from app.service.hindcast_plan import LONGEST_RETRAIN_DAYS, MOST_TIMES_OF_DAY, HindcastPlan
from app.service.reply_cache import Reply
from app.verify.verifier import USUAL_CUTOFF

router = APIRouter(tags=["history"], responses=documented(404))

USUAL_AT = f"{USUAL_CUTOFF:%H:%M}"
_Name = Annotated[str, Field(max_length=200)]  # a limit also has pydantic check that the text is valid Unicode
TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]
_Day = Annotated[date, Field(ge=date(1970, 1, 1), lt=date(2100, 1, 1)), BeforeValidator(not_a_number)]


class HistoryQuery(SeriesQuery):
    at: TimeOfDay = Field(USUAL_AT, description="The time of day, as HH:MM on the site's clock")
    day: Annotated[list[Annotated[int, Field(ge=0, le=HORIZON_DAYS)]], BeforeValidator(split)] = Field(
        [1], min_length=1, max_length=HORIZON_DAYS + 1, description="Days ahead, comma-separated; 0 is the same day"
    )
    start: _Day | None = Field(None, description="The first day forecast for. Default: the first that there is")
    end: _Day | None = Field(None, description="The last day forecast for. Default: the last that there is")


class VintagesQuery(SeriesQuery):
    valid_time: Moment = Field(description="The step, or any time in the day", examples=["2025-07-15T12:00:00Z"])


class IssuesQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    before: Moment | None = Field(None, description="Only those issued before this time")
    after: Moment | None = Field(None, description="Only those issued after it; without `before`, the first of them")
    limit: int = Field(100, ge=1, le=10_000)


class HindcastRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"sites": ["budva"], "at": ["09:00"]}]})

    sites: list[_Name] = Field(min_length=1, max_length=20_000, description="Sites or zones")
    variables: list[_Name] = Field([], max_length=100, description="Default: all that are corrected")
    at: list[TimeOfDay] = Field(
        [USUAL_AT], min_length=1, max_length=MOST_TIMES_OF_DAY, description="Times of day, on each site's clock"
    )
    start: _Day | None = Field(None, description="The first day on which to make one. Default: that of the first run")
    end: _Day | None = Field(None, description="The last such day. Default: today")
    retrain_days: int | None = Field(
        None,
        ge=1,
        le=LONGEST_RETRAIN_DAYS,
        description="Between trainings. Default: 7 in a site's first 90 days, then 28",
    )


@router.get("/forecast/{site}/history", response_model=History, responses=OR_CSV | {304: UNCHANGED})
def read_history(site: str, query: Annotated[HistoryQuery, Query()], request: Request, service: Opened) -> Response:
    """The forecast as it stood at one time of each day. Each row says whether it was issued or is a hindcast."""
    asked = history.HistoryRequest(time.fromisoformat(query.at), tuple(query.day), query.start, query.end)
    return respond(request, _history(service, site, asked, query.options_with()))


@aside
def _history(service: Service, site: str, asked: history.HistoryRequest, options: Options) -> Reply:
    with history.read_history(service, site, asked, options) as found:
        return found.reply()


@router.get("/forecast/{site}/vintages", response_model=Vintages, responses=OR_CSV | {304: UNCHANGED})
def read_vintages(site: str, query: Annotated[VintagesQuery, Query()], request: Request, service: Opened) -> Response:
    """What each forecast said of one hour or day, oldest first."""
    with vintages.read_vintages(service, site, int(query.valid_time.timestamp()), query.options_with()) as found:
        return respond(request, found.reply())


@router.get("/forecast/{site}/issues")
def list_issues(site: str, query: Annotated[IssuesQuery, Query()], service: Opened) -> Issues:
    """When forecasts were issued. Each time serves as an `as_of`, so hindcasts are not among them."""
    found = vintages.issues(service, site, before=seconds(query.before), after=seconds(query.after), limit=query.limit)
    return Issues.model_validate({"site": site, "issue_time": found})


@router.post("/hindcasts", status_code=202)
def hindcast(body: HindcastRequest, service: Opened, response: Response) -> Job:
    """Fill the history from a replay of the stored inputs, in the background. Repeating it does no harm."""
    at = tuple(map(time.fromisoformat, sorted(set(body.at))))
    plan = HindcastPlan(tuple(body.sites), tuple(body.variables), at, body.start, body.end, body.retrain_days)
    job = hindcasting.request(service, plan)
    response.headers["Location"] = f"/jobs/{job.id}"
    return Job.of(job)
