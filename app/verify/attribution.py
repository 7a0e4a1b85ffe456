"""What a model's correction is made of, over many cases: SHAP values, whatever the method."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.learn.cases import Cases, cause_of
from app.learn.model import Model
from app.learn.sampling import uniform
from app.weather.arrays import Floats

_MOST_CASES = 800


@dataclass(frozen=True)
class Effect:
    """One feature, case by case."""

    feature: str
    value: Floats  # missing where the feature is, and throughout for a constant
    shap: Floats


@dataclass(frozen=True)
class Importance:
    """The mean size of each part, largest first."""

    features: dict[str, float]
    causes: dict[str, float]


def drawn(cases: Cases, most: int) -> Cases:
    return cases[np.sort(np.argsort(uniform(cases.issue_time, cases.valid_time, 5))[:most])]


def parts_of(model: Model, cases: Cases) -> dict[str, Floats]:
    parts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(cases)))
    for feature, values in model.explain(cases):
        parts[feature] += values
    return dict(parts)


def effects(model: Model, cases: Cases, factor: float = 1) -> list[Effect]:
    """Of every feature that has any, the largest first. They add up to the correction, times `factor`."""
    cases = drawn(cases, _MOST_CASES)
    parts = parts_of(model, cases)
    found = [Effect(name, cases.column(name).copy(), factor * shap) for name, shap in parts.items() if shap.any()]
    return sorted(found, key=lambda each: -np.abs(each.shap).mean())


def importance(found: list[Effect]) -> Importance:
    causes: dict[str, Floats] = {}
    for each in found:
        causes[cause_of(each.feature)] = causes.get(cause_of(each.feature), 0) + each.shap
    return Importance(_sizes({each.feature: each.shap for each in found}), _sizes(causes))


def _sizes(parts: dict[str, Floats]) -> dict[str, float]:
    sizes = {name: round(float(np.abs(values).mean()), 4) for name, values in parts.items()}
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def varying(found: list[Effect]) -> list[Effect]:
    """Those whose feature has more than one value, so that there is a dependence to show."""
    return [each for each in found if np.fmax.reduce(each.value) > np.fmin.reduce(each.value)]


def effect_of(found: list[Effect], feature: str) -> Effect:
    for each in found:
        if each.feature == feature:
            return each
    names = ", ".join(each.feature for each in found[:5]) or "none"
    raise InvalidInput(f"The model makes no use of {feature[:80]!r}. Choose one of those in its importance: {names}.")
