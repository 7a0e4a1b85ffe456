"""Exact TreeSHAP (Lundberg et al. 2020) for all trees at once, over ten times faster than XGBoost's own.

Let each feature be known with chance t. A row then turns left at a split with chance z + p (s - z), where s is 1 if its
value says left, z is the left's share of the training weight, and p the chance that the feature is known. A feature's
Shapley value is the integral over t, from 0 to 1, of how fast the expected prediction moves with its own t (Owen 1972).
So each split adds to its feature

    (the chance of getting there) * (the expected value on its left, less that on its right) * (s - z) * dp/dt.

The sum is a polynomial in t, which a few Gauss-Legendre points integrate exactly. At a feature's first split on a path,
p is t. At a later one, Bayes' rule gives p = t / (t + (1 - t) Z), where Z is the product of the shares at the earlier
ones; but p is 0 for a row whose value would have left the path at any of them.
"""

from functools import cache
from itertools import pairwise

import numpy as np
import scipy  # it loads each submodule on first use
from scipy.special import roots_sh_legendre

from app.learn.tree_levels import Levels
from app.learn.trees import Trees
from app.weather.arrays import Floats

_ROWS_AT_ONCE = 96  # so that the tables stay in the processor's cache
_quadrature = cache(roots_sh_legendre)


class _Tables:
    """[split, row], in one piece: the allocator would give many small ones back to the system after every use.

    They are worked on in place, and a column is copied out in full first, since NumPy is slow to broadcast it.
    """

    def __init__(self, splits: int, leaves: Floats, rows: int) -> None:
        whole = np.empty((5 * splits + len(leaves), rows), dtype=np.float32)
        self.share, self.swing, self.to_left, self.gap, self.expected = np.split(whole, splits * np.arange(1, 5))
        self.expected[splits:] = leaves[:, None]


def _expected_by_node(trees: Trees, levels: Levels) -> Floats:
    """With no feature known."""
    value = trees.number.astype(np.float64)
    for level in reversed(levels.by_depth):
        nodes = levels.nodes[level.span]
        left, right = value[trees.left[nodes]], value[trees.right[nodes]]
        value[nodes] = right + levels.share[level.span] * (left - right)
    return value


class TreeShap:
    """The last level is the widest. It has only leaves below it, so its gaps are constants, which spares much work."""

    def __init__(self, trees: Trees, features: int) -> None:
        levels = Levels.of(trees, features)
        value = _expected_by_node(trees, levels)
        self._trees, self._levels, self._expected = trees, levels, trees.base + float(value[trees.roots].sum())
        if not levels.by_depth:
            return  # without a split, the expected value is all there is

        splits, last = len(levels.nodes), levels.by_depth[-1].span
        left, right = trees.left[levels.nodes], trees.right[levels.nodes]
        self._last_gap = (trees.number[left[last]] - trees.number[right[last]])[:, None]
        self._last_expected = value[levels.nodes[last], None].astype(np.float32)
        children = np.array([left[: last.start], right[: last.start]])
        leaves = children[trees.left[children] == children]
        line = np.zeros_like(trees.left)  # of the table `expected`, which has the splits and then these leaves
        line[np.append(levels.nodes, leaves)] = np.arange(splits + len(leaves))
        self._leaves, (self._left, self._right) = trees.number[leaves], line[children]

        t, weight = np.array(_quadrature((len(levels.by_depth) + 1) // 2), dtype=np.float32)[..., None]
        known = t / (t + (1 - t) * levels.earlier_share)  # [point, split]: p
        rates = weight * levels.earlier_share * (known / t) ** 2
        rates[:, last] *= self._last_gap.T
        layout = trees.feature[levels.nodes], np.arange(splits + 1)
        self._known = known[..., None]
        self._to_features = [scipy.sparse.csc_array((each, *layout), (features, splits)) for each in rates]

    def values(self, features: Floats) -> Floats:
        """[row, feature], and the expected value in a last column."""
        result = np.zeros((len(features), features.shape[1] + 1), dtype=np.float32)
        result[:, -1] = self._expected
        for start in range(0, len(features) if self._levels.by_depth else 0, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            result[rows, :-1] = self._contributions(features[rows]).T
        return result

    def _contributions(self, features: Floats) -> Floats:
        """[feature, row]"""
        tables, result = self._tables(features), np.zeros(features.T.shape, dtype=np.float32)
        for known, to_features in zip(self._known, self._to_features, strict=True):
            self._find_gaps(tables, known)
            self._weigh_gaps(tables)
            result += to_features @ tables.gap
        return result

    def _tables(self, features: Floats) -> _Tables:
        """With `share` as z, and `swing` as s - z, or 0 where p is."""
        trees, levels = self._trees, self._levels
        left = trees.table_of(features).take(trees.line[levels.nodes], axis=0) < trees.number[levels.nodes, None]
        on_path = np.ones_like(left)
        for level in levels.by_depth:
            on_path[level.repeats] = on_path[level.earlier] & (left[level.earlier] == level.went_left[:, None])
        tables = _Tables(len(left), self._leaves, len(features))
        tables.share[:], tables.swing[:] = levels.share[:, None], left
        tables.swing -= tables.share
        tables.swing *= on_path
        return tables

    def _find_gaps(self, tables: _Tables, known: Floats) -> None:
        """From the leaves up: the chance of turning left, the expected value, and its gap between the two sides."""
        *upper, last = (level.span for level in self._levels.by_depth)
        tables.expected[last] = known[last] * self._last_gap
        tables.expected[last] *= tables.swing[last]
        tables.expected[last] += self._last_expected
        for span in reversed(upper):
            to_left, gap, expected = tables.to_left[span], tables.gap[span], tables.expected[span]
            to_left[:] = known[span]
            to_left *= tables.swing[span]
            to_left += tables.share[span]
            on_left, on_right = (tables.expected.take(side[span], axis=0) for side in (self._left, self._right))
            np.subtract(on_left, on_right, out=gap)
            np.multiply(to_left, gap, out=expected)
            expected += on_right

    def _weigh_gaps(self, tables: _Tables) -> None:
        """From the roots down: each gap times its swing, and the chance of getting there."""
        levels = self._levels.by_depth
        reach = np.ones_like(tables.gap[levels[0].span])
        for level, below in pairwise(levels):
            tables.gap[level.span] *= reach
            tables.gap[level.span] *= tables.swing[level.span]
            left, right = children = np.empty((2, *reach.shape), dtype=np.float32)
            np.multiply(reach, tables.to_left[level.span], out=left)
            np.subtract(reach, left, out=right)
            reach = children.reshape(-1, reach.shape[1]).take(below.places, axis=0)
        np.multiply(reach, tables.swing[levels[-1].span], out=tables.gap[levels[-1].span])
