"""Running the server."""

from contextlib import nullcontext

import uvicorn

from app.api.access_local import is_loopback
from app.api.heads import LimitedHeads
from app.errors import InvalidSetting
from app.service import keys, logs, metrics
from app.service.actors import SCHEDULER, acting_as
from app.service.context import open_service
from app.service.settings import read_settings
from app.service.waiting import wait_for_database

_FINISH_SECONDS = 20  # for requests under way at SIGTERM; Kubernetes kills after 30
_SILENT_WORKER_SECONDS = 20  # until it is replaced; uvicorn waits as long for one that dies just as it is pinged


def run_server(host: str, port: int, workers: int) -> None:
    settings = read_settings()
    wait_for_database(settings)
    # Once here, so that a bad setting gives one clear error and no worker starts.
    with open_service(settings) as service:
        if not is_loopback(host) and not keys.any_in_force(service):
            raise InvalidSetting(
                f"--host {host!r} would listen beyond this machine, and there is no API key in force. "
                f"Make one first with {keys.MAKE_A_KEY}, or leave out --host."
            )
    with metrics.shared_by_workers() if workers > 1 else nullcontext(), acting_as(SCHEDULER):
        uvicorn.run(
            "app.api.main:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            access_log=False,
            log_config=logs.logging_config(settings),
            http=LimitedHeads,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_FINISH_SECONDS,
            timeout_worker_healthcheck=_SILENT_WORKER_SECONDS,
        )
