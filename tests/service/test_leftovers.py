"""What a race, a freeze or a kill could leave behind."""

import os
import time

import pytest

from app.errors import DatabaseUnavailable, NotFound
from app.ingest.simulated import SITES
from app.service import managing
from app.service.retraining import share
from app.store import database, retention
from app.store.database import lock
from app.store.parcels import Parcels
from app.weather.times import DAY
from tests.support.databases import on_postgresql, on_sqlite
from tests.support.faults import VALLEY
from tests.support.histories import simulated
from tests.support.stores import load, statuses, train


def test_a_version_that_retention_removes_meanwhile_is_not_promoted(service, pool, monkeypatch):
    load(service, *simulated(35, only=["temperature"]))
    older, newer = (train(service, pool, VALLEY).model for _ in range(2))

    def removed_while_checked(*_, **__):
        with service.database.writing() as connection:
            retention.remove_versions(connection, [older])

    monkeypatch.setattr(service.files, "check", removed_while_checked)
    with pytest.raises(NotFound, match=older):
        managing.promote(service, older)
    assert statuses(service, VALLEY) == {newer: "active"}


@on_postgresql
def test_a_frozen_writer_loses_its_locks(service, monkeypatch):
    def freeze_until_another_has_the_lock():
        with service.database.writing() as frozen:
            lock(frozen, "prize")
            monkeypatch.undo()
            with service.database.writing() as other:
                other.exec_driver_sql("SET LOCAL lock_timeout = '60s'")
                lock(other, "prize")

    monkeypatch.setattr(database, "_FROZEN_AFTER", "1s")
    with pytest.raises(DatabaseUnavailable, match="idle-in-transaction"):
        freeze_until_another_has_the_lock()


@on_sqlite
def test_the_samples_of_a_shared_model_wait_in_the_model_store_and_are_removed(service, pool):
    load(service, *simulated(35, places=SITES, only=["temperature"]))
    folder, results = service.settings.models_store, share(service, pool, ["temperature"])
    assert next(results).verdict == "promoted"
    assert len(list(folder.glob("*.parcel"))) == len(SITES)
    assert not list(results)
    assert [path.suffix for path in folder.iterdir()] == [".model"]


def test_only_old_parcels_are_swept(tmp_path):
    parcels, model = Parcels(tmp_path), tmp_path / "old.model"
    old, new = parcels.leave(1), parcels.leave(2)
    model.touch()
    for path in (tmp_path / old, model):
        os.utime(path, (time.time() - 2 * DAY,) * 2)
    parcels.remove_abandoned()
    assert {path.name for path in tmp_path.iterdir()} == {new, model.name}
