import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from app.learn.tree_shap import TreeShap
from app.learn.trees import Trees


def grown(seed, columns, depth, trees, gaps=0.2, **settings):
    """Two boosters, and new rows. Few columns of coarse values make paths test a feature again, and rows tie."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(900, columns)).round(1).astype(np.float32)
    target = np.sin(3 * features).sum(axis=1) + features.prod(axis=1) + 5
    features[random.random(features.shape) < gaps] = np.nan
    boosters = [
        xgboost.train(
            {"max_depth": depth, "nthread": 1, **settings},
            xgboost.DMatrix(features[rows], target[rows], weight=random.uniform(0.1, 3, 300), nthread=1),
            trees,
        )
        for rows in (np.s_[:300], np.s_[300:600])
    ]
    return boosters, features[600:]


def assert_agree(boosters, features):
    trees = Trees.averaging(boosters)
    matrix = xgboost.DMatrix(features, nthread=1)
    predicted = np.mean([booster.predict(matrix) for booster in boosters], axis=0)
    explained = np.mean([booster.predict(matrix, pred_contribs=True) for booster in boosters], axis=0)
    assert trees.predict(features) == pytest.approx(predicted, abs=2e-5)
    assert TreeShap(trees, features.shape[1]).values(features) == pytest.approx(explained, abs=2e-5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 8), st.integers(1, 6), st.sampled_from([0, 0.3]))
def test_predictions_and_shap_values_are_those_of_xgboost(seed, columns, depth, trees, gaps):
    assert_agree(*grown(seed, columns, depth, trees, gaps))


@pytest.mark.parametrize("rows", [1, 33])
def test_any_number_of_rows_and_wholly_missing_ones(rows):
    boosters, features = grown(0, 4, 6, 5, gaps=0)
    features[0] = np.nan
    assert_agree(boosters, features[:rows])


def test_trees_without_a_split_alone_and_beside_others():
    stumps, features = grown(0, 3, 4, 2, min_child_weight=10_000)
    assert_agree(stumps, features)
    assert_agree([stumps[0], grown(1, 3, 4, 2)[0][0]], features)


def test_no_rows():
    boosters, features = grown(0, 3, 4, 2)
    trees = Trees.averaging(boosters[:1])
    assert trees.predict(features[:0]).shape == (0,)
    assert TreeShap(trees, 3).values(features[:0]).shape == (0, 4)
