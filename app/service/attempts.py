"""One attempt at a job, and what becomes of the job afterwards."""

import logging
import time
from typing import Any

from app.errors import DatabaseUnavailable, NotFound, SitecastError
from app.service import actors, logs, metrics
from app.service.job_kinds import HANDLERS, PAUSES, Attempt, NotDue
from app.service.journal import LeaseLost
from app.store import jobs, sites

log = logging.getLogger(__name__)
_MOST_ATTEMPTS = 3


def carry_out(attempt: Attempt) -> None:
    """It raises if the job's fate could not be recorded: the database is away, or the server is stopping."""
    job, began = attempt.job, time.monotonic()
    outcome: str | None = "interrupted"
    with logs.bound(job_id=job.id, job_kind=job.kind), actors.acting_as(job.actor or actors.SCHEDULER):
        try:
            outcome = _run(attempt)
        except LeaseLost:
            log.warning("The job's lease ran out, and another worker has taken it over")
        finally:
            if outcome:
                seconds = time.monotonic() - began
                metrics.count_job(job.kind, outcome, seconds)
                level = logging.DEBUG if outcome == "succeeded" and HANDLERS[job.kind].is_routine else logging.INFO
                log.log(level, "Job %s: %s after %.1f s", job.kind, outcome, seconds)


def _run(attempt: Attempt) -> str | None:
    """The outcome, or None if there was nothing to do."""
    job, database = attempt.job, attempt.service.database
    if job.attempts > _MOST_ATTEMPTS:
        return _finish(attempt, f"It was interrupted {_MOST_ATTEMPTS} times. See the log, and check the memory.")
    try:
        error = HANDLERS[job.kind].run(attempt)
    except LeaseLost:
        raise
    except Exception as fault:
        if attempt.stopping.is_set():
            raise
        if isinstance(fault, DatabaseUnavailable) and job.attempts < _MOST_ATTEMPTS:
            # In an outage this fails too, and the attempt does not count. Otherwise the fault may be the job's own.
            with database.writing() as connection:
                attempt.journal.record(connection, status="queued")
            return "interrupted"
        if isinstance(fault, NotFound | NotDue) and job.key:  # its site has been deleted, or trained, while it waited
            with database.writing() as connection:
                jobs.forget(connection, job.id)
            return None
        if not isinstance(fault, SitecastError):
            log.exception("The job has met a fault in sitecast")
        error = str(fault) or repr(fault)
    return _finish(attempt, error)


def _finish(attempt: Attempt, error: str | None) -> str:
    job, now, status = attempt.job, attempt.service.clock.now(), "failed" if error else "succeeded"
    changes: dict[str, Any] = {"status": status, "error": error and _storable(error), "finished_at": now}
    with attempt.service.database.writing() as connection:
        if job.key and (job.kind == "issue" or job.kind == "retrain"):
            changes["key"] = f"{job.key}:{job.id}"  # which frees the site's slot for its next job
            if error and not jobs.results_of(connection, job.id):  # training that got as far has set its own time
                postpone = sites.issue_at if job.kind == "issue" else sites.retrain_at
                postpone(connection, job.request["sites"][0], now + PAUSES[job.kind])
        attempt.journal.record(connection, **changes)
        if job.kind == "issue" and not error:
            jobs.forget(connection, job.id)  # the forecast is its record
    if error:
        log.warning("%s", error)
    return status


def _storable(text: str) -> str:
    return text.replace("\0", "?").encode(errors="replace").decode()
