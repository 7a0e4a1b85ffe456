"""The forecast as it stood at one time of each day, over a long period: what a load model is trained on."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta

from app.errors import InvalidInput, NotFound
from app.learn.outlook import HORIZON_DAYS
from app.present.excerpts import Excerpt, Layout, Wanted
from app.present.options import Options
from app.service.context import Service
from app.service.excerpts import EARLIER_HINDCAST, NO_FORECAST, OLD_FORECAST, Excerpts, excerpt_of, layout_of
from app.service.hindcast_plan import CURRENT_FOR, LONGEST_DAYS
from app.store import history, sites
from app.store.database import Connection
from app.store.history import ORIGINS, Origin
from app.verify.verifier import USUAL_CUTOFF
from app.weather.dates import dates_between, local_date, moments_at
from app.weather.site import Site
from app.weather.times import DAY

_REACH = (HORIZON_DAYS + 1) * DAY  # an older forecast has nothing left to say


@dataclass(frozen=True)
class HistoryRequest:
    at: time = USUAL_CUTOFF  # on the site's clock
    days: tuple[int, ...] = (1,)  # ahead; 0 is the rest of the same day
    start: date | None = None  # the first and the last day forecast for
    end: date | None = None

    def __post_init__(self) -> None:
        if not self.days or not all(0 <= each <= HORIZON_DAYS for each in self.days):
            raise InvalidInput(f"day counts the days ahead. Choose one or more from 0 to {HORIZON_DAYS}.")
        if self.start and self.end and self.end < self.start:
            raise InvalidInput(f"end ({self.end}) is before start ({self.start}). Swap them.")


@dataclass(frozen=True)
class _Slot:
    made_on: date
    day: int  # ahead

    @property
    def valid_on(self) -> date:
        return self.made_on + timedelta(self.day)


@contextmanager
def read_history(service: Service, site_id: str, request: HistoryRequest, options: Options) -> Iterator[Excerpts]:
    with service.database.reading() as connection:
        site = sites.get(connection, site_id).site
        slots = _slots(connection, site, request, service.clock.now())
        moments = moments_at(site.timezone, [each.made_on for each in slots], request.at).tolist()
        standing = {origin: _standing(connection, site_id, origin, moments) for origin in ORIGINS}
        found = {origin: list(filter(None, times)) for origin, times in standing.items()}
        if not any(found.values()):
            raise _nothing(site, request)
        layout = layout_of(connection, site_id, found, options)
        days = [each.valid_on for each in slots]
        starts, ends = (
            moments_at(site.timezone, [day + timedelta(n) for day in days], time()).tolist() for n in (0, 1)
        )
        wanted = list(map(layout.wanted, moments, starts, ends))
        layout.check_size(wanted, "Ask for a shorter period, or for fewer variables or days ahead.")
        heading = {"at": f"{request.at:%H:%M}", "start": min(days), "end": max(days)}
        each = _excerpts(connection, site_id, layout, slots, wanted, standing)
        yield Excerpts(site, layout, heading, ("origin", "day"), "day", each)


def _slots(connection: Connection, site: Site, request: HistoryRequest, now: int) -> list[_Slot]:
    """In the order in which they were known. A time that is still to come has none."""
    today = local_date(site.timezone, now)
    last = today - timedelta(int(moments_at(site.timezone, [today], request.at)[0] > now))
    last = min(last, request.end - timedelta(min(request.days))) if request.end else last
    if request.start:
        first = request.start - timedelta(max(request.days))
        if (last - first).days > LONGEST_DAYS + HORIZON_DAYS:
            raise InvalidInput(f"From {request.start} is a period of over {LONGEST_DAYS:,} days. Ask for it in parts.")
    else:
        earliest = [history.issue_times(connection, site.id, origin, 0, now, limit=1) for origin in ORIGINS]
        begun = min((each for times in earliest for each in times), default=now)
        first = local_date(site.timezone, begun)
        first += timedelta(int(moments_at(site.timezone, [first], request.at)[0] < begun))
        first = max(first, last - timedelta(LONGEST_DAYS - 1))
    slots = (_Slot(made_on, day) for made_on in dates_between(first, last) for day in sorted(set(request.days)))
    return [each for each in slots if (request.start or date.min) <= each.valid_on <= (request.end or date.max)]


def _standing(connection: Connection, site_id: str, origin: Origin, moments: Sequence[int]) -> list[int | None]:
    """The issue_time of the last forecast by each of the ascending moments."""
    times = history.issue_times(connection, site_id, origin, moments[0] - _REACH, moments[-1]) if moments else []
    latest = ((moment, times[count - 1] if (count := bisect_right(times, moment)) else 0) for moment in moments)
    return [each if each and each >= moment - _REACH else None for moment, each in latest]


def _excerpts(
    connection: Connection,
    site_id: str,
    layout: Layout,
    slots: Sequence[_Slot],
    wanted: Sequence[Wanted],
    standing: Mapping[Origin, Sequence[int | None]],
) -> Iterator[Excerpt]:
    """What was issued, if it says anything of the day. Otherwise the hindcast, or else a gap."""
    candidates = (history.each_of(connection, site_id, origin, standing[origin]) for origin in ORIGINS)
    for slot, steps, forecasts in zip(slots, wanted, zip(*candidates, strict=True), strict=True):
        excerpt = None
        for origin, forecast in zip(ORIGINS, forecasts, strict=True):
            if forecast and not excerpt:
                age = steps.moment - forecast.issue_time
                own = [OLD_FORECAST] * (age > CURRENT_FOR) + [EARLIER_HINDCAST] * (origin == "hindcast" and age > 0)
                excerpt = excerpt_of(layout, forecast, steps, {"origin": origin, "day": slot.day}, own)
        yield excerpt or Excerpt(steps, None, [NO_FORECAST], {"origin": "none", "day": slot.day})


def _nothing(site: Site, request: HistoryRequest) -> NotFound:
    period = " in that period" if request.start or request.end else " so far"
    return NotFound(
        f"Site {site.id!r} had no forecast at {request.at:%H:%M} on any day{period}. "
        f"Fill its history with `sitecast hindcast {site.id}` or POST /hindcasts."
    )
