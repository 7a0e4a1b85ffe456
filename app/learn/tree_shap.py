"""Exact TreeSHAP (Lundberg et al. 2020) for all leaves at once, some ten times faster than XGBoost's own.

On the way to a leaf of value v, let a row meet the conditions on feature k (s_k = 1) or not (s_k = 0), and let z_k be
the share of the training weight that does. Shapley's weights are beta integrals, so the leaf gives feature j

    v (s_j - z_j) * integral over t from 0 to 1 of the product, over every other k, of f_k = s_k t + z_k (1 - t).

That is a polynomial, which a few Gauss-Legendre points integrate exactly. With Q = v * (every f_k) / (1 - t), the
integrand is Q (s_j / f_j - 1), so only sums along paths are left, and those are products with sparse matrices.
"""

from functools import cache

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import roots_sh_legendre

from app.learn.trees import Trees, in_blocks
from app.weather.arrays import Floats, Ints

_ROWS_AT_ONCE = 48  # so that a table of nodes by rows stays in the processor's cache
_quadrature = cache(roots_sh_legendre)


def shap_values(trees: Trees, features: Floats) -> Floats:
    """[row, feature], and the expected value in a last column."""
    paths = _Paths(trees, features.shape[1])
    parts = np.concatenate([paths.contributions(block) for block in in_blocks(features, _ROWS_AT_ONCE)])
    return np.column_stack([parts, np.full(len(features), paths.expected, np.float32)])


class _Paths:
    """A node stands for the step into it. Where a path tests a feature again, the last step stands for them all."""

    def __init__(self, trees: Trees, features: int) -> None:
        nodes = np.arange(len(trees.left))
        splits, leaves = np.flatnonzero(trees.left != nodes), np.flatnonzero(trees.left == nodes)
        parent = nodes.copy()
        parent[trees.left[splits]] = parent[trees.right[splits]] = splits
        tested = np.where(parent == nodes, -1, trees.feature[parent])
        self._trees, self._parent, self._is_right = trees, parent, trees.right[parent] == nodes

        lineage = [nodes]
        while (tested[above := parent[lineage[-1]]] >= 0).any():
            lineage.append(above)
        own_share = trees.cover / trees.cover[parent]
        share = own_share.copy()
        self._repeats: list[tuple[Ints, Ints]] = []  # steps, each with an earlier one on the same feature
        for above in lineage[1:]:
            again = np.flatnonzero((tested[above] == tested) & (tested >= 0))
            share[again] *= own_share[above[again]]
            self._repeats.append((again, above[again]))

        path = np.array([each[leaves] for each in lineage])  # [steps up, leaf]
        on_path = tested[path]
        counts = np.array([(own >= 0) & (on_path[:up] != own).all(axis=0) for up, own in enumerate(on_path)])
        length = counts.sum(axis=0, dtype=np.float32)
        steps, starts = path.T[counts.T], np.append(0, np.cumsum(length, dtype=np.intp))
        expected = trees.number[leaves] * np.where(counts, share[path], 1).prod(axis=0)
        self.expected = trees.base + float(expected.sum())

        # At each point: Q if no condition is met, what each that is met adds to log Q, and 1 / f for it.
        self._points, shape = [], (len(leaves), len(nodes))
        for t, weight in np.transpose(_quadrature((len(path) + 1) // 2)).tolist():
            unmet = share * (1 - t)
            least = weight * expected * (1 - t) ** (length - 1)
            gain = csr_array((np.log1p(t / unmet)[steps], steps, starts), shape)
            self._points.append((least[:, None], gain, csc_array((1 / (unmet + t)[steps], steps, starts), shape[::-1])))
        self._of_leaves = _gathering(tested[steps], starts, features)
        self._of_nodes = _gathering(tested[tested >= 0], np.append(0, np.cumsum(tested >= 0)), features)

    def contributions(self, features: Floats) -> Floats:
        table, line = self._trees.readings(features)
        goes_left = table.take(line[self._parent], axis=0) < self._trees.number[self._parent, None]
        is_met = goes_left != self._is_right[:, None]
        for again, earlier in self._repeats:
            is_met[again] &= is_met[earlier]
        met = is_met.astype(np.float32)
        by_leaf, by_node = np.zeros((self._of_leaves.shape[1], len(features)), np.float32), np.zeros_like(met)
        for least, gain, inverse in self._points:
            q = gain @ met
            np.exp(q, out=q)
            q *= least
            by_leaf += q
            by_node += inverse @ q
        by_node *= met
        return np.transpose(self._of_nodes @ by_node - self._of_leaves @ by_leaf)


def _gathering(feature: Ints, starts: Ints, features: int) -> csc_array:
    """[feature, item]: one where the item has the feature. Each item's features begin at its start."""
    return csc_array((np.ones(len(feature), np.float32), feature, starts), (features, len(starts) - 1))
