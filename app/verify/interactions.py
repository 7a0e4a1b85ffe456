"""SHAP interaction values: how far one feature's effect depends on another.

XGBoost is loaded only once they are asked for, which a server or a command may never do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from app.learn.cases import Cases
from app.learn.methods.stack import Stack
from app.learn.model import Model
from app.verify.attribution import drawn, parts_of
from app.weather.arrays import Floats

if TYPE_CHECKING:
    import xgboost

_MOST_CASES = 60  # each costs as much as explaining it twice for every feature
_FEATURES = 10


@dataclass(frozen=True)
class Interactions:
    features: list[str]
    mean_size: list[list[float]]  # main effects on the diagonal
    scaled: list[list[float]]  # each column divided by its main effect, as in the Multi-SiteBoost paper
    note: str | None = None  # why there are none


def interactions(model: Model, cases: Cases) -> Interactions:
    """Among the trees' most important features. A linear part's whole effect counts as a main effect."""
    cases = drawn(cases, _MOST_CASES)
    forests = list(_of_trees(model, cases))
    parts = parts_of(model, cases) if forests else {}
    names = [name for name in dict.fromkeys(name for own, _ in forests for name in own) if name in parts]
    values = np.zeros((len(cases), len(names), len(names)))
    for own, matrix in forests:
        theirs = np.array([index for index, name in enumerate(own) if name in parts], dtype=np.intp)
        ours = np.array([names.index(own[index]) for index in theirs], dtype=np.intp)
        values[:, ours[:, None], ours] += matrix[:, theirs[:, None], theirs]
    for index, name in enumerate(names):
        values[:, index, index] += parts[name] - values[:, index].sum(axis=1)

    size = np.abs(values).mean(axis=0)
    top = [index for index in np.argsort(-size.diagonal())[:_FEATURES] if size[index, index] > 0]
    if not top:
        return Interactions([], [], [], f"Interaction values need trees, and this {model.method} model has none.")
    size = size[np.ix_(top, top)]
    return Interactions([names[i] for i in top], size.round(5).tolist(), (size / size.diagonal()).round(4).tolist())


def _of_trees(model: Model, cases: Cases) -> Iterator[tuple[Sequence[str], Floats]]:
    """Each forest's features, and their interaction values as [case, name, name] in the variable's unit."""
    from app.learn.methods.msb.model import MultiSiteBoost

    own = model.correction
    if isinstance(own, Stack) and own.forest:
        values = _values(own.forest.boosters, cases.columns(own.forest.names))
        yield own.forest.names, values * own.forest_share * cases.amplitude[:, None, None]
    elif isinstance(own, MultiSiteBoost):
        values = _values([own.booster], own.input_scale.standard(own.inputs.of(cases)))
        yield own.names, values * own.value_scale.deviation
    if model.shared:
        yield from _of_trees(model.shared, cases)


def _values(boosters: Sequence["xgboost.Booster"], features: Floats) -> Floats:
    import xgboost

    matrix = xgboost.DMatrix(features, nthread=1)
    return np.mean([booster.predict(matrix, pred_interactions=True) for booster in boosters], axis=0)
