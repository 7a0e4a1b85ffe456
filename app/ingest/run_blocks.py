"""Model runs end to end in a few arrays, since an object for each of a million runs is slow and large."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from app.learn.history import Run
from app.weather.arrays import Floats, Ints

_IN_COMMON = attrgetter("columns", "reconstructed")


@dataclass(frozen=True)
class RunBlock:
    """Consecutive runs of a site that have the same columns."""

    source: list[str]
    init_time: Ints
    available_time: Ints
    edges: Ints  # the row at which each run starts, and then the number of rows
    valid_time: Ints
    columns: tuple[str, ...]
    values: Floats  # [column, row]
    reconstructed: bool = False

    def spans(self) -> Iterator[tuple[int, int]]:
        return pairwise(self.edges.tolist())

    def runs(self) -> Iterator[Run]:
        details = zip(self.source, self.init_time.tolist(), self.available_time.tolist(), strict=True)
        for (source, init_time, available_time), (start, end) in zip(details, self.spans(), strict=True):
            times, values = self.valid_time[start:end], self.values[:, start:end]
            yield Run(source, init_time, available_time, times, self.columns, values, self.reconstructed)


def runs_in(blocks: Iterable[RunBlock]) -> list[Run]:
    return [run for block in blocks for run in block.runs()]


def blocks_of(runs: Iterable[Run]) -> list[RunBlock]:
    return [_block(list(alike)) for _, alike in groupby(runs, _IN_COMMON)]


def _block(runs: list[Run]) -> RunBlock:
    return RunBlock(
        [run.source for run in runs],
        np.array([run.init_time for run in runs]),
        np.array([run.available_time for run in runs]),
        np.cumsum([0, *(len(run.valid_time) for run in runs)]),
        np.concatenate([run.valid_time for run in runs]),
        runs[0].columns,
        np.concatenate([run.values for run in runs], axis=1),
        runs[0].reconstructed,
    )
