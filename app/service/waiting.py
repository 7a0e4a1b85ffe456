"""A server that starts before its database waits for it."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from app.errors import DatabaseUnavailable
from app.service.context import Service, open_service
from app.service.settings import Settings
from app.store.database import Database

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 300


@contextmanager
def open_patiently(settings: Settings) -> Iterator[Service]:
    with ExitStack() as opened:
        while True:
            try:
                service = opened.enter_context(open_service(settings))
                break
            except DatabaseUnavailable:
                if not wait_for_database(settings):
                    raise
        yield service


def wait_for_database(settings: Settings) -> bool:
    """Whether it was down and has come up. One that answers with a refusal, as to a wrong password, is not down."""
    with closing(Database(settings.database_url)) as database:
        if not database.is_down():
            return False
        log.warning("The database %s does not answer. Waiting for it, up to %d s.", database.name, _PATIENCE_SECONDS)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        # The web server's handler only sets a flag, which nobody reads until the start is over. Nothing is held yet.
        handler = signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            while time.monotonic() < deadline:
                time.sleep(0.5)
                if not database.is_down():
                    return True
            return False
        finally:
            signal.signal(signal.SIGTERM, handler)
