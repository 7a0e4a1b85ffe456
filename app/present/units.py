"""The units that values are served in."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from app.weather.arrays import Floats

Units: TypeAlias = Literal["metric", "imperial"]
Values = TypeVar("Values", float, Floats)


@dataclass(frozen=True)
class Unit:
    """A stored value, times `factor`, plus `offset`. A difference takes the factor alone."""

    name: str
    factor: float = 1
    offset: float = 0
    decimals: int = 2

    def served(self, stored: Values) -> Values:
        return stored * self.factor + self.offset

    def stored(self, served: float) -> float:
        return (served - self.offset) / self.factor


_CHANGED = {
    ("mm", "metric"): Unit("mm", decimals=3),  # a quarter of an hour's drizzle is less than a hundredth
    ("mm", "imperial"): Unit("in", 1 / 25.4, decimals=4),
    ("degC", "imperial"): Unit("degF", 1.8, 32),
    ("degC day", "imperial"): Unit("degF day", 1.8),
    ("m/s", "imperial"): Unit("mph", 1 / 0.44704),
    ("hPa", "imperial"): Unit("inHg", 1 / 33.8639, decimals=3),
}


def served_unit(stored: str, units: Units) -> Unit:
    return _CHANGED.get((stored, units)) or Unit(stored)
