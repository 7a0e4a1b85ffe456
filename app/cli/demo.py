"""The demo: a scratch store that is loaded, trained and served."""

import signal
import socket
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import uvicorn

from app.api.main import create_app
from app.cli.output import console, progress_bars
from app.errors import InvalidInput
from app.service import demo, managing
from app.service.context import open_service
from app.service.logs import logging_config
from app.service.pool import open_pool
from app.service.settings import Settings, read_settings
from app.weather.times import iso

_HOST = "127.0.0.1"


def run_demo(archive: Path | None, port: int | None, usual_port: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the scratch store is removed
    with _bound(port, usual_port) as listener, tempfile.TemporaryDirectory(prefix="sitecast-demo-") as scratch:
        with progress_bars() as progress:
            chosen_now = read_settings().now
            batch, start = demo.data(archive, int(chosen_now.timestamp()) if chosen_now else None, progress)
            settings = Settings(
                database_url=f"sqlite:///{scratch}/sitecast.db",
                models_store=Path(scratch, "models"),
                now=datetime.fromtimestamp(start, UTC) if start else None,
                watch_folder=None,  # the real store's files are no part of the demo
                require_keys=False,
                dask_address=None,
            )
            with open_service(settings) as service, open_pool() as pool:
                site, variable = demo.prepare(service, pool, batch, progress)
                count = len(managing.list_sites(service))
        listener.listen()
        what = (
            f"{count} site{'s' * (count != 1)} of {archive}"
            if archive
            else f"{count} SIMULATED sites (made-up weather)"
        )
        _invite(
            f"http://{_HOST}:{listener.getsockname()[1]}",
            what + (f", as on {iso(start)}" if start else ""),
            site,
            variable,
        )
        config = uvicorn.Config(
            create_app(settings), access_log=False, server_header=False, log_config=logging_config(settings, "WARNING")
        )
        uvicorn.Server(config).run([listener])


def _bound(port: int | None, usual_port: int) -> socket.socket:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
    try:
        listener.bind((_HOST, usual_port if port is None else port))
    except OSError as error:
        if port is not None:
            listener.close()
            raise InvalidInput(f"Port {port} cannot be used ({error.strerror}). Choose another --port.") from error
        listener.bind((_HOST, 0))
    return listener


def _invite(url: str, what: str, site: str, variable: str) -> None:
    site = quote(site)
    console().print(
        f"\nServing {what} at {url}\n\n"
        f"  Open the dashboard: {url}/\n\n"
        f"  curl '{url}/forecast/{site}?variables={variable}&hours=6'\n"
        f"  curl '{url}/explain/{site}?variable={variable}'\n"
        f"  curl '{url}/sites'\n"
        f"  curl '{url}/models?site={site}'\n"
        f"  curl -X POST '{url}/retrain'\n\n"
        f"Every route is described at {url}/docs. Ctrl+C stops the demo and removes its store."
    )
