"""The range: a scale for each hour, times one table of quantiles. So any percentile follows, and none can cross.

The scale is the expected size of the miss, from a gamma regression with a log link. Boosted trees in its place gave
a higher pinball loss and worse flags on the benchmark archives.
"""

import re
from dataclasses import dataclass

import numpy as np
import scipy  # it loads each submodule on first use
from scipy.special import ndtri, stdtrit

from app.learn.cases import OWN, RISK, Cases
from app.learn.sample import Sample
from app.weather.arrays import Floats, filled, known_mean, weighted_quantile
from app.weather.variables import describe

LEVELS = np.array([0.001, 0.005, 0.01, 0.025, *(np.arange(1, 20) / 20), 0.975, 0.99, 0.995, 0.999])
# Quantiles of a miss in units of its mean size, before any has been seen: Student's t with six degrees of freedom.
DEFAULT_QUANTILES = (stdtrit(6, LEVELS) / 0.9186).astype(np.float32)

_PENALTY_DAYS = 120
_CONSTANT = "constant"
_SURE_SIGNS = (_CONSTANT, "usual_site_bias:lead", f"{RISK}:lead", f"{RISK}:freshness")  # these need little evidence
_NARROWING = 0.98  # the misses come from fits to part of the days, and the served model has seen them all
_UNSEEN_WEATHER_DAYS = 1.5  # a short history has not yet shown how wrong things can go
_PRIOR_SCALE_POWER = 0.25  # the last weeks' misses are a noisy guide, so they are only partly believed
_STEPS = 6
_LEFT_OUT = re.compile(
    rf"{OWN}|_x_|_last_3h|_next_|:(source|smoothed)_|:(sin|cos)[23]|_error$|from_observed|:level$"
    r"|^(season|recent_errors|latest_observation|timing:[-+](2|6|12)h)"
)


@dataclass(frozen=True)
class Range:
    """It refines an expected scale: that of the shared model if there is one, or else `first_guess`."""

    names: tuple[str, ...]
    centre: Floats
    deviation: Floats
    weights: Floats
    quantiles: Floats  # at LEVELS

    def scale(self, risks: Cases, expected: Floats) -> Floats:
        exponent = _terms(risks.columns(self.names), self.centre, self.deviation) @ self.weights
        return expected * np.exp(self.weights[-1] + np.clip(exponent - self.weights[-1], -2.5, 1.5))


def risk_cases(cases: Cases, correction: Floats) -> Cases:
    """The features that tell of the size of a miss, with the correction and the corrected value among them."""
    value = (cases.raw + correction) / np.maximum(cases.amplitude, 0.01)
    names = [name for name in cases.names if not _LEFT_OUT.search(name)]
    return cases.only(names, {f"{RISK}:correction": correction, f"{RISK}:value": value})


def first_guess(cases: Cases) -> Floats:
    usual = describe(cases.variable).usual_miss * cases.amplitude
    return usual ** (1 - _PRIOR_SCALE_POWER) * cases.prior_scale**_PRIOR_SCALE_POWER


def _terms(features: Floats, centre: Floats, deviation: Floats) -> Floats:
    """Each feature and its distance from the usual, since either end of it may be risky; then a constant."""
    standard = np.clip((features - centre) / deviation, -3, 4)
    return np.column_stack([filled(standard), filled(np.abs(standard) - 0.8), np.ones(len(features), np.float32)])


def fit_range(misses: Sample, expected: Floats, shared: Range | None) -> Range:
    """Learn from misses made out of sample."""
    features, ratio = misses.cases.features, misses.target / expected
    weight = misses.weight * np.minimum(misses.cases.amplitude, 1)  # twilight must not set the range for noon
    centre = known_mean(features, axis=0)
    deviation = np.sqrt(known_mean((features - centre) ** 2, axis=0))
    varies = deviation > 1e-3
    names = tuple(name for name, kept in zip(misses.cases.names, varies, strict=True) if kept)
    centre, deviation = centre[varies], deviation[varies]
    terms = _terms(features[:, varies], centre, deviation)

    penalty = [_penalty_days(name, shared is not None) for name in (*names, *names, _CONSTANT)]
    size = np.clip(np.abs(ratio), 0.02 * np.abs(ratio).mean(), 8 * np.abs(ratio).mean())
    weights = _gamma_regression(terms, size, weight * misses.evidence_days / weight.sum(), np.array(penalty))

    own = weighted_quantile(ratio / np.exp(terms @ weights), LEVELS, weight)
    own *= _NARROWING * (1 + _UNSEEN_WEATHER_DAYS / max(misses.evidence_days, 10))
    # The shape that was expected weighs as much as so many days: many if it was learned from other sites.
    trust = misses.evidence_days / (misses.evidence_days + (60 if shared else 6))
    quantiles = trust * own + (1 - trust) * (shared.quantiles if shared else DEFAULT_QUANTILES)
    # The served value lies within the middle half of its range, however skewed the misses.
    quantiles = np.where(LEVELS <= 0.25, np.minimum(quantiles, 0), quantiles)
    quantiles = np.where(LEVELS >= 0.75, np.maximum(quantiles, 0), quantiles)
    return Range(names, centre, deviation, weights, quantiles.astype(np.float32))


def _penalty_days(name: str, after_shared: bool) -> float:
    return (_PENALTY_DAYS / 25 if name in _SURE_SIGNS else _PENALTY_DAYS) * (4 if after_shared else 1)


def _gamma_regression(terms: Floats, size: Floats, weight: Floats, penalty: Floats) -> Floats:
    """Fisher scoring. With a log link the information does not depend on the weights, so it is factored once."""
    weighted = terms * weight[:, None].astype(np.float32)
    information = scipy.linalg.cho_factor((weighted.T @ terms).astype(np.float64) + np.diag(penalty + 1e-3))
    weights = np.zeros(len(penalty), dtype=np.float32)
    weights[-1] = np.log(np.average(size, weights=weight) + 1e-3)
    for _ in range(_STEPS):
        excess = np.minimum(size * np.exp(-terms @ weights) - 1, 10)
        weights += 0.9 * scipy.linalg.cho_solve(information, excess @ weighted - penalty * weights).astype(np.float32)
    return weights


def quantile_at(quantiles: Floats, percent: float) -> Floats:
    """Read a [..., level] table at any percentile, linearly between levels on a normal scale."""
    position = float(np.interp(ndtri(percent / 100), ndtri(LEVELS), np.arange(len(LEVELS))))
    below = min(int(position), len(LEVELS) - 2)
    return quantiles[..., below] * (below + 1 - position) + quantiles[..., below + 1] * (position - below)
