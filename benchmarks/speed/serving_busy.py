"""How long reads take while their server has other work, beside how long they take when it has none."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import httpx

from app.service.context import Service, open_service
from app.store import sites, status
from app.weather.times import DAY
from benchmarks.speed.figures import Figure
from benchmarks.speed.fleet import NOW, Fleet
from benchmarks.speed.load import Load
from tests.support.processes import eventually

_SECONDS = 10


def figures(server: httpx.Client, fleet: Fleet) -> Iterator[Figure]:
    reads = Load(server, [f"/forecast/{each}" for each in fleet.site_ids])
    reads.run(2)
    idle = reads.run(_SECONDS).p99_ms
    with open_service(fleet.settings) as store:
        p99, count = _beside_plots(reads, fleet)
        yield Figure(f"p99 of reads beside slow routes ({count} done)", p99, "idle", idle, "ms")
        p99, count = _while_issuing(reads, fleet, store)
        yield Figure(f"p99 of reads while every site issues ({count} done)", p99, "idle", idle, "ms")
        p99, count = _while_retraining(reads, fleet)
        yield Figure(f"p99 of reads while every site retrains ({count} done)", p99, "idle", idle, "ms", at_most=3)


def _beside_plots(reads: Load, fleet: Fleet) -> tuple[float, int]:
    site_id, count = fleet.site_ids[0], 0
    paths = [f"/explain/{site_id}/summary?format=svg", f"/verification/{site_id}", "/fleet", "/metrics"]
    reads.server.get(paths[0]).raise_for_status()
    with ThreadPoolExecutor(1) as beside:
        reading = beside.submit(reads.run, _SECONDS)
        while not reading.done():
            reads.server.get(paths[count % len(paths)]).raise_for_status()
            count += 1
    return reading.result().p99_ms, count


def _while_issuing(reads: Load, fleet: Fleet, store: Service) -> tuple[float, int]:
    def all_due_at(moment: int) -> None:
        with store.database.writing() as connection:
            for site_id in fleet.site_ids:
                sites.issue_at(connection, site_id, moment)

    def issued() -> int:
        with store.database.reading() as connection:
            return sum(each.issued_at > NOW for each in sites.everyone(connection).values())

    def is_idle() -> bool:
        with store.database.reading() as connection:
            return not status.queue(connection)

    all_due_at(NOW)
    p99, count = _meanwhile(reads, issued)
    all_due_at(NOW + DAY)
    eventually(is_idle)
    return p99, count


def _while_retraining(reads: Load, fleet: Fleet) -> tuple[float, int]:
    job = reads.server.post("/retrain", json={"sites": fleet.site_ids}).raise_for_status().headers["Location"]
    return _meanwhile(reads, lambda: reads.server.get(job).json()["progress"]["done"])


def _meanwhile(reads: Load, done: Callable[[], int]) -> tuple[float, int]:
    """The p99 once the work is under way, and how many sites it got through in that time."""
    reads.run(1)
    before = eventually(done)
    return reads.run(_SECONDS).p99_ms, done() - before
