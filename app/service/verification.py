"""How good the forecasts that were really issued have been."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time

from app.learn.outlook import LOOKBACK
from app.learn.quality.shifts import as_delivered
from app.service.context import Progress, Service, unobserved
from app.service.methods import require_variables
from app.service.spans import span
from app.store import inputs, issued_series, sites
from app.verify.verifier import USUAL_CUTOFF, Evidence, Verification, Verifier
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
    progress: Progress = unobserved,
) -> Verified:
    """The forecasts issued from `start` to `end`, by default at every site."""
    now = service.clock.now()
    start, end = span(start, end, now, USUAL_SPAN_DAYS)
    require_variables(variables)
    with service.database.reading() as connection:
        states = [sites.get_site(connection, each) for each in dict.fromkeys(site_ids)]
        states = states or list(sites.everyone(connection).values())

    verifier = Verifier([SERVED], cutoff, until=end)
    for done, state in enumerate(states, start=1):
        with service.database.reading() as connection:
            history = inputs.load(connection, state.site, since=start - LOOKBACK, known_at=now, revision=state.revision)
        evidence = Evidence(as_delivered(history), now)
        for name in dict.fromkeys(variables or evidence.view.variables):
            variable = describe(name)
            # The air's temperature caps a dew point's range.
            beside = ["temperature" + variable.level] if variable.kind == "dew_point" else []
            with service.database.reading() as connection:
                predictions = issued_series.between(connection, state.site.id, name, beside, start, end)
            if predictions:
                verifier.add(evidence, name, {SERVED: predictions})
        progress("Verifying", done, len(states))
    return Verified(iso(start), iso(end), f"{cutoff:%H:%M}", verifier.results())
