"""Observations read back: as they were reported, with their marks, or on the hours that forecasts are for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from app.errors import InvalidInput
from app.learn.history import History, Readings
from app.learn.hourly_readings import hour_of
from app.learn.outlook import LOOKBACK
from app.learn.quality.observations import Mark
from app.learn.quality.values import is_impossible, is_sentinel
from app.learn.view import AsOfView
from app.learn.zones import Zone
from app.present.observed import Observations, Observed
from app.present.options import Style
from app.service import hourly_observations
from app.service.context import Service
from app.service.hindcast_plan import LONGEST_DAYS
from app.service.quality import require_observed
from app.service.spans import span
from app.store import history, inputs, sites, zones
from app.store.database import Connection
from app.weather.arrays import Floats, Ints
from app.weather.times import DAY, HOUR

Spacing: TypeAlias = Literal["reported", "1h"]
USUAL_SPAN_DAYS = 7
MOST_READINGS = 1_000_000  # of one site
MOST_SITE_DAYS = 40_000  # of a zone: its members times the days
_MARKS = np.array([{each.value: each.name for each in Mark}.get(code) if code else None for code in range(256)], object)


@dataclass(frozen=True, kw_only=True)
class ObservationRequest(Style):
    start: int | None = None  # both ends are included
    end: int | None = None
    variables: Collection[str] = ()
    resolution: Spacing | None = None  # by default as reported, and for a zone by hour
    marked_only: bool = False


def read_observations(service: Service, site_id: str, request: ObservationRequest) -> Observations:
    now = service.clock.now()
    start, end = span(request.start, request.end, now, USUAL_SPAN_DAYS, LONGEST_DAYS)
    hours = np.arange(-(-start // HOUR), min(end, now + HOUR // 2) // HOUR + 1)
    with service.database.reading() as connection:
        state = sites.get(connection, site_id)
        if state.is_zone:
            if request.resolution == "reported":
                raise InvalidInput(
                    f"{site_id!r} is a zone, and reports nothing itself. Ask for resolution 1h, or for a site."
                )
            zone = zones.get(connection, site_id).between(start, end)
            require_few_site_days(zone, start, end)
            members = (_load(connection, each, start, end, now) for each in sites.some(connection, zone.members))
            found = hourly_observations.of_zone(zone, members, hours, now)
        elif request.resolution == "1h":
            found = hourly_observations.of_site(_load(connection, site_id, start, end, now), hours, now)
        else:
            found = _as_reported(_load(connection, site_id, start, end, now), start, end, now)
    require_observed(site_id, request.variables, found)
    found = {name: found[name] for name in request.variables or found}
    if request.marked_only:
        found = {name: each[each.mark.astype(bool)] for name, each in found.items()}
    return Observations(found, request.units, request.timezone_at(state.site), state.is_zone)


def require_few_site_days(zone: Zone, start: int, end: int) -> None:
    if (site_days := len(zone.members) * (end - start) // DAY) > MOST_SITE_DAYS:
        raise InvalidInput(
            f"The zone's sites times the days make {site_days:,}, and the limit is {MOST_SITE_DAYS:,}. "
            "Ask for the period in parts."
        )


def _load(connection: Connection, site_id: str, start: int, end: int, now: int) -> History:
    """A reading is judged by the weeks around it."""
    if history.count_readings(connection, site_id, start, end, MOST_READINGS + 1) > MOST_READINGS:
        raise InvalidInput(f"Site {site_id!r} has over {MOST_READINGS:,} readings in that period. Ask for it in parts.")
    state, since, until = sites.get(connection, site_id), start - LOOKBACK, end + LOOKBACK
    return inputs.load(connection, state.site, since=since, until=until, known_at=now, revision=state.revision)


def _as_reported(loaded: History, start: int, end: int, now: int) -> dict[str, Observed]:
    """The last revision of each reading, with its mark as judged now."""
    first_hour, last_hour = (start - LOOKBACK) // HOUR, min(end + LOOKBACK, max(now, end)) // HOUR + 1
    standing, marks = AsOfView(loaded).station.checked(
        np.array([now]), np.array([first_hour]), last_hour + 1 - first_hour
    )
    result = {}
    for name, readings in loaded.observations.items():
        latest = readings.latest_revisions()
        shown = latest[(latest.valid_time >= start) & (latest.valid_time <= end)]
        mark = _marks_of(name, shown, first_hour, standing.get(name), marks.get(name))
        result[name] = Observed(shown.valid_time, shown.value, _MARKS[mark], shown.available_time)
    return result


def _marks_of(name: str, readings: Readings, first_hour: int, standing: Floats | None, marks: Ints | None) -> Ints:
    """A reading that does not stand for its hour, or is of no forecast variable, is judged by its value alone."""
    value = readings.value
    mark = np.select([is_sentinel(name, value), is_impossible(name, value)], [Mark.sentinel, Mark.impossible])
    if standing is None or marks is None:
        return mark
    slot = hour_of(name, readings.valid_time) - first_hour
    return np.where((standing[0, slot] == value) | (marks[0, slot] == Mark.excluded), marks[0, slot], mark)
