"""An archive replayed through the code that trains and serves, with no database."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import islice

from app.errors import InvalidInput
from app.ingest.batch import Batch, Histories
from app.learn.forecasting import learned_for
from app.learn.history import History
from app.learn.limits import finished
from app.learn.methods.registry import AUTO, DEFAULT_METHOD, own_features
from app.learn.prediction import Prediction
from app.learn.sharing import donors
from app.learn.view import AsOfView
from app.service.backtest_plan import Plan
from app.service.backtest_shared import shared_timelines
from app.service.backtest_site import replay_site
from app.service.context import Progress, unobserved
from app.service.pool import submitted, width_of
from app.verify.study import Study
from app.weather.variables import KINDS, find, in_order


@dataclass(frozen=True)
class Replayed:
    history: History
    predictions: dict[str, Prediction]
    studies: dict[str, Study]  # of the last model of each variable, at the one site that is studied


def backtest(
    archive: Batch, plan: Plan, executor: Executor, progress: Progress = unobserved
) -> Iterator[tuple[str, dict[str, Prediction]]]:
    """Each site's id and predictions: those wanted, and those that their physical limits depend on."""
    for each in replayed(forecastable(archive), list(archive.sites), plan, executor, progress):
        yield each.history.site.id, each.predictions


def forecastable(archive: Batch) -> Histories:
    """The sites that have a weather model's runs. Only those being worked on are ever in memory."""
    histories = archive.by_site({})
    kinds = {site_id: {run.is_benchmark for run in history.runs} for site_id, history in histories.items()}
    found = {site_id: site for site_id, site in histories.sites.items() if False in kinds[site_id]}
    if not found and any(kinds.values()):
        raise InvalidInput(
            "The archive's only runs are of a benchmark source, which is scored but never forecast from. "
            "Add a weather model's runs to nwp.csv."
        )
    if not found:
        raise InvalidInput("The archive has no model runs to replay. Add an nwp.csv.")
    return replace(histories, sites=found)


def replayed(
    histories: Mapping[str, History],
    site_ids: list[str],
    plan: Plan,
    executor: Executor,
    progress: Progress,
    studied_site: str | None = None,
) -> Iterator[Replayed]:
    learned = _variables_to_learn(histories, plan)
    lenders = donors(site_ids) if plan.method in (DEFAULT_METHOD, AUTO) else []
    shared = shared_timelines(histories, learned, lenders, plan, executor, progress)
    # A few sites keep all cores busy only if each variable is a task of its own.
    are_few = len(learned) < 2 * width_of(executor)
    groups = {site: [[name] for name in names] if are_few else [names] for site, names in learned.items()}
    tasks = [(site, names) for site in learned for names in groups[site]]
    arguments = (
        (histories[site], names, plan, {name: shared[name] for name in names if name in shared}, site == studied_site)
        for site, names in tasks
    )
    futures, done = submitted(executor, replay_site, arguments), 0
    progress("Replaying", done, len(tasks))
    for site in learned:
        predictions: dict[str, Prediction] = {}
        studies: dict[str, Study] = {}
        for future in islice(futures, len(groups[site])):
            predicted, studied = future.result()
            predictions |= predicted
            studies |= studied
            progress("Replaying", done := done + 1, len(tasks))
        yield Replayed(histories[site], finished(predictions), studies)


def _variables_to_learn(histories: Mapping[str, History], plan: Plan) -> dict[str, list[str]]:
    own_features([plan.method])
    supplied = {site: _supplied(history) for site, history in histories.items()}
    anywhere = in_order([name for names in supplied.values() for name in names])
    for name in plan.variables:
        if name not in anywhere:
            cause = "The archive's sources neither supply nor imply" if find(name) else "There is no variable"
            raise InvalidInput(f"{cause} {name!r}. Choose from {', '.join(anywhere or KINDS)}.")
    learned = {
        site: learned_for([name for name in plan.variables or names if name in names], names)
        for site, names in supplied.items()
    }
    return {site: names for site, names in learned.items() if names}


def _supplied(history: History) -> list[str]:
    one_of_each_layout = {(run.source, run.columns): run for run in history.runs}
    return AsOfView(replace(history, runs=list(one_of_each_layout.values()))).variables
