"""A weighted mean over a zone's members, to which they are added one at a time."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from app.weather.arrays import Floats, Ints, Mask, filled, missing, ratio


class Mean:
    """Of one variable. Where a member has no value, the others share its weight."""

    def __init__(self, valid_time: Ints, shares: Floats, ragged_steps: int) -> None:
        self.valid_time = valid_time
        self.shares = shares  # [member, step]
        self.values = missing(*shares.shape)
        self._ragged_steps = ragged_steps
        self._first_step = 0
        self._sums: dict[str, Floats] = {}

    def add(self, member: int, steps_behind: int, value: Floats, parts: Mapping[str, Floats]) -> None:
        """`parts` are further series on the value's steps, to be averaged with the same weights."""
        aligned = shifted(np.array([value, *parts.values()], dtype=np.float32), steps_behind)
        self.values[member] = aligned[0]
        if self.shares[member, 0]:  # a day that has ended at a member further east is over for the zone too
            self._first_step = max(self._first_step, -steps_behind)
        weighted = filled(aligned[1:]) * (self.shares[member] * ~np.isnan(aligned[0]))
        for name, series in zip(parts, weighted, strict=True):
            self._sums[name] = self._sums[name] + series if name in self._sums else series

    @cached_property
    def present(self) -> Floats:
        """The shares of the members that have a value, at the steps that the zone forecasts."""
        present = np.where(np.isnan(self.values), 0, self.shares)
        present[:, : self._first_step] = 0
        # Members issued at different times end a little apart. That is no fault, so the zone ends with the first.
        has_value = ~np.isnan(self.values[present.any(axis=1)])
        if len(ends := has_value.shape[1] - has_value[:, ::-1].argmax(axis=1)):
            present[:, ends[ends >= ends.max() - self._ragged_steps].min() :] = 0
        return present

    @cached_property
    def coverage(self) -> Floats:
        return self.present.sum(axis=0)

    def serve_from(self, least_coverage: float) -> None:
        """Call it once, when all members are in."""
        self.served: Mask = (self.coverage >= least_coverage) & (self.coverage > 0)
        self._divisor = np.where(self.served, self.coverage, 0)
        self.weights = ratio(self.present, self._divisor)  # [member, step]; missing where nothing is served
        self.value = self.of(self.values)
        self.lacking: Mask = self.served & (self.shares > self.present)  # [member, step]

    @property
    def wanted(self) -> Mask:
        """[member]: whether it has weight at any step that any member forecasts."""
        return np.any((self.shares > 0) & ~np.isnan(self.values).all(axis=0), axis=1)

    def of(self, by_member: Floats) -> Floats:
        return (self.weights * filled(by_member)).sum(axis=0)

    def parts(self) -> dict[str, Floats]:
        return {name: ratio(total, self._divisor) for name, total in self._sums.items()}


def shifted(series: Floats, steps: int) -> Floats:
    """[..., step], starting so many steps later."""
    if not steps:
        return series
    result, length = missing(*series.shape), max(series.shape[-1] - abs(steps), 0)
    result[..., max(-steps, 0) :][..., :length] = series[..., max(steps, 0) :][..., :length]
    return result
