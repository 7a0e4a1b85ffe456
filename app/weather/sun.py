"""The sun's height, and the radiation that it gives under a clear sky."""

import numpy as np

from app.weather.arrays import Floats, Ints
from app.weather.times import DAY, HOUR

_J2000 = 946_728_000  # 2000-01-01T12:00Z


def sun_height(moments: Ints, latitude: float, longitude: float) -> Floats:
    """Sine of the sun's elevation, negative at night.

    The Astronomical Almanac's approximation (Michalsky 1988), without refraction; it holds from 1950 to 2050.
    """
    days = (moments - _J2000) / DAY
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    obliquity = np.radians(23.439 - 4e-7 * days)
    declination = np.arcsin(np.sin(obliquity) * np.sin(ecliptic))
    ascension = np.arctan2(np.cos(obliquity) * np.sin(ecliptic), np.cos(ecliptic))
    hour_angle = np.radians(280.46061837 + 360.98564736629 * days + longitude) - ascension
    north = np.radians(latitude)
    height = np.sin(north) * np.sin(declination) + np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    return height.astype(np.float32)


def heights_within(ends: Ints, latitude: float, longitude: float, seconds: int = HOUR) -> Floats:
    """[..., sample]: the sun's height, or zero, at six times spread over the interval that ends at each time."""
    samples = ends[..., None] - np.arange(1, 12, 2) * (seconds // 12)
    return np.maximum(sun_height(samples, latitude, longitude), 0)


def clear_sky_w_m2(ends: Ints, latitude: float, longitude: float, seconds: int = HOUR) -> Floats:
    """Mean global radiation under a clear sky over the interval that ends at each time (Haurwitz 1945)."""
    height = heights_within(ends, latitude, longitude, seconds)
    return (1098 * height * np.exp(-0.059 / np.maximum(height, 0.01))).mean(axis=-1)
