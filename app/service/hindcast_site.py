"""One site's hindcasts. The replay runs in a pool's process, which only reads the store."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TypeAlias

import numpy as np

from app.learn.forecasting import learned_for
from app.learn.history import History
from app.learn.issued import Forecast, inputs_of
from app.learn.limits import finished
from app.learn.outlook import HORIZON_DAYS, LOOKBACK
from app.learn.past_errors import PastErrors
from app.learn.prediction import Prediction, concatenated
from app.learn.quality.declared import MOVE_SPAN
from app.learn.sample import WINDOW_DAYS
from app.learn.uncorrected import uncorrected
from app.learn.view import AsOfView
from app.service.backtest_site import predicted, trained
from app.service.hindcast_plan import HindcastPlan
from app.service.methods import choice_for
from app.service.pool_context import service_of
from app.service.settings import Settings
from app.store import choices, declarations, inputs
from app.store.declarations import Entry
from app.store.sites import SiteState
from app.weather.arrays import Ints
from app.weather.times import DAY, HOUR

Errors: TypeAlias = dict[str, PastErrors]  # by variable


@dataclass(frozen=True)
class Share:
    """What one process has replayed of a site."""

    predictions: dict[str, Prediction]
    errors: dict[int, Errors]  # by period, of the models at its first hindcast; a zone's range is made from them
    blanks: list[Forecast]  # in the first share alone: each hindcast, less its predictions


def replay_share(
    settings: Settings, state: SiteState, moments: Ints, plan: HindcastPlan, share: int, shares: int
) -> Share:
    """Every `shares`-th of the site's variables. Each is replayed alone, which bounds the memory."""
    since = int(moments[0]) - plan.retrain_every - WINDOW_DAYS * DAY - LOOKBACK
    with service_of(settings).database.reading() as connection:
        stored = inputs.load(connection, state.site, since=since, known_at=int(moments[-1]), revision=state.revision)
        chosen = choices.of_site(connection, state.site.id)
        declared = declarations.entries(connection, state.site.id)
    parts, blanks = defaultdict(list), []
    errors: dict[int, Errors] = defaultdict(dict)
    for history, issue_time in _stretches(stored, declared, moments):
        view = AsOfView(history)
        wanted = [name for name in plan.variables or view.variables if name in view.variables]
        for name in learned_for(wanted, view.variables)[share::shares]:
            steps = plan.backtest_of(name, choice_for(chosen, name))
            timelines, _ = trained(view, issue_time, [name], steps, {})
            parts[name].append(predicted(view, issue_time, [name], steps, timelines)[name])
            for period, within in plan.by_period(moments).items() if timelines else ():
                if within[0] in issue_time and (model := timelines[name].at(within[0])) and model.errors:
                    errors[period][name] = model.errors
        if share == 0 and wanted:
            blanks += [_blank(history, view, state.revision, moment) for moment in issue_time.tolist()]
    return Share({name: concatenated(found) for name, found in parts.items()}, dict(errors), blanks)


def forecasts_of(shares: Sequence[Share]) -> Iterator[Forecast]:
    """Those that have any value."""
    predictions = finished({name: each for share in shares for name, each in share.predictions.items()})
    for row, blank in enumerate(shares[0].blanks):
        made = {name: each.at(row) for name, each in predictions.items() if not np.isnan(each.value[row]).all()}
        if made:
            yield replace(blank, predictions=made)


def _stretches(history: History, declared: Sequence[Entry], moments: Ints) -> Iterator[tuple[History, Ints]]:
    """The runs of moments over which the same declarations stood, each with the history that has those alone.

    A declaration counts from when it was made, since its author may have seen how the period turned out. A move is
    measured on the weeks after it. So it holds only once they are over, and is measured again whenever one of their
    readings comes late.
    """
    reach = MOVE_SPAN + HOUR
    changes = [time for each in declared for time in (each.declared_at, each.withdrawn_at) if time is not None]
    for move in (each.declaration.start for each in declared if each.declaration.kind == "move"):
        changes.append(move + reach)
        for each in history.observations.values():
            late = (np.abs(each.valid_time - move) <= reach) & (each.available_time > move + reach)
            changes += each.available_time[late].tolist()
    for stretch in filter(len, np.split(moments, np.unique(np.searchsorted(moments, changes)))):
        end = int(stretch[-1])
        standing = (each.declaration for each in declared if each.stood_at(end))
        holding = [each for each in standing if each.kind != "move" or each.start + reach <= end]
        observations = {
            name: each[(each.available_time <= end) | (each.valid_time > end)]
            for name, each in history.observations.items()
        }
        yield replace(history, observations=observations, declarations=holding), stretch


def _blank(history: History, view: AsOfView, revision: int, moment: int) -> Forecast:
    """The age of its inputs is judged on what the service would have loaded."""
    since, arrival = moment - LOOKBACK, attrgetter("available_time")
    first, last = (bisect_right(history.runs, time, key=arrival) for time in (since - HORIZON_DAYS * DAY, moment))
    observations = {
        name: each[(each.available_time <= moment) & (each.valid_time >= since)]
        for name, each in history.observations.items()
        if (each.available_time <= moment).any()
    }
    known = replace(history, runs=history.runs[first:last], observations=observations)
    return Forecast(history.site, moment, {}, {}, inputs_of(known, revision, moment), {}, uncorrected(view, moment))
