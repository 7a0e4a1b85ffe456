"""The life of a server process: waiting for the database, catching up, and running the scheduler."""

import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.errors import DatabaseUnavailable
from app.service.aside import setting_aside
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.service.pool import end_with_parent, use_one_thread
from app.service.scheduler import running_scheduler
from app.service.settings import Settings
from app.service.waiting import open_patiently
from app.store import due

log = logging.getLogger(__name__)
_CATCH_UP_SECONDS, _CATCH_UP_SITES = 10, 1000
_TURN_SECONDS = 0.0002
_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # at Python's 700, listing a large fleet spends a third of its time collecting


@contextmanager
def running_service(settings: Settings) -> Iterator[Service]:
    use_one_thread()
    end_with_parent(lambda: os.kill(os.getpid(), signal.SIGTERM))
    with open_patiently(settings) as service:
        with suppress(DatabaseUnavailable):
            _catch_up(service)
        _avoid_pauses()
        with running_scheduler(service), setting_aside():
            yield service


def _avoid_pauses() -> None:
    """Whatever holds the interpreter holds up every read."""
    # A full collection would go through all that the libraries have loaded, which takes a tenth of a second.
    gc.collect()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The event loop lets go of the interpreter at each request, and would wait 5 ms to get it back from a slow route.
    sys.setswitchinterval(_TURN_SECONDS)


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
