"""Jobs are rows. Any process claims one with a lease, and one whose lease runs out is claimed again."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

from sqlalchemy import ColumnElement, Update, bindparam, case, delete, exists, or_, select, update

from app.errors import NotFound
from app.store.database import Connection, Database, upsert
from app.store.tables.jobs import job_results, jobs

Kind: TypeAlias = Literal[
    "issue", "retrain", "share", "hindcast", "score", "tidy", "sweep", "poll_runs", "poll_reports", "backfill", "watch"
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
    error: str | None
    created_at: int
    finished_at: int | None
    actor: str | None  # who asked for it
    results: Sequence[dict[str, Any]] = ()  # only `get` reads them


_COLUMNS = [jobs.c[field.name] for field in fields(Job) if field.name != "results"]
_UNFINISHED = ("queued", "running")


def _new(kind: Kind, key: str | None, request: Mapping[str, Any], now: int) -> dict[str, Any]:
    counters = {"attempts": 0, "activity": "", "done": 0, "total": 0}
    return {
        "id": secrets.token_hex(8),
        "key": key,
        "kind": kind,
        "request": request,
        "status": "queued",
        "created_at": now,
        **counters,
    }


def add(
    connection: Connection,
    kind: Kind,
    request: Mapping[str, Any],
    now: int,
    actor: str | None = None,
    key: str | None = None,
) -> Job:
    row = _new(kind, key, request, now) | {"actor": actor}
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
        taken = set(connection.scalars(select(jobs.c.key).where(jobs.c.key.in_(requests))))
    if rows := [_new(kind, key, requests[key], now) for key in sorted(requests.keys() - taken)]:
        with database.writing() as connection:
            connection.execute(upsert(connection, jobs).on_conflict_do_nothing(index_elements=["key"]), rows)


def get(connection: Connection, job_id: str) -> Job:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.id == job_id.replace("\0", "?"))).first()
    if row is None:
        raise NotFound(f"There is no job {job_id[:80]!r}. Use the id that was returned when it was queued.")
    return replace(Job(*row), results=results_of(connection, row.id))


def results_of(connection: Connection, job_id: str) -> list[dict[str, Any]]:
    query = select(job_results.c.result).where(job_results.c.job == job_id).order_by(job_results.c.serial)
    return list(connection.scalars(query))


def add_results(connection: Connection, job_id: str, results: Sequence[Mapping[str, Any]]) -> None:
    connection.execute(job_results.insert(), [{"job": job_id, "result": each} for each in results])


def _claimable() -> ColumnElement[bool]:
    """A site's scheduled training waits for the shared models, and for training that someone has asked for."""
    other = jobs.alias()
    goes_first = or_(other.c.kind == "share", (other.c.kind == "retrain") & other.c.key.is_(None))
    is_clear = ~exists().where(other.c.status.in_(_UNFINISHED), other.c.kind.in_(["share", "retrain"]), goes_first)
    has_lapsed = jobs.c.leased_until < bindparam("real_now")
    unattended = or_(jobs.c.status == "queued", (jobs.c.status == "running") & has_lapsed)
    return unattended & or_(jobs.c.kind != "retrain", jobs.c.key.is_(None), is_clear)


# Built once, since every process asks five times a second.
_CLAIMABLE = _claimable()
_WAITING_KINDS = select(jobs.c.kind).where(_CLAIMABLE).distinct()


def waiting_kinds(connection: Connection, real_now: float) -> set[Kind]:
    return set(connection.scalars(_WAITING_KINDS, {"real_now": real_now}))


def claim(
    connection: Connection,
    kinds: Collection[Kind],
    lease: str,
    real_now: float,
    lease_seconds: float,
    *,
    take_over: bool = True,
) -> Job | None:
    """The next job: those that someone waits for come before scheduled ones."""
    query = select(jobs.c.serial).where(jobs.c.kind.in_(kinds), _CLAIMABLE)
    query = query.order_by(jobs.c.key.is_not(None), jobs.c.serial).limit(1).with_for_update(skip_locked=True, of=jobs)
    serial = connection.scalar(query, {"real_now": real_now if take_over else 0.0})
    if serial is None:
        return None
    changes = {
        "status": "running",
        "attempts": jobs.c.attempts + 1,
        "leased_to": lease,
        "leased_until": real_now + lease_seconds,
    }
    return Job(
        *connection.execute(update(jobs).where(jobs.c.serial == serial).values(changes).returning(*_COLUMNS)).one()
    )


def record(connection: Connection, job_id: str, lease: str, **changes: Any) -> bool:
    """False if the job has passed to another worker. Otherwise it cannot, until this transaction ends."""
    return bool(connection.execute(_held([lease]).where(jobs.c.id == job_id).values(changes)).rowcount)


def renew(connection: Connection, leases: Collection[str], until: float) -> None:
    connection.execute(_held(leases).values(leased_until=until))


def release(connection: Connection, *leases: str) -> None:
    """Hand back jobs after a stop or an outage. That was no fault of theirs, so the attempt does not count."""
    connection.execute(_held(leases).values(status="queued", leased_to=None, attempts=jobs.c.attempts - 1))


def _held(leases: Collection[str]) -> Update:
    return update(jobs).where(jobs.c.status == "running", jobs.c.leased_to.in_(leases))


def forget(connection: Connection, job_id: str) -> None:
    connection.execute(delete(jobs).where(jobs.c.id == job_id))


def forget_finished(connection: Connection, *, scheduled_by: int, asked_by: int) -> None:
    finished_by = case((jobs.c.key.is_(None), asked_by), else_=scheduled_by)
    connection.execute(delete(jobs).where(jobs.c.finished_at < finished_by))
