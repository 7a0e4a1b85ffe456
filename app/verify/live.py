"""Skill as a running record: sums for each day of issue, to which a new day is simply added."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.learn.judging import clearly_above
from app.learn.prediction import Prediction
from app.verify.evidence import Evidence
from app.verify.pairs import paired
from app.verify.rivals import BLEND
from app.verify.scores import errors
from app.weather.times import DAY

LEAD_DAYS = 2
_FEWEST_DAYS = 7  # on which to call a site worse than raw
_WORSE_BY = 1.05
_SERVED = "served"


class Sums(NamedTuple):
    cases: float
    squared_error: float
    raw_squared_error: float
    error: float
    covered: float
    flagged: float


@dataclass(frozen=True)
class Skill:
    days: int
    cases: int
    rmse: float
    raw_rmse: float
    bias: float  # the forecast less the observation
    cover: float  # of the range from p10 to p90
    flag_rate: float
    worse_than_raw: bool  # by more than luck explains

    @property
    def gain_on_raw(self) -> float | None:
        return round(1 - self.rmse / self.raw_rmse, 4) if self.raw_rmse else None


def daily_sums(evidence: Evidence, name: str, predictions: Mapping[str, Prediction]) -> dict[int, Sums]:
    """By the start of each UTC day of issue that has an observed case."""
    issue_time = predictions[name].issue_time
    pairs = paired(evidence, name, {_SERVED: predictions}, {}, lead_from=issue_time)
    served, circular = pairs.ours[_SERVED], pairs.variable.kind == "wind_direction"
    error, raw = (errors(each, pairs.observed, circular=circular) for each in (served.value, pairs.rivals[BLEND]))
    terms = np.array([np.ones(len(error)), error**2, raw**2, error, served.covered, served.flagged])
    kept, day = (pairs.lead_day < LEAD_DAYS) & ~np.isnan(raw), issue_time[pairs.issue] // DAY * DAY
    return {each: Sums(*terms[:, kept & (day == each)].sum(axis=1).tolist()) for each in np.unique(day[kept]).tolist()}


def skill_of(days: Collection[Sums]) -> Skill:
    table = np.array(list(days))
    cases = table[:, 0].sum()
    mean = Sums(*(table.sum(axis=0) / cases).tolist())
    rmse, raw_rmse = mean.squared_error**0.5, mean.raw_squared_error**0.5
    excess = np.array([(each.squared_error - each.raw_squared_error) / each.cases for each in days])
    standard_errors = excess.mean() * np.sqrt(len(days) - 1) / (excess.std() + 1e-6)
    worse = len(days) >= _FEWEST_DAYS and rmse > _WORSE_BY * raw_rmse and clearly_above(standard_errors, len(days))
    rmse, raw_rmse, bias, cover, flag_rate = (
        round(each, 4) for each in (rmse, raw_rmse, mean.error, mean.covered, mean.flagged)
    )
    return Skill(len(days), int(cases), rmse, raw_rmse, bias, cover, flag_rate, bool(worse))
