from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.learn.cases import cause_of
from app.learn.tier import Tier
from app.weather.times import DAY
from app.weather.variables import KINDS
from tests.support.histories import NOW
from tests.support.learning import assert_adds_up, forecast_of, sample_of


@pytest.mark.parametrize("tier", Tier, ids=lambda tier: tier.name)
@pytest.mark.parametrize("group", [cause_of, str], ids=["by cause", "by feature"])
@settings(max_examples=3)
@given(seconds=st.integers(0, 20 * DAY))
def test_raw_and_contributions_add_up_to_the_value(valley, models, tier, group, seconds):
    site = replace(valley, observations={}) if tier == Tier.raw else valley
    found = forecast_of(site, models if tier == Tier.trained else {}, NOW + seconds, group=group)
    assert set(found) == set(KINDS)
    assert found["temperature"].tier == tier
    for name, each in found.items():
        assert_adds_up(name, each.raw, each.contributions, each.value)


def test_a_cause_is_the_sum_of_its_features(valley, models):
    causes, features = (forecast_of(valley, models, group=group)["temperature"] for group in (cause_of, str))
    assert 5 < len(causes.contributions) < 20 < len(features.contributions)
    for cause, total in causes.contributions.items():
        parts = [part for name, part in features.contributions.items() if cause_of(name) == cause]
        assert np.abs(sum(parts) - total).mean() < 0.05, cause


def test_tree_contributions_agree_with_the_shap_package(valley, models):
    import shap

    forest = models["temperature"].correction.forest
    assert forest, "the frost hollow is not linear, so trees should have earned their place"
    cases = sample_of(valley, "temperature").cases[::200]
    explainers = [shap.TreeExplainer(booster) for booster in forest.boosters]
    theirs = np.mean([each.shap_values(cases.columns(forest.names)) for each in explainers], axis=0)
    ours = forest.shap(cases)
    assert np.abs(theirs).max() > 0.1
    np.testing.assert_allclose(ours[:, :-1], theirs, atol=1e-4)
    np.testing.assert_allclose(ours[:, -1], np.mean([each.expected_value for each in explainers]), atol=1e-4)
    np.testing.assert_allclose(ours.sum(axis=1), forest.predict(cases), atol=1e-4)


def test_a_forest_that_was_stored_without_its_flat_trees_gives_the_same(valley, models):
    forest, cases = models["temperature"].correction.forest, sample_of(valley, "temperature").cases[::200]
    assert forest.flat
    bare = replace(forest, flat=None)
    np.testing.assert_array_equal(bare.predict(cases), forest.predict(cases))
    np.testing.assert_array_equal(bare.shap(cases), forest.shap(cases))
