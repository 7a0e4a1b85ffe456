"""The life of a server process: waiting for the database, catching up, and running the scheduler."""

import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.errors import DatabaseUnavailable
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.service.pool import end_with_parent, use_one_thread
from app.service.scheduler import running_scheduler
from app.service.settings import Settings
from app.service.waiting import open_patiently
from app.store import due

log = logging.getLogger(__name__)
_CATCH_UP_SECONDS, _CATCH_UP_SITES = 10, 1000


@contextmanager
def running_service(settings: Settings) -> Iterator[Service]:
    use_one_thread()
    end_with_parent(lambda: os.kill(os.getpid(), signal.SIGTERM))
    with open_patiently(settings) as service:
        with suppress(DatabaseUnavailable):
            _catch_up(service)
        with running_scheduler(service):
            yield service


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
