"""Everything that can be served: the corrected variables, the uncorrected, and those derived from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Literal, TypeAlias

from app.errors import InvalidInput
from app.learn.issued import Forecast
from app.present.options import ALL
from app.weather.variables import INTERVAL_MEANS, describe

Statistic: TypeAlias = Literal["instant", "mean", "sum", "max", "min"]


@dataclass(frozen=True)
class Quantity:
    unit: str
    statistic: Statistic = "instant"  # any other is of the step that ends at valid_time, or the day that starts then
    needs: tuple[str, ...] = ()  # the corrected variables that it is derived from
    lowest: float = -inf
    highest: float = inf
    daily: bool = False
    ranged: bool = False

    @property
    def circular(self) -> bool:
        return self.unit == "degrees"


DEGREE_DAYS = {"heating_degree_days": -1, "cooling_degree_days": 1}  # the sign that warmth has in each
FELT = {"wet_bulb_temperature": "dew_point", "heat_index": "dew_point", "wind_chill": "wind_speed"}  # the other input
SUNLIGHT = ("direct_radiation", "diffuse_radiation", "direct_normal_radiation")
_UNCORRECTED = {
    "cloud_cover": Quantity("%"),
    "precipitation": Quantity("mm", "sum"),
    "wind_gust": Quantity("m/s"),
    "pressure": Quantity("hPa"),
}
_DERIVED = {
    **{name: Quantity("degC", needs=("temperature", other), ranged=True) for name, other in FELT.items()},
    **dict.fromkeys(SUNLIGHT, Quantity("W/m2", "mean", ("shortwave_radiation",))),
    **dict.fromkeys(DEGREE_DAYS, Quantity("degC day", "sum", ("temperature",), lowest=0, daily=True, ranged=True)),
}
_EXTREMES: dict[str, Statistic] = {"temperature_max": "max", "temperature_min": "min"}


@lru_cache(maxsize=4096)
def quantity(name: str) -> Quantity:
    if added := _UNCORRECTED.get(name) or _DERIVED.get(name):
        return added
    variable = describe(name)
    statistic = _EXTREMES.get(name, "mean" if name in INTERVAL_MEANS else "instant")
    lowest, highest = (-inf, inf) if variable.kind == "wind_direction" else (variable.lowest, variable.highest)
    return Quantity(variable.unit, statistic, (), lowest, highest, variable.daily, ranged=True)


def available(forecast: Forecast) -> list[str]:
    corrected = list(forecast.predictions)
    derived = [name for name, each in _DERIVED.items() if all(need in corrected for need in each.needs)]
    return [*corrected, *(name for name in _UNCORRECTED if name in forecast.uncorrected), *derived]


def chosen(forecast: Forecast, names: Sequence[str]) -> list[str]:
    """`names`, once each, if the forecast has them all."""
    if all(name in forecast.predictions for name in names):
        return list(dict.fromkeys(names))
    offered = available(forecast)
    for name in names:
        if name not in offered and name != ALL:
            raise InvalidInput(
                f"Site {forecast.site.id!r} has no forecast of {name[:80]!r}. Choose from {', '.join(offered)}."
            )
    return offered if ALL in names else list(dict.fromkeys(names))
