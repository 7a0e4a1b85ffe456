"""A count of the values that no weather has, for a warning when they are taken in."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from app.learn.history import History
from app.learn.quality.values import is_impossible, is_sentinel
from app.weather.arrays import Floats
from app.weather.variables import describe, find


def impossible_values(histories: Iterable[History]) -> Counter[str]:
    """By variable."""
    by_columns: dict[tuple[str, ...], list[Floats]] = defaultdict(list)
    for history in histories:
        for name, readings in history.observations.items():
            by_columns[(name,)].append(readings.value[None])
        for run in history.runs:
            by_columns[run.columns].append(run.values)
    counts: Counter[str] = Counter()
    for columns, parts in by_columns.items():
        for name, values in zip(columns, np.concatenate(parts, axis=1), strict=True):
            if find(name):
                counts[name] += int((is_sentinel(name, values) | is_impossible(name, values)).sum())
    return +counts


def warnings_of(counts: Counter[str]) -> list[str]:
    return [
        f"{wrong} values of {name} lie outside {variable.lowest:g} to {variable.highest:g} {variable.unit}. "
        "They are kept, but count as missing. Check the unit."
        for name, wrong in sorted(counts.items())
        for variable in [describe(name)]
    ]
