import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.learn.issued import Feed, Inputs, ModelUsed
from app.present.changes import Explained, change_between, news_between
from app.present.sentences import sentences, skies
from app.weather.site import Site
from app.weather.times import HOUR

MIDNIGHT = 1_752_537_600  # 2025-07-15T00:00Z
CAUSES = ["usual_site_bias", "cloud", "latest_observation", "wind", "other_weather"]


def explained(raw, **causes):
    parts = {name: np.array(values, np.float32) for name, values in causes.items()}
    return Explained(np.array(raw, np.float32), np.array(raw, np.float32) + sum(parts.values()), parts)


def said(variable, unit, each, sky=()):
    return sentences(variable, unit, each.raw, each.value, each.causes, sky)


def test_a_sentence_gives_the_correction_and_its_main_causes():
    hour = explained([23.9], season=[0.2], latest_observation=[-0.6], cloud=[-1.1])
    assert said("temperature", "degC", hour, ["on clear nights"]) == [
        "1.5 degC below the models: this place usually runs cooler on clear nights (-1.1), "
        "and the latest readings point cooler (-0.6)."
    ]


def test_a_cause_that_pulls_the_other_way_comes_last():
    hour = explained([5], usual_site_bias=[1.0], wind=[-0.8], season=[0.3])
    assert said("wind_speed_100m", "mph", hour) == [
        "0.5 mph above the models: this place usually runs windier on the whole (+1.0) and at this time of year "
        "(+0.3), but calmer in such a wind (-0.8)."
    ]


def test_an_uncorrected_hour_says_so_and_a_missing_one_says_nothing():
    assert said("cloud_cover", "%", explained([40, np.nan])) == ["The same as the models.", None]


def test_a_direction_turns_the_short_way_across_north():
    raw, value, turn = (np.array([each], np.float32) for each in (350, 10, 20))
    (sentence,) = sentences("wind_direction", "degrees", raw, value, {"usual_site_bias": turn})
    assert sentence.startswith("20 degrees clockwise of the models")


@given(st.lists(st.integers(-900, 900), min_size=len(CAUSES), max_size=len(CAUSES)))
def test_every_word_agrees_with_the_sign_beside_it(hundredths):
    hour = explained([10], **{name: [part / 100] for name, part in zip(CAUSES, hundredths, strict=True)})
    (sentence,) = said("temperature", "degC", hour)
    for size in re.finditer(r"\(([-+][\d.]+)\)", sentence):
        assert (re.findall("cooler|warmer", sentence[: size.start()])[-1] == "warmer") == (float(size[1]) > 0)
    stated = re.match(r"([\d.]+) degC (above|below)", sentence)
    correction = float(stated[1]) * (1 if stated[2] == "above" else -1) if stated else 0
    assert correction == pytest.approx(sum(hundredths) / 100, abs=0.051)


def test_the_sky_follows_the_forecast_cloud_and_the_sun():
    cloud = np.array([0] * 6 + [95] * 6 + [50], np.float32)
    site = Site("greenwich", "Greenwich", 51.5, 0, None, "UTC")
    forecast = SimpleNamespace(site=site, issue_time=MIDNIGHT + 60, uncorrected={"cloud_cover": cloud})
    assert skies(forecast, MIDNIGHT + HOUR * np.array([1, 12, 13, 40])) == [
        "on clear nights",
        "on overcast days",
        "on part-cloudy days",
        "under such a sky",
    ]


def test_a_change_adds_up_and_names_its_largest_step():
    earlier = explained([10, 11, np.nan], cloud=[0.5, 0.5, np.nan], wind=[0.1, 0.1, np.nan])
    later = explained([10.1, 9.8, 12], cloud=[0.5, 0.7, 1], latest_observation=[-0.3, -0.1, 0])
    found = change_between("temperature", "degC", earlier, later, times=["one", "two", "three"], news=["new readings"])
    np.testing.assert_allclose(found.change, [-0.3, -1.2, np.nan], atol=1e-5)
    np.testing.assert_allclose(sum(found.contributions.values()), found.change, atol=1e-5)
    assert found.sentence == (
        "Since the last issue, with new readings: the largest change is 1.2 degC cooler at two, "
        "led by the weather models themselves (-1.2)."
    )


@pytest.mark.parametrize(
    ("before", "sentence"),
    [(10, "Since the last issue: no change."), (np.nan, "The last issue did not reach this far.")],
)
def test_no_change_is_told_from_no_earlier_value(before, sentence):
    found = change_between("temperature", "degC", explained([before]), explained([10]), times=["one"], news=[])
    assert (found.sentence, found.contributions) == (sentence, {})


def test_the_news_are_the_inputs_and_the_model_that_differ():
    def issued(gfs, reading, model):
        sources = {"gfs": Feed(gfs, 0), "icon": Feed(1, 0)}
        inputs = Inputs(1, sources, {"temperature": Feed(reading, 0)}, ever_observed=True)
        return SimpleNamespace(inputs=inputs, models={"wind_u": ModelUsed(model, "stack")})

    assert news_between(issued(1, 1, "a"), issued(1, 1, "b"), "temperature") == []
    assert news_between(issued(1, 1, "a"), issued(2, 2, "b"), "wind_direction") == [
        "a new run of gfs",
        "new readings",
        "another model version",
    ]


def test_causes_that_are_no_longer_kept_are_not_taken_for_changed_ones():
    earlier, later = explained([10], not_kept=[1.0]), explained([10], cloud=[2.0], wind=[-0.5])
    assert said("temperature", "degC", earlier) == ["1.0 degC above the models: its causes are no longer kept (+1.0)."]
    found = change_between("temperature", "degC", earlier, later, times=["one"], news=[])
    assert found.sentence == "Since the last issue: 0.5 degC warmer, led by the correction (+0.5)."
