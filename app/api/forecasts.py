"""Forecasts and their explanations. Replies are made on the event loop, but for the few kinds that take long."""

from functools import lru_cache
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.routing import Route

from app.api.cached import respond
from app.api.common import seconds
from app.api.forecast_queries import ExplanationQuery, ForecastQuery, ManyForecastsQuery, described, parser
from app.api.forecast_replies import Explanation, Forecast, Forecasts
from app.api.problems import documented
from app.present.options import ALL, Options
from app.present.quantities import SUNLIGHT
from app.service import reading
from app.service.finder import Finder
from app.service.in_force import CutOff

_TAG = {"ETag": {"description": "Send it back in If-None-Match", "schema": {"type": "string"}}}
OR_CSV: dict[int | str, dict[str, Any]] = {
    200: {"headers": _TAG, "content": {"text/csv": {"schema": {"type": "string"}}}}
}
UNCHANGED = {"description": "The reply still has the tag in If-None-Match", "headers": _TAG}

router = APIRouter(tags=["forecasts"], responses={200: {"headers": _TAG}, 304: UNCHANGED, **documented(404, 503)})

_forecast_query = parser(ForecastQuery)
_many_forecasts_query = parser(ManyForecastsQuery)
_explanation_query = parser(ExplanationQuery)


@router.get("/forecast/{site}", response_model=Forecast, responses=OR_CSV, openapi_extra=described(ForecastQuery))
async def read_forecast(site: str, request: Request) -> Response:
    """The last forecast of a site or zone issued by now, or by `as_of`, from the first whole hour after that moment."""
    query = _forecast_query(request.scope["query_string"])
    options = query.options
    found = await _finder(request.app).find([site], CutOff.of(request.app.state.service, seconds(query.as_of)))
    if _takes_long(options):
        return respond(request, await run_in_threadpool(reading.forecast_reply, found, site, options))
    return respond(request, reading.forecast_reply(found, site, options))


async def _read_forecast_directly(request: Request) -> Response:
    return await read_forecast(request.path_params["site"], request)


# Tried before all others, since FastAPI's routing would add nearly a tenth to the commonest uncached read.
SHORTCUT = Route("/forecast/{site}", _read_forecast_directly)


@router.get("/forecast", response_model=Forecasts, responses=OR_CSV, openapi_extra=described(ManyForecastsQuery))
async def read_many_forecasts(request: Request) -> Response:
    """Several sites or zones at one cut-off. Those that cannot be served are named under `missing`."""
    query = _many_forecasts_query(request.scope["query_string"])
    options, cut_off = query.options, CutOff.of(request.app.state.service, seconds(query.as_of), exact=True)
    found = await _finder(request.app).find(query.sites, cut_off)
    return respond(request, await run_in_threadpool(reading.many_forecasts_reply, found, query.sites, options))


@router.get(
    "/explain/{site}", response_model=Explanation, responses=documented(409), openapi_extra=described(ExplanationQuery)
)
async def read_explanation(site: str, request: Request) -> Response:
    """Why each hour differs from the mean of the sources, and what has changed since the last issue."""
    query, service, finder = (
        _explanation_query(request.scope["query_string"]),
        request.app.state.service,
        _finder(request.app),
    )
    options = query.options
    found = await finder.find([site], CutOff.of(service, seconds(query.as_of)))
    before = await finder.find([site], reading.cut_off_before(found, site))
    if options.by_feature:
        return respond(
            request, await run_in_threadpool(reading.explanation_reply, service, found, before, site, options)
        )
    return respond(request, reading.explanation_reply(service, found, before, site, options))


@lru_cache(maxsize=1)
def _finder(app: FastAPI) -> Finder:
    return Finder(app.state.service)


def _takes_long(options: Options) -> bool:
    """Splitting sunlight imports pvlib."""
    columns = len(options.percentiles) + len(options.thresholds)
    return columns > 10 or any(name == ALL or name in SUNLIGHT for name in options.variables)
