"""Sites, and when each is next due for a forecast and for training. A zone has a row among them, and only issues."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, case, delete, select, update

from app.errors import Conflict, NotFound
from app.store.database import Connection, upsert
from app.store.tables.sites import sites, zone_weights
from app.weather.site import Site

_LIVE = sites.c.deleted_at.is_(None)
_PLACE = ~sites.c.is_zone
_ZONE_DELAY = 2  # seconds from a member's issue to its zone's, in which more members may issue


@dataclass(frozen=True)
class SiteState:
    site: Site
    revision: int
    issued_at: int | None
    issue_due_at: int | None
    retrain_due_at: int | None
    is_zone: bool = False


_OF_SITE = [field.name for field in fields(Site)]
_STATES = select(*(sites.c[name] for name in [*_OF_SITE, *(field.name for field in fields(SiteState)[1:])]))


def _state(row: Any) -> SiteState:
    """By position, since a row's names take several times as long, and a fleet is listed often."""
    return SiteState(Site(*row[: len(_OF_SITE)]), *row[len(_OF_SITE) :])


def everyone(connection: Connection, *, with_zones: bool = False) -> dict[str, SiteState]:
    query = _STATES.where(_LIVE if with_zones else _LIVE & _PLACE).order_by(sites.c.id)
    return {row.id: _state(row) for row in connection.execute(query)}


def some(connection: Connection, site_ids: Collection[str]) -> dict[str, Site]:
    """Never a zone."""
    # A long list of ids would pass the database's limit on parameters.
    chosen = sites.c.id.in_(site_ids) if len(site_ids) < 1000 else _LIVE
    return {row.id: _state(row).site for row in connection.execute(_STATES.where(_LIVE, _PLACE, chosen))}


def get(connection: Connection, site_id: str, *, for_update: bool = False) -> SiteState:
    """A site or a zone."""
    query = _STATES.where(sites.c.id == site_id.replace("\0", "?"), _LIVE)
    row = connection.execute(query.with_for_update(key_share=True) if for_update else query).first()
    if row is None:
        raise NotFound(f"There is no site {site_id[:80]!r}. GET /sites lists them, and PUT /sites/{{site}} adds one.")
    return _state(row)


def get_site(connection: Connection, site_id: str, *, for_update: bool = False) -> SiteState:
    """For work on inputs or models, of which a zone has none."""
    state = get(connection, site_id, for_update=for_update)
    if state.is_zone:
        raise NotFound(
            f"{site_id!r} is a zone, and has no inputs or models of its own. "
            "Choose one of its sites, which GET /zones/{zone} lists."
        )
    return state


def zones(connection: Connection) -> dict[str, SiteState]:
    query = _STATES.where(_LIVE, sites.c.is_zone).order_by(sites.c.id)
    return {row.id: _state(row) for row in connection.execute(query)}


def put(connection: Connection, site: Site, *, is_zone: bool = False, issue_pause: int | None = None) -> None:
    """Add a site or a zone, change it, or bring back one that was deleted."""
    changes = asdict(site) | {"deleted_at": None, "issue_pause": issue_pause}
    statement = upsert(connection, sites).values(**changes, revision=0, is_zone=is_zone)
    same_kind = statement.on_conflict_do_update(index_elements=["id"], set_=changes, where=sites.c.is_zone == is_zone)
    if connection.scalar(same_kind.returning(sites.c.id)) is None:
        other = "site" if is_zone else "zone"
        raise Conflict(
            f"{site.id!r} is the id of a {other}, in service or deleted, and sites and zones share their ids. "
            f"Choose another id, or delete and purge the {other}."
        )


def hide(connection: Connection, site_id: str, now: int) -> None:
    _update(connection, site_id, deleted_at=now)
    _call_on_zones(connection, site_id, now)


def purge(connection: Connection, site_id: str, *, is_zone: bool = False) -> bool:
    """Erase a deleted site with all that is stored for it."""
    statement = delete(sites).where(sites.c.id == site_id, sites.c.is_zone == is_zone, ~_LIVE)
    return bool(connection.execute(statement).rowcount)


def note_change(connection: Connection, site_id: str, effective_at: int) -> None:
    """Count a change to the site's inputs or models, which calls for a new forecast at `effective_at`."""
    note_changes(connection, [site_id], effective_at)


def note_changes(connection: Connection, site_ids: Collection[str], effective_at: int) -> None:
    changes = {"revision": sites.c.revision + 1, "issue_due_at": _sooner(sites.c.issue_due_at, effective_at)}
    connection.execute(update(sites).where(sites.c.id.in_(site_ids)).values(changes))


def call_for_new_work(connection: Connection, site_id: str, now: int) -> None:
    """What the site's models learned from has changed: issue now, and retrain."""
    note_change(connection, site_id, now)
    retrain_at(connection, site_id, now + 1)  # a slot of its own, even if training was due this very second


def note_issue(connection: Connection, site_id: str, *, issued_at: int | None, next_due_at: int | None) -> None:
    _update(connection, site_id, issued_at=issued_at, issue_due_at=next_due_at)
    if issued_at is not None:
        _call_on_zones(connection, site_id, issued_at)


def _call_on_zones(connection: Connection, member_id: str, changed_at: int) -> None:
    """The zones of a member that has issued or gone must follow it, once they have rested."""
    its_zones = select(zone_weights.c.site).where(zone_weights.c.member == member_id)
    query = select(sites.c.id, sites.c.issued_at, sites.c.issue_pause).where(_LIVE, sites.c.id.in_(its_zones))
    for zone in connection.execute(query.order_by(sites.c.id)).all():  # in one order, so that locks cannot cross
        note_change(connection, zone.id, max(changed_at + _ZONE_DELAY, (zone.issued_at or 0) + zone.issue_pause))


def issue_at(connection: Connection, site_id: str, moment: int) -> None:
    _update(connection, site_id, issue_due_at=moment)


def retrain_at(connection: Connection, site_id: str, moment: int) -> None:
    _update(connection, site_id, retrain_due_at=moment)


def latest_issues(connection: Connection) -> dict[str, int | None]:
    """Of sites and zones."""
    return dict(connection.execute(select(sites.c.id, sites.c.issued_at).where(_LIVE)).all())


def _sooner(column: ColumnElement[int], moment: int) -> ColumnElement[int]:
    return case((column < moment, column), else_=moment)


def _update(connection: Connection, site_id: str, **changes: Any) -> None:
    connection.execute(update(sites).where(sites.c.id == site_id).values(**changes))
