"""Flags for the hours that are not to be trusted.

`out_of_range`, `error_cohort` and `local_misfit` follow the Multi-SiteBoost paper, but read errors made out of
sample, each relative to what is usual at its lead.
"""

from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property

import numpy as np
import scipy  # it loads each submodule on first use

from app.learn.cases import BANDS, Cases
from app.learn.forest import Forest, fit_forest
from app.learn.sample import Sample
from app.weather.arrays import Floats, Ints, Mask, filled, known_mean, weighted_quantile
from app.weather.times import YEAR
from app.weather.variables import describe


class Reason(IntFlag):
    """Stored forecasts hold these bits: add to the end only."""

    out_of_range = auto()
    error_cohort = auto()
    local_misfit = auto()
    wide_range = auto()
    sources_disagree = auto()
    source_astray = auto()
    member_missing = auto()


_SPREAD = "model_differences:spread"
_FEWEST_DAYS = 60  # for the two flags that look for patterns in the misses
_MARGIN = 2.0  # usual misses beyond the range seen, since a site's first summer and winter go a little past it
_SUSPECT_FROM = 1.25  # times the usual scale
_WIDE_SHARE = 0.045
_DISAGREEING_SHARE = 0.01
_MISFIT_SHARE = 0.005
_COHORT_RMSE = 1.8  # times the usual
_NEIGHBOURS = 10
_REMEMBERED = 2000
_LIKENESS = (
    "unusual_weather:departure",
    "time_of_day:sun",
    "risk:correction",
    "humidity:relative_humidity",
    "wind:wind_speed",
    "timing:day_mean",
)


