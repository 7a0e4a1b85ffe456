"""What each kind of job does, and which kinds share a worker's threads."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass

from app.service import hindcasting, retention, retraining, skill
from app.service.context import Service
from app.service.feeds.schedule import ROUNDS, run_round
from app.service.issuing import Issue
from app.service.journal import LeasedJournal
from app.store import due, jobs, sites
from app.store.jobs import Job, Kind
from app.store.parcels import Parcels
from app.weather.times import DAY, HOUR, MINUTE

_SCHEDULED_JOBS_KEPT, _ASKED_JOBS_KEPT = 30 * DAY, 365 * DAY


class NotDue(Exception):
    pass


@dataclass(frozen=True)
class Attempt:
    service: Service
    job: Job
    journal: LeasedJournal
    executor: Executor
    issue: Issue
    stopping: threading.Event


@dataclass(frozen=True)
class Handler:
    run: Callable[[Attempt], str | None]  # gives the job's error, if it has one
    lane: str  # kinds in different lanes never wait for each other
    is_routine: bool = False  # its success is no news for the log


WIDE_LANES = ("issuing", "training")  # as many jobs at once as the pool runs tasks; any other has one
# Work that is scheduled site by site, and how long a site waits after a failure.
PAUSES: dict[due.Work, int] = {"issue": 5 * MINUTE, "retrain": HOUR}


def _issue(attempt: Attempt) -> None:
    attempt.issue(attempt.service, attempt.job.request["sites"][0])


def _retrain(attempt: Attempt) -> str | None:
    service, job, journal = attempt.service, attempt.job, attempt.journal
    site_ids, variables = job.request.get("sites", []), job.request.get("variables", [])
    if job.key and not journal.entries():
        with service.database.reading() as connection:
            due_at = sites.get(connection, site_ids[0]).retrain_due_at
        if due_at is None or due_at > service.clock.now():
            raise NotDue
    results = retraining.retrain(
        service,
        attempt.executor,
        site_ids,
        variables,
        scheduled=bool(job.key),
        progress=journal.progress,
        journal=journal,
        issue=attempt.issue,
    )
    return _trained(results, journal)


def _share(attempt: Attempt) -> str | None:
    journal = attempt.journal
    return _trained(retraining.share(attempt.service, attempt.executor, (), journal.progress, journal), journal)


def _trained(training: Iterable[object], journal: LeasedJournal) -> str | None:
    for _ in training:
        pass  # the journal has every result, also those of earlier attempts
    failed = [each for each in journal.entries() if each["verdict"] == "failed"]
    if not failed:
        return None
    first = failed[0]["site"] or "the shared models"
    return f"Training failed at {len(failed)} of the sites, first at {first}: {failed[0]['reason']}"


def _hindcast(attempt: Attempt) -> str | None:
    journal = attempt.journal
    results = journal.entries()  # if an earlier attempt got through
    if not results:
        results = hindcasting.run(attempt.service, attempt.executor, attempt.job.request, journal.progress)
        with attempt.service.database.writing() as connection:
            journal.add(connection, results)
    return hindcasting.error_of(results)


def _score(attempt: Attempt) -> str | None:
    return skill.refresh(attempt.service, attempt.stopping, attempt.executor)


def _tidy(attempt: Attempt) -> None:
    retention.apply(attempt.service, progress=attempt.journal.progress)


def _feed_round(attempt: Attempt) -> str | None:
    return run_round(attempt.service, attempt.job.kind, attempt.stopping)


def _sweep(attempt: Attempt) -> None:
    """Clear away what the service itself leaves behind."""
    service, now = attempt.service, attempt.service.clock.now()
    with service.database.writing() as connection:
        jobs.forget_finished(connection, scheduled_by=now - _SCHEDULED_JOBS_KEPT, asked_by=now - _ASKED_JOBS_KEPT)
    service.files.remove_drafts()
    Parcels(service.settings.models_store).remove_abandoned()


HANDLERS: dict[Kind, Handler] = {
    "issue": Handler(_issue, "issuing", is_routine=True),
    "share": Handler(_share, "training"),
    "retrain": Handler(_retrain, "training"),
    "score": Handler(_score, "scoring", is_routine=True),
    "hindcast": Handler(_hindcast, "hindcasting"),
    "tidy": Handler(_tidy, "upkeep"),
    "sweep": Handler(_sweep, "upkeep", is_routine=True),
    **{kind: Handler(_feed_round, kind, is_routine=True) for kind in ROUNDS},
}
