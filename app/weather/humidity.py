"""Humidity over liquid water, by the Magnus formula with the constants of Alduchov and Eskridge (1996).

The fit holds from -40 to 50 degC. NaN in gives NaN out.
"""

import numpy as np

from app.weather.arrays import Floats

_A = 17.625
_B_CELSIUS = 243.04
_SATURATION_AT_ZERO_KPA = 0.61094
_PSYCHROMETER_PER_KELVIN = 0.000662  # of a ventilated one


def _log_saturation(temperature_c: Floats) -> Floats:
    return _A * temperature_c / (_B_CELSIUS + temperature_c)


def relative_humidity_percent(temperature_c: Floats, dew_point_c: Floats) -> Floats:
    return np.minimum(100 * np.exp(_log_saturation(dew_point_c) - _log_saturation(temperature_c)), 100)


def dew_point_c(temperature_c: Floats, relative_humidity_percent: Floats) -> Floats:
    """Missing where the humidity is zero, since such air has no dew point."""
    fraction = np.where(relative_humidity_percent > 0, relative_humidity_percent / 100, np.nan)
    log_vapour = np.log(fraction) + _log_saturation(temperature_c)
    return _B_CELSIUS * log_vapour / (_A - log_vapour)


def wet_bulb_c(temperature_c: Floats, dew_point_c: Floats, elevation_m: float) -> Floats:
    """The psychrometer's equation, at the usual pressure of that elevation, solved by Newton's method.

    The bulb is taken as wet below freezing too. Reference: Allen et al. (1998), FAO-56, equations 7, 15 and 16.
    """
    pressure_kpa = 101.3 * (1 - 0.0065 * elevation_m / 293) ** 5.26
    cooling = _PSYCHROMETER_PER_KELVIN * pressure_kpa / _SATURATION_AT_ZERO_KPA
    vapour = np.exp(_log_saturation(np.minimum(dew_point_c, temperature_c)))
    bulb = temperature_c
    for _ in range(6):
        saturation = np.exp(_log_saturation(bulb))
        slope = saturation * _A * _B_CELSIUS / (_B_CELSIUS + bulb) ** 2 + cooling
        bulb = bulb - (saturation - cooling * (temperature_c - bulb) - vapour) / slope
    return bulb
