"""Wet bulb, heat index and wind chill, with the range that the errors of their two inputs give them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from app.learn.prediction import Prediction
from app.weather import comfort, humidity
from app.weather.arrays import Floats, filled
from app.weather.site import Site


def formula_of(name: str, site: Site) -> Callable[[Floats, Floats], Floats]:
    """It takes the temperature, then the wind speed for wind chill or else the dew point."""
    if name == "wet_bulb_temperature":
        return partial(humidity.wet_bulb_c, elevation_m=site.elevation or 0)
    return comfort.wind_chill_c if name == "wind_chill" else _heat_index_c


def felt(name: str, site: Site, air: Prediction, other: Prediction) -> Prediction:
    """Each input is moved by its expected miss either way. The two effects add up as independent errors do."""
    moves = np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, -1]], np.float32)[..., None]
    inputs = (np.r_[each.raw, each.value + move * each.scale] for each, move in zip((air, other), moves, strict=True))
    raw, value, *moved = formula_of(name, site)(*inputs).astype(np.float32)[:, None]
    effects = [(moved[0] - moved[1]) / 2, (moved[2] - moved[3]) / 2]
    by_air, by_other = (float(filled(effect**2).sum()) for effect in effects)
    share = by_other / (by_air + by_other) if by_other else 0
    # More wind gives less, so its table is read from the other end.
    others_quantiles = -other.quantiles[:, ::-1] if name == "wind_chill" else other.quantiles
    return replace(
        air,
        variable=name,
        tier=np.minimum(air.tier, other.tier),
        raw=raw,
        value=value,
        scale=np.hypot(*effects),
        quantiles=(1 - share) * air.quantiles + share * others_quantiles,
        persistence=np.rint((1 - share) * air.persistence + share * other.persistence).astype(np.uint8),
        reasons=air.reasons | other.reasons,
        contributions={},
    )


def _heat_index_c(temperature_c: Floats, dew_point_c: Floats) -> Floats:
    """From the dew point, since an error in relative humidity is mostly the temperature's over again."""
    return comfort.heat_index_c(temperature_c, humidity.relative_humidity_percent(temperature_c, dew_point_c))
