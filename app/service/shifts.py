"""Declaring the shifts that live verification has found in a site's sources."""

import logging
import secrets

from app.learn.quality.shifts import changes
from app.learn.view import AsOfView
from app.service import auditing
from app.service.context import Service
from app.store import declarations, sites
from app.store.declarations import Entry
from app.store.sites import SiteState
from app.weather.times import iso

log = logging.getLogger(__name__)
_NOTE = "Noticed by live verification."


def notice(service: Service, state: SiteState, view: AsOfView, now: int) -> None:
    """Each change has the site issued and retrained. That training is a scheduled one, so a rollback stays."""
    site_id = state.site.id
    with service.database.reading() as connection:
        ever = declarations.entries(connection, site_id)
        in_force = declarations.entries(connection, site_id, in_force_at=state.revision)
    ids = {entry.declaration: entry.id for entry in in_force}
    found = list(changes(view, now, list(ids), [entry.declaration for entry in ever]))
    if not found:
        return
    with service.database.writing() as connection:
        revision, now = sites.get(connection, site_id, for_update=True).revision, service.clock.now()
        if declarations.entries(connection, site_id, in_force_at=revision) != in_force:
            return  # an operator or another process came first
        for change in found:
            if change.withdrawn:
                declarations.withdraw(connection, ids[change.withdrawn], revision + 1, now)
                auditing.record(connection, now, "withdraw_shift", site_id, **vars(change.withdrawn))
            if change.declared:
                entry = Entry(secrets.token_hex(8), change.declared, _NOTE, now)
                declarations.add(connection, site_id, entry, revision + 1)
                auditing.record(connection, now, "declare_shift", site_id, **vars(change.declared))
        sites.call_for_new_work(connection, site_id, now)
    for change in found:
        if shift := change.declared or change.withdrawn:
            news = f"has shifted by {shift.amount:+.1f} degC" if change.declared else "has not shifted after all"
            fields = {"site": site_id, "source": shift.subject, "variable": shift.variable}
            text = f"At site {site_id!r}, {shift.subject}'s {shift.variable} {news} from {iso(shift.start)} on"
            log.log(logging.INFO if change.withdrawn else logging.WARNING, "%s. Retraining.", text, extra=fields)
