"""From an outlook and a model, or none, to a prediction. The service and the backtest both forecast through here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from app.learn.cases import Cases, cause_of
from app.learn.features.build import build_cases
from app.learn.flags import Reason, untrained_reasons
from app.learn.limits import finished
from app.learn.methods.base import Contributions
from app.learn.methods.registry import AUTO, DEFAULT_METHOD, method_of, own_features
from app.learn.model import Model
from app.learn.outlook import Outlook, Outlooks
from app.learn.persistence import USUAL_PERSISTENCE
from app.learn.prediction import Prediction
from app.learn.ranges import DEFAULT_QUANTILES, risk_cases
from app.learn.tier import Tier
from app.learn.view import AsOfView
from app.weather.arrays import Floats, Ints, Mask, filled, missing
from app.weather.variables import describe, in_order

_ASTRAY = "source_astray:offset"
_BIAS = "usual_site_bias:decaying_average"
_NEEDS = {
    "dew_point": ("temperature",),
    "relative_humidity": ("temperature", "dew_point"),
    "wind_direction": ("wind_u", "wind_v"),
    "temperature_max": ("temperature", "temperature_min"),
    "temperature_min": ("temperature",),
}


def learned_for(wanted: Collection[str], supplied: Collection[str]) -> list[str]:
    """The variables that need a model so that `wanted` can be served. A direction follows from its vector."""
    needed = {kind + describe(name).level for name in wanted for kind in _NEEDS.get(describe(name).kind, ())}
    names = in_order([name for name in {*wanted, *needed} if name in supplied])
    return [name for name in names if describe(name).kind != "wind_direction"]


def trained_as(variables: Collection[str]) -> list[str]:
    """The variables whose models are these variables' own."""
    kinds = {
        name: ("wind_u", "wind_v") if describe(name).kind == "wind_direction" else (describe(name).kind,)
        for name in variables
    }
    return in_order([kind + describe(name).level for name in variables for kind in kinds[name]])


def forecast(
    view: AsOfView,
    issue_time: int,
    models: Mapping[str, Model],
    *,
    choice_for: Callable[[str], str] = lambda _: DEFAULT_METHOD,
    wanted: Collection[str] = (),
    group: Callable[[str], str] = cause_of,
) -> dict[str, Prediction]:
    """The wanted variables (by default all) at one time, each with its explanation summed by `group`."""
    outlooks = Outlooks(view, np.array([issue_time]))
    predictions = {}
    for name in learned_for(wanted or view.variables, view.variables):
        model = models.get(name)
        choice = model.method if model else choice_for(name)
        prediction = Forecaster.of(outlooks.of(name), choice).predict(model, group=group)
        if not np.isnan(prediction.value).all():
            predictions[name] = prediction
    return finished(predictions)


@dataclass(frozen=True)
class Forecaster:
    """One variable's cases at a batch of issue times, ready for whichever model is in force at each."""

    cases: Cases
    issue_time: Ints
    valid_time: Ints
    covered: Mask
    observed_extreme: Floats

    @classmethod
    def of(cls, outlook: Outlook, choice: str = DEFAULT_METHOD) -> "Forecaster":
        covered = ~np.isnan(outlook.blend.ahead[:, : outlook.valid_time.shape[1]])
        cases = build_cases(outlook, own=own_features([choice]))
        if choice != AUTO and method_of(choice).tier == Tier.raw:  # it stays raw before it has a model too
            cases = replace(cases, bias=missing(len(cases)))
        return cls(cases, outlook.issue_time, outlook.valid_time, covered, outlook.extreme_so_far)

    def between(self, start: int, end: int) -> "Forecaster":
        issues = slice(*np.searchsorted(self.issue_time, [start, end]))
        rows = slice(*np.searchsorted(self.cases.issue_time, [start, end]))
        return Forecaster(
            self.cases[rows],
            self.issue_time[issues],
            self.valid_time[issues],
            self.covered[issues],
            self.observed_extreme[issues],
        )

    def predict(self, model: Model | None, group: Callable[[str], str] | None = None) -> Prediction:
        """Before physical limits. Without `group` there is no explanation, which saves most of the time."""
        cases = self.cases
        parts: Contributions
        if model and len(cases):
            correction = model.predict(cases)
            risks = risk_cases(cases, correction)
            scale = model.scale(risks)
            reasons, quantiles = model.reasons(cases, risks, scale), model.range.quantiles
            parts = model.explain(cases) if group else []
            tier = method_of(model.method).tier
        else:
            correction = filled(cases.bias)
            scale, reasons, quantiles = cases.prior_scale, untrained_reasons(cases), DEFAULT_QUANTILES
            parts = [(_BIAS, correction)]
            tier = Tier.bias

        uncorrected = (tier == Tier.bias) & np.isnan(self._on_grid(cases.bias)).all(axis=1)
        astray, dark = cases.offset != 0, cases.amplitude == 0
        by_group = defaultdict(list)
        if group:
            for feature, values in [*parts, (_ASTRAY, cases.offset)]:
                by_group[group(feature)].append(values)
        reasons = np.where(dark, 0, reasons | astray * np.uint8(Reason.source_astray))
        persistence = model.errors.persistence if model and model.errors else USUAL_PERSISTENCE
        prediction = Prediction(
            variable=cases.variable,
            issue_time=self.issue_time,
            tier=np.where(uncorrected, Tier.raw, tier).astype(np.uint8),
            quantiles=np.tile(quantiles, (len(self.issue_time), 1)),
            observed_extreme=self.observed_extreme,
            valid_time=self.valid_time,
            raw=self._on_grid(cases.raw),
            value=self._on_grid(cases.raw + cases.offset + correction),
            scale=self._on_grid(np.hypot(scale, cases.offset / 4)),
            reasons=filled(self._on_grid(reasons)).astype(np.uint8),
            contributions={name: self._on_grid(np.add.reduce(values)) for name, values in by_group.items()},
            persistence=np.tile(persistence, (len(self.issue_time), 1, 1)),
        )
        return prediction.limited_to(self._on_grid(np.where(dark, 0, np.nan))) if dark.any() else prediction

    def _on_grid(self, values: Floats | Ints) -> Floats:
        grid = missing(*self.covered.shape)
        grid[self.covered] = values
        return grid
