"""An explanation in plain words: one sentence for each hour or day."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from app.learn.issued import Forecast
from app.weather.arrays import Floats, Ints, filled, missing
from app.weather.sun import sun_height
from app.weather.times import HOUR
from app.weather.variables import find
from app.weather.wind import turn_degrees

NOT_KEPT = "not_kept"  # the one cause of a forecast whose explanation retention has removed
_MOST_NAMED = 3
_WORTH_NAMING = 0.2  # of the largest cause
_CLEAR_UP_TO, _OVERCAST_FROM = 30, 80  # cloud cover in %
_ANY_SKY = "under such a sky"

_LESS_AND_MORE = {
    "temperature": ("cooler", "warmer"),
    "temperature_max": ("cooler", "warmer"),
    "temperature_min": ("cooler", "warmer"),
    "dew_point": ("drier", "more humid"),
    "relative_humidity": ("drier", "more humid"),
    "wind_speed": ("calmer", "windier"),
    "wind_direction": ("further anticlockwise", "further clockwise"),
    "shortwave_radiation": ("duller", "sunnier"),
}
# A cause is a sum over several inputs, so its words claim no more than the sign of that sum.
_USUALLY = "this place usually runs "
_HABITS = {
    "usual_site_bias": "on the whole",
    "time_of_day": "at this time of day",
    "season": "at this time of year",
    "cloud": "{sky}",
    "wind": "in such a wind",
    "humidity": "at this humidity",
    "precipitation": "when it is as wet or dry as this",
    "air_mass": "in such an air mass",
}
_CLAUSES = {
    "latest_observation": "the latest readings point {way}",
    "recent_errors": "the last days ran {way} than expected",
    "timing": "the models' usual errors of timing point {way}",
    "model_differences": "the differences between the models' runs point {way}",
    "unusual_weather": "such a forecast, set against the last weeks, tends to turn out {way}",
    "source_astray": "the models have been grossly wrong for a day, and are moved back",
    "physical_limits": "it is held within physical limits",
    NOT_KEPT: "its causes are no longer kept",
}
_ANY_OTHER = "the rest of the forecast weather points {way}"


def sentences(
    variable: str, unit: str, raw: Floats, value: Floats, causes: Mapping[str, Floats], sky: Sequence[str] = ()
) -> list[str | None]:
    """Arrays are by step, in `unit`. None where there is no value."""
    digits = digits_for(unit)
    corrections = difference(variable, raw, value).astype(np.float64).round(digits)
    parts = filled(np.array([*causes.values(), np.zeros_like(value)])).astype(np.float64).round(digits).T
    order = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :_MOST_NAMED]
    largest = np.take_along_axis(parts, order, axis=1)
    names = list(causes)
    relations = ("anticlockwise of", "clockwise of") if _is_direction(variable) else ("below", "above")

    def sentence(correction: float, indices: list[int], sizes: list[float], sky: str) -> str | None:
        if correction != correction:  # NaN
            return None
        named = [
            (names[index], size)
            for index, size in zip(indices, sizes, strict=True)
            if size and abs(size) >= _WORTH_NAMING * abs(sizes[0])
        ]
        head = (
            f"{abs(correction):.{digits}f} {unit_of_difference(unit)} {relations[correction > 0]} the models"
            if correction
            else "The same as the models"
        )
        if not named:
            return f"{head}: several small causes add up." if correction else f"{head}."
        wording = _wording(variable, tuple((cause, size > 0) for cause, size in named), sky)
        return f"{head}: {wording.format(*(f'{size:+.{digits}f}' for _, size in named))}."

    skies = sky or [_ANY_SKY] * len(value)
    return list(map(sentence, corrections.tolist(), order.tolist(), largest.tolist(), skies))


def skies(forecast: Forecast, valid_time: Ints) -> list[str]:
    """For each of the forecast's hours, words such as "on clear nights"."""
    by_hour = np.append(forecast.uncorrected.get("cloud_cover", missing(0)), np.nan)
    cloud = by_hour[np.clip(valid_time // HOUR - forecast.issue_time // HOUR - 1, -1, len(by_hour) - 1)]
    by_day = sun_height(valid_time, forecast.site.latitude, forecast.site.longitude) > 0
    cover = np.select(
        [cloud <= _CLEAR_UP_TO, cloud >= _OVERCAST_FROM, cloud > 0], ["clear", "overcast", "part-cloudy"], ""
    )
    return [
        f"on {word} {'days' if day else 'nights'}" if word else _ANY_SKY
        for word, day in zip(cover.tolist(), by_day.tolist(), strict=True)
    ]


def difference(variable: str, start: Floats, end: Floats) -> Floats:
    return turn_degrees(start, end) if _is_direction(variable) else end - start


def way(variable: str, *, more: bool) -> str:
    known = find(variable)
    return _LESS_AND_MORE.get(known.kind if known else "", ("lower", "higher"))[more]


def digits_for(unit: str) -> int:
    return 0 if unit in ("%", "degrees", "W/m2") else 1


def unit_of_difference(unit: str) -> str:
    return "points" if unit == "%" else unit


def _is_direction(variable: str) -> bool:
    return variable.startswith("wind_direction")


@lru_cache(maxsize=4096)
def _wording(variable: str, causes: tuple[tuple[str, bool], ...], sky: str) -> str:
    """With a numbered field for each cause's size. Those that pull the way of the largest come first."""
    sides: list[str] = []
    for more in dict.fromkeys(more for _, more in causes):
        word = way(variable, more=more)
        fields = {cause: f"({{{number}}})" for number, (cause, adds) in enumerate(causes) if adds == more}
        habits = [f"{_HABITS[cause].format(sky=sky)} {field}" for cause, field in fields.items() if cause in _HABITS]
        subject = _USUALLY
        if sides and _USUALLY in sides[0]:
            subject = "" if all(cause in _HABITS for cause, _ in causes) else "it runs "
        clauses = dict.fromkeys(
            f"{subject}{word} {_listed(habits, ' and ')}"
            if cause in _HABITS
            else f"{_CLAUSES.get(cause, _ANY_OTHER).format(way=word)} {field}"
            for cause, field in fields.items()
        )
        sides.append(_listed(list(clauses), ", and "))
    return ", but ".join(sides)


def _listed(items: list[str], before_last: str) -> str:
    return before_last.join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else items[0]
