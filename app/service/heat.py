"""The probability of extreme heat as callers get it. A request only reads, and never trains."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from app.errors import InvalidInput, NoCurrentForecast
from app.learn.heat import HEAT, MAXIMUM, RECORD_DAYS
from app.learn.heat.explaining import lime_of, shap_of
from app.learn.heat.model import INSTALL_NETWORKS, networks_installed
from app.learn.heat.record import GIVE_A_MAXIMUM, THRESHOLD_PERCENTILE, recorded_maxima
from app.learn.heat.risk import Risk, risk_from_forecast, risk_from_observations
from app.learn.heat.situations import LOOKBACK, MOST_DAYS_LATE, situations
from app.learn.issued import Forecast
from app.learn.tier import Tier
from app.present.units import Unit, Units, served_unit
from app.service import models_in_service
from app.service.aside import aside
from app.service.context import Service
from app.service.staleness import warnings_at
from app.store import forecasts, heat_inputs, registry, sites
from app.store.registry import Version
from app.store.sites import SiteState
from app.weather.arrays import Floats
from app.weather.times import DAY, iso, iso_list, local_day_bounds
from app.weather.variables import describe

_FEWEST_DAYS, _FULL_YEAR = 10, 330  # of observed maxima, for a default threshold and for one that knows the seasons
_DECIMALS = 4


@dataclass(frozen=True)
class _Answer:
    risk: Risk
    source: str
    issue_time: int
    method: str
    model: str | None
    warnings: dict[str, str]


@dataclass(frozen=True)
class _Question:
    threshold: float | None  # in degC
    unit: Unit
    explain: bool


def read_heat(
    service: Service, site_id: str, threshold: float | None = None, *, units: Units = "metric", explain: bool = True
) -> dict[str, Any]:
    unit = served_unit("degC", units)
    question = _Question(None if threshold is None else possible_threshold(threshold, unit), unit, explain)
    with service.database.reading() as connection:
        state, now = sites.get_site(connection, site_id), service.clock.now()
        # Another process's replay clock may be a moment ahead.
        forecast = forecasts.latest(connection, site_id, now + 1)
        version = registry.active(connection, site_id).get(HEAT)
    if forecast and _has_days_left(forecast, now):
        threshold, warnings = threshold_of(service, state, now, question.threshold)
        return _document(site_id, _from_forecast(forecast, now, threshold), threshold, warnings, question)
    if version:
        return _read_from_observations(service, state, version, now, question)
    raise NoCurrentForecast(
        f"Site {site_id!r} has neither a forecast of {MAXIMUM} after {iso(now)} nor a heat model. Send a model run "
        "to POST /nwp, or, for a site without model input, import its observations and POST /retrain."
    )


def possible_threshold(given: float, unit: Unit) -> float:
    """In degC."""
    lowest, highest = unit.served(describe(MAXIMUM).lowest), unit.served(describe(MAXIMUM).highest)
    if not lowest <= given <= highest:
        raise InvalidInput(f"No maximum can be {given:g} {unit.name}. Give a threshold from {lowest:g} to {highest:g}.")
    return unit.stored(given)


@aside  # its network loads JAX
def _read_from_observations(
    service: Service, state: SiteState, version: Version, now: int, question: _Question
) -> dict[str, Any]:
    threshold, warnings = threshold_of(service, state, now, question.threshold)
    answer = from_observations(service, state, version, now, threshold)
    return _document(state.site.id, answer, threshold, warnings, question)


def _document(
    site_id: str, answer: _Answer, threshold: float, own: dict[str, str], question: _Question
) -> dict[str, Any]:
    warnings, unit = own | answer.warnings, question.unit
    return {
        "site": site_id,
        "issue_time": iso(answer.issue_time),
        "warnings": list(warnings),
        "warning_details": warnings,
        "threshold": round(unit.served(threshold), _DECIMALS),
        "unit": unit.name,
        "source": answer.source,
        "method": answer.method,
        "model": answer.model,
        "valid_time": iso_list(answer.risk.valid_time),
        "probability": _listed(answer.risk.probability),
        "value": _listed(unit.served(answer.risk.value), unit.decimals),
        **(_explanations(answer.risk) if question.explain else {}),
    }


def _has_days_left(forecast: Forecast, now: int) -> bool:
    maximum = forecast.predictions.get(MAXIMUM)
    if maximum is None:
        return False
    ends = local_day_bounds(forecast.site.timezone, maximum.valid_time[0])[1]
    return not np.isnan(maximum.value[0, ends > now]).all()


def threshold_of(service: Service, state: SiteState, now: int, given: float | None) -> tuple[float, dict[str, str]]:
    if given is not None:
        return given, {}
    with service.database.reading() as connection:
        history = heat_inputs.observed(
            connection, state, since=now - RECORD_DAYS * DAY, known_at=now, only=GIVE_A_MAXIMUM
        )
    record = recorded_maxima(history, now)
    remedy = "Give a threshold, or import a longer record."
    if len(record) < _FEWEST_DAYS:
        raise InvalidInput(
            f"Site {state.site.id!r} has {len(record)} observed daily maxima, and a default threshold needs "
            f"{_FEWEST_DAYS}. {remedy}"
        )
    short = f"The threshold is the {THRESHOLD_PERCENTILE}th percentile of only {len(record)} days. {remedy}"
    threshold = round(float(np.percentile(record, THRESHOLD_PERCENTILE)), 1)
    return threshold, {"short_record": short} if len(record) < _FULL_YEAR else {}


def _from_forecast(forecast: Forecast, now: int, threshold: float) -> _Answer:
    maximum, used = forecast.predictions[MAXIMUM], forecast.models.get(MAXIMUM)
    risk = risk_from_forecast(maximum, forecast.site.timezone, now, threshold)
    method = used.method if used else "adaptive" if maximum.tier[0] == Tier.bias else "blend"
    return _Answer(risk, "forecast", forecast.issue_time, method, used.id if used else None, warnings_at(forecast, now))


def from_observations(service: Service, state: SiteState, version: Version, now: int, threshold: float) -> _Answer:
    with service.database.reading() as connection:
        history = heat_inputs.observed(connection, state, since=now - LOOKBACK, known_at=now)
    situation = situations(history, np.array([now]))
    if not len(situation):
        raise NoCurrentForecast(
            f"Site {state.site.id!r} has no model input, and no observed maximum for any of the {MOST_DAYS_LATE + 1} "
            f"days before {iso(now)}. Send newer ones to POST /observations, or set SITECAST_NOW to replay an archive."
        )
    model, version, warnings = models_in_service.load_heat(service, version)
    if not networks_installed():
        model = model.without_network()
        warnings["networks_unavailable"] = f"The regression serves. {INSTALL_NETWORKS}, and retrain."
    if situation.days_late[0]:
        warnings["stale_observations"] = (
            f"No maximum has come for the days from {iso(situation.valid_time[0, 0])} on. Check the station."
        )
    risk = risk_from_observations(model, situation, threshold)
    return _Answer(risk, "observations", now, model.method, version.id, warnings)


def _explanations(risk: Risk) -> dict[str, Any]:
    def by_cause(parts: Floats) -> dict[str, list[float | None]]:
        largest_first = np.argsort(-np.nansum(np.abs(parts), axis=1), kind="stable")
        return {risk.causes[index]: _listed(parts[index]) for index in largest_first}

    shap, lime = shap_of(risk), lime_of(risk)
    parts, base = shap.contributions.round(_DECIMALS), shap.base.round(_DECIMALS)
    # The largest contribution takes up what rounding leaves over.
    parts[np.abs(parts).argmax(axis=0), np.arange(len(base))] += (
        risk.probability.round(_DECIMALS) - base - parts.sum(axis=0)
    )
    return {
        "shap": {"base": _listed(base), "contributions": by_cause(parts)},
        "lime": {
            "intercept": _listed(lime.intercept),
            "weights": by_cause(lime.weights),
            "r_squared": _listed(lime.r_squared, 2),
        },
    }


def _listed(values: Floats, decimals: int = _DECIMALS) -> list[float | None]:
    return [None if np.isnan(each) else each + 0 for each in values.astype(np.float64).round(decimals).tolist()]
