"""XGBoost's trees as flat arrays. Loading a booster takes far longer than one forecast's use of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.weather.arrays import Floats, Ints, filled

_ROWS_AT_ONCE = 256  # this bounds memory
_SIDES = np.array([[np.inf], [-np.inf]], dtype=np.float32)
_UBJSON_TYPES = {
    ord(marker): np.dtype(f">{code}")
    for marker, code in zip("iUIlLdD", ("i1", "u1", "i2", "i4", "i8", "f4", "f8"), strict=True)
}
_BASE_SCORE = re.compile(rb"base_scoreS.{2,9}?\[([-+.\dE]+)\]", re.DOTALL)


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
    def averaging(cls, boosters: Sequence[bytes]) -> "Trees":
        """From regressions on numerical features, as XGBoost saves them in UBJSON."""

        def column(name: str, kind: type) -> NDArray[Any]:
            return np.concatenate([each for data in boosters for each in _arrays(data, name)], dtype=kind)

        sizes = [len(each) for data in boosters for each in _arrays(data, "left_children")]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, root = column("left_children", np.intp), column("right_children", np.intp), np.repeat(roots, sizes)
        is_leaf, itself, number = left < 0, np.arange(len(left)), column("split_conditions", np.float32)
        return cls(
            base=sum(float(_BASE_SCORE.findall(data)[0]) for data in boosters) / len(boosters),
            roots=roots,
            left=np.where(is_leaf, itself, left + root),
            right=np.where(is_leaf, itself, right + root),
            line=2 * column("split_indices", np.intp) + column("default_left", np.uint8),
            number=np.where(is_leaf, number / len(boosters), number),
            cover=column("sum_hessian", np.float32),
        )

    @property
    def feature(self) -> Ints:
        return self.line // 2

    @staticmethod
    def table_of(features: Floats) -> Floats:
        """[line, row]: each feature twice, its missing values first sent to the right and then to the left."""
        return np.ascontiguousarray(filled(features.T[:, None], _SIDES)).reshape(2 * features.shape[1], -1)

    def predict(self, features: Floats) -> Floats:
        return np.concatenate([self._predict(block) for block in in_blocks(features, _ROWS_AT_ONCE)])

    def _predict(self, features: Floats) -> Floats:
        table = self.table_of(features)
        children, row = np.column_stack([self.right, self.left]).ravel(), np.arange(len(features))
        start, node, parent = self.line * len(features), self.roots[:, None], None
        while parent is None or (node != parent).any():
            goes_left = table.take(start.take(node) + row) < self.number.take(node)
            node, parent = children.take(2 * node + goes_left), node
        return self.number.take(node).sum(axis=0) + self.base


def in_blocks(table: NDArray[Any], rows: int) -> list[NDArray[Any]]:
    return np.split(table, range(rows, len(table), rows))


def _arrays(data: bytes, key: str) -> list[NDArray[Any]]:
    """Every array under this key. UBJSON has it as `[$`, its type, `#`, the count's type, the count, the values."""
    opening, result, end = f"{key}[$".encode(), [], 0
    while (found := data.find(opening, end)) >= 0:
        kind = found + len(opening)
        start = kind + 3 + _UBJSON_TYPES[data[kind + 2]].itemsize
        result.append(np.frombuffer(data, _UBJSON_TYPES[data[kind]], int.from_bytes(data[kind + 3 : start]), start))
        end = start + result[-1].nbytes
    return result
