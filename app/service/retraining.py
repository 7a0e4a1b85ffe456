"""Train, judge, promote and issue."""

import logging
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from dataclasses import dataclass, replace

from app.errors import SitecastError
from app.learn.judging import Outcome, Scores
from app.learn.sharing import donors, pooled
from app.service import fitting, job_requests
from app.service.context import Progress, Service, unobserved
from app.service.fitted import Fitted
from app.service.issuing import issue_if_due
from app.service.methods import require_variables
from app.service.pool import submitted
from app.service.schedule import next_retrain
from app.store import declarations, jobs, registry, sites
from app.store.database import Connection, lock
from app.store.jobs import Job
from app.store.registry import Status, Version
from app.store.sites import SiteState
from app.weather.times import DAY, HOUR

log = logging.getLogger(__name__)
_RETRY_AFTER = HOUR
_SETTLING = 14 * DAY  # after a sensor's move each day tells more of its effect, so training is daily


@dataclass(frozen=True)
class Result:
    site: str | None  # None for a model shared between sites
    variable: str | None  # None where the site as a whole had nothing to train, or failed
    verdict: Outcome
    reason: str
    model: str | None = None
    recent: Scores | None = None
    overall: Scores | None = None


def request(service: Service, site_ids: Sequence[str], variables: Sequence[str]) -> Job:
    """Queue a job, which a server's worker will take up."""
    _chosen(service, site_ids, variables)
    return job_requests.queue(service, "retrain", {"sites": site_ids, "variables": variables})


def get_job(service: Service, job_id: str) -> Job:
    with service.database.reading() as connection:
        return jobs.get(connection, job_id)


def retrain(
    service: Service,
    executor: Executor,
    site_ids: Sequence[str] = (),
    variables: Sequence[str] = (),
    *,
    scheduled: bool = False,
    progress: Progress = unobserved,
) -> Iterator[Result]:
    """No sites means all of them, after their shared models. One site's failure does not stop the others."""
    states = _chosen(service, site_ids, variables)
    if not site_ids:
        yield from share(service, executor, variables, progress)
    now = service.clock.now()

    def tasks() -> Iterator[tuple[object, ...]]:
        for state in states:
            with service.database.reading() as connection:
                shared, incumbents = registry.active(connection, None), registry.active(connection, state.site.id)
            yield service.settings, state, variables, now, shared, incumbents

    progress("Training sites", 0, len(states))
    for done, (state, future) in enumerate(zip(states, submitted(executor, fitting.fit_site, tasks()), strict=True), 1):
        site_id = state.site.id
        try:
            results = _register(service, state, future.result(), now, scheduled=scheduled, whole=not variables)
            issue_if_due(service, site_id)
        except (BrokenExecutor, CancelledError):
            raise
        except Exception as error:
            results = [_failure(site_id, None, error)]
            with service.database.writing() as connection:
                sites.retrain_at(connection, site_id, now + _RETRY_AFTER)
        yield from results or [
            Result(site_id, None, "skipped", "No model run in the training window supplies a variable to train.")
        ]
        progress("Training sites", done, len(states))


def share(
    service: Service, executor: Executor, variables: Sequence[str] = (), progress: Progress = unobserved
) -> Iterator[Result]:
    """Fit the models that the sites share, on a bounded sample of their cases."""
    with service.database.reading() as connection:
        everyone = sites.everyone(connection)
    lenders, now = donors(list(everyone)), service.clock.now()
    samples = defaultdict(list)
    tasks = ((service.settings, everyone[site_id], variables, now, len(lenders)) for site_id in lenders)
    for done, (site_id, future) in enumerate(
        zip(lenders, submitted(executor, fitting.donation, tasks), strict=True), 1
    ):
        try:
            for name, sample in future.result().items():
                samples[name].append(sample)
        except (BrokenExecutor, CancelledError):
            raise
        except Exception:
            log.exception("Site %r is left out of the shared models", site_id)
        progress("Sampling sites", done, len(lenders))
    names = [name for name, found in samples.items() if sum(len(each.cases) > 0 for each in found) > 1]
    futures = submitted(executor, fitting.fit_shared, ((service.settings, pooled(samples.pop(name))) for name in names))
    for done, (name, fit) in enumerate(zip(names, futures, strict=True), 1):
        try:
            fitted = fit.result()
        except (BrokenExecutor, CancelledError):
            raise
        except Exception as error:
            result = _failure(None, name, error)
        else:
            with service.database.writing() as connection:
                lock(connection, "shared models")
                # Sites must not go on building on a shared model whose method no longer holds up.
                result = _record(connection, None, replace(fitted, incumbent_failed=True), now, keep_incumbent=False)
        yield result
        progress("Training shared models", done, len(names))


