"""What monitoring costs, in CPU time. One simulated site is scored, and its rows are copied to make a fleet.

python -m benchmarks.monitoring
"""

import asyncio
import tempfile
import time
from pathlib import Path

import orjson
from sqlalchemy import select

from app.api.main import create_app
from app.api.observing import Observing
from app.service import skill
from app.service.exposition import read_metrics
from app.service.fleet import read_fleet
from app.service.pool import use_one_thread
from app.service.settings import Settings
from app.service.status import read_status
from app.store.tables import metadata
from app.weather.times import DAY, HOUR
from benchmarks.archives import print_table
from tests.support.histories import NOW, simulated
from tests.support.monitoring import issue_at
from tests.support.stores import load, service_with_set_clock

REQUESTS = 100_000


def milliseconds(work, *arguments) -> float:
    started = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - started)


def copy_site(service, site_id: str, numbers: range) -> None:
    with service.database.writing() as connection:
        for name, key in {"sites": "id", "digests": "site", "scores": "site", "skill": "site"}.items():
            table = metadata.tables[name]
            rows = connection.execute(select(table).where(table.c[key] == site_id)).mappings().all()
            connection.execute(table.insert(), [{**row, key: f"copy-{each}"} for each in numbers for row in rows])


def observing_microseconds(service) -> float:
    app = create_app(service.settings)
    app.state.service = service
    scope = {"type": "http", "method": "GET", "path": "/forecast/x", "app": app, "headers": [(b"accept", b"*/*")] * 4}

    async def answer(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body"})

    async def discard(message):
        pass

    async def ask(answering):
        for _ in range(REQUESTS):
            await answering(scope, None, discard)

    bare, observed = (milliseconds(asyncio.run, ask(each)) for each in (answer, Observing(answer)))
    return 1000 * (observed - bare) / REQUESTS


def measure(service) -> None:
    (history,) = simulated(60)
    site_id = history.site.id
    service.clock.set(NOW - 61 * DAY)
    load(service, history)
    issue_at(service, site_id, range(NOW - 7 * DAY, NOW - DAY, 7 * HOUR))
    skill.refresh(service)
    print(f"Issuing once: {milliseconds(issue_at, service, site_id, [NOW]):.0f} ms")
    print(f"Scoring a site's day: {milliseconds(skill.refresh, service):.0f} ms")
    print(f"Observing a request: {observing_microseconds(service):.1f} microseconds")
    reads = {"/fleet": lambda each: orjson.dumps(read_fleet(each)), "/status": read_status, "/metrics": read_metrics}
    rows = []
    for numbers in (range(1, 1000), range(1000, 10_000)):
        copy_site(service, site_id, numbers)
        times = {name: min(milliseconds(read, service) for _ in range(2)) for name, read in reads.items()}
        rows.append({"Sites": f"{numbers.stop:,}"} | {name: f"{each:.0f}" for name, each in times.items()})
    print_table("Milliseconds a call", rows)


if __name__ == "__main__":
    use_one_thread()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=str(Path(folder, "models")))
        with service_with_set_clock(settings) as opened:
            measure(opened)
