"""A site's forecasts, one after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from heapq import merge

import numpy as np

from app.errors import InvalidInput, NotFound
from app.learn.outlook import HORIZON_DAYS
from app.present.excerpts import Excerpt, Wanted
from app.present.options import Options
from app.present.stamps import stamp
from app.present.table import STEP_SECONDS
from app.service.context import Service
from app.service.excerpts import Excerpts, excerpt_of, layout_of
from app.service.hindcast_plan import CURRENT_FOR, unserved
from app.store import history, sites
from app.store.history import ORIGINS, Origin
from app.weather.times import DAY, iso, local_day_bounds


def issues(service: Service, site_id: str, *, before: int | None, after: int | None, limit: int) -> list[int]:
    """Newest first. With `after` alone those next to it, so that a caller can step either way."""
    forwards = after is not None and before is None
    first, last = 0 if after is None else after + 1, 2**62 if before is None else before - 1
    with service.database.reading() as connection:
        sites.get(connection, site_id)
        found = history.issue_times(connection, site_id, "issued", first, last, newest_first=not forwards, limit=limit)
    return sorted(found, reverse=True)


@contextmanager
def read_vintages(service: Service, site_id: str, valid_time: int, options: Options) -> Iterator[Excerpts]:
    """What each forecast said of one step, and of the day that holds it. The oldest comes first."""
    by_day = options.resolution == "1d"
    if not by_day and valid_time % STEP_SECONDS[options.resolution]:
        raise InvalidInput(
            f"valid_time {iso(valid_time)} is not on a step of {options.resolution}, counted in UTC. "
            "Choose one that is, or another resolution."
        )
    with service.database.reading() as connection:
        site = sites.get(connection, site_id).site
        within = valid_time - (options.means and not by_day)
        day, day_end = (int(each[0]) for each in local_day_bounds(site.timezone, np.array([within])))
        first = day - (HORIZON_DAYS + 1) * DAY
        issued = history.issue_times(connection, site_id, "issued", first - CURRENT_FOR, day_end - 1)
        hindcast = np.array(history.issue_times(connection, site_id, "hindcast", first, day_end - 1), np.int64)
        times: dict[Origin, list[int]] = {"issued": issued, "hindcast": unserved(hindcast, issued).tolist()}
        if not any(times.values()):
            raise NotFound(
                f"No forecast of site {site_id!r} reaches {iso(valid_time)}. "
                f"Choose another valid_time, or fill its history with `sitecast hindcast {site_id}`."
            )
        layout = layout_of(connection, site_id, times, options)

        def wanted(moment: int) -> Wanted:
            whole = layout.wanted(moment, day, day_end)
            return whole if by_day else replace(whole, valid_time=whole.valid_time[whole.valid_time == valid_time])

        def excerpts(origin: Origin) -> Iterator[Excerpt]:
            for forecast in filter(None, history.each_of(connection, site_id, origin, times[origin])):
                if excerpt := excerpt_of(layout, forecast, wanted(forecast.issue_time), {"origin": origin}):
                    yield excerpt

        layout.check_size([wanted(each) for found in times.values() for each in found], "Ask for fewer variables.")
        heading = {"valid_time": stamp(day if by_day else valid_time, options.timezone_at(site))}
        in_order = merge(*map(excerpts, ORIGINS), key=lambda each: each.wanted.moment)
        yield Excerpts(site, layout, heading, ("origin",), "forecast", in_order)
