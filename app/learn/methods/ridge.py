"""Ridge regression by lead band, each band borrowing from its neighbours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dposv

from app.learn.cases import BANDS, OWN, RISK, Cases, cause_of
from app.learn.methods.base import CONSTANT, Contributions, Role
from app.learn.methods.priors import CONSTANT_PENALTY_DAYS, prior
from app.learn.sample import FOLDS, RECENT, Folds, Sample
from app.weather.arrays import Floats, Mask
from app.weather.variables import describe

# The share of one band's evidence that counts for the next. The first hours, ruled by the last reading, stand apart.
_KINSHIP = np.r_[0, np.cumsum(np.log([0.1, 0.3, 0.6, 0.7, 0.7, 0.7]))]
_BORROWING = np.exp(-np.abs(_KINSHIP[:, None] - _KINSHIP))
# A later band gets more from its neighbours, and so needs less of a penalty.
_PENALTY_BY_BAND = np.exp(-0.2 * (np.arange(BANDS) - 2))
# Factors on the penalties: the usual one, then others to try.
_STRENGTHS = {Role.alone: (1.5, 0.2, 0.02), Role.shared: (1.5, 0.2, 0.02), Role.after_shared: (20.0, 2.0, 0.1)}
# The share to which another must cut the squared error. Left-out days have known neighbours on both sides, unlike
# days ahead, and that flatters a weak penalty.
_WORTH_CHANGING = 0.75
_LEAST_WAVE_VARIANCE = 0.1  # over a few weeks the season hardly moves, and must not be read as a trend
_CALENDAR = re.compile(r"season:|time_of_day:(sin|cos|sun|night)")
_SITE = re.compile(r"usual_site_bias:mean_error|recent_errors:")
_OWN_SAY_FROM_DAYS = 120  # with fewer, a site departs less and less from the shared model


@dataclass(frozen=True)
class Inputs:
    """Features as the ridge reads them: centred, and held within the range it has seen. A missing one is average."""

    names: tuple[str, ...]
    centre: Floats
    lowest: Floats
    highest: Floats

    def of(self, cases: Cases) -> Floats:
        """[case, name], and a last column for the constant."""
        matrix = cases.columns([*self.names, CONSTANT])
        centre, lowest, highest = (np.append(each, np.float32(0)) for each in (self.centre, self.lowest, self.highest))
        matrix -= centre
        np.maximum(matrix, lowest, out=matrix)
        np.minimum(matrix, highest, out=matrix)
        np.copyto(matrix, 0, where=np.isnan(matrix))
        matrix[:, -1] = 1
        return matrix


@dataclass(frozen=True)
class Ridge:
    inputs: Inputs
    weights: Floats  # [band, input]
    fold_weights: Floats  # [fold, band, input], each fitted without that fold
    folds: Folds
    strength: float

    def scaled(self, factors: Floats | Mask) -> "Ridge":
        """With each input's weight times its factor."""
        weights, fold_weights = ((each * factors).astype(np.float32) for each in (self.weights, self.fold_weights))
        return replace(self, weights=weights, fold_weights=fold_weights)

    def predict(self, cases: Cases) -> Floats:
        return _at_lead(self.inputs.of(cases) @ self.weights.T, cases)

    def explain(self, cases: Cases) -> Contributions:
        parts = self.inputs.of(cases) * (cases.band_shares @ self.weights) * cases.amplitude[:, None]
        return list(zip([*self.inputs.names, CONSTANT], parts.T, strict=True))

    def held_out(self, cases: Cases, inputs: Floats | None = None) -> Floats:
        inputs = self.inputs.of(cases) if inputs is None else inputs
        by_fold = (inputs @ self.fold_weights.reshape(FOLDS * BANDS, -1).T).reshape(-1, FOLDS, BANDS)
        return _at_lead(by_fold[np.arange(len(cases)), self.folds.of(cases)], cases)


def _at_lead(by_band: Floats, cases: Cases) -> Floats:
    return (by_band * cases.band_shares).sum(axis=1) * cases.amplitude


