"""A cluster that is away, lost, busy or unfit."""

import os
import pickle
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from distributed import Event, fire_and_forget

import app
from app.errors import ClusterUnavailable, InvalidSetting, StoreUnavailable
from app.service.cluster import Cluster
from app.service.cluster_pool import ClusterPool, open_executor
from app.service.cluster_worker import Store, examine, release, sealed
from app.service.context import open_service
from app.service.settings import Settings, read_settings
from app.store.identity import identity
from app.store.parcels import Parcels
from tests.support.dask import Dask, running_dask
from tests.support.databases import on_sqlite
from tests.support.faults import replaying, spawned_by
from tests.support.histories import SITE, history, run
from tests.support.processes import eventually, serving
from tests.support.stores import load, rows_of


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running_dask(tmp_path_factory.mktemp("dask"), 1) as running:
        yield running


@pytest.mark.parametrize("address", ["host:8786", "tcp://host", "tcp://user:secret@host:8786", "tcp://host:99999"])
def test_a_bad_address_is_refused(address, monkeypatch):
    monkeypatch.setenv("SITECAST_DASK_ADDRESS", address)
    with pytest.raises(InvalidSetting, match="SITECAST_DASK_ADDRESS"):
        read_settings()


@pytest.mark.parametrize("name", ["database_url", "models_store"])
def test_a_relative_path_is_refused_before_anything_is_made(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    absolute = {"database_url": f"sqlite:///{tmp_path}/sitecast.db", "models_store": tmp_path / "models"}
    del absolute[name]
    with (
        pytest.raises(InvalidSetting, match=f"{name.upper()} is the relative path"),
        open_service(Settings(dask_address="tcp://127.0.0.1:1", **absolute)),
    ):
        pass
    assert not list(tmp_path.iterdir())


def test_a_worker_must_see_the_same_database_and_model_store(service, tmp_path):
    url, folder = service.settings.database_url, service.settings.models_store
    store = Store(url, identity(service.database), folder, Parcels(folder).leave("mark"))
    examine(release(), store)
    with pytest.raises(ClusterUnavailable, match="same database"):
        examine(release(), replace(store, database_url=f"sqlite:///{tmp_path}/other.db"))
    assert not (tmp_path / "other.db").exists()
    with pytest.raises(StoreUnavailable, match="shared folder or an object store"):
        examine(release(), replace(store, models_store=tmp_path / "unshared"))


def test_no_key_is_sent_and_no_password_is_logged(dask):
    settings = Settings(dask_address=dask.address, database_url="postgresql://me:hunter2@/db", open_meteo_key="k3y")
    assert b"k3y" not in sealed(print, settings).getvalue()
    with open_executor(settings) as executor, pytest.raises(TypeError) as caught:
        executor.submit(len, settings).result()
    assert "On a worker" in caught.value.__notes__[0]
    with pytest.raises(TypeError):  # as when a worker cannot even open the envelope
        dask.client.submit(pickle.load, sealed(len, settings), pure=False).result()
    assert "Compute Failed" in eventually(lambda: "TypeError" in (log := dask.log.read_text()) and log)
    assert "hunter2" not in dask.log.read_text()


def test_a_forecast_does_not_wait_for_a_busy_cluster(dask):
    with closing(Cluster(Settings(dask_address=dask.address))) as cluster:
        assert not cluster.troubles()
        patient, hasty = ClusterPool(cluster, patience=180), ClusterPool(cluster, patience=0.1)
        busy, released = (Event(client=dask.client) for _ in range(2))
        try:
            assert patient.submit(os.getpid).result() == dask.processes[1].pid
            fire_and_forget(dask.client.submit(lambda: (busy.set(), released.wait())))
            assert busy.wait(180)
            assert hasty.submit(os.getpid).result() != dask.processes[1].pid
        finally:
            released.set()
            patient.abandon()
            hasty.abandon()


def test_a_worker_with_another_sitecast_gets_no_task(dask, tmp_path):
    other = shutil.copytree(Path(app.__file__).parent, tmp_path / "app")
    (other / "novelty.py").write_text("ANSWER = 42\n")
    dask.add_workers(PYTHONPATH=str(tmp_path))
    settings = Settings(dask_address=dask.address)
    with open_executor(settings) as executor:
        assert {each.result() for each in [executor.submit(os.getpid) for _ in range(20)]} == {dask.processes[1].pid}
    dask.processes[1].kill()
    eventually(lambda: len(dask.client.nthreads()) == 1)
    with (
        pytest.raises(ClusterUnavailable, match=r"no fit worker.*Its sitecast is build \w+, not"),
        open_executor(settings),
    ):
        pass


@on_sqlite
def test_a_server_issues_without_its_cluster_says_so_and_goes_back_to_it(service, tmp_path):
    dask = Dask(tmp_path)

    def is_missed():
        return "cluster_unavailable" in {each["code"] for each in client.get("/status").json()["findings"]}

    def issue_a_burst(name):
        before = len(rows_of(service, "forecasts"))
        load(service, *(history(run(temperature=10), site=replace(SITE, id=f"{name}-{n}")) for n in range(10)))
        eventually(lambda: len(rows_of(service, "forecasts")) == before + 10)

    with serving(replaying(service, dask_address=dask.address)) as client:
        try:
            eventually(is_missed)
            dask.start()
            dask.add_workers()
            eventually(lambda: not is_missed())
            issue_a_burst("there")
            assert not spawned_by(client.process)
        finally:
            dask.kill()
        issue_a_burst("here")
        assert spawned_by(client.process)
        eventually(is_missed)
    assert not [row.error for row in rows_of(service, "jobs") if row.error]
