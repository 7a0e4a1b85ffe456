"""The hourly variables that are not corrected themselves. None has a range, since its errors are not learned."""

from collections.abc import Sequence

import numpy as np

from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.learn.ranges import LEVELS
from app.learn.tier import Tier
from app.present.quantities import SUNLIGHT, quantity
from app.weather import comfort, humidity
from app.weather.arrays import Floats, Ints, filled, missing
from app.weather.site import Site
from app.weather.sunlight import split_sunlight
from app.weather.times import HOUR

_TIER_NAMES = {tier.value: tier.name for tier in Tier}


def prediction_of(forecast: Forecast, name: str) -> Prediction:
    """Any hourly variable that the forecast can serve."""
    if name in forecast.predictions:
        return forecast.predictions[name]
    if name in forecast.uncorrected:
        raw = value = forecast.uncorrected[name][None]
        if name == "wind_gust" and "wind_speed" in forecast.predictions:
            value = np.maximum(raw, filled(forecast.predictions["wind_speed"].value))
        return _without_range(forecast, name, raw, value, np.zeros(raw.shape, np.uint8))
    needs = [forecast.predictions[need] for need in quantity(name).needs]
    inputs = [np.concatenate([each.raw, each.value]) for each in needs]
    raw, value = _formula(name, forecast.site, needs[0].valid_time[0], inputs)[:, None].astype(np.float32)
    return _without_range(forecast, name, raw, value, np.bitwise_or.reduce([each.reasons for each in needs]))


def provenance(forecast: Forecast, name: str, tier: int) -> dict[str, str | None]:
    if used := forecast.models.get(name.replace("wind_direction", "wind_u")):
        return {"method": used.method, "tier": _TIER_NAMES[tier], "model": used.id}
    untrained = "zone" if forecast.members else "adaptive" if tier == Tier.bias else "blend"
    return {"method": "derived" if quantity(name).needs else untrained, "tier": _TIER_NAMES[tier], "model": None}


def _formula(name: str, site: Site, valid_time: Ints, inputs: Sequence[Floats]) -> Floats:
    if name in SUNLIGHT:
        return split_sunlight(inputs[0], valid_time, site.latitude, site.longitude)[SUNLIGHT.index(name)]
    temperature, other = inputs
    if name == "wet_bulb_temperature":
        return humidity.wet_bulb_c(temperature, other, site.elevation or 0)
    return {"heat_index": comfort.heat_index_c, "wind_chill": comfort.wind_chill_c}[name](temperature, other)


def _without_range(forecast: Forecast, name: str, raw: Floats, value: Floats, reasons: Ints) -> Prediction:
    return Prediction(
        variable=name,
        issue_time=np.array([forecast.issue_time]),
        tier=np.array(
            [min((forecast.predictions[need].tier.item() for need in quantity(name).needs), default=Tier.raw)]
        ),
        quantiles=missing(1, len(LEVELS)),
        observed_extreme=missing(1),
        valid_time=(forecast.issue_time // HOUR + 1 + np.arange(value.shape[1]))[None] * HOUR,
        raw=raw,
        value=value,
        scale=missing(*value.shape),
        reasons=reasons,
        contributions={},
    )
