"""Errors with a planted correlation, between sites and between hours, must come back as ranges that cover 80%."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from app.learn.persistence import LAGS, fit_persistence
from app.learn.prediction import percentile
from app.learn.sheet import sheet_of
from app.learn.zones import Member, combined
from app.learn.zones.correlation import mean_correlation
from app.present.days import day_means
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, days_before, known_at, mild, readings, run
from tests.support.learning import models_of
from tests.zones.places import member, place, zone

TIMES = np.arange(MIDNIGHT - 150 * DAY, MIDNIGHT + 3 * DAY, HOUR)
CORRELATION, HOURLY_MEMORY = 0.6, 0.85


def wandering(random, *shape):
    noise = random.standard_normal((*shape[:-1], shape[-1] + 40)) * np.sqrt(1 - HOURLY_MEMORY**2)
    return lfilter([1], [1, -HOURLY_MEMORY], noise)[..., 40:]


def planted(random, sites, *shape):
    return np.sqrt(CORRELATION) * wandering(random, *shape) + np.sqrt(1 - CORRELATION) * wandering(
        random, sites, *shape
    )


@pytest.fixture(scope="module")
def members():
    """So far apart that distance alone would take their errors to be independent."""
    runs, found = [run(day, hours=72, temperature=mild) for day in days_before(MIDNIGHT, 150)], []
    for number, error in enumerate(planted(np.random.default_rng(0), 4, len(TIMES))):
        whole = place(f"s{number}", *runs, longitude=40.0 * number)
        whole = known_at(replace(whole, observations={"temperature": readings(TIMES, mild(TIMES) + error)}), NOW)
        found.append(member(whole, models=models_of(whole, "temperature")))
    return found


def cover(errors, low, high):
    return np.mean((low <= errors) & (errors <= high))


def test_a_zones_range_covers_errors_that_its_sites_share(members):
    errors = planted(np.random.default_rng(1), 4, 2000, 24).mean(axis=0)

    def covered(some):
        predictions = combined(zone(s0=1, s1=1, s2=1, s3=1), some, NOW).predictions
        low, high = (
            percentile(predictions, "temperature", each) - predictions["temperature"].value for each in (10, 90)
        )
        return cover(errors, low[0, 24:48], high[0, 24:48])

    assert 0.75 < covered(members) < 0.85
    assert covered([Member(each.forecast) for each in members]) < 0.7


def test_a_day_means_range_covers_errors_that_its_hours_share(members):
    errors = wandering(np.random.default_rng(1), 20_000, 24).mean(axis=1)
    edges = (MIDNIGHT + DAY, MIDNIGHT + 2 * DAY)
    days = [day_means(sheet_of(each.forecast.predictions, ["temperature"]), edges, NOW) for each in members]
    assert 0.75 < np.mean([cover(errors, *(day.percentiles((10.0, 90.0)) - day.value).ravel()) for day in days]) < 0.85


def test_persistence_is_the_correlation_at_each_lag():
    errors = wandering(np.random.default_rng(2), 3000, 100)
    issue, step = np.nonzero(np.random.default_rng(3).random(errors.shape) < 0.4)
    learned = fit_persistence(issue * DAY, step + 1, errors[issue, step])
    np.testing.assert_allclose(learned[1:], np.tile(100 * HOURLY_MEMORY**LAGS, (3, 1)), atol=5)


def test_errors_count_only_as_far_as_their_dates_overlap(members):
    sites = [each.forecast.site for each in members[:2]]
    one, other = (each.errors["temperature"] for each in members[:2])

    def correlation(errors):
        return mean_correlation("temperature", np.ones((4, 2)), sites, dict(zip(("s0", "s1"), errors, strict=False)))[1]

    two_days = replace(other, first_slot=other.first_slot + other.dated.shape[1] - 16, dated=other.dated[:, -16:])
    long_ago = replace(other, first_slot=other.first_slot - 5000)
    assert correlation([one, other]) == pytest.approx(CORRELATION, abs=0.15)  # the models add errors of their own
    assert correlation([one, two_days]) < 0.3
    assert correlation([one, long_ago]) == correlation([one]) < 0.1
