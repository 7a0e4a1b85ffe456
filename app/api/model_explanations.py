"""The model in service, explained as a whole: as data, or with `format=svg` as a plot."""

from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Opened
from app.api.model_explanation_replies import Cohorts, Effects, Importance, Interactions
from app.api.problems import documented
from app.present.units import Unit, Units, served_unit
from app.service.aside import aside
from app.service.explaining import InService, in_service
from app.verify import attribution
from app.verify.cohorts import cohorts
from app.verify.interactions import interactions
from app.verify.study import USUAL_DAYS
from app.weather.variables import describe

_SVG = "image/svg+xml"
router = APIRouter(
    prefix="/explain/{site}", tags=["explanations"], responses={200: {"content": {_SVG: {}}}, **documented(404, 409)}
)


class ModelQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    variable: str = "temperature"
    days: int = Field(USUAL_DAYS, ge=1, le=365, description="How many days of observed cases to draw from")
    units: Units = Field("metric", description="Of the effects and misses. The features' own values stay metric")
    format: Literal["json", "svg"] = "json"

    @property
    def unit(self) -> Unit:
        return served_unit(describe(self.variable).unit, self.units)


class DependenceQuery(ModelQuery):
    feature: str | None = Field(None, description="Default: the three most important")


@router.get("/importance", response_model=Importance)
@aside
def read_importance(site: str, query: Annotated[ModelQuery, Query()], service: Opened) -> Response:
    """The mean size of each feature's and each cause's SHAP value."""
    found = in_service(service, site, query.variable, query.days)
    sizes = attribution.importance(attribution.effects(found.model, found.sample.cases, query.unit.factor))
    return _reply(found, query, vars(sizes), lambda plots, unit: plots.importance(sizes, unit))


@router.get("/summary", response_model=Effects)
@aside
def read_summary(site: str, query: Annotated[ModelQuery, Query()], service: Opened) -> Response:
    """Each feature's value and SHAP value in a sample of cases, the most important first."""
    found = in_service(service, site, query.variable, query.days)
    effects = attribution.effects(found.model, found.sample.cases, query.unit.factor)
    return _reply(found, query, {"effects": effects}, lambda plots, unit: plots.summary(effects, unit))


@router.get("/dependence", response_model=Effects)
@aside
def read_dependence(site: str, query: Annotated[DependenceQuery, Query()], service: Opened) -> Response:
    """A feature's SHAP value against its own value."""
    found = in_service(service, site, query.variable, query.days)
    every = attribution.effects(found.model, found.sample.cases, query.unit.factor)
    effects = [attribution.effect_of(every, query.feature)] if query.feature else attribution.varying(every)[:3]
    return _reply(found, query, {"effects": effects}, lambda plots, unit: plots.dependence(effects, unit))


@router.get("/interactions", response_model=Interactions)
@aside
def read_interactions(site: str, query: Annotated[ModelQuery, Query()], service: Opened) -> Response:
    """The SHAP interaction matrix. For a model without trees it is empty, and `note` says so."""
    found = in_service(service, site, query.variable, query.days)
    matrix = interactions(found.model, found.sample.cases, query.unit.factor)
    return _reply(found, query, vars(matrix), lambda plots, _: plots.interaction_matrix(matrix))


@router.get("/cohorts", response_model=Cohorts)
@aside
def read_cohorts(site: str, query: Annotated[ModelQuery, Query()], service: Opened) -> Response:
    """A small tree that parts the cases by the size of the model's miss."""
    found = in_service(service, site, query.variable, query.days)
    parted = cohorts(found.model, found.sample, query.unit.factor)
    return _reply(found, query, vars(parted), lambda plots, unit: plots.cohort_tree(parted.tree, unit))


def _reply(
    found: InService, query: ModelQuery, content: dict[str, Any], draw: Callable[[ModuleType, str], bytes]
) -> Response:
    version, unit = found.version, query.unit.name
    if query.format == "svg":
        from app.verify.plots import shap  # matplotlib would slow every server's start

        return Response(draw(shap, unit), media_type=_SVG)
    heading = {
        "site": version.site,
        "variable": version.variable,
        "unit": unit,
        "method": version.method,
        "model": version.id,
        "days": len(found.sample.days),
    }
    return Response(orjson.dumps(heading | content, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")
