import numpy as np
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from app.learn.trees import Trees
from app.verify.tree_interactions import interaction_values
from tests.learn.test_trees import grown


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 8), st.sampled_from([0, 0.3]), st.sampled_from([1, 150]))
def test_interaction_values_are_those_of_xgboost(seed, columns, depth, gaps, leaf_weight):
    boosters, features = grown(seed, columns, depth, 3, gaps, min_child_weight=leaf_weight)
    matrix = xgboost.DMatrix(features[:20], nthread=1)
    theirs = np.mean([booster.predict(matrix, pred_interactions=True) for booster in boosters], axis=0)
    ours = interaction_values(Trees.averaging(boosters), features[:20])
    np.testing.assert_allclose(ours, theirs[:, :-1, :-1] * (1 - np.eye(columns)), atol=2e-5)