@dataclass(frozen=True)
class Memory:
    """Past cases and their misses, to look up those most like a new one."""

    centre: Floats
    deviation: Floats
    points: Floats
    misses: Floats

    @cached_property
    def _tree(self) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(self.points)

    def nearby_miss(self, cases: Cases) -> Floats:
        points = filled((cases.columns(_LIKENESS) - self.centre) / self.deviation)
        return self.misses[self._tree.query(points, k=_NEIGHBOURS, eps=1)[1]].mean(axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Threshold:
    usual: Floats  # [band], at this time of year
    high_from: float  # times the usual

    def relative(self, values: Floats, cases: Cases) -> Floats:
        return _relative(values, cases, self.usual)


@dataclass(frozen=True)
class Flags:
    lowest_raw: float
    highest_raw: float
    scale: Threshold
    spread: Threshold
    cohorts: Forest | None
    memory: Memory | None
    misfit_from: float

    def reasons(self, risks: Cases, scale: Floats) -> Ints:
        relative_scale = self.scale.relative(_beside_recent_misses(scale, risks), risks)
        bits = _bit(Reason.out_of_range, (risks.raw < self.lowest_raw) | (risks.raw > self.highest_raw))
        bits |= _bit(Reason.wide_range, relative_scale > max(self.scale.high_from, _SUSPECT_FROM))
        # Alone, each further sign finds hours little worse than the rest, so it counts only where the range agrees.
        if (suspect := relative_scale > _SUSPECT_FROM).any():
            some = risks[suspect]
            spread = self.spread.relative(some.column(_SPREAD), some)
            bits[suspect] |= _bit(Reason.sources_disagree, spread > self.spread.high_from)
            if self.cohorts:
                bits[suspect] |= _bit(Reason.error_cohort, self.cohorts.predict(some) > _COHORT_RMSE**2)
            if self.memory:
                bits[suspect] |= _bit(Reason.local_misfit, self.memory.nearby_miss(some) > self.misfit_from)
        return bits


def untrained_reasons(cases: Cases) -> Ints:
    return _bit(Reason.sources_disagree, cases.column(_SPREAD) > 2 * cases.prior_scale)


def _bit(reason: Reason, shown: Mask) -> Ints:
    return shown * np.uint8(reason)


def fit_flags(misses: Sample, scale: Floats, raw_seen: tuple[float, float], shared: Flags | None) -> Flags:
    cases = misses.cases
    margin = _MARGIN * describe(cases.variable).usual_miss
    lowest, highest = raw_seen[0] - margin, raw_seen[1] + margin
    cohorts, memory, misfit_from = None, None, np.inf
    if len(misses.days) >= _FEWEST_DAYS and len(cases) > _NEIGHBOURS:
        size = np.abs(misses.target)
        size = np.minimum(_relative(size, cases, _usual(size, cases, misses.weight)), 6)
        cohorts = _cohorts(Sample(cases, size**2 / (np.mean(size**2) + 1e-9)))
        memory, misfit_from = _memory(Sample(cases, size))
    elif shared:
        # A site with little history leans on the shared model, and so in part on the weather that it has seen.
        lowest = min(lowest, max(shared.lowest_raw, lowest - margin))
        highest = max(highest, min(shared.highest_raw, highest + margin))
    return Flags(
        lowest_raw=lowest,
        highest_raw=highest,
        scale=_threshold(_beside_recent_misses(scale, cases), misses, _WIDE_SHARE),
        spread=_threshold(cases.column(_SPREAD), misses, _DISAGREEING_SHARE),
        cohorts=cohorts,
        memory=memory,
        misfit_from=misfit_from,
    )


def _beside_recent_misses(scale: Floats, cases: Cases) -> Floats:
    """After weeks of large misses a wide range is no news, and flagging all of those weeks would tell nothing."""
    return scale * (np.maximum(cases.amplitude, 1e-3) / np.maximum(cases.prior_scale, 1e-6)) ** 0.6


def _threshold(values: Floats, misses: Sample, share: float) -> Threshold:
    cases = misses.cases
    weeks_apart = np.abs(((cases.valid_time - cases.valid_time.max()) / YEAR + 0.5) % 1 - 0.5) * 52
    in_season = misses.weight * (np.exp(-0.5 * (weeks_apart / 5) ** 2) + 0.01)
    usual, known = _usual(values, cases, in_season), ~np.isnan(values)
    if not known.any():
        return Threshold(usual, np.inf)
    # Training keeps more of the first hours than a forecast has.
    weight = in_season * np.clip(cases.lead, 3, 30)
    return Threshold(usual, float(weighted_quantile(_relative(values, cases, usual)[known], 1 - share, weight[known])))


def _usual(values: Floats, cases: Cases, weight: Floats) -> Floats:
    weight = np.where(np.isnan(values), 0, weight)
    total = np.bincount(cases.band, filled(values) * weight, BANDS)
    count = np.bincount(cases.band, weight * cases.amplitude, BANDS)
    seen = np.flatnonzero(total > 0)
    if not len(seen):
        return np.ones(BANDS, dtype=np.float32)
    return np.interp(np.arange(BANDS), seen, total[seen] / count[seen]).astype(np.float32)


def _relative(values: Floats, cases: Cases, usual: Floats) -> Floats:
    # Under a low sun the miss is small in any weather, so it is never what makes an hour unreliable.
    return values / np.maximum(cases.amplitude, 0.5) / (cases.band_shares @ usual)


def _cohorts(squared_misses: Sample) -> Forest | None:
    cases = squared_misses.cases
    varies = np.fmax.reduce(cases.features) > np.fmin.reduce(cases.features)
    return fit_forest(
        squared_misses,
        [name for name, kept in zip(cases.names, varies, strict=True) if kept and not name.startswith("risk:miss")],
        weight=squared_misses.weight,
        trees=1,
        most_rows=8000,
        leaf_days=0.005 * squared_misses.evidence_days,  # a hundredth of each half
        settings={"max_depth": 3, "eta": 1, "base_score": 1},
    )


def _memory(sizes: Sample) -> tuple[Memory, float]:
    cases, stride = sizes.cases, len(sizes.cases) // _REMEMBERED + 1
    features = cases[::stride].columns(_LIKENESS)
    centre = filled(known_mean(features, axis=0))
    deviation = filled(features - centre).std(axis=0)
    deviation = np.where(deviation > 0, deviation, np.float32("inf"))
    points = filled((features - centre) / deviation).astype(np.float16)
    memory = Memory(centre, deviation, points, sizes.target[::stride].astype(np.float16))
    return memory, float(np.quantile(memory.nearby_miss(cases[stride // 2 :: stride]), 1 - _MISFIT_SHARE))
