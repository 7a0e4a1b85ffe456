"""How an issue ends, for a site and for a zone alike."""

from app.learn.issued import Forecast
from app.store import forecasts, sites
from app.store.database import Connection
from app.store.sites import SiteState


def store_issue(
    connection: Connection,
    began_from: SiteState,
    forecast: Forecast | None,
    now: int,
    *,
    next_due_at: int | None,
    pause: int = 0,
) -> bool:
    """Keep the forecast, if there is one, and note when the next is due. False if another has been issued meanwhile."""
    site_id = began_from.site.id
    current = sites.get(connection, site_id, for_update=True)
    if current.issued_at != began_from.issued_at:
        return False
    if forecast:
        forecasts.add(connection, forecast)
    if current.revision != began_from.revision:
        next_due_at = now  # more came while this one was being made
    sites.note_issue(
        connection,
        site_id,
        issued_at=now if forecast else began_from.issued_at,
        next_due_at=None if next_due_at is None else max(next_due_at, now + pause),
    )
    return True
