"""Exact SHAP interaction values of trees. XGBoost's own explain each row twice for every feature, which takes seconds.

On the way to a leaf of value v, let a row meet the conditions on feature k (s_k = 1) or not (s_k = 0), let z_k be the
share of the training weight that does, and f_k = s_k t + z_k (1 - t). The leaf gives each of (i, j) and (j, i)

    v / 2 * (s_i - z_i) (s_j - z_j) * integral over t from 0 to 1 of the product, over every other k, of f_k.
"""

import numpy as np
import scipy  # it loads each submodule on first use
from scipy.special import roots_sh_legendre

from app.learn.trees import Trees
from app.weather.arrays import Floats, Ints, Mask


def interaction_values(trees: Trees, features: Floats) -> Floats:
    """[row, feature, feature], with zeros on the diagonal. All trees are descended together, a level at a time."""
    rows, count = features.shape
    table, nodes = trees.table_of(features), trees.roots
    # For each step on the way to each node: its feature, its z, and by row its s.
    tested, share = np.empty((len(nodes), 0), np.intp), np.empty((len(nodes), 0), np.float32)
    met = np.empty((len(nodes), 0, rows), bool)
    total = np.zeros((count * count, rows))
    while len(nodes):
        leaf = trees.left[nodes] == nodes
        total += _of_leaves(trees.number[nodes[leaf]], tested[leaf], share[leaf], met[leaf], count)
        above, splits = np.tile(np.flatnonzero(~leaf), 2), nodes[~leaf]
        parents, nodes = nodes[above], np.append(trees.left[splits], trees.right[splits])
        left = table[trees.line[splits]] < trees.number[splits, None]
        tested = np.column_stack([tested[above], trees.feature[parents]])
        share = np.column_stack([share[above], trees.cover[nodes] / trees.cover[parents]])
        met = np.concatenate([met[above], np.concatenate([left, ~left])[:, None]], axis=1)
        # A step takes over the earlier ones on its feature, and leaves them with s = z = 1, which counts for nothing.
        same = (tested == tested[:, -1:]).T
        for step, again in enumerate(same[:-1]):
            share[again, -1] *= share[again, step]
            met[again, -1] &= met[again, step]
            share[again, step], met[again, step] = 1, True
    ordered = total.T.reshape(rows, count, count)
    return ordered + ordered.transpose(0, 2, 1)


def _of_leaves(value: Floats, tested: Ints, share: Floats, met: Mask, count: int) -> Floats:
    """[pair of features, row], for leaves of one depth. Each pair is in the order in which its path tests them."""
    first, second = np.triu_indices(tested.shape[1], 1)
    s, z = met.astype(np.float32), share[..., None]
    parts = np.zeros((len(value), len(first), met.shape[2]), np.float32)
    for t, weight in np.transpose(roots_sh_legendre(max(tested.shape[1] // 2, 1))).tolist():
        f = s * t + z * (1 - t)
        own = (s - z) / f
        parts += own[:, first] * own[:, second] * (f.prod(axis=1) * (weight / 2 * value[:, None]))[:, None]
    pair = (tested[:, first] * count + tested[:, second]).ravel()
    gathering = scipy.sparse.csc_array(
        (np.ones_like(pair, np.float32), pair, np.arange(len(pair) + 1)), (count**2, len(pair))
    )
    return gathering @ parts.reshape(len(pair), met.shape[2])
