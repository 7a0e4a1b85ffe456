"""How good the forecasts that were really issued have been."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time

from app.learn.outlook import LOOKBACK
from app.learn.quality.shifts import as_delivered
from app.present.units import Units
from app.service import zone_evidence
from app.service.context import Progress, Service, unobserved
from app.service.methods import require_variables
from app.service.observations import require_few_site_days
from app.service.spans import span
from app.store import inputs, issued_series, sites, zones
from app.store.sites import SiteState
from app.verify.evidence import Evidence, SiteEvidence
from app.verify.verifier import USUAL_CUTOFF, Verification, Verifier
from app.weather.times import iso
from app.weather.variables import describe

USUAL_SPAN_DAYS = 30
SERVED = "sitecast"  # whichever methods were in service


@dataclass(frozen=True)
class Verified:
    start: str
    end: str
    cutoff: str
    variables: dict[str, Verification]  # those with a forecast that has been observed


def verify(
    service: Service,
    site_ids: Sequence[str] = (),
    *,
    variables: Sequence[str] = (),
    start: int | None = None,
    end: int | None = None,
    cutoff: time = USUAL_CUTOFF,
    units: Units = "metric",
    progress: Progress = unobserved,
) -> Verified:
    """The forecasts issued from `start` to `end`, by default at every site and no zone."""
    now = service.clock.now()
    start, end = span(start, end, now, USUAL_SPAN_DAYS)
    require_variables(variables)
    with service.database.reading() as connection:
        states = [sites.get(connection, each) for each in dict.fromkeys(site_ids)]
        states = states or list(sites.everyone(connection).values())

    verifier = Verifier([SERVED], cutoff, until=end, units=units)
    for done, state in enumerate(states, start=1):
        evidence = _evidence(service, state, start, end, now)
        for name in dict.fromkeys(variables or evidence.variables):
            variable = describe(name)
            # The air's temperature caps a dew point's range.
            beside = ["temperature" + variable.level] if variable.kind == "dew_point" else []
            with service.database.reading() as connection:
                predictions = issued_series.between(connection, state.site.id, name, beside, start, end)
            if predictions:
                verifier.add(evidence, name, {SERVED: predictions})
        progress("Verifying", done, len(states))
    return Verified(iso(start), iso(end), f"{cutoff:%H:%M}", verifier.results())


def _evidence(service: Service, state: SiteState, start: int, end: int, now: int) -> Evidence:
    if state.is_zone:
        with service.database.reading() as connection:
            zone = zones.get(connection, state.site.id)
        require_few_site_days(zone.between(start, end), start, end)
        return zone_evidence.of_zone(service, zone, start, end, now)
    with service.database.reading() as connection:
        history = inputs.load(connection, state.site, since=start - LOOKBACK, known_at=now, revision=state.revision)
    return SiteEvidence(as_delivered(history), now)
