"""What has changed since the last issue, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from app.learn.issued import Forecast
from app.present.sentences import NOT_KEPT, difference, digits_for, unit_of_difference, way
from app.weather.arrays import Floats, filled

MODELS = "weather_models"
_SOURCES_OF_CHANGE = {
    MODELS: "the weather models themselves",
    "usual_site_bias": "the usual bias",
    "latest_observation": "the latest readings",
    "recent_errors": "the last days' errors",
    NOT_KEPT: "the correction",
}


@dataclass(frozen=True)
class Explained:
    """One issue of one variable, by step."""

    raw: Floats
    value: Floats
    causes: Mapping[str, Floats]


@dataclass(frozen=True)
class Change:
    sentence: str
    change: Floats
    contributions: dict[str, Floats]  # largest first; they add up to the change


def change_between(
    variable: str, unit: str, earlier: Explained, later: Explained, *, times: list[str], news: list[str]
) -> Change:
    """Both issues are on the steps named in `times`, in `unit`, and NaN where they do not reach."""
    if NOT_KEPT in earlier.causes or NOT_KEPT in later.causes:
        earlier, later = (
            replace(each, causes={NOT_KEPT: difference(variable, each.raw, each.value)}) for each in (earlier, later)
        )
    change = difference(variable, earlier.value, later.value).round(2) + 0
    parts = {MODELS: difference(variable, earlier.raw, later.raw)}
    none = np.zeros_like(change)
    for cause in dict.fromkeys([*later.causes, *earlier.causes]):
        parts[cause] = later.causes.get(cause, none) - earlier.causes.get(cause, none)
    parts = {name: (part + 0 * change).round(2) + 0 for name, part in parts.items()}
    sizes = {name: float(np.abs(filled(part)).sum()) for name, part in parts.items()}
    parts = {name: parts[name] for name in sorted(parts, key=lambda name: -sizes[name]) if sizes[name]}
    if np.isnan(change).all():
        return Change("The last issue did not reach this far.", change, parts)
    opening = f"Since the last issue, with {' and '.join(news)}" if news else "Since the last issue"
    return Change(f"{opening}: {_summary(variable, unit, change, parts, times)}.", change, parts)


def news_between(earlier: Forecast, later: Forecast, variable: str) -> list[str]:
    """What the later issue had to go on that the earlier had not."""
    before, now = earlier.inputs, later.inputs
    runs = [
        name
        for name, feed in now.sources.items()
        if name not in before.sources or feed.newest > before.sources[name].newest
    ]
    news = [f"a new run of {', '.join(runs)}"] if runs else []
    if now.station and (not before.station or now.station.newest > before.station.newest):
        news.append("new readings")
    learned = variable.replace("wind_direction", "wind_u")
    if earlier.models.get(learned) != later.models.get(learned):
        news.append("another model version")
    return news


def _summary(variable: str, unit: str, change: Floats, parts: Mapping[str, Floats], times: list[str]) -> str:
    step, digits = int(np.nanargmax(np.abs(change))), digits_for(unit)
    most = round(float(change[step]), digits)
    if not most:
        return "no change"
    cause = max(parts, key=lambda name: parts[name][step] * most)
    size = f"{abs(most):.{digits}f} {unit_of_difference(unit)} {way(variable, more=most > 0)}"
    what = size if len(times) == 1 else f"the largest change is {size} at {times[step]}"
    source = _SOURCES_OF_CHANGE.get(cause, f"the correction for {cause.replace('_', ' ')}")
    return f"{what}, led by {source} ({parts[cause][step]:+.{digits}f})"
