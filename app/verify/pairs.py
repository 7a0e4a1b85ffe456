"""One site's forecasts of one variable, each paired with what was then observed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from app.learn.prediction import Prediction, percentile
from app.verify.evidence import Evidence
from app.verify.rivals import BLEND, Rival
from app.verify.scores import CRPS_PERCENTS, covers, errors, pinball
from app.weather.arrays import Floats, Ints, Mask, filled
from app.weather.times import HOUR, hours_up
from app.weather.variables import Variable, describe
from app.weather.wind import direction_degrees

_CALM_M_S = 0.5  # below which a vane does not turn


@dataclass(frozen=True)
class Served:
    """A method's forecast of each case."""

    value: Floats
    crps: Floats
    covered: Floats
    flagged: Mask

    def __getitem__(self, rows: Ints) -> "Served":
        return Served(self.value[rows], self.crps[rows], self.covered[rows], self.flagged[rows])


@dataclass(frozen=True)
class Pairs:
    """Arrays by case, in order of issue and then of valid_time. Only a rival can lack a value."""

    variable: Variable
    issue: Ints  # which forecast
    lead_day: Ints
    local_hour: Ints  # of valid_time, in hours since 1970 on the site's clock
    observed: Floats
    ours: dict[str, Served]
    rivals: dict[Rival, Floats]


def paired(
    evidence: Evidence,
    name: str,
    by_method: Mapping[str, Mapping[str, Prediction]],
    rivals: Mapping[Rival, Floats],
    *,
    lead_from: Ints,
) -> Pairs:
    """The methods share their issue times, and the rivals are laid out like their predictions."""
    variable, (first_method, *other_methods) = describe(name), by_method
    first = by_method[first_method][name]
    # A day that has begun is partly observed, so scoring it would flatter the forecast.
    kept = first.valid_time >= lead_from[:, None] + (not variable.daily)
    for predictions in by_method.values():
        kept &= ~np.isnan(predictions[name].value)
    observed = _observed(evidence, name, first.valid_time[kept])
    kept[kept] = ~np.isnan(observed)
    observed, issue, valid_time = observed[~np.isnan(observed)], np.nonzero(kept)[0], first.valid_time[kept]
    leader = {Rival("method", first_method): first.value} if other_methods else {}
    return Pairs(
        variable=variable,
        issue=issue,
        lead_day=np.maximum(hours_up(valid_time - lead_from[issue]) - 1, 0) // 24,
        local_hour=_local_hours(evidence.site.timezone, valid_time),
        observed=observed,
        ours={method: _served(predictions, name, kept, observed) for method, predictions in by_method.items()},
        rivals={rival: values[kept] for rival, values in {BLEND: first.raw, **leader, **rivals}.items()},
    )


def _observed(evidence: Evidence, name: str, valid_time: Ints) -> Floats:
    variable, observed = describe(name), evidence.observed(name, valid_time)
    if variable.kind != "wind_direction":
        return observed
    u, v = (evidence.observed(kind + variable.level, valid_time) for kind in ("wind_u", "wind_v"))
    return np.where(np.hypot(u, v) < _CALM_M_S, np.float32("nan"), filled(observed, direction_degrees(u, v)))


def _served(predictions: Mapping[str, Prediction], name: str, kept: Mask, observed: Floats) -> Served:
    value, circular = predictions[name].value[kept], describe(name).kind == "wind_direction"
    error = errors(value, observed, circular=circular)

    def error_of(percent: float) -> Floats:
        # Measured from the value, so that a range of directions stays in one piece across north.
        return error + errors(percentile(predictions, name, percent)[kept], value, circular=circular)

    loss = np.zeros_like(value)
    for percent in CRPS_PERCENTS:
        loss += pinball(error_of(percent), percent)
    covered = covers(error_of(10), error_of(90))
    return Served(value, 2 * loss / len(CRPS_PERCENTS), covered, predictions[name].reasons[kept] > 0)


def _local_hours(timezone: str, moments: Ints) -> Ints:
    import pandas as pd  # slow to load, and commands that only read scores never come here

    if not len(moments):
        return moments
    hour = hours_up(moments)
    every = pd.to_datetime(np.arange(hour.min(), hour.max() + 1) * HOUR, unit="s", utc=True)
    local = every.tz_convert(timezone).tz_localize(None).to_numpy().astype("datetime64[h]").astype(np.int64)
    return local[hour - hour.min()]
