"""What can be told of a value by itself, or beside one other: impossible, a sentinel, or in the wrong unit."""

import re
from functools import lru_cache

import numpy as np

from app.weather.arrays import Floats, Mask
from app.weather.variables import centre_of, find

_SENTINELS = np.array([9999, -9999, 99999, -99999, 9999.9, -999, -999.9, 999.9, 32767, -32768, 33345, 6999, -6999])
_SMALL_SENTINELS = np.array([99, 99.9, -99, -99.9, 999])  # these only where no weather has them
_FILL_VALUE = 1e19  # NetCDF's and GRIB's defaults are larger still
# Lowest, highest, and how far sensors and models overshoot them in normal work: 101% in fog, -3 W/m2 at night.
_PREDICTOR_BOUNDS = {
    r".*_spread": (0, 500, 0),
    r"pressure": (300, 1100, 0),
    r"surface_pressure": (300, 1100, 0),
    r"cloud_cover(_low|_mid|_high)?": (0, 100, 1),
    r"precipitation|snowfall": (0, 900, 0.1),
    r"wind_gust": (0, 150, 0),
    r"(longwave|direct|diffuse)_radiation": (0, 1600, 30),
    r"(skin|soil|surface)_temperature": (-100, 90, 0),
}
_OVERSHOOT = {"relative_humidity": 10.0, "shortwave_radiation": 30.0}


@lru_cache(maxsize=4096)
def bounds(column: str) -> tuple[float, float, float] | None:
    centre = centre_of(column) or column
    if variable := find(centre):
        return variable.lowest, variable.highest, _OVERSHOOT.get(variable.kind, 0.0)
    return next((found for pattern, found in _PREDICTOR_BOUNDS.items() if re.fullmatch(pattern, centre)), None)


def is_sentinel(column: str, values: Floats) -> Mask:
    suspect = np.abs(values) >= 99
    if not suspect.any():
        return suspect
    variable = find(column)
    sentinels = _SENTINELS
    if "pressure" in column or "radiation" in column:
        sentinels = sentinels[sentinels != 999.9]
    elif variable and variable.kind not in ("relative_humidity", "wind_direction"):
        sentinels = np.r_[sentinels, _SMALL_SENTINELS]
    found = values[suspect]
    suspect[suspect] = np.isin(found, sentinels.astype(values.dtype)) | (np.abs(found) >= _FILL_VALUE)
    return suspect


def is_impossible(column: str, values: Floats) -> Mask:
    lowest, highest, overshoot = bounds(column) or (-np.inf, np.inf, 0)
    return (values < lowest - overshoot) | (values > highest + overshoot)


def possible(column: str, values: Floats) -> Floats:
    """Sentinels and impossible values as missing, and a slight overshoot brought within bounds."""
    lowest, highest, _ = bounds(column) or (-np.inf, np.inf, 0)
    wrong = is_sentinel(column, values) | is_impossible(column, values)
    return np.where(wrong, np.float32("nan"), np.clip(values, lowest, highest))


def celsius(fahrenheit: Floats) -> Floats:
    return (fahrenheit - 32) / 1.8


def looks_converted(column: str, values: Floats, expected: Floats) -> Mask:
    """Far from what is expected, but close to it if read as degrees Fahrenheit or as a fraction."""
    variable = find(column)
    if variable and variable.unit == "degC":
        excess = values - expected
        return (excess > 20) & (np.abs(celsius(values) - expected) < 0.3 * excess)
    if variable and variable.unit == "%":
        return (values <= 1) & (expected > 25)
    return np.zeros(values.shape, dtype=bool)
