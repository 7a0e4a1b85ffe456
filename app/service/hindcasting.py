"""Filling the history of sites and zones with what a replay of their stored inputs would have forecast."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from dataclasses import asdict, dataclass
from itertools import islice, tee
from typing import Any

import msgspec

from app.errors import SitecastError, StoreUnavailable
from app.learn.issued import Forecast
from app.learn.zones import Zone
from app.service import job_requests
from app.service.context import Progress, Service, unobserved
from app.service.hindcast_errors import KeptErrors, kept_errors
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcast_site import Share, forecasts_of, replay_share
from app.service.hindcast_zone import combine
from app.service.journal import LeaseLost
from app.service.pool import submitted, width_of
from app.store import history, sites, zones
from app.store.jobs import Job
from app.store.sites import SiteState
from app.weather.arrays import Ints

log = logging.getLogger(__name__)
_MOST_SHARES = 8  # about as many as a site has variables
_STORED_AT_ONCE = 100  # so that other writers never wait long


@dataclass(frozen=True)
class Hindcasted:
    site: str
    hindcasts: int
    failed: bool = False
    reason: str | None = None  # why there are none


def request(service: Service, plan: HindcastPlan) -> Job:
    """Queue a job, which a server's worker will take up."""
    _chosen(service, plan)
    return job_requests.queue(service, "hindcast", msgspec.json.decode(msgspec.json.encode(plan)))


def run(service: Service, executor: Executor, request: Mapping[str, Any], progress: Progress) -> list[dict[str, Any]]:
    return [asdict(each) for each in hindcast(service, executor, msgspec.convert(request, HindcastPlan), progress)]


def error_of(results: Sequence[Mapping[str, Any]]) -> str | None:
    if failed := [each for each in results if each["failed"]]:
        return f"The hindcast failed at {len(failed)} of the sites, first at {failed[0]['site']}: {failed[0]['reason']}"
    return None


def hindcast(
    service: Service, executor: Executor, plan: HindcastPlan, progress: Progress = unobserved
) -> list[Hindcasted]:
    """The sites and the zones' members, then the zones. One's failure does not stop the others."""
    places, clocks, chosen_zones = _chosen(service, plan)
    now = service.clock.now()
    # A few sites keep all cores busy only if their variables are shared out.
    width = width_of(executor)
    shares = min(width, _MOST_SHARES) if len(places) < 2 * width else 1

    def moments_of(site_id: str, fed_by: Iterable[str]) -> Ints:
        with service.database.reading() as connection:
            first = min(filter(None, (history.first_run(connection, each) for each in fed_by)), default=now + 1)
            return plan.moments(connection, site_id, clocks[site_id], first, now)

    ahead, behind = tee((state, moments_of(state.site.id, [state.site.id])) for state in places)
    tasks = (
        (service.settings, state, moments, plan, share, shares)
        for state, moments in ahead
        for share in range(shares if len(moments) else 0)
    )
    futures, results = submitted(executor, replay_share, tasks), []
    with kept_errors({member for zone in chosen_zones for member in zone.members}) as errors:
        progress("Replaying sites", 0, len(places))
        for state, moments in behind:
            own = list(islice(futures, shares if len(moments) else 0))
            results.append(_stored(service, state.site.id, _of_site(state.site.id, own, errors)))
            progress("Replaying sites", len(results), len(places))
        for zone in chosen_zones:
            periods = plan.by_period(moments_of(zone.site.id, zone.members))
            made = _of_zone(service, executor, zone, periods, plan, errors, progress)
            results.append(_stored(service, zone.site.id, made))
    return results


def _chosen(service: Service, plan: HindcastPlan) -> tuple[list[SiteState], dict[str, set[str]], list[Zone]]:
    """The sites to replay, the time zones by which each site and zone is wanted, and the zones."""
    clocks = defaultdict(set)
    with service.database.reading() as connection:
        named = [sites.get(connection, site_id) for site_id in dict.fromkeys(plan.sites)]
        chosen_zones = [zones.get(connection, state.site.id) for state in named if state.is_zone]
        for state in named:
            clocks[state.site.id].add(state.site.timezone)
        for zone in chosen_zones:
            for member in zone.members:
                clocks[member].add(zone.site.timezone)
        places = [state for site_id, state in sites.everyone(connection).items() if site_id in clocks]
    return places, clocks, chosen_zones


def _of_site(site_id: str, futures: Sequence[Future[Share]], errors: KeptErrors) -> Iterator[Forecast]:
    if shares := [future.result() for future in futures]:
        errors.keep(site_id, shares)
        yield from forecasts_of(shares)


def _of_zone(
    service: Service,
    executor: Executor,
    zone: Zone,
    periods: Mapping[int, Ints],
    plan: HindcastPlan,
    errors: KeptErrors,
    progress: Progress,
) -> Iterator[Forecast]:
    tasks = ((service.settings, zone, each, plan, errors.of(zone.members, period)) for period, each in periods.items())
    for done, future in enumerate(submitted(executor, combine, tasks), start=1):
        yield from future.result()
        progress(f"Combining {zone.site.id}", done, len(periods))


def _stored(service: Service, site_id: str, made: Iterator[Forecast]) -> Hindcasted:
    count = 0
    try:
        while batch := list(islice(made, _STORED_AT_ONCE)):
            with service.database.writing() as connection:
                sites.get(connection, site_id, for_update=True)
                history.put_hindcasts(connection, batch)
            count += len(batch)
    except (BrokenExecutor, CancelledError, StoreUnavailable, LeaseLost):
        raise
    except Exception as error:
        if not isinstance(error, SitecastError):
            log.exception("The hindcast of %r failed", site_id)
        return Hindcasted(site_id, count, failed=True, reason=str(error) or repr(error))
    idle = "On those days forecasts were issued, or no stored model run supplies the variables."
    return Hindcasted(site_id, count, reason=None if count else idle)
