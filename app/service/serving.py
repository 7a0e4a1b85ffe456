"""The life of a server process: waiting for the database, catching up, and running the scheduler."""

import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from app.errors import DatabaseUnavailable
from app.service.context import Service, open_service
from app.service.issuing import issue_if_due
from app.service.pool import end_with_parent, use_one_thread
from app.service.scheduler import running_scheduler
from app.service.settings import Settings
from app.store import due
from app.store.database import Database

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 300
_CATCH_UP_SECONDS, _CATCH_UP_SITES = 10, 1000


@contextmanager
def running_service(settings: Settings) -> Iterator[Service]:
    use_one_thread()
    end_with_parent(lambda: os.kill(os.getpid(), signal.SIGTERM))
    wait_for_database(settings)
    with open_service(settings) as service:
        with suppress(DatabaseUnavailable):
            _catch_up(service)
        with running_scheduler(service):
            yield service


def wait_for_database(settings: Settings) -> None:
    """For a server that is down or starting. One that answers with a refusal, as to a wrong password, is no wait."""
    with closing(Database(settings.database_url)) as database:
        if not database.is_down():
            return
        log.warning("The database %s does not answer. Waiting for it, up to %d s.", database.name, _PATIENCE_SECONDS)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        # The web server's handler only sets a flag, which nobody reads until the start is over. Nothing is held yet.
        handler = signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            while database.is_down() and time.monotonic() < deadline:
                time.sleep(0.5)
        finally:
            signal.signal(signal.SIGTERM, handler)


def _catch_up(service: Service) -> None:
    """Issue before the first request. A fleet too large to finish in time is left to the workers."""
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    with service.database.reading() as connection:
        site_ids = due.longest_due(connection, "issue", service.clock.now(), _CATCH_UP_SITES)
    for site_id in site_ids:
        if time.monotonic() > deadline:
            return
        try:
            issue_if_due(service, site_id)
        except DatabaseUnavailable:
            raise
        except Exception:
            log.exception("Issuing for site %r failed", site_id)
