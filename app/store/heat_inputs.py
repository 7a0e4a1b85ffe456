"""The observations that heat is judged by, without the model runs that make up most of a site's history."""

from collections.abc import Collection

from app.learn.history import History
from app.store import declarations
from app.store.database import Connection
from app.store.inputs import readings_of
from app.store.sites import SiteState
from app.store.tables.inputs import observations


def observed(
    connection: Connection, state: SiteState, *, since: int, known_at: int, only: Collection[str] = ()
) -> History:
    column, site = observations.c, state.site
    conditions = [column.valid_time >= since, column.available_time <= known_at, column.revision <= state.revision]
    chosen = [column.variable.in_(only)] if only else []
    declared = declarations.entries(connection, site.id, in_force_at=state.revision)
    readings = readings_of(connection, site.id, *conditions, *chosen)
    return History(site, [], readings, [entry.declaration for entry in declared])