def _failure(site_id: str | None, variable: str | None, error: Exception) -> Result:
    if not isinstance(error, SitecastError):
        log.error("Training %s failed", site_id or f"the shared model of {variable}", exc_info=error)
    return Result(site_id, variable, "failed", str(error) or repr(error))


def _chosen(service: Service, site_ids: Sequence[str], variables: Sequence[str]) -> list[SiteState]:
    require_variables(variables)
    with service.database.reading() as connection:
        if not site_ids:
            return list(sites.everyone(connection).values())
        return [sites.get(connection, site_id) for site_id in dict.fromkeys(site_ids)]


def _register(
    service: Service, state: SiteState, fits: Sequence[Fitted], now: int, *, scheduled: bool, whole: bool
) -> list[Result]:
    site_id = state.site.id
    with service.database.writing() as connection:
        current = sites.get(connection, site_id, for_update=True)
        before = registry.active(connection, site_id)
        results = [
            _record(
                connection,
                site_id,
                each,
                now,
                keep_incumbent=scheduled and each.variable in before and before[each.variable].pinned,
            )
            for each in fits
        ]
        after = registry.active(connection, site_id)
        if after != before:
            sites.note_change(connection, site_id, now)
        called_for = (
            state.retrain_due_at != current.retrain_due_at and (current.retrain_due_at or 0) <= service.clock.now() + 1
        )
        # What came in meanwhile deserves an attempt of its own, if it called for one or this one was fruitless.
        if called_for or (not after and current.revision != state.revision):
            sites.retrain_at(connection, site_id, service.clock.now() + 1)
        elif whole:
            sites.retrain_at(connection, site_id, _next_due(connection, current, now))
    return results


def _next_due(connection: Connection, state: SiteState, now: int) -> int:
    declared = (
        each.declaration for each in declarations.entries(connection, state.site.id, in_force_at=state.revision)
    )
    settling = any(each.kind == "move" and now < each.start + _SETTLING for each in declared)
    return min(next_retrain(state.site.id, now), now + DAY) if settling else next_retrain(state.site.id, now)


def _record(connection: Connection, site_id: str | None, fitted: Fitted, now: int, *, keep_incumbent: bool) -> Result:
    verdict = fitted.verdict
    result = Result(site_id, fitted.variable, verdict.outcome, verdict.reason, None, verdict.recent, verdict.overall)
    if fitted.window is None:
        return result
    passed = verdict.outcome == "promoted"
    status: Status = "held" if passed else "rejected"
    version = Version(
        id=secrets.token_hex(8),
        site=site_id,
        variable=fitted.variable,
        method=fitted.method,
        status=status,
        pinned=False,
        trained_at=now,
        promoted_at=None,
        window_start=fitted.window[0],
        window_end=fitted.window[1],
        file=fitted.file,
        shared_id=fitted.shared_id,
        details=fitted.details,
    )
    registry.add(connection, version)
    if keep_incumbent:
        if passed:
            result = replace(result, verdict="held", reason=f"{result.reason} A rollback is in force, so it waits.")
    elif passed:
        registry.activate(connection, version, now)
    elif fitted.incumbent_failed:
        registry.withdraw(connection, site_id, fitted.variable, "retired")
    return replace(result, model=version.id)
