"""A server that starts before its database waits for it."""

import logging
import signal
import time
from contextlib import closing

from app.service.settings import Settings
from app.store.database import Database

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 300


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
