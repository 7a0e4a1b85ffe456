"""Every test here has a replay server, and every feed's URL points at it, in this process and in those it starts."""

import time

import pytest

from app.service.context import Service
from app.service.feeds import adding, client, folder, rounds
from app.service.settings import Settings
from app.store.database import Database
from app.store.migrating import migrate
from app.store.model_files import ModelFiles
from tests.feeds.replay_server import running
from tests.feeds.steps import NOW
from tests.support.clock import SetClock
from tests.support.databases import sqlite_unless_marked


class HurriedTime:
    """It runs as real time does, but sleeping skips ahead. Limits reset by the clock, so it always starts at NOW."""

    monotonic = staticmethod(time.monotonic)

    def __init__(self):
        self.ahead = NOW - time.time()

    def time(self):
        return time.time() + self.ahead

    def sleep(self, seconds):
        self.ahead += seconds


@pytest.fixture(autouse=True)
def real_time(monkeypatch):
    hurried = HurriedTime()
    for module in (adding, client, folder, rounds):
        monkeypatch.setattr(module, "time", hurried)
    return hurried


@pytest.fixture
def clock():
    return SetClock(NOW)


@pytest.fixture(autouse=True)
def server(_no_settings_from_outside, monkeypatch, clock, real_time):
    with running(clock.now, real_time.time) as replay:
        assert replay.settings().keys() == {name for name in Settings.model_fields if name.endswith("_url")} - {
            "database_url"
        }
        for name, url in replay.settings().items():
            monkeypatch.setenv(f"SITECAST_{name.upper()}", url)
        monkeypatch.setenv("no_proxy", "*")
        yield replay
    assert not replay.violations


database_url = sqlite_unless_marked


@pytest.fixture
def settings(server, database_url, tmp_path):
    return Settings(database_url=database_url, models_store=tmp_path / "models", **server.settings())


@pytest.fixture
def service(settings, clock):
    database = Database(settings.database_url)
    migrate(database)
    yield Service(settings, database, ModelFiles(settings.models_store), clock)
    database.close()
