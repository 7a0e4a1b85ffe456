"""A named set of sites with dated weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from app.learn.issued import Forecast
from app.learn.past_errors import PastErrors
from app.weather.arrays import Floats, Ints
from app.weather.site import Site

ALWAYS = 0  # the valid_from of weights that have no start


@dataclass(frozen=True)
class Weights:
    valid_from: int  # they hold until the next start
    sites: dict[str, float]  # in any unit


@dataclass(frozen=True)
class Zone:
    site: Site  # at the centre of its members
    weights: list[Weights]  # earliest first

    @cached_property
    def members(self) -> list[str]:
        return sorted({site_id for each in self.weights for site_id in each.sites})

    @cached_property
    def _shares(self) -> Floats:
        table = np.array([[each.sites.get(site_id, 0.0) for each in self.weights] for site_id in self.members])
        return np.pad(table / table.sum(axis=0), [(0, 0), (1, 0)]).astype(np.float32)

    def shares(self, valid_time: Ints) -> Floats:
        """[member, time]. They add up to one, or to zero before the first weights hold."""
        return self._shares[:, np.searchsorted([each.valid_from for each in self.weights], valid_time, side="right")]

    def between(self, start: int, end: int) -> "Zone":
        """With only the weights that hold in this time, and so only the members that count then."""
        first, last = np.searchsorted([each.valid_from for each in self.weights], [start, end], side="right")
        return Zone(self.site, self.weights[max(first - 1, 0) : max(last, 1)])


@dataclass(frozen=True)
class Member:
    forecast: Forecast  # its latest
    errors: Mapping[str, PastErrors] = field(default_factory=dict)  # by variable, of the models that made it
