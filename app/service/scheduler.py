"""The scheduler of a server process. It only turns what is due into job rows; workers in any process do the work."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from app.errors import StoreUnavailable
from app.service import retention
from app.service.context import Service
from app.service.feeds.schedule import queue_rounds
from app.service.schedule import next_retrain
from app.service.worker import Worker
from app.store import due, jobs, rounds
from app.store.jobs import Kind
from app.weather.times import DAY, MINUTE

log = logging.getLogger(__name__)
_QUEUED_AT_ONCE = 200  # sites, so that a tick stays short however long the backlog


@contextmanager
def running_scheduler(service: Service) -> Iterator[None]:
    latest = due.LatestIssues()

    def latest_issues() -> dict[str, int | None]:
        with service.database.reading() as connection:
            return latest.read(connection)

    ticks: list[tuple[Callable[[], None], float]] = [
        (lambda: service.replies.refresh(latest_issues), 0.5),
        (lambda: _queue_sites(service, "issue"), 0.5),
        (lambda: _queue_sites(service, "retrain"), 2),
        (lambda: queue_rounds(service), 2),
        (lambda: _queue_upkeep(service), 5),
    ]
    # A tick that is skipped because the last is still running is no news.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
    for tick, seconds in ticks:
        scheduler.add_job(_unless_store_is_down, "interval", [tick], seconds=seconds, next_run_time=datetime.now(UTC))
    worker = Worker(service)
    scheduler.start()
    worker.start()
    try:
        yield
    finally:
        worker.stop()
        scheduler.shutdown()


def _unless_store_is_down(tick: Callable[[], None]) -> None:
    try:
        tick()
    except StoreUnavailable as error:
        log.debug("%s", error)  # the worker reports it, and less often


def _queue_sites(service: Service, work: due.Work) -> None:
    """A site has one slot for each kind of work, so its triggers coalesce."""
    now = service.clock.now()
    with service.database.reading() as connection:
        site_ids = due.longest_due(connection, work, now, _QUEUED_AT_ONCE)
        fleet = due.count_sites(connection) if site_ids and work == "retrain" else 0
    if fleet > 1:
        # Once a week, ahead of the first site that is due, and again whenever the fleet has doubled.
        slot = f"{next_retrain(None, now)}:{fleet.bit_length()}"
        jobs.add_scheduled(service.database, "share", {slot: {}}, now)
    jobs.add_scheduled(service.database, work, {site_id: {"sites": [site_id]} for site_id in site_ids}, now)


def _queue_upkeep(service: Service) -> None:
    now = service.clock.now()
    every: dict[Kind, int] = {"score": 10 * MINUTE, "sweep": DAY}
    if retention.is_set(service.settings):
        every["tidy"] = DAY
    for kind, seconds in every.items():
        rounds.queue(service.database, kind, now // seconds, now)
