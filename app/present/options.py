"""What a caller may ask of a forecast. The API and the commands are checked here alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, TypeAlias
from zoneinfo import available_timezones

from app.errors import InvalidInput
from app.learn.outlook import HORIZON_HOURS
from app.present.units import Units
from app.weather.site import Site
from app.weather.times import iso

Resolution: TypeAlias = Literal["15m", "30m", "1h", "1d"]
Format: TypeAlias = Literal["json", "csv"]
Side: TypeAlias = Literal["above", "below"]

ALL = "all"  # in place of a variable's name
LOCAL = "local"  # in place of a time zone's
MOST_PERCENTILES = 99
MOST_THRESHOLDS = 50
_USUAL_PERCENTILES = (10.0, 90.0)
_USUAL_BASE = {"metric": 18.0, "imperial": 65.0}
_LARGEST_THRESHOLD = 1e6


@dataclass(frozen=True)
class Threshold:
    variable: str
    side: Side
    level: float  # in the request's units

    @property
    def label(self) -> str:
        return f"{self.level + 0:.10g}"


def thresholds_in(*, above: Iterable[str] = (), below: Iterable[str] = ()) -> tuple[Threshold, ...]:
    """From texts such as "temperature:30"."""
    return (*(_threshold("above", text) for text in above), *(_threshold("below", text) for text in below))


def _threshold(side: Side, text: str) -> Threshold:
    variable, _, level = text.partition(":")
    try:
        if abs(float(level)) <= _LARGEST_THRESHOLD:
            return Threshold(variable.strip(), side, float(level))
    except ValueError:
        pass
    raise InvalidInput(f"{side} is {text[:80]!r}. Write a variable and a number, like temperature:30.")


@dataclass(frozen=True, kw_only=True)
class Style:
    """How numbers and times are written."""

    units: Units = "metric"
    timezone: str = "UTC"

    def __post_init__(self) -> None:
        if self.timezone not in ("UTC", LOCAL) and self.timezone not in _timezones():
            raise InvalidInput(
                f"timezone {self.timezone[:80]!r} is not known. Write UTC, local, or a name such as Europe/Paris."
            )

    def timezone_at(self, site: Site) -> str:
        return site.timezone if self.timezone == LOCAL else self.timezone


@dataclass(frozen=True, kw_only=True)
class Options(Style):
    variables: tuple[str, ...] = ()  # by default, those that are corrected
    hours: int | None = None
    start: int | None = None  # both ends are included
    end: int | None = None
    resolution: Resolution = "1h"
    means: bool = False
    percentiles: tuple[float, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    base: float | None = None  # of degree days, in the request's units
    format: Format = "json"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hours is not None and not 1 <= self.hours <= HORIZON_HOURS:
            raise InvalidInput(f"hours is {self.hours}. Choose from 1 to {HORIZON_HOURS}.")
        if self.start is not None and self.end is not None and self.end < self.start:
            raise InvalidInput(f"end ({iso(self.end)}) is before start ({iso(self.start)}). Swap them.")
        if len(self.percentiles) > MOST_PERCENTILES or not all(0.1 <= each <= 99.9 for each in self.percentiles):
            raise InvalidInput(f"percentiles must lie from 0.1 to 99.9. Name up to {MOST_PERCENTILES} of those.")
        if len(self.thresholds) > MOST_THRESHOLDS:
            raise InvalidInput(f"There are {len(self.thresholds)} thresholds. Name up to {MOST_THRESHOLDS}.")
        if self.base is not None and not -100 <= self.base <= 150:
            raise InvalidInput(f"base is {self.base:g}. Give a temperature, such as 18 degC or 65 degF.")

    @cached_property
    def percents(self) -> dict[str, float]:
        """Every percentile to serve, ascending, by its name in a reply."""
        return {f"p{percent:g}": percent for percent in sorted({*_USUAL_PERCENTILES, *self.percentiles})}

    @property
    def degree_day_base(self) -> float:
        return _USUAL_BASE[self.units] if self.base is None else self.base + 0  # never -0.0


@cache
def _timezones() -> set[str]:
    return available_timezones() - {"localtime"}  # that one is the server's own
