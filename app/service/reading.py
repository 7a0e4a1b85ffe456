"""Forecasts and explanations as callers get them. A request only reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import orjson

from app.errors import InvalidInput, NoCurrentForecast, NotFound
from app.learn.flags import Reason
from app.learn.forecasting import forecast as compute_forecast
from app.learn.issued import Forecast
from app.learn.methods.registry import DEFAULT_METHOD
from app.learn.outlook import LOOKBACK
from app.learn.prediction import Prediction, percentile
from app.learn.tier import Tier
from app.learn.view import AsOfView
from app.service.context import Service
from app.service.reply_cache import Reply
from app.service.staleness import next_change, warnings_at
from app.store import forecasts, inputs, registry, sites
from app.weather.arrays import Floats, Ints
from app.weather.times import HOUR, iso, iso_list, local_day_bounds
from app.weather.variables import describe
from app.weather.wind import turn_degrees

USUAL_PERCENTILES = (10.0, 90.0)
NOT_REPRODUCED = "not_reproduced"
MOST_SITES = 1000


def read_forecast(
    service: Service,
    site_id: str,
    *,
    variables: Sequence[str] = (),
    hours: int | None = None,
    percentiles: Sequence[float] = (),
    as_of: int | None = None,
) -> Reply:
    forecast, moment = _in_force(service, site_id, as_of)
    names = _served(forecast, variables) if variables else list(forecast.predictions)
    percents = sorted({*USUAL_PERCENTILES, *percentiles})

    def block(daily: bool) -> dict[str, Any]:
        chosen = [name for name in names if describe(name).daily == daily]
        steps = _Steps(forecast, chosen, moment, hours)
        return {
            "valid_time": iso_list(steps.valid_time),
            "variables": {name: _variable(forecast, name, steps, percents) for name in chosen},
        }

    feeds = forecast.inputs
    content = {
        "inputs": {
            "runs": {source: iso(feed.newest) for source, feed in feeds.sources.items() if feed.in_use},
            "last_observation": iso(feeds.station.newest) if feeds.station else None,
        },
        **block(daily=False),
    }
    if (daily := block(daily=True))["variables"]:
        content["daily"] = daily
    return _reply(forecast, moment, content)


def read_explanation(
    service: Service,
    site_id: str,
    *,
    variable: str,
    valid_time: int | None = None,
    by_feature: bool = False,
    as_of: int | None = None,
) -> Reply:
    forecast, moment = _in_force(service, site_id, as_of)
    prediction = forecast.predictions[_served(forecast, [variable])[0]]
    steps = _Steps(
        forecast, [name for name in forecast.predictions if describe(name).daily == describe(variable).daily], moment
    )
    if valid_time is not None:
        steps.narrow_to(valid_time)
    parts = _by_feature(service, forecast, variable) if by_feature else prediction.contributions
    largest_first = sorted(parts, key=lambda name: -np.nansum(np.abs(steps.of(parts[name]))))
    content = {
        "variable": variable,
        **_provenance(forecast, prediction),
        "valid_time": iso_list(steps.valid_time),
        "raw": steps.of(prediction.raw),
        "value": steps.of(prediction.value),
        "contributions": {name: steps.of(parts[name]) for name in largest_first},
    }
    return _reply(forecast, moment, content)


class _Steps:
    """The hours from the first whole one after a moment, or the days from the one that holds that hour."""

    def __init__(self, forecast: Forecast, names: Sequence[str], moment: int, hours: int | None = None) -> None:
        self.valid_time: Ints = np.empty(0, dtype=np.int64)
        self._index: Ints = np.empty(0, dtype=np.intp)
        if not names:
            return
        issued = forecast.predictions[names[0]].valid_time[0]
        has_value = ~np.isnan([forecast.predictions[name].value[0] for name in names]).all(axis=0)
        last = issued[has_value][-1]
        if describe(names[0]).daily:
            ends = local_day_bounds(forecast.site.timezone, issued)[1]
            self._index = np.flatnonzero(
                (ends > moment) & (issued <= (min(last, moment + hours * HOUR) if hours else last))
            )
            self.valid_time = issued[self._index]
        else:
            first = (moment // HOUR + 1) * HOUR
            self.valid_time = np.arange(first, first + hours * HOUR if hours else last + 1, HOUR)
            self._index = np.minimum((self.valid_time - issued[0]) // HOUR, len(issued))

    def narrow_to(self, valid_time: int) -> None:
        if valid_time not in self.valid_time:
            span = f"from {iso(self.valid_time[0])} to {iso(self.valid_time[-1])}" if len(self.valid_time) else "none"
            raise InvalidInput(
                f"valid_time {iso(valid_time)} is not among this forecast's times ({span}). "
                "Choose one of those, or an earlier forecast with as_of."
            )
        kept = self.valid_time == valid_time
        self.valid_time, self._index = self.valid_time[kept], self._index[kept]

    def of(self, grid: Floats, beyond: float = np.nan) -> Floats:
        return np.append(grid[0], grid.dtype.type(beyond))[self._index] + 0  # adding zero turns -0.0 into 0.0


def _in_force(service: Service, site_id: str, as_of: int | None) -> tuple[Forecast, int]:
    with service.database.reading() as connection:
        state = sites.get(connection, site_id)
        # Another process's replay clock may be a moment ahead of this one's.
        now = service.clock.now()
        moment = as_of if as_of is not None else now + (state.issued_at == now + 1)
        forecast = forecasts.latest(connection, site_id, moment)
    if forecast is None and as_of is not None:
        raise NotFound(f"No forecast for site {site_id!r} had been issued by {iso(as_of)}. Choose a later as_of.")
    if forecast is None:
        raise NoCurrentForecast(
            f"Site {site_id!r} has no forecast, since no model run covers the hours after {iso(now)}. Send one to "
            "POST /nwp, or set SITECAST_NOW to replay an archive."
        )
    if _is_spent(forecast, moment):
        raise NoCurrentForecast(
            f"The last forecast for site {site_id!r}, issued at {iso(forecast.issue_time)}, has no hour left after "
            f"{iso(moment)}. Send a newer model run to POST /nwp, or read it with an earlier as_of."
        )
    return forecast, moment


def _is_spent(forecast: Forecast, moment: int) -> bool:
    hourly, daily = ([name for name in forecast.predictions if describe(name).daily == each] for each in (False, True))
    last_hour = _Steps(forecast, hourly, forecast.issue_time).valid_time.max(initial=0)
    days = _Steps(forecast, daily, moment).valid_time
    # Days count only where they reach beyond the hours, as those of a daily source do.
    return bool(last_hour <= moment and not (days > last_hour).any())


def _served(forecast: Forecast, variables: Iterable[str]) -> list[str]:
    for name in variables:
        if name not in forecast.predictions:
            raise InvalidInput(
                f"Site {forecast.site.id!r} has no forecast of {name[:80]!r}. "
                f"Choose from {', '.join(forecast.predictions)}."
            )
    return list(dict.fromkeys(variables))


def _provenance(forecast: Forecast, prediction: Prediction) -> dict[str, Any]:
    tier = Tier(prediction.tier[0])
    used = forecast.models.get(prediction.variable.replace("wind_direction", "wind_u"))
    return {
        "unit": describe(prediction.variable).unit,
        "method": used.method if used else "adaptive" if tier == Tier.bias else "blend",
        "tier": tier.name,
        "model": used.id if used else None,
    }


def _variable(forecast: Forecast, name: str, steps: _Steps, percents: Sequence[float]) -> dict[str, Any]:
    prediction = forecast.predictions[name]
    reasons = steps.of(prediction.reasons, beyond=0)  # type: ignore[arg-type]
    return {
        **_provenance(forecast, prediction),
        "value": steps.of(prediction.value),
        **{f"p{percent:g}": steps.of(percentile(forecast.predictions, name, percent)) for percent in percents},
        "raw": steps.of(prediction.raw),
        "unreliable": reasons > 0,
        "reasons": [_named(bits) for bits in reasons.tolist()],
    }


@cache
def _named(bits: int) -> tuple[str | None, ...]:
    return tuple(reason.name for reason in Reason(bits))


def _by_feature(service: Service, forecast: Forecast, variable: str) -> Mapping[str, Floats]:
    """Make the forecast again from the very rows and models that it used, and keep each feature's part."""
    issue_time = forecast.issue_time
    with service.database.reading() as connection:
        revision = forecast.inputs.revision
        history = inputs.load(
            connection, forecast.site, since=issue_time - LOOKBACK, known_at=issue_time, revision=revision
        )
        files = {name: registry.get(connection, used.id).file for name, used in forecast.models.items()}
    models = {name: service.files.load(file) for name, file in files.items()}
    # The site's choice of method may have changed since, but without a model the tier tells what served.
    raw = {name for name, each in forecast.predictions.items() if each.tier[0] == Tier.raw}
    again = compute_forecast(
        AsOfView(history),
        issue_time,
        models,
        choice_for=lambda name: "blend" if name in raw else DEFAULT_METHOD,
        group=str,
        wanted=[variable],
    )
    return _adding_up_to(forecast.predictions[variable], again[variable])


def _adding_up_to(issued: Prediction, again: Prediction) -> Mapping[str, Floats]:
    """Summing in another order can move the last digit. A wider gap, as after an upgrade, is shown as such."""
    gap: Floats = issued.value - issued.raw - sum(again.contributions.values())
    if describe(issued.variable).kind == "wind_direction":
        gap = turn_degrees(0 * gap, gap)
    parts = again.contributions | {NOT_REPRODUCED: np.where(np.abs(gap) < 0.05, 0, gap)}
    return replace(issued, contributions=parts).rounded().contributions


def _reply(forecast: Forecast, moment: int, content: Mapping[str, Any]) -> Reply:
    warnings = warnings_at(forecast, moment)
    heading = {
        "site": forecast.site.id,
        "issue_time": iso(forecast.issue_time),
        "warnings": list(warnings),
        "warning_details": warnings,
    }
    body = orjson.dumps({**heading, **content}, option=orjson.OPT_SERIALIZE_NUMPY)
    return Reply(body, forecast.site.id, forecast.issue_time, next_change(forecast, moment))
