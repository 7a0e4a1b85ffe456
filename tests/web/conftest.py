"""A real server on a small demo, and a page that fails its test by any error or any request to another origin."""

import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from app.ingest.simulated import SITES
from app.service import demo
from app.service.context import open_service, unobserved
from app.service.settings import Settings
from tests.support.browser import CHROMIUM, DESKTOP, PATIENCE_MS, chromium, settled
from tests.support.databases import sqlite_unless_marked
from tests.support.histories import NOW, batch_of, simulated
from tests.support.http import client_of
from tests.support.stores import service_with_set_clock

database_url = sqlite_unless_marked  # a page cannot tell one database from another


@pytest.fixture(scope="session")
def demo_store(tmp_path_factory, pool):
    folder = tmp_path_factory.mktemp("demo")
    settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=folder / "models")
    batch = batch_of(*simulated(56, places=SITES[:2], days_ahead=1, only=["temperature"]))
    with service_with_set_clock(settings) as service:
        demo.prepare(service, pool, batch, unobserved)
    return settings


@pytest.fixture(scope="module")
def served(demo_store):
    """A client of the demo, which no test may change."""
    with service_with_set_clock(demo_store) as service, client_of(service) as opened:
        yield opened


@pytest.fixture
def working(demo_store, tmp_path):
    """A copy of the demo with a running clock, and its client."""
    with closing(sqlite3.connect(demo_store.database_url.removeprefix("sqlite:///"))) as original:
        original.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
    now = datetime.fromtimestamp(NOW + 1, UTC)
    settings = Settings(database_url=f"sqlite:///{tmp_path}/copy.db", models_store=demo_store.models_store, now=now)
    with open_service(settings) as service, client_of(service) as opened:
        yield service, opened


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH, so the dashboard cannot be driven")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """`visit(client, link)` opens a page. `refusals` are the statuses that the test expects the API to answer."""
    faults = []

    def opened(client, link="", *, refusals=(), device=DESKTOP, before=None, **options):
        origin = str(client.base_url).rstrip("/")
        page = contexts.enter_context(browser.new_context(**device, **options)).new_page()
        page.set_default_timeout(PATIENCE_MS)

        def logged(message):
            expected = message.text.startswith("Failed to load") and any(str(each) in message.text for each in refusals)
            if message.type in ("error", "warning") and not expected:
                faults.append(f"{message.text} {message.location['url']}")

        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda it: it.url.removeprefix("blob:").startswith(f"{origin}/") or faults.append(it.url))
        if before:
            before(page)
        page.goto(f"{origin}/{link}")
        return page if link == "docs" else settled(page)

    with ExitStack() as contexts:
        yield opened
    assert faults == []
