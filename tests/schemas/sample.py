"""A small simulated store that has been in use for a day, and the reads that show what it holds."""

from dataclasses import replace
from datetime import date

from app.ingest.simulated import SITES
from app.learn.history import Declaration
from app.learn.zones import Weights
from app.service import importing, managing, methods, quality, zones
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcasting import hindcast
from app.service.issuing import issue_if_due
from app.service.retraining import retrain
from app.weather.site import Site
from app.weather.times import DAY, HOUR, iso
from tests.heat.stations import station
from tests.support.histories import MIDNIGHT, batch_of, history, readings, simulated

VALLEY, COAST = (each.site.id for each in SITES[:2])
STATION = Site("sim-station", "=Station (simulated)", 48.0, 0.0, None, "UTC")
ZONE = "sim-zone"
METHODS = ("kalman", "mos", "msb", "ann")


def fill(service, pool):
    """Returns the times at which the valley's forecasts were made, each with another model or other input."""
    moments = []

    def later(seconds):
        moments.append(service.clock.now())
        service.clock.advance(seconds)

    places = simulated(62, places=SITES[:2], days_ahead=2, only=["temperature"])
    importing.store(service, batch_of(*places, replace(station(120), site=STATION)))
    issue_if_due(service, VALLEY)
    for method in METHODS:
        later(HOUR)
        methods.choose_method(service, VALLEY, method, ["temperature"])
        list(retrain(service, pool, [VALLEY], ["temperature"]))
    later(HOUR)
    methods.choose_method(service, VALLEY, "stack", ["temperature"])
    list(retrain(service, pool))
    later(HOUR)
    quality.declare(service, VALLEY, Declaration("exclude", "temperature", MIDNIGHT - DAY, MIDNIGHT), "A wasps' nest")
    later(HOUR)
    revised = history(site=SITES[0].site, temperature=readings([MIDNIGHT + 6 * HOUR], 12.5))
    importing.store(service, batch_of(revised), received_at=service.clock.now())
    issue_if_due(service, VALLEY)
    later(HOUR)
    first = managing.list_models(service, limit=100, offset=0, site=VALLEY, variable="temperature")[-1]
    managing.promote(service, first.id)
    issue_if_due(service, COAST)
    zones.put_zone(service, ZONE, [Weights(0, {VALLEY: 1, COAST: 3})])
    hindcast(service, pool, HindcastPlan((COAST,), ("temperature",), start=date(2025, 7, 10), end=date(2025, 7, 11)))
    later(60)
    return moments


def reads(moments):
    then = [f"as_of={iso(moment)}" for moment in moments]
    return [
        "/sites",
        "/models",
        f"/sites/{VALLEY}/declarations",
        f"/forecast/{COAST}",
        f"/forecast/{COAST}/history?start=2025-07-11&end=2025-07-12&variables=temperature",
        f"/zones/{ZONE}",
        f"/forecast/{ZONE}?hours=30",
        f"/heat/{STATION.id}",
        *(f"/forecast/{VALLEY}?hours=30&{each}" for each in then),
        *(f"/explain/{VALLEY}?{each}" for each in then[-4::3]),
        *(f"/explain/{VALLEY}?by=feature&valid_time={iso(MIDNIGHT + DAY)}&{each}" for each in then),
    ]
