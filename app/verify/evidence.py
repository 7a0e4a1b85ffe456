"""What forecasts are judged by: the observations, and the rivals' forecasts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from app.learn.history import History
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.present.observed import Observed
from app.verify.rivals import Rival, benchmark_views, modelled
from app.weather.arrays import Floats, Ints, missing
from app.weather.site import Site
from app.weather.variables import in_order

# With more missing, the mean of the rest is that of another place, and the difference would count as error.
_LEAST_COVERAGE = 0.95


class SiteEvidence:
    """As far as it is known `now`. A rival's values are laid out like `valid_time`: [time known, step]."""

    def __init__(self, history: History, now: int) -> None:
        self.site, self.view = history.site, AsOfView(history)
        self.variables, self.is_observed = self.view.variables, bool(history.observations)
        self._history, self._now = history, now

    def observed(self, name: str, valid_time: Ints) -> Floats:
        return truth(self.view, name, valid_time, self._now)

    def sources(self, name: str, known_at: Ints, valid_time: Ints) -> dict[Rival, Floats]:
        values = modelled(self.view, name, known_at, valid_time)
        return {Rival("source", source): each for source, each in zip(self.view.sources, values, strict=True)}

    def vendors(self, name: str, known_at: Ints, valid_time: Ints) -> dict[Rival, Floats]:
        return {
            Rival("benchmark", vendor): modelled(theirs, name, known_at, valid_time)[0]
            for vendor, theirs in self._benchmarks.items()
            if len(known_at) and name in theirs.variables
        }

    @cached_property
    def _benchmarks(self) -> dict[str, AsOfView]:
        return benchmark_views(self._history)


@dataclass(frozen=True)
class ZoneEvidence:
    """A zone has no runs of its own, so its one rival is the raw blend that its forecasts carry."""

    site: Site
    means: Mapping[str, Observed]

    @property
    def variables(self) -> list[str]:
        return in_order(list(self.means))

    @property
    def is_observed(self) -> bool:
        return bool(self.means)

    def observed(self, name: str, valid_time: Ints) -> Floats:
        means = self.means.get(name)
        if means is None or means.coverage is None or not len(means.value):
            return missing(len(valid_time))
        row = np.minimum(means.valid_time.searchsorted(valid_time), len(means.value) - 1)
        counts = (means.valid_time[row] == valid_time) & (means.coverage[row] >= _LEAST_COVERAGE)
        return np.where(counts, means.value[row], np.nan).astype(np.float32)

    def sources(self, name: str, known_at: Ints, valid_time: Ints) -> dict[Rival, Floats]:
        return {}

    vendors = sources


Evidence: TypeAlias = SiteEvidence | ZoneEvidence
