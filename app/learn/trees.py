"""XGBoost's trees as flat arrays. Loading a booster takes far longer than one forecast's use of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from app.weather.arrays import Floats, Ints

if TYPE_CHECKING:
    import xgboost

_ROWS_AT_ONCE = 256  # this bounds memory


@dataclass(frozen=True)
class Trees:
    """Their sum, plus `base`. Arrays are by node unless marked, and a leaf is its own child."""

    base: float
    roots: Ints  # [tree]
    left: Ints
    right: Ints
    line: Ints  # of `table_of`, that a split reads
    number: Floats  # a split's threshold, or a leaf's value
    cover: Floats  # the weight of the training rows that came here

    @classmethod
    def averaging(cls, boosters: Sequence["xgboost.Booster"]) -> "Trees":
        """Of regressions on numerical features, by way of XGBoost's JSON model format."""
        learners = [orjson.loads(booster.save_raw("json"))["learner"] for booster in boosters]
        trees = [tree for learner in learners for tree in learner["gradient_booster"]["model"]["trees"]]

        def column(name: str, kind: type) -> NDArray[Any]:
            return np.array([each for tree in trees for each in tree[name]], dtype=kind)

        sizes = [len(tree["left_children"]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, root = column("left_children", np.intp), column("right_children", np.intp), np.repeat(roots, sizes)
        is_leaf, itself, number = left < 0, np.arange(len(left)), column("split_conditions", np.float32)
        return cls(
            base=sum(orjson.loads(each["learner_model_param"]["base_score"])[0] for each in learners) / len(boosters),
            roots=roots,
            left=np.where(is_leaf, itself, left + root),
            right=np.where(is_leaf, itself, right + root),
            line=2 * column("split_indices", np.intp) + column("default_left", np.uint8),
            number=np.where(is_leaf, number / len(boosters), number),
            cover=column("sum_hessian", np.float32),
        )

    @cached_property
    def feature(self) -> Ints:
        return self.line // 2

    @staticmethod
    def table_of(features: Floats) -> Floats:
        """[line, row]: each feature twice, its missing values first sent to the right and then to the left."""
        table = features.T.repeat(2, axis=0)
        np.fmin(table[::2], np.inf, out=table[::2])
        np.fmax(table[1::2], -np.inf, out=table[1::2])
        return table

    @cached_property
    def _children(self) -> Ints:
        return np.column_stack([self.right, self.left]).ravel()

    @cached_property
    def _depth(self) -> int:
        depth, nodes = 0, self.roots
        while len(splits := nodes[self.left[nodes] != nodes]):
            depth, nodes = depth + 1, np.append(self.left[splits], self.right[splits])
        return depth

    def predict(self, features: Floats) -> Floats:
        blocks = np.split(features, range(_ROWS_AT_ONCE, len(features), _ROWS_AT_ONCE))
        return np.concatenate([self._predict(block) for block in blocks])

    def _predict(self, features: Floats) -> Floats:
        table, row = self.table_of(features), np.arange(len(features))
        start, node = self.line * len(features), self.roots[:, None]
        for _ in range(max(self._depth, 1)):
            goes_left = table.take(start.take(node) + row) < self.number.take(node)
            node = self._children.take(2 * node + goes_left)
        return self.number.take(node).sum(axis=0) + self.base
