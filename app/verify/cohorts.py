"""The error-cohort tree: one small decision tree on the size of a model's misses, to show where it does badly."""

from dataclasses import dataclass

import numpy as np

from app.learn.methods.base import Shareable
from app.learn.model import Model
from app.learn.sample import Sample
from app.weather.arrays import Floats

_DEPTH = 3
_SMALLEST_SHARE, _FEWEST_CASES = 0.02, 20
_MOST_CASES = 20_000


@dataclass(frozen=True)
class Cohort:
    rule: str  # what sets it apart within its parent
    share_of_cases: float
    share_of_error: float
    mae: float
    rmse: float
    parts: list["Cohort"]


@dataclass(frozen=True)
class Cohorts:
    held_out: bool  # whether each miss was made without its own days, or by the model that learned from them
    tree: Cohort


def cohorts(model: Model, sample: Sample, factor: float = 1) -> Cohorts:
    sample = sample[np.arange(0, len(sample.cases), len(sample.cases) // _MOST_CASES + 1)]
    cases, held_out = sample.cases, isinstance(model.correction, Shareable)
    if held_out:
        predicted = model.held_out(cases) + (model.shared.held_out(cases) if model.shared else 0)
    else:
        predicted = model.predict(cases)
    # A rule on a product of features, or on the logarithm of the lead, would tell an operator nothing.
    names = [name for name in cases.names if "_x_" not in name and not name.endswith(":lead")]
    features = np.column_stack([cases.lead, cases.columns(names)])
    miss = factor * np.abs(sample.target - predicted)
    return Cohorts(held_out, cohort_tree(["lead_hours", *names], features, miss))


def cohort_tree(names: list[str], features: Floats, miss: Floats) -> Cohort:
    from sklearn.tree import DecisionTreeRegressor  # slow to import, and seldom needed

    fewest = max(round(_SMALLEST_SHARE * len(miss)), _FEWEST_CASES)
    fitted = DecisionTreeRegressor(max_depth=_DEPTH, min_samples_leaf=fewest, random_state=0)
    tree = fitted.fit(features, miss).tree_
    members = fitted.decision_path(features).toarray().T > 0

    def cohort(node: int, rule: str) -> Cohort:
        own, parts = miss[members[node]], []
        if tree.children_left[node] >= 0:
            column, threshold = tree.feature[node], tree.threshold[node]
            for child, sign in ((tree.children_left[node], "≤"), (tree.children_right[node], ">")):
                has_gaps = np.isnan(features[members[child], column]).any()
                test = f"{sign} {threshold:.3g}{' or missing' * int(has_gaps)}"
                if np.isinf(threshold):
                    test = "missing" if has_gaps else "known"
                parts.append(cohort(child, f"{names[column]} {test}"))
        figures = len(own) / len(miss), own.sum() / max(miss.sum(), 1e-9), own.mean(), np.sqrt(np.mean(own**2))
        of_cases, of_error, mae, rmse = (round(float(each), 4) for each in figures)
        return Cohort(rule, of_cases, of_error, mae, rmse, parts)

    return cohort(0, "all cases")
