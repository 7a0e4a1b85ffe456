"""The same work on a Dask cluster of one worker, on one of two, and in the local pool. The sites are simulated."""

import tempfile
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.ingest.batch import Batch
from app.ingest.simulated import SITES
from app.service.backtest import backtest
from app.service.backtest_plan import Plan
from app.service.clock import ReplayClock
from app.service.cluster_pool import open_executor
from app.service.context import Service, open_service
from app.service.issuing import Issuer
from app.service.pool import CORES, width_of
from app.service.retraining import retrain
from app.store import sites
from app.weather.times import DAY
from benchmarks.speed.figures import Bench, Figure, side_by_side
from benchmarks.speed.fleet import NOW, VARIABLES, Fleet, issued_fleet, two_variables
from tests.support.dask import running_dask

_ISSUED, _TRAINED, _WARM_UP, _BACKTEST_DAYS = 100, 16, 4, 40


def figures(bench: Bench) -> list[Figure]:
    fleet, archive = issued_fleet(bench, _ISSUED), two_variables(list(SITES), _BACKTEST_DAYS)
    with tempfile.TemporaryDirectory() as scratch:

        def timed(name: str, address: str | None) -> dict[str, float]:
            return _seconds(fleet.copied_to(Path(scratch, name)), archive, address)

        local = timed("local", None)
        with running_dask(Path(scratch), 1) as dask:
            one = timed("one", dask.address)
            dask.add_workers()
            two = timed("two", dask.address)
    baselines = {"one worker": one, f"the local pool of {CORES}": local}
    return [
        Figure(f"{work}, on two workers", 60 / two[work], name, 60 / seconds[work], "a minute")
        for work in two
        for name, seconds in baselines.items()
    ]


def _seconds(fleet: Fleet, archive: Batch, address: str | None) -> dict[str, float]:
    """For each site. Every process has done its imports before."""
    settings = fleet.settings.model_copy(update={"dask_address": address})
    with open_service(settings) as opened, open_executor(settings, opened.database) as executor:
        service = replace(opened, clock=ReplayClock(opened.database, NOW + 60))
        plan = Plan(VARIABLES, retrain_every=14 * DAY)
        works: dict[str, tuple[int, Callable[[], object]]] = {
            "Sites issued": (fleet.size, partial(_issue, service, executor, fleet.site_ids)),
            "Sites trained": (_TRAINED, partial(_train, service, executor, fleet.site_ids[:_TRAINED])),
            "Sites backtested": (len(archive.sites), lambda: deque(backtest(archive, plan, executor), 0)),
        }
        try:
            _train(service, executor, fleet.site_ids[-_WARM_UP:])
            return {name: side_by_side(work, rounds=1)[0] / count for name, (count, work) in works.items()}
        finally:
            service.clock.close()


def _train(service: Service, executor: Executor, site_ids: list[str]) -> None:
    verdicts = {each.verdict for each in retrain(service, executor, site_ids, issue=lambda *_: None)}
    assert "failed" not in verdicts


def _issue(service: Service, executor: Executor, site_ids: list[str]) -> None:
    """As a server does it: a thread for each task that can run."""
    with service.database.writing() as connection:
        for site_id in site_ids:
            sites.issue_at(connection, site_id, NOW)
    with ThreadPoolExecutor(width_of(executor)) as lane:
        list(lane.map(partial(Issuer(executor), service), site_ids))
