"""The hourly variables that are not corrected themselves."""

import numpy as np

from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.learn.ranges import LEVELS
from app.learn.tier import Tier
from app.present.felt import felt
from app.present.quantities import FELT, SUNLIGHT, quantity
from app.weather.arrays import Floats, Ints, filled, missing
from app.weather.sunlight import split_sunlight
from app.weather.times import HOUR

_TIER_NAMES = {tier.value: tier.name for tier in Tier}


def prediction_of(forecast: Forecast, name: str) -> Prediction:
    """Any hourly variable that the forecast can serve."""
    if name in forecast.predictions:
        return forecast.predictions[name]
    if name in FELT:
        return felt(name, forecast.site, *(forecast.predictions[need] for need in quantity(name).needs))
    if name in SUNLIGHT:
        total, site = forecast.predictions["shortwave_radiation"], forecast.site
        parts = split_sunlight(np.r_[total.raw, total.value], total.valid_time[0], site.latitude, site.longitude)
        raw, value = parts[SUNLIGHT.index(name)][:, None].astype(np.float32)
        return _without_range(forecast, name, total.tier.item(), raw, value, total.reasons)
    raw = value = forecast.uncorrected[name][None]
    if name == "wind_gust" and "wind_speed" in forecast.predictions:
        value = np.maximum(raw, filled(forecast.predictions["wind_speed"].value))
    return _without_range(forecast, name, Tier.raw, raw, value, np.zeros(raw.shape, np.uint8))


def provenance(forecast: Forecast, name: str, tier: int) -> dict[str, str | None]:
    if used := forecast.models.get(name.replace("wind_direction", "wind_u")):
        return {"method": used.method, "tier": _TIER_NAMES[tier], "model": used.id}
    untrained = "zone" if forecast.members else "adaptive" if tier == Tier.bias else "blend"
    return {"method": "derived" if quantity(name).needs else untrained, "tier": _TIER_NAMES[tier], "model": None}


def _without_range(forecast: Forecast, name: str, tier: int, raw: Floats, value: Floats, reasons: Ints) -> Prediction:
    return Prediction(
        variable=name,
        issue_time=np.array([forecast.issue_time]),
        tier=np.array([tier]),
        quantiles=missing(1, len(LEVELS)),
        observed_extreme=missing(1),
        valid_time=(forecast.issue_time // HOUR + 1 + np.arange(value.shape[1]))[None] * HOUR,
        raw=raw,
        value=value,
        scale=missing(*value.shape),
        reasons=reasons,
        contributions={},
    )
