"""An archive replayed into single forecasts, each with what came true and the errors that its models had kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from app.learn.history import History
from app.learn.hourly_readings import NEVER
from app.learn.issued import Forecast, Inputs
from app.learn.limits import finished
from app.learn.sharing import donors
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.learn.zones import Member
from app.service.backtest_plan import Plan, Timeline
from app.service.backtest_shared import shared_timelines
from app.service.backtest_site import predicted, trained
from app.service.context import unobserved
from app.service.pool import open_pool, submitted


@dataclass(frozen=True)
class Issue:
    member: Member
    observed: dict[str, np.ndarray]  # by variable, on the forecast's steps


def replay(archive: Sequence[History], plan: Plan) -> dict[str, dict[int, Issue]]:
    """By site and issue time."""
    histories = {history.site.id: history for history in archive}
    learned = {site: list(plan.variables) for site in histories}
    with open_pool() as pool:
        shared = shared_timelines(histories, learned, donors(list(histories)), plan, pool, unobserved)
        futures = submitted(pool, _issues, ((history, plan, shared) for history in archive))
        return {site: future.result() for site, future in zip(histories, futures, strict=True)}


def _issues(history: History, plan: Plan, shared: Mapping[str, Timeline]) -> dict[int, Issue]:
    view, issues = AsOfView(history), {}
    timelines, _ = trained(view, view.arrivals, plan.variables, plan, shared)
    predictions = finished(predicted(view, view.arrivals, plan.variables, plan, timelines))
    observed = {
        name: truth(view, name, each.valid_time.ravel(), NEVER - 1).reshape(each.valid_time.shape)
        for name, each in predictions.items()
    }
    for row, moment in enumerate(view.arrivals.tolist()):
        own = {name: each.at(row) for name, each in predictions.items()}
        errors = {name: model.errors for name, timeline in timelines.items() if (model := timeline.at(moment))}
        forecast = Forecast(history.site, moment, own, {}, Inputs(0, {}, {}, ever_observed=True), {})
        issues[moment] = Issue(Member(forecast, errors), {name: each[row] for name, each in observed.items()})
    return issues
