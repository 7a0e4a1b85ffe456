"""One site's part of a backtest: its models in turn, then its forecasts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from app.learn.cases import Cases
from app.learn.forecasting import Forecaster
from app.learn.history import History
from app.learn.hourly_readings import NEVER
from app.learn.model import Model
from app.learn.outlook import Outlooks
from app.learn.prediction import Prediction, concatenated
from app.learn.sampling import BATCH
from app.learn.training import must_retire, observed_sample, train
from app.learn.view import AsOfView
from app.service.backtest_plan import Plan, Timeline, cases_of, retrain_times
from app.service.schedule import RETRAIN_EVERY
from app.verify.study import Study, study
from app.weather.arrays import Ints


def replay_site(
    history: History, variables: Sequence[str], plan: Plan, shared: Mapping[str, Timeline], is_studied: bool
) -> tuple[dict[str, Prediction], dict[str, Study]]:
    view = AsOfView(history)
    issue_time = view.arrivals
    if plan.issue_every:
        issue_time = np.arange(issue_time[0], issue_time[-1] + 1, plan.issue_every)
    timelines, studies = trained(view, issue_time, variables, plan, shared, is_studied=is_studied)
    return predicted(view, issue_time, variables, plan, timelines), studies


def trained(
    view: AsOfView,
    issue_time: Ints,
    variables: Sequence[str],
    plan: Plan,
    shared: Mapping[str, Timeline],
    *,
    is_studied: bool = False,
) -> tuple[dict[str, Timeline], dict[str, Study]]:
    """The models that would have served at ascending issue times."""
    first, last = int(view.arrivals[0]), int(issue_time[-1])
    early = retrain_times(view.site.id, first, min(first + plan.weekly_for, last), RETRAIN_EVERY)
    times = sorted(early + retrain_times(view.site.id, first, last, plan.retrain_every))
    # A model that no forecast would use is not worth fitting.
    times = sorted({times[index - 1] for index in np.searchsorted(times, issue_time, side="right") if index})
    cases = cases_of(view, variables, last, plan.method)
    timelines, studies = {}, {}
    for name in list(cases):
        timelines[name] = _train_in_turn(view, cases[name], times, plan, shared.get(name))
        if is_studied and (model := timelines[name].at(NEVER)):
            studies[name] = study(model, observed_sample(view, cases[name], times[-1]))
        del cases[name]
    return timelines, studies


def predicted(
    view: AsOfView, issue_time: Ints, variables: Sequence[str], plan: Plan, timelines: Mapping[str, Timeline]
) -> dict[str, Prediction]:
    """Before physical limits."""
    parts = defaultdict(list)
    for first in range(0, len(issue_time), BATCH):
        batch = issue_time[first : first + BATCH]
        outlooks = Outlooks(view, batch)
        for name in variables:
            forecaster, timeline = Forecaster.of(outlooks.of(name), plan.method), timelines.get(name, Timeline([], []))
            period = np.searchsorted(timeline.times, batch, side="right")
            starts = batch[np.unique(period, return_index=True)[1]].tolist()
            for start, end in zip(starts, [*starts[1:], NEVER], strict=True):
                parts[name].append(forecaster.between(start, end).predict(timeline.at(start)))
    return {name: concatenated(found) for name, found in parts.items()}


def _train_in_turn(view: AsOfView, cases: Cases, times: list[int], plan: Plan, shared: Timeline | None) -> Timeline:
    models: list[Model | None] = []
    incumbent, trained_until = None, 0
    for moment in times:
        sample = observed_sample(view, cases, moment)
        candidate = train(
            sample,
            shared.at(moment) if shared else None,
            plan.method,
            in_service=incumbent.method if incumbent else None,
        )
        if candidate.verdict.outcome == "promoted" and candidate.window:
            incumbent, trained_until = candidate.model, candidate.window[1]
        elif candidate.verdict.outcome == "rejected" and incumbent and must_retire(incumbent, sample, trained_until):
            incumbent = None
        models.append(incumbent)
    return Timeline(times, models)
