"""SHAP interaction values: how far one feature's effect depends on another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.learn.cases import Cases
from app.learn.methods.stack import Stack
from app.learn.model import Model
from app.learn.trees import Trees
from app.verify.attribution import drawn, parts_of
from app.verify.tree_interactions import interaction_values
from app.weather.arrays import Floats

_MOST_CASES = 60
_FEATURES = 10


@dataclass(frozen=True)
class Interactions:
    features: list[str]
    mean_size: list[list[float]]  # main effects on the diagonal
    scaled: list[list[float]]  # each column divided by its main effect, as in the Multi-SiteBoost paper
    note: str | None = None  # why there are none


def interactions(model: Model, cases: Cases, factor: float = 1) -> Interactions:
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

    size = factor * np.abs(values).mean(axis=0)
    top = [index for index in np.argsort(-size.diagonal())[:_FEATURES] if size[index, index] > 0]
    if not top:
        return Interactions([], [], [], f"Interaction values need trees, and this {model.method} model has none.")
    size = size[np.ix_(top, top)]
    return Interactions([names[i] for i in top], size.round(5).tolist(), (size / size.diagonal()).round(4).tolist())


def _of_trees(model: Model, cases: Cases) -> Iterator[tuple[Sequence[str], Floats]]:
    """Each forest's features, and their interaction values as [case, name, name] in the variable's unit."""
    from app.learn.methods.msb.model import MultiSiteBoost  # it loads XGBoost, which takes a second

    own = model.correction
    if isinstance(own, Stack) and own.forest:
        values = interaction_values(own.forest.trees, cases.columns(own.forest.names))
        yield own.forest.names, values * own.forest_share * cases.amplitude[:, None, None]
    elif isinstance(own, MultiSiteBoost):
        values = interaction_values(Trees.averaging([own.booster]), own.input_scale.standard(own.inputs.of(cases)))
        yield own.names, values * own.value_scale.deviation
    if model.shared:
        yield from _of_trees(model.shared, cases)
