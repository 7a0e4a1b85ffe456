"""The shared models of a backtest, for each time at which the service would have fitted them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import islice

import numpy as np

from app.learn.cases import Cases
from app.learn.history import History
from app.learn.model import Model
from app.learn.sample import Sample
from app.learn.sharing import donated, pooled
from app.learn.training import observed_rows, train_shared
from app.learn.view import AsOfView
from app.service.backtest_plan import Plan, Timeline, cases_of, retrain_times
from app.service.context import Progress
from app.service.pool import submitted
from app.weather.arrays import Floats, Ints


@dataclass(frozen=True)
class _Donation:
    """Every case that a site lends at any time, and for each time which of them, with the errors known then."""

    cases: Cases
    lent: list[tuple[Ints, Floats]]


def shared_timelines(
    histories: Mapping[str, History],
    learned: Mapping[str, list[str]],
    lenders: Sequence[str],
    plan: Plan,
    executor: Executor,
    progress: Progress,
) -> dict[str, Timeline]:
    spans = [_arrivals(history) for history in histories.values()]
    times = retrain_times(None, min(map(min, spans)), max(map(max, spans)), plan.retrain_every)
    lending = [site for site in lenders if site in learned]
    tasks = ((histories[site], learned[site], times, len(lenders)) for site in lending)
    donations = defaultdict(list)
    for done, future in enumerate(submitted(executor, _donate, tasks), start=1):
        for name, donation in future.result().items():
            donations[name].append(donation)
        progress("Sampling sites", done, len(lending))

    def samples() -> Iterator[tuple[Sample | None]]:
        for found in donations.values():
            previous: list[Ints] = []
            for index in range(len(times)):
                rows = [each.lent[index][0] for each in found]
                unchanged = bool(previous) and all(map(np.array_equal, rows, previous))
                previous = rows
                parts = (
                    []
                    if unchanged
                    else [Sample(each.cases[each.lent[index][0]], each.lent[index][1]) for each in found]
                )
                yield (pooled(parts),)

    futures = submitted(executor, _fit_shared, samples())
    timelines = {}
    for number, name in enumerate(donations):
        models: list[Model | None] = []
        for fit in islice(futures, len(times)):
            fitted, model = fit.result()
            models.append(model if fitted or not models else models[-1])
            progress("Training shared models", number * len(times) + len(models), len(donations) * len(times))
        timelines[name] = Timeline(times, models)
    return timelines


def _arrivals(history: History) -> tuple[int, int]:
    """The first and the last."""
    arrivals = [run.available_time for run in history.runs if not run.is_benchmark]
    return min(arrivals), max(arrivals)


def _donate(history: History, variables: Sequence[str], times: Sequence[int], donor_count: int) -> dict[str, _Donation]:
    view, result = AsOfView(history), {}
    for name, cases in cases_of(view, variables, times[-1]).items() if times else ():
        lent = []
        for moment in times:
            rows, error = observed_rows(view, cases, moment)
            chosen = donated(history.site.id, cases, rows, donor_count)
            lent.append((rows[chosen], error[chosen]))
        ever = np.unique(np.concatenate([rows for rows, _ in lent]))
        result[name] = _Donation(cases[ever], [(np.searchsorted(ever, rows), error) for rows, error in lent])
    return result


def _fit_shared(sample: Sample | None) -> tuple[bool, Model | None]:
    """Whether there was enough to fit, and the model if it passed."""
    candidate = train_shared(sample) if sample else None
    if candidate is None or candidate.model is None:
        return False, None
    return True, candidate.model if candidate.verdict.outcome == "promoted" else None
