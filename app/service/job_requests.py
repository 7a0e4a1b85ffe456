"""Jobs that someone asks for, and then waits for."""

from collections.abc import Mapping
from typing import Any

from app.errors import TooBusy
from app.service import actors
from app.service.context import Service
from app.store import jobs
from app.store.database import lock
from app.store.jobs import Job, Kind

MOST_QUEUED = 1000
_SELECTIONS = ("sites", "variables")  # lists in no order, of which an empty one means all


def queue(service: Service, kind: Kind, request: Mapping[str, Any]) -> Job:
    """A new job, or the waiting one that will do all of this anyway. One under way may have read its inputs already."""
    with service.database.writing() as connection:
        lock(connection, "job requests")
        waiting = jobs.asked_for(connection)
        for job in waiting:
            if job.kind == kind and _covers(job.request, request):
                return job
        if len(waiting) >= MOST_QUEUED:
            raise TooBusy(
                f"{len(waiting)} jobs are waiting already, which is the limit. "
                "Try again once some have run, and name many sites in one request."
            )
        return jobs.add(connection, kind, request, service.clock.now(), actors.actor())


def get_job(service: Service, job_id: str) -> Job:
    with service.database.reading() as connection:
        return jobs.get(connection, job_id)


def _covers(waiting: Mapping[str, Any], request: Mapping[str, Any]) -> bool:
    def covered(name: str) -> bool:
        have, want = waiting.get(name), request.get(name)
        if name in _SELECTIONS:
            return not have or (bool(want) and set(want or ()) <= set(have))
        return bool(have == want)

    return all(map(covered, {*waiting, *request}))