def fit_ridge(sample: Sample, role: Role) -> tuple[Ridge, Floats]:
    """Also the sample's inputs, which are costly to make again."""
    inputs = _inputs(sample.cases)
    design = inputs.of(sample.cases)
    moments, weight = _moments(sample, design)
    variance = np.diagonal(moments.sum(axis=(0, 1)))[:-1] / weight.sum()
    expected, penalty = _beliefs(sample, inputs.names, design, variance, role)
    total, total_weight = moments.sum(axis=0), weight.sum(axis=0)
    used = np.convolve(total_weight > 0, [1, 1, 1], mode="same") > 0

    def equations(moments: Floats, weight: Floats) -> Floats:
        """Each band's normal equations, scaled so that a day of data weighs one."""
        share = _BORROWING * (weight > 1e-6)
        share = share / np.maximum(share.sum(axis=1, keepdims=True), 1e-12) / np.maximum(weight, 1e-6)
        days = sample.evidence_days * weight.sum() / total_weight.sum()
        return np.tensordot(days * share, moments, axes=1)

    def solved(systems: Floats, strength: float) -> Floats:
        result = np.zeros((BANDS, len(penalty)))
        for band in np.flatnonzero(used):
            pull = penalty * strength * _PENALTY_BY_BAND[band]
            matrix = systems[band, :-1, :-1].copy()
            matrix.flat[:: len(pull) + 1] += pull
            result[band] = dposv(matrix.T, systems[band, :-1, -1] + pull * expected, overwrite_a=True)[1]
        # A lead that the sample never reached borrows the nearest band's weights.
        nearest = np.abs(np.arange(BANDS)[:, None] - np.flatnonzero(used)).argmin(axis=1)
        return result[np.flatnonzero(used)[nearest]]

    without = [equations(total - moments[fold], total_weight - weight[fold]) for fold in range(FOLDS)]
    strengths = _STRENGTHS[role]
    trials = [np.array([solved(systems, strength) for systems in without[:RECENT]]) for strength in strengths]
    losses = np.array([_squared_error(trial, moments[:RECENT]) for trial in trials])
    losses[0] *= _WORTH_CHANGING
    best = int(losses.argmin())
    strength = strengths[best]
    fold_weights = np.concatenate([trials[best], [solved(without[RECENT], strength)]])
    weights = solved(equations(total, total_weight), strength)
    return Ridge(inputs, weights.astype(np.float32), fold_weights.astype(np.float32), sample.folds, strength), design


def _beliefs(
    sample: Sample, names: Sequence[str], design: Floats, variance: Floats, role: Role
) -> tuple[Floats, Floats]:
    """The weight expected of each input, and the penalty for departing from it."""
    daily = describe(sample.cases.variable).daily
    expected, penalty = np.array([*(prior(name, daily) for name in names), (0, CONSTANT_PENALTY_DAYS)]).T
    of_calendar = [bool(_CALENDAR.match(name)) for name in (*names, CONSTANT)]
    penalty *= np.where(of_calendar, np.maximum(variance, _LEAST_WAVE_VARIANCE), variance)
    if role is Role.after_shared:
        return 0 * expected, penalty * max(_OWN_SAY_FROM_DAYS / len(sample.days), 1) ** 2
    if role is Role.shared:
        # Sites share their weather. But as far as their errors differ on one day, each site is fresh evidence.
        day = np.searchsorted(sample.days, sample.cases.day)
        for index in (index for index, name in enumerate(names) if _SITE.match(name)):
            common = (np.bincount(day, design[:, index]) / np.bincount(day))[day]
            penalty[index] *= max(common.var() / design[:, index].var(), 0.05) ** 2
    return expected, penalty


def _inputs(cases: Cases) -> Inputs:
    lowest, highest = np.fmin.reduce(cases.features), np.fmax.reduce(cases.features)
    some = cases.features[:: max(len(cases) // 4000, 1)]
    known = ~np.isnan(some)
    centre = np.where(known, some, 0).sum(axis=0, dtype=np.float64) / np.maximum(known.sum(axis=0), 1)
    varies = np.fmax.reduce(some) - np.fmin.reduce(some) > 1e-3
    kept = [
        index for index, name in enumerate(cases.names) if varies[index] and cause_of(name) != RISK and OWN not in name
    ]
    # Some room beyond the range seen, but not so much that one wild input can run away with the forecast.
    room = (highest - lowest) / 4
    bounds = (each[kept].astype(np.float32) for each in (centre, lowest - room - centre, highest + room - centre))
    return Inputs(tuple(cases.names[index] for index in kept), *bounds)


def _moments(sample: Sample, design: Floats) -> tuple[Floats, Floats]:
    """[fold, band]: the weighted products of inputs and target, which are all a ridge needs, and the weight in them."""
    cases, size = sample.cases, design.shape[1] + 1
    group = sample.fold * BANDS + cases.band
    moments = np.zeros((FOLDS * BANDS, size, size))
    for index in np.unique(group):
        rows = np.flatnonzero(group == index)
        root_weight = np.sqrt(sample.weight[rows])
        block = np.empty((len(rows), size), dtype=np.float32)
        np.multiply(design[rows], (root_weight * cases.amplitude[rows])[:, None], out=block[:, :-1])
        block[:, -1] = root_weight * sample.target[rows]
        moments[index] = block.T @ block
    weight = np.bincount(group, sample.weight * cases.amplitude**2, FOLDS * BANDS).astype(np.float64)
    return moments.reshape(FOLDS, BANDS, size, size), weight.reshape(FOLDS, BANDS)


def _squared_error(weights: Floats, moments: Floats) -> float:
    residual = np.concatenate([weights, -np.ones((*weights.shape[:-1], 1))], axis=-1)
    return float((residual[..., None, :] @ moments @ residual[..., None]).sum())
