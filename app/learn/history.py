"""A site's inputs in their one tidy form, each value with the time at which it became known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from app.weather.arrays import Floats, Ints, Mask, missing
from app.weather.site import Site
from app.weather.times import DAY

EARLIEST_VALID_BEFORE_INIT = 2 * DAY  # a run may speak of the local day in which it starts


def is_benchmark(source: str) -> bool:
    """A vendor's forecast, kept to be scored beside ours and never to predict from."""
    return source.lower().startswith("benchmark")


@dataclass(frozen=True)
class Run:
    """A model run at one site, or the part of it that became available at one time."""

    source: str
    init_time: int
    available_time: int
    valid_time: Ints  # ascending
    columns: tuple[str, ...]
    values: Floats  # [column, valid_time]
    reconstructed: bool = False  # pieced together from an archive, so a real run of the same source goes before it

    @property
    def is_benchmark(self) -> bool:
        return is_benchmark(self.source)

    def values_at(self, columns: Sequence[str], valid_time: Ints) -> Floats:
        """The values laid out on other columns and times; missing where the run has none."""
        result = missing(len(columns), len(valid_time))
        _, theirs, mine = np.intersect1d(valid_time, self.valid_time, assume_unique=True, return_indices=True)
        for row, name in zip(result, columns, strict=True):
            if name in self.columns:
                row[theirs] = self.values[self.columns.index(name), mine]
        return result

    def trimmed(self) -> "Run | None":
        """Without the columns and times that have no value; None if nothing is left."""
        known = ~np.isnan(self.values)
        if known.all():
            return self
        columns, times = known.any(axis=1), known.any(axis=0)
        if not columns.any():
            return None
        names = tuple(self.columns[index] for index in np.flatnonzero(columns))
        return replace(self, valid_time=self.valid_time[times], columns=names, values=self.values[columns][:, times])


@dataclass(frozen=True)
class Readings:
    """The observations of one variable. A valid_time that repeats is a revision."""

    valid_time: Ints
    available_time: Ints
    value: Floats

    def __getitem__(self, rows: Ints | Mask) -> "Readings":
        return Readings(self.valid_time[rows], self.available_time[rows], self.value[rows])

    def latest_revisions(self) -> "Readings":
        """One for each valid_time, in order. Of two that became available together, the later row counts."""
        order = np.lexsort((self.available_time, self.valid_time))
        return self[order[np.diff(self.valid_time[order], append=np.iinfo(np.int64).max) != 0]]

    def followed_by(self, other: "Readings") -> "Readings":
        return Readings(
            np.r_[self.valid_time, other.valid_time],
            np.r_[self.available_time, other.available_time],
            np.r_[self.value, other.value],
        )


@dataclass(frozen=True)
class Declaration:
    """What an operator knows and the data cannot tell, or a shift that live verification has found."""

    kind: Literal["exclude", "suspend", "move", "shift"]
    subject: str | None  # the source that is suspended or has shifted, or else the variable; None for every variable
    start: int
    end: int | None = None
    variable: str | None = None  # of a shift: runs that began from `start` on have it higher by `amount`
    amount: float | None = None

    def suspends_at(self, moment: int) -> bool:
        return self.kind == "suspend" and self.start <= moment and (self.end is None or moment < self.end)


@dataclass(frozen=True)
class History:
    site: Site
    runs: Sequence[Run]
    observations: Mapping[str, Readings]
    declarations: Sequence[Declaration] = ()
