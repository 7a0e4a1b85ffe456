"""Declaring the shifts that live verification has found in a site's sources."""

import logging
import secrets
from collections.abc import Callable
from functools import cache

from app.errors import NotFound
from app.learn.history import History
from app.learn.quality.shifts import MOST_WITNESSES, as_delivered, changes
from app.learn.quality.steps import DAYS_READ, Records, records_of
from app.learn.view import AsOfView
from app.service import auditing
from app.service.context import Service
from app.store import declarations, inputs, sites, witnesses
from app.store.database import Connection
from app.store.declarations import Entry
from app.store.sites import SiteState
from app.weather.times import DAY, iso

log = logging.getLogger(__name__)
_NOTE = "Noticed by live verification."


def recent_history(connection: Connection, state: SiteState, now: int) -> History:
    """With the runs as delivered, which is how sources are both scored and watched."""
    since = now - (DAYS_READ + 2) * DAY
    return as_delivered(inputs.load(connection, state.site, since=since, known_at=now, revision=state.revision))


def notice(service: Service, state: SiteState, view: AsOfView, now: int) -> None:
    """Each change has the site issued and retrained. That training is a scheduled one, so a rollback stays."""
    site_id = state.site.id
    with service.database.reading() as connection:
        ever = declarations.entries(connection, site_id)
        in_force = declarations.entries(connection, site_id, in_force_at=state.revision)
    ids = {entry.declaration: entry.id for entry in in_force}
    others = _witnesses(service, site_id, now)
    found = list(changes(records_of(view, now), others, list(ids), [entry.declaration for entry in ever]))
    if not found:
        return
    with service.database.writing() as connection:
        revision, now = sites.get(connection, site_id, for_update=True).revision, service.clock.now()
        if declarations.entries(connection, site_id, in_force_at=revision) != in_force:
            return  # an operator or another process came first
        for change in found:
            if change.withdrawn:
                declarations.withdraw(connection, ids[change.withdrawn], revision + 1, now, lapsed=not change.declared)
                auditing.record(connection, now, "withdraw_shift", site_id, **vars(change.withdrawn))
            if change.declared:
                entry = Entry(secrets.token_hex(8), change.declared, _NOTE, now)
                declarations.add(connection, site_id, entry, revision + 1)
                auditing.record(connection, now, "declare_shift", site_id, **vars(change.declared))
        sites.call_for_new_work(connection, site_id, now)
    for change in found:
        if shift := change.declared or change.withdrawn:
            news = f"has shifted by {shift.amount:+.1f} degC" if change.declared else "no longer counts as shifted"
            fields = {"site": site_id, "source": shift.subject, "variable": shift.variable}
            text = f"At site {site_id!r}, {shift.subject}'s {shift.variable} {news} from {iso(shift.start)} on"
            log.log(logging.INFO if change.withdrawn else logging.WARNING, "%s. Retraining.", text, extra=fields)


def _witnesses(service: Service, site_id: str, now: int) -> Callable[[str], list[Records]]:
    """A few sites are enough to tell, and so the work for one site does not grow with the fleet."""

    @cache
    def records(other: str) -> Records:
        try:
            with service.database.reading() as connection:
                history = recent_history(connection, sites.get(connection, other), now)
        except NotFound:
            return {}  # deleted meanwhile
        return records_of(AsOfView(history), now)

    @cache
    def of_source(source: str) -> list[Records]:
        with service.database.reading() as connection:
            others = witnesses.of_source(
                connection, source, besides=site_id, since=now - 3 * DAY, known_at=now, most=MOST_WITNESSES
            )
        return [records(other) for other in others]

    return of_source
