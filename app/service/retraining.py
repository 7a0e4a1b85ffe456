"""Train, judge, promote and issue."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from itertools import chain

from app.errors import DatabaseUnavailable, NotFound, SitecastError, StoreUnavailable
from app.learn.sharing import donors
from app.service import fitting, job_requests, sharing
from app.service.context import Progress, Service, unobserved
from app.service.issuing import Issue, issue_if_due
from app.service.journal import Journal, LeaseLost
from app.service.methods import require_variables
from app.service.pool import submitted
from app.service.registering import Result, Training, register_shared, register_site
from app.store import registry, sites
from app.store.jobs import Job
from app.store.parcels import Parcels
from app.store.sites import SiteState
from app.weather.times import HOUR, MINUTE

__all__ = ["Result", "request", "retrain", "share"]

log = logging.getLogger(__name__)
_INTERRUPTIONS = (BrokenExecutor, CancelledError, DatabaseUnavailable, LeaseLost)  # no site is to blame for these
_UNKEPT = Journal()


def request(service: Service, site_ids: Sequence[str], variables: Sequence[str]) -> Job:
    """Queue a job, which a server's worker will take up."""
    require_variables(variables)
    if site_ids:
        _chosen(service, site_ids)
    return job_requests.queue(service, "retrain", {"sites": site_ids, "variables": variables})


def retrain(
    service: Service,
    executor: Executor,
    site_ids: Sequence[str] = (),
    variables: Sequence[str] = (),
    *,
    scheduled: bool = False,
    progress: Progress = unobserved,
    journal: Journal = _UNKEPT,
    issue: Issue = issue_if_due,
) -> Iterator[Result]:
    """No sites means all of them, after their shared models. One site's failure does not stop the others."""
    require_variables(variables)
    states, finished = _chosen(service, site_ids), {each["site"] for each in journal.entries()} - {None}
    if not site_ids and not finished:
        yield from share(service, executor, variables, progress, journal)
    training = Training(service.clock.now(), scheduled, is_whole=not variables)
    left = [state for state in states if state.site.id not in finished]

    def tasks() -> Iterator[tuple[object, ...]]:
        for state in left:
            with service.database.reading() as connection:
                shared, incumbents = registry.active(connection, None), registry.active(connection, state.site.id)
            yield service.settings, state, variables, training.began_at, shared, incumbents

    progress("Training sites", len(states) - len(left), len(states))
    futures = zip(left, submitted(executor, fitting.fit_site, tasks()), strict=True)
    for done, (state, future) in enumerate(futures, len(states) - len(left) + 1):
        try:
            fits = future.result()
            with service.database.writing() as connection:
                results = register_site(connection, state, fits, training, service.clock.now())
                journal.note(connection, results)
            yield from results
            issue(service, state.site.id)
        except _INTERRUPTIONS:
            raise
        except Exception as error:
            yield _failure(service, journal, state.site.id, None, error)
        progress("Training sites", done, len(states))


def share(
    service: Service,
    executor: Executor,
    variables: Sequence[str] = (),
    progress: Progress = unobserved,
    journal: Journal = _UNKEPT,
) -> Iterator[Result]:
    """Fit the models that the sites share, on a bounded sample of their cases."""
    training, lent = Training(service.clock.now()), defaultdict[str, list[str]](list)
    try:
        for name, parcel in _lent(service, executor, variables, training, progress):
            lent[name].append(parcel)
        finished = {entry["variable"] for entry in journal.entries()}
        wanted = {name: parcels for name, parcels in lent.items() if len(parcels) > 1 and name not in finished}
        yield from _shared(service, executor, wanted, training, progress, journal)
    except DatabaseUnavailable:
        raise
    except StoreUnavailable as error:  # the model store, where the samples wait
        yield _failure(service, journal, None, None, error)
    finally:
        Parcels(service.settings.models_store).remove(chain(*lent.values()))


def _lent(
    service: Service, executor: Executor, variables: Sequence[str], training: Training, progress: Progress
) -> Iterator[tuple[str, str]]:
    everyone = {state.site.id: state for state in _chosen(service, ())}
    lenders = donors(list(everyone))
    tasks = ((service.settings, everyone[site_id], variables, training.began_at, len(lenders)) for site_id in lenders)
    for done, (site_id, future) in enumerate(zip(lenders, submitted(executor, sharing.lend, tasks), strict=True), 1):
        try:
            yield from future.result().items()
        except (*_INTERRUPTIONS, StoreUnavailable):
            raise
        except Exception:
            log.exception("Site %r is left out of the shared models", site_id)
        progress("Sampling sites", done, len(lenders))


def _shared(
    service: Service,
    executor: Executor,
    lent: Mapping[str, list[str]],
    training: Training,
    progress: Progress,
    journal: Journal,
) -> Iterator[Result]:
    futures = submitted(executor, sharing.fit, ((service.settings, parcels) for parcels in lent.values()))
    for done, (name, fit) in enumerate(zip(lent, futures, strict=True), 1):
        try:
            fitted = fit.result()
            with service.database.writing() as connection:
                result = register_shared(connection, fitted, training, service.clock.now())
                journal.note(connection, [result])
        except _INTERRUPTIONS:
            raise
        except Exception as error:
            result = _failure(service, journal, None, name, error)
        yield result
        progress("Training shared models", done, len(lent))


def _failure(service: Service, journal: Journal, site_id: str | None, variable: str | None, error: Exception) -> Result:
    if not isinstance(error, SitecastError):
        log.error("Training %s failed", site_id or f"the shared model of {variable}", exc_info=error)
    result = Result(site_id, variable, "failed", str(error) or repr(error))
    if isinstance(error, NotFound):
        result = Result(site_id, variable, "skipped", "The site has been deleted meanwhile.")
    with service.database.writing() as connection:
        if site_id:
            pause = 5 * MINUTE if isinstance(error, StoreUnavailable) else HOUR
            sites.retrain_at(connection, site_id, service.clock.now() + pause)
        journal.note(connection, [result])
    return result


def _chosen(service: Service, site_ids: Sequence[str]) -> list[SiteState]:
    with service.database.reading() as connection:
        if not site_ids:
            return list(sites.everyone(connection).values())
        return [sites.get_site(connection, site_id) for site_id in dict.fromkeys(site_ids)]
