"""What is forecast for one variable, at one issue time or at many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from app.learn.days import EXTREME
from app.learn.persistence import USUAL_PERSISTENCE
from app.learn.ranges import quantile_at
from app.weather.arrays import Floats, Ints, filled
from app.weather.variables import describe
from app.weather.wind import turn_degrees

LIMITS = "physical_limits"


@dataclass(frozen=True)
class Prediction:
    """Arrays are [issue, step] unless marked, and NaN where nothing is forecast."""

    variable: str
    issue_time: Ints  # [issue]
    tier: Ints  # [issue]
    quantiles: Floats  # [issue, level]
    observed_extreme: Floats  # [issue]: for a daily variable, today's extreme so far
    valid_time: Ints
    raw: Floats
    value: Floats
    scale: Floats
    reasons: Ints
    contributions: dict[str, Floats]  # by cause or by feature; empty if no explanation was asked for
    persistence: Ints = field(default_factory=lambda: USUAL_PERSISTENCE[None])  # [issue, span, lag]

    def at(self, issue: int) -> "Prediction":
        """That of one of the issue times."""
        rows = slice(issue, issue + 1)
        contributions = {cause: values[rows] for cause, values in self.contributions.items()}
        return replace(self, contributions=contributions, **{name: getattr(self, name)[rows] for name in _BY_ISSUE})

    def limited_to(self, value: Floats) -> "Prediction":
        """Serve another value, and put the difference down to physical limits."""
        value = np.where(np.isnan(self.value) | np.isnan(value), self.value, value)
        if not self.contributions:
            return replace(self, value=value)
        change = value - self.value + self.contributions.get(LIMITS, 0)
        return replace(self, value=value, contributions=self.contributions | {LIMITS: change})

    def rounded(self) -> "Prediction":
        """To hundredths, as it is stored and served. The largest contribution takes up what rounding leaves over."""
        raw, value, scale, extreme = (
            each.round(2) for each in (self.raw, self.value, self.scale, self.observed_extreme)
        )
        circular = describe(self.variable).kind == "wind_direction"
        contributions = {}
        if self.contributions:
            parts = np.array(list(self.contributions.values())).round(2)
            left_over = value - raw - parts.sum(axis=0)
            largest = np.arange(len(parts))[:, None, None] == np.abs(parts).argmax(axis=0)
            parts = (parts + largest * (turn_degrees(0 * value, left_over) if circular else left_over)).round(2)
            contributions = {
                name: part for name, part in zip(self.contributions, parts, strict=True) if filled(part).any()
            }
        if circular:
            raw, value = raw % 360, value % 360
        return replace(self, raw=raw, value=value, scale=scale, observed_extreme=extreme, contributions=contributions)

    def within_bounds(self, values: Floats) -> Floats:
        variable = describe(self.variable)
        if variable.kind == "wind_direction":
            return (self.value + np.clip(values - self.value, -180, 180)) % 360
        values = np.clip(values, variable.lowest, variable.highest)
        if variable.daily:
            extreme = EXTREME[self.variable]
            values[:, 0] = np.where(np.isnan(values[:, 0]), np.nan, extreme(values[:, 0], self.observed_extreme))
        return values


_BY_ISSUE = [each.name for each in fields(Prediction) if each.name not in ("variable", "contributions")]


def percentile(predictions: Mapping[str, Prediction], name: str, percent: float) -> Floats:
    prediction = predictions[name]
    offset = prediction.scale * quantile_at(prediction.quantiles, percent)[:, None]
    values = prediction.within_bounds(prediction.value + offset).round(2)
    variable = describe(name)
    if variable.kind == "dew_point" and "temperature" + variable.level in predictions:
        air = percentile(predictions, "temperature" + variable.level, percent)
        return np.where(air < values, air, values)
    return values % 360 if variable.kind == "wind_direction" else values


def concatenated(parts: Sequence[Prediction]) -> Prediction:
    """Predictions for successive issue times as one, without their explanations."""
    arrays: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _BY_ISSUE}
    return Prediction(variable=parts[0].variable, contributions={}, **arrays)
