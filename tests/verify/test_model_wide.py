"""Model-wide explanations find what was planted."""

from dataclasses import replace

import numpy as np
import pytest

from app.learn.methods.registry import own_features
from app.learn.sampling import training_cases
from app.learn.training import observed_sample, train
from app.learn.view import AsOfView
from app.verify.attribution import effects, importance
from app.verify.cohorts import cohort_tree
from app.verify.interactions import interactions
from app.weather.times import DAY
from tests.support.histories import MIDNIGHT, NOW, days_before, history, hours_before, mild, noise, readings, run


def cloud(times):
    return 50 + 50 * np.sin(times / (0.13 * DAY))


def wind(times):
    return 5 + 4 * np.sin(times / (0.071 * DAY))


@pytest.fixture(scope="module")
def site():
    """The station is colder than the model on clear, calm hours only."""
    runs = [run(init, temperature=mild, cloud_cover=cloud, wind_speed=wind) for init in days_before(MIDNIGHT, 60)]
    times = hours_before(MIDNIGHT, 60)
    observed = mild(times) - 3 * ((cloud(times) < 50) & (wind(times) < 5)) + noise(times, 0.2)
    return history(*runs, temperature=readings(times, observed))


@pytest.fixture(scope="module")
def sample(site):
    view = AsOfView(site)
    cases = training_cases(view, ["temperature"], 0, NOW, own_features(["msb"]))
    return observed_sample(view, cases["temperature"], NOW)


@pytest.fixture(scope="module")
def model(sample):
    return train(sample).model


def test_the_effects_add_up_and_put_the_planted_causes_first(model, sample):
    cases = sample.cases[::20]
    found = effects(model, cases)
    np.testing.assert_allclose(sum(each.shap for each in found), model.predict(cases), atol=1e-3)
    causes = [name for name in importance(found).causes if name != "usual_site_bias"]
    assert set(causes[:2]) == {"cloud", "wind"}


def test_the_strongest_interaction_is_the_planted_one_and_columns_are_scaled_to_their_main_effect(model, sample):
    found = interactions(model, sample.cases[::400])
    size, scaled = np.array(found.mean_size), np.array(found.scaled)
    pair = np.unravel_index(np.triu(size, 1).argmax(), size.shape)
    assert {found.features[index].partition(":")[0] for index in pair} == {"cloud", "wind"}
    np.testing.assert_allclose(size, size.T, atol=1e-3)
    np.testing.assert_allclose(scaled[:, 1], size[:, 1] / size[1, 1], atol=1e-3)
    converted = interactions(model, sample.cases[::400], factor=1.8)
    np.testing.assert_allclose([converted.mean_size, converted.scaled], [1.8 * size, scaled], atol=2e-4)


def test_the_trees_of_msb_have_interactions_too(sample):
    model = train(sample, choice="msb").model
    found = interactions(model, sample.cases[::400])
    assert set(found.features) <= set(model.correction.names)
    assert np.triu(found.mean_size, 1).max() > 0


def test_a_model_without_trees_says_that_it_has_no_interactions(model, sample):
    found = interactions(replace(model, correction=replace(model.correction, forest=None)), sample.cases)
    assert (found.features, found.note) == ([], "Interaction values need trees, and this stack model has none.")


def test_the_cohort_tree_finds_where_the_misses_are_large():
    hour, gappy = np.arange(2400) % 24.0, np.where(np.arange(2400) // 24 % 2, np.nan, 1)
    tree = cohort_tree(["hour", "gappy"], np.column_stack([hour, gappy]), 1 + 4.0 * (hour < 6) + np.isnan(gappy))
    night = tree.parts[0]
    assert (night.rule, night.share_of_cases, night.mae, night.share_of_error) == ("hour ≤ 5.5", 0.25, 5.5, 0.55)
    assert {each.rule: each.mae for each in night.parts} == {"gappy known": 5, "gappy missing": 6}
