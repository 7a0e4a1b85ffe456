"""Reads over the whole fleet from a real server, beside the fastest reply that FastAPI can give, and beside MLServer.

A read of the present is served from its finished bytes once it has been made. A read with `as_of` never is: each one
queries the database, unpacks the forecast and renders it. So every uncached kind here has an `as_of`, and the sites and
times come round too seldom for the small caches of parsed queries and unpacked forecasts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import httpx
import psutil

from app.learn.zones import ALWAYS, Weights
from app.service import zones
from app.service.context import open_service
from app.service.reading import MOST_MEBIBYTES, MOST_SITES
from app.weather.times import iso
from benchmarks.speed import rivals, serving_busy
from benchmarks.speed.figures import Bench, Figure
from benchmarks.speed.fleet import NOW, Fleet, Stopped, issued_fleet
from benchmarks.speed.load import Load, rates
from benchmarks.speed.servers import in_postgresql, mark_as_scored, served

_RATE = "requests/s"
_SITES_IN_A_ZONE = 5
_MOMENTS = [iso(NOW + 1 + second) for second in range(1499)]  # before the next hour, so that no reply is shorter
_UNCACHED = {
    "as_of": "",
    "imperial": "&units=imperial",
    "daily": "&resolution=1d",
    "CSV": "&format=csv",
    "a zone": "",
    "one variable": "&variables=temperature",  # which is what MLServer answers with
}


def figures(bench: Bench) -> list[Figure]:
    fleet = issued_fleet(bench, bench.sites).copied_to(bench.folder / "serving")
    zone_ids = _add_zones(fleet)
    mark_as_scored(fleet)
    with rivals.mlserver(bench.folder / "mlserver") as mlserver:
        with in_postgresql(fleet, without=("runs", "observations")) as settings, served(fleet, settings) as server:
            on_postgresql = list(_uncached(server, "PostgreSQL", fleet.site_ids, zone_ids, mlserver))
        with served(fleet) as server:
            return [
                *_cached(server, fleet.site_ids, mlserver),
                *_uncached(server, "SQLite", fleet.site_ids, zone_ids, mlserver),
                *on_postgresql,
                *serving_busy.figures(server, fleet),
                _memory(server, fleet),
            ]


def _add_zones(fleet: Fleet) -> list[str]:
    groups = {f"zone-{at}": fleet.site_ids[at : at + _SITES_IN_A_ZONE] for at in range(0, fleet.size, _SITES_IN_A_ZONE)}
    with open_service(fleet.settings) as opened:
        service = replace(opened, clock=Stopped(NOW + 1))
        for zone_id, members in groups.items():
            zones.put_zone(service, zone_id, [Weights(ALWAYS, dict.fromkeys(members, 1.0))])
    return list(groups)


def _cached(server: httpx.Client, site_ids: Sequence[str], mlserver: Load) -> Iterator[Figure]:
    ours = {route: Load(server, [f"/{route}/{each}" for each in site_ids]) for route in ("forecast", "explain")}
    sizes = {name: [len(server.get(path).content) for path in load.paths] for name, load in ours.items()}
    size, work = sum(sizes["forecast"]) // len(site_ids), f"GET /forecast over {len(site_ids):,} sites"
    with rivals.plain_fastapi(size) as (fixed, shap):
        rate = rates(ours | {"fixed": fixed, "mlserver": mlserver, "shap": shap})
    yield Figure(work, rate["forecast"], f"{size:,} fixed bytes", rate["fixed"], _RATE, at_least=0.7)
    yield Figure(work, rate["forecast"], "MLServer", rate["mlserver"], _RATE, at_least=6)
    yield Figure("GET /explain", rate["explain"], "FastAPI with SHAP", rate["shap"], _RATE, at_least=100)


def _uncached(
    server: httpx.Client, database: str, site_ids: Sequence[str], zone_ids: Sequence[str], mlserver: Load
) -> Iterator[Figure]:
    loads = {
        name: Load(server, uncached_paths(zone_ids if name == "a zone" else site_ids, query))
        for name, query in _UNCACHED.items()
    }
    rate = rates(loads | {"mlserver": mlserver})
    for name in loads:
        work, goal = f"Uncached on {database}: {name}", 1 if name == "CSV" else 1.5
        yield Figure(work, rate[name], "MLServer", rate["mlserver"], _RATE, at_least=goal)


def uncached_paths(ids: Sequence[str], query: str) -> list[str]:
    pairs = islice(zip(cycle(ids), cycle(_MOMENTS)), 10_000)
    return [f"/forecast/{each}?as_of={moment}{query}" for each, moment in pairs]


def _memory(server: httpx.Client, fleet: Fleet) -> Figure:
    """After every other load, and nearly the largest reply that there can be."""
    size = len(server.get(f"/forecast/{fleet.site_ids[0]}?format=csv").content)
    fitting = fleet.site_ids[: min(int(0.9 * MOST_MEBIBYTES * 2**20 / size), MOST_SITES)]
    reply = server.get("/forecast", params={"sites": ",".join(fitting), "format": "csv"})
    assert reply.is_success, reply.text
    parent = psutil.Process(server.process.pid)
    peak = max(_peak_megabytes(each.pid) for each in [parent, *parent.children(recursive=True)])
    return Figure("Peak memory of the server's largest process", peak, "limit", 500, "MB", at_most=1)


def _peak_megabytes(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6
