"""Exact TreeSHAP (Lundberg et al. 2020) for all leaves at once, some ten times faster than XGBoost's own.

On the way to a leaf of value v, let a row meet the conditions on feature k (s_k = 1) or not (s_k = 0), and let z_k be
the share of the training weight that does. Shapley's weights are beta integrals, so the leaf gives feature j

    v (s_j - z_j) * integral over t from 0 to 1 of the product, over every other k, of f_k = s_k t + z_k (1 - t).

That is a polynomial, which a few Gauss-Legendre points integrate exactly. With Q = v * (every f_k) / (1 - t), the
integrand is Q (s_j / f_j - 1), so only sums along paths are left, and those are products with sparse matrices.
"""

from functools import cache

import numpy as np
import scipy  # it loads each submodule on first use
from scipy.special import roots_sh_legendre

from app.learn.trees import Trees, in_blocks
from app.weather.arrays import Floats, Ints, Mask

_ROWS_AT_ONCE = 32  # so that a table of nodes by rows stays in the processor's cache
_quadrature = cache(roots_sh_legendre)


class TreeShap:
    """A node stands for the step into it. Where a path tests a feature again, the last step stands for them all."""

    def __init__(self, trees: Trees, features: int) -> None:
        nodes = np.arange(len(trees.left))
        splits, leaves = np.flatnonzero(trees.left != nodes), np.flatnonzero(trees.left == nodes)
        parent = nodes.copy()
        parent[trees.left[splits]] = parent[trees.right[splits]] = splits
        tested = np.where(parent == nodes, -1, trees.feature[parent])
        self._trees, self._splits = trees, splits
        # Each step's place among all the turns to the left, and then all those to the right.
        self._turn = np.zeros_like(nodes)
        self._turn[np.append(trees.left[splits], trees.right[splits])] = np.arange(2 * len(splits))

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
        self._expected = trees.base + float(expected.sum())

        # For each point and leaf: Q if no condition is met, what each that is met adds to log Q, and its 1 / f.
        t, weight = np.array(_quadrature((len(path) + 1) // 2), dtype=np.float32)[..., None]
        unmet = share[steps] * (1 - t)
        self._least = weight * expected * (1 - t) ** (length - 1)
        layout = np.tile(steps, len(t)), np.append(0, np.cumsum(np.tile(length, len(t)), dtype=np.intp))
        inverse = np.repeat(self._least, np.diff(starts), axis=1) / (unmet + t)
        self._gain = scipy.sparse.csr_array((np.log1p(t / unmet).ravel(), *layout), (self._least.size, len(nodes)))
        self._inverse = scipy.sparse.csc_array((inverse.ravel(), *layout), (len(nodes), self._least.size))
        self._of_leaves = _gathering(tested[steps], starts, features)
        self._of_nodes = _gathering(tested[tested >= 0], np.append(0, np.cumsum(tested >= 0)), features)

    def values(self, features: Floats) -> Floats:
        """[row, feature], and the expected value in a last column."""
        result = np.zeros((len(features), features.shape[1] + 1), dtype=np.float32)
        result[:, -1] = self._expected
        if len(self._splits):
            blocks = in_blocks(self._met(features), _ROWS_AT_ONCE)
            result[:, :-1] = np.concatenate([self._contributions(block.T.astype(np.float32, "C")) for block in blocks])
        return result

    def _met(self, features: Floats) -> Mask:
        """[row, node]"""
        table = self._trees.table_of(features)
        left = table.take(self._trees.line[self._splits], axis=0) < self._trees.number[self._splits, None]
        met = np.concatenate([left, ~left]).take(self._turn, axis=0)
        for again, earlier in self._repeats:
            met[again] &= met[earlier]
        return met.T

    def _contributions(self, met: Floats) -> Floats:
        q = self._gain @ met
        np.exp(q, out=q)
        by_node = self._inverse @ q
        by_node *= met
        by_leaf = np.einsum("pl,plr->lr", self._least, q.reshape(*self._least.shape, -1))
        return np.transpose(self._of_nodes @ by_node - self._of_leaves @ by_leaf)


def _gathering(feature: Ints, starts: Ints, features: int) -> "scipy.sparse.csc_array":
    """[feature, item]: one where the item has the feature. Each item's features begin at its start."""
    return scipy.sparse.csc_array((np.ones(len(feature), np.float32), feature, starts), (features, len(starts) - 1))
