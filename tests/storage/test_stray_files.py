"""Model files that no version cites."""

import os
import time

import pytest

from app.errors import Conflict
from app.service import retention
from app.weather.times import DAY
from tests.support.frozen import thawed
from tests.support.stores import keeping, rows_of


def make_old(service):
    for path in service.files.folder.iterdir():
        os.utime(path, (time.time() - 3 * DAY,) * 2)


def test_only_their_own_setting_removes_them_and_never_one_that_is_about_to_be_registered(settings):
    with thawed(settings) as service:
        files, tidy = service.files, keeping(service, keep_stray_files_days=2)
        stray, _ = files.write(b"left by a crash"), files.write(b"left, and then imported again")
        (files.folder / "notes.txt").touch()
        make_old(service)
        for data in (b"left, and then imported again", b"just trained"):
            files.write(data)
        before = set(files.folder.iterdir())
        assert retention.apply(keeping(service, keep_models_days=1)) == {}
        assert retention.apply(tidy, dry_run=True) == {"stray files": 1}
        assert set(files.folder.iterdir()) == before
        assert retention.apply(tidy) == {"stray files": 1}
        assert before - set(files.folder.iterdir()) == {files.folder / stray}
        assert [row.action for row in rows_of(service, "audit")] == ["start_tidying", "finish_tidying"]


def test_a_wrong_database_does_not_empty_the_model_store(service):
    name = service.files.write(b"of another store")
    make_old(service)
    with pytest.raises(Conflict, match="another store"):
        retention.apply(keeping(service, keep_stray_files_days=2))
    assert set(service.files.sizes()) == {name}
