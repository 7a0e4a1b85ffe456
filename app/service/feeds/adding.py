"""Adding sites with feeds, and taking each to a trained forecast."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from app.ingest.batch import Batch
from app.ingest.feeds.limits import BACKFILL_SHARE
from app.service import importing
from app.service.context import Progress, Service, unobserved
from app.service.feeds.client import open_client
from app.service.feeds.fetching import Outcome, fetch
from app.service.feeds.pieces import missing_history
from app.service.feeds.rounds import poll_reports, poll_runs
from app.service.retraining import Result, retrain
from app.store import feeds
from app.store.feeds import Subscription
from app.weather.times import MINUTE

_ATTENDED_SECONDS = 15 * MINUTE  # long enough to train a site; a server takes over that long after a crash


@dataclass(frozen=True)
class Added:
    site: str
    history: Outcome
    errors: list[str]
    verdicts: list[Result]


def subscribe(service: Service, subscriptions: Sequence[Subscription], *, attended: bool) -> None:
    """From here on a server keeps the sites up to date. Unless they are `attended`, it also fetches their history."""
    importing.store(service, Batch(sites={each.site.id: each.site for each in subscriptions}))
    until = time.time() + _ATTENDED_SECONDS if attended else 0
    with service.database.writing() as connection:
        for each in subscriptions:
            feeds.put(connection, replace(each, attended_until=until))


def bring_up(
    service: Service,
    executor: Executor,
    site_ids: Sequence[str],
    progress: Progress = unobserved,
    waiting: Callable[[float], None] = lambda _: None,
) -> Iterator[Added]:
    """Fetch, train and issue, site by site. `waiting` is told of each wait for a rate limit, in seconds."""
    renewed_at = 0.0

    def attend(until: float) -> None:
        with service.database.writing() as connection:
            feeds.attend(connection, site_ids, until)

    def pause(seconds: float) -> None:
        nonlocal renewed_at
        waiting(seconds)
        end = time.time() + seconds
        while True:
            if time.time() - renewed_at > MINUTE:
                renewed_at = time.time()
                attend(renewed_at + _ATTENDED_SECONDS)
            if (left := end - time.time()) <= 0:
                return
            time.sleep(min(left, MINUTE))

    site_ids = list(site_ids)
    try:
        for site_id in list(site_ids):
            errors = [poll_runs(service, pause, site_id), poll_reports(service, pause, site_id)]
            with service.database.reading() as connection:
                subscription = feeds.subscriptions(connection, site_id).get(site_id)
            if not subscription:
                continue  # it has been deleted meanwhile
            with open_client(service, pause, BACKFILL_SHARE) as client:
                pieces = missing_history(subscription, service.clock.now())
                history = fetch(service, client, pieces, progress, f"Fetching {site_id}")
            verdicts = list(retrain(service, executor, [site_id], progress=progress))
            site_ids.remove(site_id)
            with service.database.writing() as connection:
                feeds.attend(connection, [site_id], 0)
            faults = dict.fromkeys(filter(None, [*errors, *history.faults.values()]))
            yield Added(site_id, history, list(faults), verdicts)
    finally:
        attend(0)
