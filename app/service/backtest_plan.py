"""What a backtest is to do, and when it trains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.learn.cases import Cases
from app.learn.methods.registry import DEFAULT_METHOD, own_features
from app.learn.model import Model
from app.learn.sampling import training_cases
from app.learn.view import AsOfView
from app.service.schedule import RETRAIN_EVERY, next_retrain


@dataclass(frozen=True)
class Plan:
    variables: Sequence[str] = ()  # none means all that the sources supply or imply
    method: str = DEFAULT_METHOD
    retrain_every: int = RETRAIN_EVERY
    issue_every: int | None = None  # none means at each run's available_time
    weekly_for: int = 0  # so long after its first run, a site also trains on the service's schedule


@dataclass(frozen=True)
class Timeline:
    """The model in force from each of the times on."""

    times: list[int]
    models: list[Model | None]

    def at(self, moment: int) -> Model | None:
        index = int(np.searchsorted(self.times, moment, side="right"))
        return self.models[index - 1] if index else None


def retrain_times(site_id: str | None, first: int, last: int, every: int) -> list[int]:
    return list(range(next_retrain(site_id, first, every), last + 1, every))


def cases_of(view: AsOfView, variables: Sequence[str], until: int, method: str = DEFAULT_METHOD) -> dict[str, Cases]:
    observed = [name for name in variables if name in view.observed_variables]
    return training_cases(view, observed, 0, until, own_features([method]))
