"""Global radiation, split into the sun's beam and the sky's light."""

import numpy as np

from app.weather.arrays import Floats, Ints
from app.weather.sun import heights_within
from app.weather.times import DAY, YEAR


def split_sunlight(
    global_w_m2: Floats, hour_ends: Ints, latitude: float, longitude: float
) -> tuple[Floats, Floats, Floats]:
    """Hourly means by Erbs et al. (1982): direct and diffuse on the horizontal, which add up, and direct normal."""
    from pvlib.irradiance import erbs  # it takes a second to import

    # The hour's mean height, since at sunrise the sun may be down at the middle of the hour.
    zenith = np.degrees(np.arccos(heights_within(hour_ends, latitude, longitude).mean(axis=-1)))
    parts = erbs(global_w_m2, zenith, hour_ends % YEAR / DAY + 1)
    diffuse = parts["dhi"].round(2)
    return global_w_m2 - diffuse, diffuse, parts["dni"] + 0 * global_w_m2
