"""Rows posted to a real server: the feeds' usual bodies, and the largest that are taken."""

import itertools
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import httpx
import orjson

from app.api.bodies import MOST_ROWS_BYTES
from app.ingest.batch import Batch
from app.ingest.sites import SiteFields
from app.service import importing
from app.service.context import open_service
from app.service.settings import Settings
from app.weather.times import HOUR, iso
from benchmarks.speed.figures import Figure, environment, side_by_side
from tests.support.processes import serving

_START = (int(time.time()) // HOUR - 100) * HOUR  # news, with room for every round's hour
_SITES = [f"site-{number:04}" for number in range(1000)]
_PLACE = {"latitude": 45, "longitude": 5, "timezone": "UTC"}
_Rows = Iterable[dict[str, object]]


def figures(databases: Mapping[str, Callable[[], str]]) -> list[Figure]:
    usual = [figure for name, new_database in databases.items() for figure in _usual(name, new_database())]
    return [*usual, *(_largest(databases["SQLite"](), sites) for sites in (_SITES, _SITES[:5]))]


@contextmanager
def _server(database_url: str, site_ids: list[str]) -> Iterator[httpx.Client]:
    with open_service(Settings(database_url=database_url)) as service:
        importing.store(service, Batch({each: SiteFields(**_PLACE).as_site(each) for each in site_ids}))
    with (
        tempfile.TemporaryDirectory() as models,
        serving(environment(database_url=database_url, models_store=models, log_level="error")) as server,
    ):
        yield server


def _post(server: httpx.Client, path: str, body: bytes) -> None:
    server.post(path, content=body, headers={"Content-Type": "application/json"}, timeout=300).raise_for_status()


def _observed(site_ids: list[str], hour: float) -> _Rows:
    weather = {"valid_time": iso(round(_START + hour * HOUR)), "dew_point": 9.5, "wind_speed": int(hour) % 90 / 10}
    return ({"site": site_id, "temperature": int(hour + n) % 300 / 10, **weather} for n, site_id in enumerate(site_ids))


def _run(site_ids: list[str], hour: int) -> _Rows:
    run = {"source": "model", "init_time": iso(_START + hour * HOUR), "available_time": iso(_START + hour * HOUR)}
    return (run | row for lead in range(48) for row in _observed(site_ids, hour + lead))


def _usual(database: str, url: str) -> list[Figure]:
    """Each body has new rows. The baseline is a change to a site, which is the least that a request can write."""
    hours, names, found = itertools.count(), itertools.count(), []
    with _server(url, _SITES) as server:

        def rename() -> None:
            server.put(f"/sites/{_SITES[0]}", json=_PLACE | {"name": str(next(names))}).raise_for_status()

        for work, path, rows, site_ids, rounds in (
            ("one site's hour", "/observations", _observed, _SITES[:1], 25),
            ("one site's run of 48 hours", "/nwp", _run, _SITES[:1], 25),
            ("the hour of 1,000 sites", "/observations", _observed, _SITES, 5),
            ("a run for 1,000 sites", "/nwp", _run, _SITES, 3),
        ):
            bodies = [orjson.dumps(list(rows(site_ids, next(hours)))) for _ in range(rounds)]
            ours, least = side_by_side(lambda: _post(server, path, bodies.pop(0)), rename, rounds=rounds)  # noqa: B023
            found.append(Figure(f"POST of {work}, {database}", 1000 * ours, "PUT of a site", 1000 * least, "ms"))
    return found


def _largest(url: str, site_ids: list[str]) -> Figure:
    rows = itertools.chain.from_iterable(_observed(site_ids, -step / 6) for step in itertools.count())  # 10 minutes
    body = bytearray(b"[")
    while len(body) < MOST_ROWS_BYTES - 1000:
        body += orjson.dumps(next(rows)) + b","
    with _server(url, site_ids) as server:
        for _ in range(2):  # the second time, each row is compared with the one that is stored
            _post(server, "/observations", bytes(body[:-1] + b"]"))
        (peak,) = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())
    work = f"Peak memory of a server, after {len(body) / 2**20:.0f} MiB of JSON for {len(site_ids):,} sites, sent twice"
    return Figure(work, int(peak) * 1024 / 1e6, "the limit", 500, "MB", at_most=1)
