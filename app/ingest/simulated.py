"""Simulated sites: made-up weather, made-up models that miss it, and local effects that no model knows."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from app.ingest.batch import UNSTATED, Batch
from app.learn.history import Readings, Run
from app.weather.arrays import Floats, Ints
from app.weather.site import Site
from app.weather.sun import clear_sky_w_m2, sun_height
from app.weather.times import DAY, HOUR, YEAR
from app.weather.wind import direction_degrees


@dataclass(frozen=True)
class SimulatedSite:
    site: Site
    offset_c: float  # as from a height that the grid box does not have
    calm_night_c: float  # a frost hollow, or a city's heat, on calm clear nights
    sea_breeze_c: float  # on sunny afternoons
    exposure: float  # the wind, as a share of the grid box's


@dataclass(frozen=True)
class Source:
    name: str
    every_hours: int
    step_hours: int
    reach_hours: int
    delay_hours: int
    warm_bias_c: float
    sloppiness: float


SITES = (
    SimulatedSite(Site("sim-valley", "Valley (simulated)", 47.1, 11.2, 640, "Europe/Vienna"), -1.2, -4.5, 0, 0.6),
    SimulatedSite(Site("sim-coast", "Coast (simulated)", 41.2, -8.7, 8, "Europe/Lisbon"), 0.3, 1.0, -4.0, 1.25),
    SimulatedSite(Site("sim-city", "City (simulated)", 41.9, -87.6, 180, "America/Chicago"), 1.1, 3.0, -1.0, 0.8),
)
SOURCES = (Source("sim-global", 12, 3, 216, 6, 0.6, 1.0), Source("sim-regional", 12, 1, 60, 3, -0.3, 0.8))
_DRIVERS = 5  # warmth, cloudiness, dryness and two winds, each of unit variance
_MARGIN_HOURS = 240


def simulate(
    sites: Sequence[SimulatedSite], start: int, end: int, seed: int = 0, sources: Sequence[Source] = SOURCES
) -> Batch:
    """Observations and model runs from `start` to `end`."""
    batch = Batch()
    times = np.arange(start // DAY * DAY, end + _MARGIN_HOURS * HOUR, HOUR)
    for place in sites:
        site = place.site
        random = np.random.default_rng([seed, zlib.crc32(site.id.encode())])
        drivers = (
            _wander(random, (_DRIVERS, len(times)), hours=18) * 0.93 + _wander(random, (_DRIVERS, len(times)), 3) * 0.35
        )
        batch.sites[site.id], batch.first_seen[site.id] = site, "The simulation"
        observed = times <= end
        for name, values in _at_station(place, times, _weather(site, times, drivers), random).items():
            unstated = np.full(observed.sum(), UNSTATED)
            batch.observations[site.id][name] = Readings(
                times[observed], unstated, values[observed].round(1).astype(np.float32)
            )
        for source in sources:
            starts = range(0, int(observed.sum()) - source.delay_hours, source.every_hours)
            batch.runs[site.id] += [_run(site, source, times, drivers, first, random) for first in starts]
    return batch


def _wander(random: np.random.Generator, shape: tuple[int, ...], hours: float) -> Floats:
    """Noise of unit variance that changes over about so many hours."""
    return gaussian_filter1d(random.standard_normal(shape), hours, mode="wrap") * np.sqrt(2 * np.sqrt(np.pi) * hours)


def _weather(site: Site, times: Ints, drivers: Floats) -> dict[str, Floats]:
    warmth, cloudiness, dryness, east, north = drivers
    clear = 1 - expit(2.2 * cloudiness)
    summer = -np.cos(2 * np.pi * (times / YEAR - 0.05)) * np.sign(site.latitude)
    afternoon = np.cos(2 * np.pi * (times / DAY + site.longitude / 360 - 14.5 / 24))
    day_mean = 11 + 9 * summer + 3.5 * warmth
    temperature = day_mean + (1.5 + (3.5 + 1.5 * summer) * clear) * afternoon
    return {
        "cloud_cover": 100 * (1 - clear),
        "dew_point": np.minimum(day_mean - 3.5 - 2 * clear - 1.8 * dryness, temperature),
        "shortwave_radiation": clear_sky_w_m2(times, site.latitude, site.longitude) * (0.25 + 0.75 * clear),
        "temperature": temperature,
        "wind_u": (1.5 + 2.6 * east) * (1 + 0.2 * afternoon),
        "wind_v": 2.4 * north * (1 + 0.2 * afternoon),
    }


def _at_station(
    place: SimulatedSite, times: Ints, grid: dict[str, Floats], random: np.random.Generator
) -> dict[str, Floats]:
    def noise(size: float) -> Floats:
        return size * (_wander(random, times.shape, hours=3) + 0.4 * random.standard_normal(len(times)))

    sun = sun_height(times - 2 * HOUR, place.site.latitude, place.site.longitude)
    clear, calm = 1 - grid["cloud_cover"] / 100, np.exp(-np.hypot(grid["wind_u"], grid["wind_v"]) / 4)
    local = place.calm_night_c * expit(-12 * sun) * clear * calm * 1.5 + place.sea_breeze_c * np.maximum(sun, 0) * clear
    temperature = grid["temperature"] + place.offset_c + local + noise(0.45)
    u, v = (place.exposure * (grid[name] + noise(0.45)) for name in ("wind_u", "wind_v"))
    return {
        "temperature": temperature,
        "dew_point": np.minimum(grid["dew_point"] + place.offset_c / 2 - 0.2 * local + 0.8 + noise(0.5), temperature),
        "wind_speed": np.hypot(u, v),
        "wind_direction": (direction_degrees(u, v) + 15) % 360,
        "shortwave_radiation": grid["shortwave_radiation"] * np.clip(0.9 + noise(0.1), 0.2, 1.15),
    }


def _run(site: Site, source: Source, times: Ints, drivers: Floats, first: int, random: np.random.Generator) -> Run:
    hours = slice(first + 1, first + source.reach_hours + 1)
    skill = np.exp(-source.sloppiness * (0.02 + (np.arange(source.reach_hours) / 260) ** 2))
    mistaken = _wander(random, (_DRIVERS, _MARGIN_HOURS), hours=10)[:, : source.reach_hours]
    weather = _weather(site, times[hours], skill * drivers[:, hours] + np.sqrt(1 - skill**2) * mistaken)
    weather["temperature"] = weather["temperature"] + source.warm_bias_c
    weather["dew_point"] = np.minimum(weather["dew_point"], weather["temperature"])
    steps = {name: values.reshape(-1, source.step_hours) for name, values in weather.items()}
    rows = [each.mean(axis=1) if name == "shortwave_radiation" else each[:, -1] for name, each in steps.items()]
    init_time = int(times[first])
    valid_time = times[hours][source.step_hours - 1 :: source.step_hours]
    values = np.round(rows, 1).astype(np.float32)
    return Run(source.name, init_time, init_time + source.delay_hours * HOUR, valid_time, tuple(weather), values)
