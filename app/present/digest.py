"""The little of a forecast that a list of many sites needs, so that none has to be unpacked for it."""

from dataclasses import dataclass

import numpy as np

from app.learn.heat import MAXIMUM
from app.learn.heat.risk import Risk, risk_from_forecast
from app.learn.issued import Forecast, Inputs
from app.learn.tier import Tier
from app.weather.times import local_day_bounds
from app.weather.variables import describe, in_order


@dataclass(frozen=True)
class HeatDay:
    valid_time: int
    end: int
    probability: float


@dataclass(frozen=True)
class Digest:
    issue_time: int
    expires_at: int  # from then on it has no hour or day left
    inputs: Inputs
    warnings: dict[str, str]
    variable: str  # the site's first: temperature, if it has that
    tier: str
    flagged: list[int]  # valid times
    heat: list[HeatDay]


def digest_of(forecast: Forecast, heat_threshold: float | None) -> Digest:
    name = in_order(list(forecast.predictions))[0]
    first = forecast.predictions[name]
    return Digest(
        issue_time=forecast.issue_time,
        expires_at=max(_end_of(forecast, each) for each in forecast.predictions),
        inputs=forecast.inputs,
        warnings=forecast.warnings,
        variable=name,
        tier=Tier(first.tier[0]).name,
        flagged=first.valid_time[first.reasons > 0].tolist(),
        heat=[] if heat_threshold is None else _heat(forecast, heat_threshold),
    )


def _end_of(forecast: Forecast, name: str) -> int:
    prediction = forecast.predictions[name]
    last = prediction.valid_time[~np.isnan(prediction.value)][-1:]
    if len(last) and describe(name).daily:
        last = local_day_bounds(forecast.site.timezone, last)[1]
    return int(last.max(initial=0))


def _heat(forecast: Forecast, threshold: float) -> list[HeatDay]:
    if MAXIMUM not in forecast.predictions:
        return []
    risk = risk_from_forecast(forecast.predictions[MAXIMUM], forecast.site.timezone, forecast.issue_time, threshold)
    return heat_days(risk, forecast.site.timezone)


def heat_days(risk: Risk, timezone: str) -> list[HeatDay]:
    ends = local_day_bounds(timezone, risk.valid_time)[1]
    days = zip(risk.valid_time.tolist(), ends.tolist(), risk.probability.tolist(), strict=True)
    return [HeatDay(start, end, round(chance, 4)) for start, end, chance in days if not np.isnan(chance)]
