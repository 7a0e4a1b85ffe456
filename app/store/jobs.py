"""Jobs are rows. Any process claims one with a lease, and one whose lease runs out is claimed again."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias

from sqlalchemy import Select, delete, or_, select, update

from app.errors import NotFound
from app.store.database import Connection, Database, upsert
from app.store.tables.jobs import jobs

Kind: TypeAlias = Literal[
    "issue", "retrain", "share", "hindcast", "score", "tidy", "poll_runs", "poll_reports", "backfill", "watch"
]
Status: TypeAlias = Literal["queued", "running", "succeeded", "failed"]


@dataclass(frozen=True)
class Job:
    id: str
    key: str | None  # kind and slot for a scheduled job; None for one that was asked for
    kind: Kind
    request: dict[str, Any]
    status: Status
    attempts: int
    activity: str
    done: int
    total: int
    results: list[dict[str, Any]]
    error: str | None
    created_at: int
    finished_at: int | None
    actor: str | None  # who asked for it


_COLUMNS = [jobs.c[field.name] for field in fields(Job)]


def _new(kind: Kind, key: str | None, request: Mapping[str, Any], now: int) -> dict[str, Any]:
    counters = {"attempts": 0, "activity": "", "done": 0, "total": 0, "results": []}
    return {
        "id": secrets.token_hex(8),
        "key": key,
        "kind": kind,
        "request": request,
        "status": "queued",
        "created_at": now,
        **counters,
    }


def add(connection: Connection, kind: Kind, request: Mapping[str, Any], now: int, actor: str | None = None) -> Job:
    row = _new(kind, None, request, now) | {"actor": actor}
    return Job(*connection.execute(jobs.insert().values(row).returning(*_COLUMNS)).one())


def asked_for(connection: Connection) -> list[Job]:
    """The waiting jobs that someone asked for, oldest first."""
    query = select(*_COLUMNS).where(jobs.c.status == "queued", jobs.c.key.is_(None)).order_by(jobs.c.serial)
    return [Job(*row) for row in connection.execute(query)]


def add_scheduled(database: Database, kind: Kind, requests_by_slot: Mapping[str, Mapping[str, Any]], now: int) -> None:
    """A slot that already has its job is passed over, whichever process put it there."""
    requests = {f"{kind}:{slot}": request for slot, request in requests_by_slot.items()}
    if not requests:
        return
    with database.reading() as connection:
        waiting = set(connection.scalars(select(jobs.c.key).where(jobs.c.status.in_(["queued", "running"]))))
    if rows := [_new(kind, key, requests[key], now) for key in sorted(requests.keys() - waiting)]:
        with database.writing() as connection:
            connection.execute(upsert(connection, jobs).on_conflict_do_nothing(index_elements=["key"]), rows)


def get(connection: Connection, job_id: str) -> Job:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.id == job_id.replace("\0", "?"))).first()
    if row is None:
        raise NotFound(f"There is no job {job_id[:80]!r}. Use the id that was returned when it was queued.")
    return Job(*row)


def _claimable(kinds: Collection[Kind], real_now: float) -> Select[Any]:
    unattended = or_(jobs.c.status == "queued", (jobs.c.status == "running") & (jobs.c.leased_until < real_now))
    return select(jobs.c.serial).where(jobs.c.kind.in_(kinds), unattended).limit(1)


def any_waiting(connection: Connection, kinds: Collection[Kind], real_now: float) -> bool:
    return connection.scalar(_claimable(kinds, real_now)) is not None


def claim(
    connection: Connection, kinds: Collection[Kind], worker: str, real_now: float, lease_seconds: float
) -> Job | None:
    """The next job: those that someone waits for come before scheduled ones."""
    query = _claimable(kinds, real_now).order_by(jobs.c.key.is_not(None), jobs.c.serial)
    serial = connection.scalar(query.with_for_update(skip_locked=True))
    if serial is None:
        return None
    lease = {
        "status": "running",
        "attempts": jobs.c.attempts + 1,
        "leased_to": worker,
        "leased_until": real_now + lease_seconds,
    }
    return Job(
        *connection.execute(update(jobs).where(jobs.c.serial == serial).values(lease).returning(*_COLUMNS)).one()
    )


def record(connection: Connection, job_id: str, worker: str, **changes: Any) -> bool:
    """False if the lease has passed to another worker."""
    held = (jobs.c.id == job_id, jobs.c.leased_to == worker, jobs.c.status == "running")
    return bool(connection.execute(update(jobs).where(*held).values(changes)).rowcount)


def release(connection: Connection, worker: str) -> None:
    """Hand back a stopping worker's jobs. That was no fault of theirs, so the attempt does not count."""
    held = (jobs.c.leased_to == worker, jobs.c.status == "running")
    connection.execute(update(jobs).where(*held).values(status="queued", leased_to=None, attempts=jobs.c.attempts - 1))


def forget(connection: Connection, job_id: str) -> None:
    connection.execute(delete(jobs).where(jobs.c.id == job_id))
