"""Boosted trees, fitted twice on alternate blocks of days.

Every case is thus predicted by one half that never saw it, and new cases get the mean of both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from app.learn.cases import Cases
from app.learn.sample import Folds, Sample
from app.learn.sampling import uniform
from app.learn.tree_shap import TreeShap
from app.learn.trees import Trees
from app.weather.arrays import Floats

if TYPE_CHECKING:
    import xgboost  # it takes a second to import, and forecasting does without it

_BINS = 32
_ROWS_FOR_BINS = 1500
_COMMON = {"tree_method": "hist", "max_bin": _BINS, "nthread": 1, "seed": 0, "verbosity": 0}


@dataclass(frozen=True)
class Forest:
    names: tuple[str, ...]
    halves: tuple[bytes, ...]  # XGBoost's own UBJSON
    folds: Folds
    flat: Trees | None = None  # the halves again, as forecasts read them

    @cached_property
    def boosters(self) -> list["xgboost.Booster"]:
        import xgboost

        return [xgboost.Booster({"nthread": 1}, model_file=bytearray(half)) for half in self.halves]

    @cached_property
    def trees(self) -> Trees:
        return self.flat or Trees.averaging(self.boosters)

    @cached_property
    def _explainer(self) -> TreeShap:
        return TreeShap(self.trees, len(self.names))

    def predict(self, cases: Cases) -> Floats:
        return self.trees.predict(cases.columns(self.names))

    def held_out(self, cases: Cases) -> Floats:
        features, half = cases.columns(self.names), self.folds.of(cases) % 2
        result = np.zeros(len(cases), dtype=np.float32)
        for seen, booster in enumerate(self.boosters):
            if (unseen := half != seen).any():
                result[unseen] = booster.inplace_predict(features[unseen])
        return result

    def shap(self, cases: Cases) -> Floats:
        """[case, name], and the expected value in a last column: exact TreeSHAP."""
        return self._explainer.values(cases.columns(self.names))


def fit_forest(
    sample: Sample,
    names: Sequence[str],
    *,
    weight: Floats,
    trees: int,
    most_rows: int,
    leaf_days: float,
    settings: Mapping[str, object],
) -> Forest | None:
    """A leaf must hold as many rows as `leaf_days` days have. None if either half of the days is empty."""
    import xgboost

    cases = sample.cases
    # Rows are drawn in proportion to their weight, and keep the part of it that the draw does not express.
    chance = np.minimum(weight * most_rows / weight.sum(), 1)
    drawn = uniform(cases.issue_time, cases.valid_time, cases.raw.view(np.uint32)) < chance
    weight = weight / np.where(drawn, chance, 1)
    weight = weight / weight[drawn].mean()
    leaf_rows = leaf_days * drawn.sum() / sample.evidence_days
    features, target, weight, half_of = (
        cases[drawn].columns(names),
        sample.target[drawn],
        weight[drawn],
        sample.fold[drawn] % 2,
    )
    if len(np.unique(half_of)) < 2:
        return None
    # Finding the bins takes longer than growing the trees, so it is done once, on a few rows.
    bins = xgboost.QuantileDMatrix(features[:: len(features) // _ROWS_FOR_BINS + 1], max_bin=_BINS, nthread=1)
    halves = []
    for rows in (half_of == 0, half_of == 1):
        matrix = xgboost.QuantileDMatrix(
            features[rows], target[rows], weight=weight[rows], ref=bins, max_bin=_BINS, nthread=1
        )
        halves.append(xgboost.train({**_COMMON, **settings, "min_child_weight": leaf_rows}, matrix, trees))
    return Forest(
        tuple(names), tuple(bytes(half.save_raw("ubj")) for half in halves), sample.folds, Trees.averaging(halves)
    )
