"""One day or one step of a past forecast. A history and a list of vintages are both made of these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.errors import InvalidInput
from app.learn.issued import Forecast
from app.present.options import Options
from app.present.quantities import available, chosen, quantity
from app.present.table import STEP_SECONDS, Steps, Table, tabulate
from app.weather.arrays import Ints
from app.weather.times import next_hour

MOST_NUMBERS = 4_000_000  # ten years of ten hourly variables, each with its range


@dataclass(frozen=True, slots=True)
class Wanted:
    """The steps of one local day, as they stood at a moment."""

    moment: int
    day: int  # its start
    valid_time: Ints


@dataclass(frozen=True, slots=True)
class Excerpt:
    wanted: Wanted
    table: Table | None  # it may lack some of what is wanted
    warnings: Sequence[str]
    labels: Mapping[str, str | int]  # the same for each of its rows, such as its origin


@dataclass(frozen=True)
class Layout:
    """The variables that every excerpt is to have."""

    options: Options
    hourly: list[str]
    daily: list[str]

    @classmethod
    def of(cls, samples: Sequence[Forecast], options: Options) -> "Layout":
        """A variable need only be in one of the samples, since sources come and go."""
        merged = replace(
            samples[0],
            predictions={name: each for sample in samples for name, each in sample.predictions.items()},
            uncorrected={name: each for sample in samples for name, each in sample.uncorrected.items()},
        )
        with_thresholds = (each.variable for each in options.thresholds)
        names = chosen(merged, [*(options.variables or merged.predictions), *with_thresholds])
        return cls(options, *([name for name in names if quantity(name).daily == each] for each in (False, True)))

    def wanted(self, moment: int, day: int, day_end: int) -> Wanted:
        """An instant at midnight opens a day, and a mean that ends then closes one."""
        if self.options.resolution == "1d":
            return Wanted(moment, day, np.array([day]))
        seconds, shift = STEP_SECONDS[self.options.resolution], int(self.options.means)
        first = max(-(-(day + shift) // seconds) * seconds, next_hour(moment))
        return Wanted(moment, day, np.arange(first, day_end + shift, seconds))

    def check_size(self, wanted: Sequence[Wanted], remedy: str) -> None:
        rows = sum(len(each.valid_time) for each in wanted) * len(self.hourly) + len(wanted) * len(self.daily)
        numbers = rows * (2 + len(self.options.percents) + len(self.options.thresholds))
        if numbers > MOST_NUMBERS:
            raise InvalidInput(f"The reply would hold {numbers:,} numbers, and the limit is {MOST_NUMBERS:,}. {remedy}")

    def table(self, forecast: Forecast, wanted: Wanted, warnings: Mapping[str, str]) -> Table | None:
        """None if the forecast has no value for any of it."""
        offered = available(forecast)

        def part(names: Sequence[str], times: Sequence[int]) -> Table:
            held = tuple(name for name in names if name in offered)
            if not held or not times:
                return Table(forecast, self.options, warnings, Steps(), Steps())
            thresholds = tuple(each for each in self.options.thresholds if each.variable in held)
            # A day is asked for by any time in it that is still to come.
            start, end = (max(each, wanted.moment + 1) for each in (times[0], times[-1]))
            options = replace(self.options, variables=held, thresholds=thresholds, start=start, end=end)
            return tabulate(forecast, wanted.moment, options, warnings)

        steps, daily = part(self.hourly, wanted.valid_time.tolist()).steps, part(self.daily, [wanted.day]).daily
        values = (each.numbers["value"] for each in (*steps.variables.values(), *daily.variables.values()))
        if all(np.isnan(each).all() for each in values):
            return None
        return Table(forecast, self.options, warnings, steps, daily)
