"""Sites, and when each is next due for a forecast and for training."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from sqlalchemy import ColumnElement, case, delete, select, update

from app.errors import NotFound
from app.store.database import Connection, upsert
from app.store.tables.sites import sites
from app.weather.site import Site

_LIVE = sites.c.deleted_at.is_(None)


@dataclass(frozen=True)
class SiteState:
    site: Site
    revision: int
    issued_at: int | None
    issue_due_at: int | None
    retrain_due_at: int | None


def _state(row: Any) -> SiteState:
    site = Site(*(getattr(row, field.name) for field in fields(Site)))
    return SiteState(site, row.revision, row.issued_at, row.issue_due_at, row.retrain_due_at)


def everyone(connection: Connection) -> dict[str, SiteState]:
    return {row.id: _state(row) for row in connection.execute(select(sites).where(_LIVE).order_by(sites.c.id))}


def some(connection: Connection, site_ids: Collection[str]) -> dict[str, Site]:
    # A long list of ids would pass the database's limit on parameters.
    chosen = sites.c.id.in_(site_ids) if len(site_ids) < 1000 else _LIVE
    return {row.id: _state(row).site for row in connection.execute(select(sites).where(_LIVE, chosen))}


def get(connection: Connection, site_id: str, *, for_update: bool = False) -> SiteState:
    query = select(sites).where(sites.c.id == site_id.replace("\0", "?"), _LIVE)
    row = connection.execute(query.with_for_update(key_share=True) if for_update else query).first()
    if row is None:
        raise NotFound(f"There is no site {site_id[:80]!r}. GET /sites lists them, and PUT /sites/{{site}} adds one.")
    return _state(row)


def put(connection: Connection, site: Site) -> None:
    """Add a site, change it, or bring back one that was deleted."""
    changes = asdict(site) | {"deleted_at": None}
    statement = upsert(connection, sites).values(**changes, revision=0)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=changes))


def hide(connection: Connection, site_id: str, now: int) -> None:
    _update(connection, site_id, deleted_at=now)


def purge(connection: Connection, site_id: str) -> bool:
    """Erase a deleted site with all that is stored for it."""
    return bool(connection.execute(delete(sites).where(sites.c.id == site_id, ~_LIVE)).rowcount)


def note_change(connection: Connection, site_id: str, effective_at: int) -> None:
    """Count a change to the site's inputs or models, which calls for a new forecast at `effective_at`."""
    _update(
        connection, site_id, revision=sites.c.revision + 1, issue_due_at=_sooner(sites.c.issue_due_at, effective_at)
    )


def call_for_new_work(connection: Connection, site_id: str, now: int) -> None:
    """What the site's models learned from has changed: issue now, and retrain."""
    note_change(connection, site_id, now)
    retrain_at(connection, site_id, now + 1)  # a slot of its own, even if training was due this very second


def note_issue(connection: Connection, site_id: str, *, issued_at: int | None, next_due_at: int | None) -> None:
    _update(connection, site_id, issued_at=issued_at, issue_due_at=next_due_at)


def issue_at(connection: Connection, site_id: str, moment: int) -> None:
    _update(connection, site_id, issue_due_at=moment)


def retrain_at(connection: Connection, site_id: str, moment: int) -> None:
    _update(connection, site_id, retrain_due_at=moment)


def due(connection: Connection, work: Literal["issue", "retrain"], now: int) -> list[SiteState]:
    due_at = sites.c[f"{work}_due_at"]
    return [_state(row) for row in connection.execute(select(sites).where(_LIVE, due_at <= now).order_by(due_at))]


def latest_issues(connection: Connection) -> dict[str, int | None]:
    return dict(connection.execute(select(sites.c.id, sites.c.issued_at).where(_LIVE)).all())


def _sooner(column: ColumnElement[int], moment: int) -> ColumnElement[int]:
    return case((column < moment, column), else_=moment)


def _update(connection: Connection, site_id: str, **changes: Any) -> None:
    connection.execute(update(sites).where(sites.c.id == site_id).values(**changes))
