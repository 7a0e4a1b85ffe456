"""Why each step differs from the models, and from the last issue, in the request's units and still adding up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.errors import InvalidInput
from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.present.as_json import heading
from app.present.changes import Explained, change_between, news_between
from app.present.derived import provenance
from app.present.options import Options, Style
from app.present.quantities import available, quantity
from app.present.sentences import sentences, skies
from app.present.series import converted, unit_of
from app.present.stamps import stamp, stamps
from app.present.table import last_with_value
from app.present.units import Units
from app.present.window import Window
from app.weather.arrays import Floats, Ints, filled
from app.weather.times import HOUR, iso


@dataclass(frozen=True, kw_only=True)
class ExplanationOptions(Style):
    variable: str = "temperature"
    valid_time: int | None = None
    by_feature: bool = False


def explained_prediction(forecast: Forecast, variable: str) -> Prediction:
    if variable in forecast.predictions:
        return forecast.predictions[variable]
    lack = "does not correct" if variable in available(forecast) else "has no forecast of"
    raise InvalidInput(
        f"Site {forecast.site.id!r} {lack} {variable[:80]!r}. Choose from {', '.join(forecast.predictions)}."
    )


def explanation(
    forecast: Forecast,
    moment: int,
    options: ExplanationOptions,
    warnings: Mapping[str, str],
    *,
    earlier: Forecast | None,
    features: Mapping[str, Floats] | None = None,
) -> dict[str, Any]:
    """`earlier` is the issue before. `features` are listed in place of the causes, which the sentences still name."""
    name, timezone = options.variable, options.timezone_at(forecast.site)
    prediction = explained_prediction(forecast, name)
    valid_time = _steps(forecast, moment, options)
    unit, times = unit_of(name, options.units).name, stamps(valid_time, timezone)
    own = _on_steps(prediction, prediction.contributions, valid_time, options.units)
    listed = own if features is None else _on_steps(prediction, features, valid_time, options.units)
    since = None
    if earlier and name in earlier.predictions:
        before = _on_steps(
            earlier.predictions[name], earlier.predictions[name].contributions, valid_time, options.units
        )
        change = change_between(name, unit, before, own, times=times, news=news_between(earlier, forecast, name))
        since = {"issue_time": stamp(earlier.issue_time, timezone), **vars(change)}
    sky = () if quantity(name).daily else skies(forecast, valid_time)
    return heading(forecast, timezone, warnings) | {
        "variable": name,
        "unit": unit,
        "statistic": quantity(name).statistic,
        **provenance(forecast, name, prediction.tier.item()),
        "valid_time": times,
        "raw": own.raw,
        "value": own.value,
        "contributions": listed.causes,
        "sentences": sentences(name, unit, own.raw, own.value, own.causes, sky),
        "since_last_issue": since,
    }


def _steps(forecast: Forecast, moment: int, options: ExplanationOptions) -> Ints:
    """Those of the whole forecast, so that the two replies can be laid side by side."""
    daily, window = quantity(options.variable).daily, Window(moment, Options())
    last = last_with_value(forecast, daily=daily)
    days = window.days(forecast.site.timezone, moment, last)[:-1] if daily else ()
    valid_time = np.array(days, np.int64) if daily else window.steps(HOUR, last)
    if options.valid_time is None:
        return valid_time
    if options.valid_time not in valid_time:
        span = f"from {iso(valid_time[0])} to {iso(valid_time[-1])}" if len(valid_time) else "none"
        raise InvalidInput(
            f"valid_time {iso(options.valid_time)} is not among this forecast's times ({span}). "
            "Choose one of those, or an earlier forecast with as_of."
        )
    return np.array([options.valid_time])


def _on_steps(prediction: Prediction, parts: Mapping[str, Floats], valid_time: Ints, units: Units) -> Explained:
    """The parts come largest first. In each step the largest takes up what converting and rounding leave over."""
    own = prediction.valid_time[0]
    index = np.minimum(own.searchsorted(valid_time), len(own) - 1)
    numbers = np.concatenate([prediction.raw, prediction.value, *parts.values()]).take(index, axis=1)
    numbers[:, own[index] != valid_time] = np.nan
    raw, value = converted(numbers[:2, None], (prediction.variable,), units)[:, 0]
    sizes, factor = numbers[2:], unit_of(prediction.variable, units).factor
    if factor != 1 and parts:
        sizes = (sizes * factor).round(2)
        largest = np.arange(len(sizes))[:, None] == np.abs(sizes).argmax(axis=0)
        sizes = (sizes + largest * (value - raw - sizes.sum(axis=0))).round(2)
    names, order = list(parts), np.argsort(-np.abs(filled(sizes)).sum(axis=1), kind="stable")
    return Explained(raw, value, {names[row]: sizes[row] + 0 for row in order})  # adding zero turns -0.0 into 0.0
