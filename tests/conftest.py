import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from app.service.pool import open_pool, use_one_thread
from app.service.settings import Settings
from tests.support.databases import both_unless_marked
from tests.support.http import client_of
from tests.support.postgres import running_cluster
from tests.support.stores import service_with_set_clock

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis_settings.load_profile("seeded")
# It would also draw on the constants of whichever modules are loaded, and so on which tests ran before.
pytest.MonkeyPatch().setattr(providers, "is_local_module_file", lambda _: False)
use_one_thread()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"It must run here. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("SITECAST_") and name != "SITECAST_TEST_DATA":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared():
    """The folder of real archives and samples."""
    folder = os.environ.get("SITECAST_TEST_DATA")
    if not folder:
        pytest.skip("SITECAST_TEST_DATA is not set, so there are no real archives to test on")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cluster():
    with running_cluster() as running:
        yield running


database_url = both_unless_marked


@pytest.fixture
def settings(database_url, tmp_path):
    return Settings(database_url=database_url, models_store=tmp_path / "models")


@pytest.fixture
def service(settings):
    """A migrated, empty store, with a clock that stands still until the test sets it."""
    with service_with_set_clock(settings) as opened:
        yield opened


@pytest.fixture
def client(service):
    with client_of(service) as opened:
        yield opened


@pytest.fixture(scope="session")
def pool():
    """Training processes, shared because each takes seconds to start."""
    with open_pool() as opened:
        yield opened
