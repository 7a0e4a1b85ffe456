"""A count of the values that no weather has, for a warning when they are taken in."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from app.ingest.site_rows import SiteRows
from app.learn.quality.values import is_impossible, is_sentinel
from app.weather.arrays import Floats
from app.weather.variables import describe, find


def impossible_values(sites: Iterable[SiteRows]) -> Counter[str]:
    """By variable."""
    by_columns: dict[tuple[str, ...], list[Floats]] = defaultdict(list)
    for rows in sites:
        for name, readings in rows.observations.items():
            by_columns[(name,)].append(readings.value[None])
        for block in rows.blocks:
            by_columns[block.columns].append(block.values)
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
