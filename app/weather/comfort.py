"""How hot or cold the air feels, by the formulas of the US National Weather Service. NaN in gives NaN out."""

import numpy as np

from app.weather.arrays import Floats


def heat_index_c(temperature_c: Floats, relative_humidity_percent: Floats) -> Floats:
    """In the shade: Rothfusz's (1990) regression with the service's two adjustments, from an index of 80 degF.

    Below that it is Steadman's simple formula, and at 40 degF (4.4 degC) or less the temperature itself. The
    regression does not hold for heat and humidity together that lie beyond the service's chart.
    """
    t, r = 1.8 * temperature_c.astype(np.float64) + 32, relative_humidity_percent.astype(np.float64)
    simple = 0.5 * (t + 61 + 1.2 * (t - 68) + 0.094 * r)
    full = (
        (-42.379 + 2.04901523 * t - 6.83783e-3 * t**2)
        + (10.14333127 - 0.22475541 * t + 1.22874e-3 * t**2) * r
        + (-5.481717e-2 + 8.5282e-4 * t - 1.99e-6 * t**2) * r**2
    )
    full -= (t >= 80) * np.maximum(13 - r, 0) / 4 * np.sqrt(np.maximum(17 - np.abs(t - 95), 0) / 17)
    full += (t >= 80) * np.maximum(r - 85, 0) / 10 * np.maximum(87 - t, 0) / 5
    index = np.where(t <= 40, t + 0 * r, np.where((simple + t) / 2 < 80, simple, full))
    return (index - 32) / 1.8


def wind_chill_c(temperature_c: Floats, wind_speed_m_s: Floats) -> Floats:
    """The index of 2001, from the wind at 10 m.

    It is defined at or below 10 degC and above 4.8 km/h. Elsewhere this is the temperature itself.
    """
    speed_km_h = 3.6 * np.maximum(wind_speed_m_s, 0)
    chill = 13.12 + 0.6215 * temperature_c + (0.3965 * temperature_c - 11.37) * speed_km_h**0.16
    return np.where((temperature_c > 10) | (speed_km_h <= 4.8), temperature_c + 0 * chill, chill)
