"""Every other GET route of a real server, on a usual store and on one of ten times the sites and the years.

None of these replies is cached. Each time is the least of two calls, since the first may import a library.
"""

from collections.abc import Iterator
from time import perf_counter

import httpx

from app.weather.times import DAY, HOUR, iso
from benchmarks.speed.figures import Bench, Figure
from benchmarks.speed.fleet import NOW, Fleet
from benchmarks.speed.routes_store import fleet_with_a_past
from benchmarks.speed.servers import in_postgresql, served
from tests.support.processes import eventually

_USUAL_DAYS, _TIMES = 183, 10
_GROWTH = 1.2 * _TIMES
_ROUTES = (
    "/forecast?sites={tenth}",
    "/forecast/{site}/history",
    "/forecast/{site}/history?format=csv",
    "/forecast/{site}/vintages?valid_time={hour}",
    "/forecast/{site}/issues",
    "/observations/{site}",
    "/observations/{site}?start={first}",
    "/verification/{site}",
    "/verification/{site}?start={a_third}",
    "/explain/{site}?by=feature&as_of={now}",
    *(f"/explain/{{site}}/{view}" for view in ("importance", "summary", "dependence", "interactions", "cohorts")),
    "/explain/{site}/summary?format=svg",
    "/heat/{site}",
    "/fleet",
    "/status",
    "/metrics",
    "/models",
    "/models/{id}",
    "/sites",
    "/sites/{site}",
    "/sites/{site}/methods",
    "/sites/{site}/declarations",
    "/zones",
    "/zones/{zone}",
    "/audit",
)


def figures(bench: Bench) -> list[Figure]:
    usual, large = (_by_database(bench, bench.sites * times, _USUAL_DAYS * times) for times in (1, _TIMES))
    return [
        Figure(f"{route} on {database}", large[database][route], "at a tenth of the size", ms, "ms", at_most=_GROWTH)
        for database, routes in usual.items()
        for route, ms in routes.items()
    ]


def _by_database(bench: Bench, size: int, days: int) -> dict[str, dict[str, float]]:
    fleet = fleet_with_a_past(bench, size, days).copied_to(bench.folder / "routes")
    with in_postgresql(fleet) as settings, served(fleet, settings) as server:
        on_postgresql = dict(_timed(server, fleet, days))
    with served(fleet) as server:
        return {"SQLite": dict(_timed(server, fleet, days)), "PostgreSQL": on_postgresql}


def _timed(server: httpx.Client, fleet: Fleet, days: int) -> Iterator[tuple[str, float]]:
    tenth = fleet.site_ids[: min(fleet.size // 10, 1000)]
    weights = [{"sites": dict.fromkeys(tenth, 1)}]
    yield "PUT /zones/{zone}, a tenth of the sites", _milliseconds(server, "PUT", "/zones/z", {"weights": weights})
    eventually(lambda: server.get("/forecast/z/issues").json()["issue_time"])
    values = {
        "site": fleet.site_ids[0],
        "zone": "z",
        "tenth": ",".join(tenth),
        "first": iso(NOW - days * DAY),
        "a_third": iso(NOW - days * DAY // 3),  # the longest span is 800 days
        "now": iso(NOW + 1),
        "hour": iso(NOW // HOUR * HOUR),
        "id": server.get("/models", params={"limit": 1}).json()[0]["id"],
    }
    for route in _ROUTES:
        yield route, min(_milliseconds(server, "GET", route.format_map(values)) for _ in range(2))


def _milliseconds(server: httpx.Client, method: str, path: str, body: object = None) -> float:
    start = perf_counter()
    reply = server.request(method, path, json=body)
    assert reply.is_success, f"{method} {path[:200]}: {reply.text}"
    return 1000 * (perf_counter() - start)
