"""Excerpts joined end to end, as arrays of one length. In JSON they make a data frame as they are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from app.present.as_csv import column_of
from app.present.as_json import series_document
from app.present.excerpts import Excerpt, Layout
from app.present.options import Options
from app.present.series import Series, unit_of
from app.present.stamps import stamp, stamps
from app.present.table import Steps
from app.weather.arrays import Ints, missing

_OF_ONE_FORECAST = ("method", "model")  # `as_of` gives these


@dataclass
class Joined:
    options: Options
    names: Sequence[str]
    rows: dict[str, list[Any]]  # what each step has, whatever the variable
    _parts: dict[str, list[tuple[slice, Series]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, valid_time: Ints, served: Steps, alike: Mapping[str, Any], timezone: str) -> None:
        """The steps that are served are the first of those wanted."""
        first = len(self.rows["valid_time"])
        self.rows["valid_time"] += stamps(valid_time, timezone)
        for label, value in alike.items():
            self.rows[label] += [value] * len(valid_time)
        for name, series in served.variables.items():
            self._parts[name].append((slice(first, first + len(served.valid_time)), series))

    def series(self, name: str) -> Series:
        """Its tier is a list, since that changes from one forecast to the next."""
        length, parts, options = len(self.rows["valid_time"]), self._parts[name], self.options
        like = parts[0][1] if parts else None
        labels = like.numbers if like else ("value", *options.percents, "raw")
        tier = np.full(length, None)
        whole = Series(
            dict(like.about) if like else {"unit": unit_of(name, options.units).name},
            {label: missing(length) for label in labels},
            {each: missing(length) for each in options.thresholds if each.variable == name},
            np.zeros(length, np.uint8),
            np.zeros(length, bool) if like and like.partial is not None else None,
        )
        for steps, part in parts:
            tier[steps], whole.reasons[steps] = part.about["tier"], part.reasons
            for label, numbers in part.numbers.items():
                whole.numbers[label][steps] = numbers
            for threshold, chances in part.probabilities.items():
                whole.probabilities[threshold][steps] = chances
            if whole.partial is not None:
                whole.partial[steps] = part.partial
        whole.about = {key: each for key, each in whole.about.items() if key not in _OF_ONE_FORECAST}
        whole.about["tier"] = tier.tolist()
        return whole

    def document(self) -> dict[str, Any]:
        return {"rows": self.rows, "variables": {name: _flat(self.series(name)) for name in self.names}}


def joined(
    layout: Layout, excerpts: Iterable[Excerpt], labels: Sequence[str], timezone: str
) -> tuple[Joined, Joined, Counter[str]]:
    """The steps, the variables that exist only by day, and how many excerpts have each warning."""
    columns = ("valid_time", "issue_time", *labels, "warnings")
    steps, daily = (
        Joined(layout.options, each, {key: [] for key in columns}) for each in (layout.hourly, layout.daily)
    )
    warned: Counter[str] = Counter()
    for excerpt in excerpts:
        table, wanted = excerpt.table, excerpt.wanted
        issue_time = stamp(table.forecast.issue_time, timezone) if table else None
        alike = {"issue_time": issue_time, **excerpt.labels, "warnings": excerpt.warnings}
        if steps.names:
            steps.add(wanted.valid_time, table.steps if table else Steps(), alike, timezone)
        if daily.names:
            daily.add(np.array([wanted.day]), table.daily if table else Steps(), alike, timezone)
        warned.update(excerpt.warnings)
    return steps, daily, warned


def _flat(series: Series) -> dict[str, Any]:
    chances = {column_of(threshold): each for threshold, each in series.probabilities.items()}
    return series_document(Series(series.about, series.numbers | chances, {}, series.reasons, series.partial))
