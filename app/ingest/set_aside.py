"""A site's rows in the form in which they wait on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from app.learn.history import Readings, Run
from app.weather.arrays import Floats, Ints

_DETAILS = attrgetter("source", "init_time", "available_time", "columns", "reconstructed")


@dataclass(frozen=True)
class SiteRows:
    """The runs lie end to end, since thousands of small arrays are slow to write and read."""

    details: list[tuple[Any, ...]]
    lengths: list[int]
    valid_time: Ints
    values: Floats
    observations: dict[str, Readings]

    @classmethod
    def of(cls, runs: Sequence[Run], observations: dict[str, Readings]) -> "SiteRows":
        return cls(
            list(map(_DETAILS, runs)),
            [len(run.valid_time) for run in runs],
            np.concatenate([run.valid_time for run in runs] or [np.empty(0, np.int64)]),
            np.concatenate([run.values.ravel() for run in runs] or [np.empty(0, np.float32)]),
            observations,
        )

    def runs(self) -> list[Run]:
        runs, row, cell = [], 0, 0
        for (source, init, available, columns, reconstructed), length in zip(self.details, self.lengths, strict=True):
            values = self.values[cell : (cell := cell + length * len(columns))].reshape(len(columns), length)
            valid_time = self.valid_time[row : (row := row + length)]
            runs.append(Run(source, init, available, valid_time, columns, values, reconstructed))
        return runs
