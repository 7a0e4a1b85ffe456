"""Forecasts written out by hand, and their verification."""

import numpy as np

from app.learn.persistence import USUAL_PERSISTENCE
from app.learn.prediction import Prediction
from app.learn.ranges import DEFAULT_QUANTILES
from app.verify.evidence import SiteEvidence
from app.verify.verifier import Verifier
from app.weather.arrays import missing
from app.weather.times import HOUR
from tests.support.histories import NOW, mild


def issued(issue_times, value, *, raw=mild, name="temperature", hours=48, scale=1, reasons=0):
    """Each field is a number, an array, or a function of the valid times."""
    issue_time = np.array(issue_times)
    valid_time = (issue_time[:, None] // HOUR + 1 + np.arange(hours)) * HOUR

    def grid(values):
        return np.broadcast_to(values(valid_time) if callable(values) else values, valid_time.shape).astype(np.float32)

    count = len(issue_time)
    prediction = Prediction(
        variable=name,
        issue_time=issue_time,
        tier=np.zeros(count, np.uint8),
        quantiles=np.tile(DEFAULT_QUANTILES, (count, 1)),
        observed_extreme=missing(count),
        valid_time=valid_time,
        raw=grid(raw),
        value=grid(value),
        scale=grid(scale),
        reasons=grid(reasons).astype(np.uint8),
        contributions={},
        persistence=np.tile(USUAL_PERSISTENCE, (count, 1, 1)),
    )
    return {name: prediction}


def verified(site, predictions, now=NOW, **options):
    verifier, (name,) = Verifier(["ours"], **options), predictions
    verifier.add(SiteEvidence(site, now), name, {"ours": predictions})
    return verifier.results()[name]


def off_by(error):
    return lambda times: mild(times) + error
