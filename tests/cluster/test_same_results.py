"""Work on a real cluster, with a worker killed midway, against the same work in the local pool."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from app.ingest.simulated import SITES
from app.service import importing
from app.service.backtest import backtest
from app.service.backtest_csv import write_csv
from app.service.backtest_plan import Plan
from app.service.cluster_pool import open_executor
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcasting import hindcast
from app.service.issuing import _as_task
from app.service.pool import Pool, submitted, width_of
from app.service.retraining import retrain
from app.service.settings import Settings
from app.store import forecasts, packing
from app.weather.times import DAY
from tests.support.dask import running_dask
from tests.support.histories import NOW, batch_of, simulated
from tests.support.stores import rows_of, service_with_set_clock


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running_dask(tmp_path_factory.mktemp("dask"), 1) as running:
        yield running


@pytest.fixture(scope="module")
def fleet():
    return simulated(35, places=SITES, only=["temperature"])


@contextmanager
def losing_a_worker(dask, settings, database=None):
    """An executor that cannot fall back on this machine."""
    dask.add_workers(2 - len(dask.client.nthreads()))
    with (
        pytest.MonkeyPatch.context() as patch,
        open_executor(settings.model_copy(update={"dask_address": dask.address}), database) as executor,
        ThreadPoolExecutor(1) as killer,
    ):
        patch.delattr(Pool, "_run_in_process")
        assert width_of(executor) == 2
        killed = killer.submit(dask.kill_a_busy_worker)
        yield executor
        assert killed.done() or len(dask.client.nthreads()) == 1
        killed.result()


@pytest.fixture
def stores(cluster, tmp_path):
    here, there = (Settings(database_url=cluster.new_database(), models_store=tmp_path / each) for each in "ab")
    with service_with_set_clock(here) as local, service_with_set_clock(there) as remote:
        yield local, remote


def trained(service, executor):
    results = [replace(each, model=None) for each in retrain(service, executor, issue=lambda *_: None)]
    return results, [(row.site, row.status, row.file) for row in rows_of(service, "models")]


def predictions_in(service, table):
    made = ((row.site, forecasts.unpacked(row.packed)) for row in rows_of(service, table))
    return [(site, each.issue_time, packing.encode(dict(each.predictions))) for site, each in made]


def test_training_and_hindcasts(dask, stores, fleet, pool):
    local, remote = stores
    plan = HindcastPlan((fleet[0].site.id,), ("temperature",))
    for service in stores:
        importing.store(service, batch_of(*fleet))
    expected = trained(local, pool), hindcast(local, pool, plan), predictions_in(local, "hindcasts")
    with losing_a_worker(dask, remote.settings, remote.database) as executor:
        found = trained(remote, executor), hindcast(remote, executor, plan), predictions_in(remote, "hindcasts")
    assert found == expected
    (_, versions), _, hindcasts = found
    assert {site for site, status, _ in versions if status == "active"} == {None, *(each.site.id for each in fleet)}
    assert hindcasts


def test_issuing_even_if_every_task_runs_twice(dask, stores, fleet, pool):
    local, remote = stores
    many = [replace(fleet[n % 3], site=replace(fleet[n % 3].site, id=f"site-{n}")) for n in range(24)]

    def issued(service, executor, times):
        tasks = [(service.settings, service.clock, each.site.id) for each in many for _ in range(times)]
        for future in submitted(executor, _as_task, tasks):
            future.result()
        return predictions_in(service, "forecasts")

    for service in stores:
        importing.store(service, batch_of(*many))
    expected = issued(local, pool, 1)
    with losing_a_worker(dask, remote.settings, remote.database) as executor:
        assert issued(remote, executor, 2) == expected
    assert [issue_time for _, issue_time, _ in expected] == [NOW] * len(many)


def test_a_backtest_which_needs_no_store(dask, fleet, pool, tmp_path):
    archive, plan = batch_of(*fleet), Plan(["temperature"], retrain_every=28 * DAY)
    assert write_csv(tmp_path / "here.csv", backtest(archive, plan, pool), ()) > 10_000
    with losing_a_worker(dask, Settings()) as executor:
        write_csv(tmp_path / "there.csv", backtest(archive, plan, executor), ())
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
