"""Which method each site and variable is set to."""

from collections.abc import Collection

from sqlalchemy import delete, select

from app.store.database import Connection
from app.store.tables.sites import method_choices

EVERY_VARIABLE = "*"


def of_site(connection: Connection, site_id: str) -> dict[str, str]:
    query = select(method_choices.c.variable, method_choices.c.method).where(method_choices.c.site == site_id)
    return dict(connection.execute(query.order_by(method_choices.c.variable)).all())


def put(connection: Connection, site_id: str, variables: Collection[str], method: str) -> None:
    """No variables means every one, and replaces what was chosen for single ones."""
    chosen = [method_choices.c.variable.in_(variables)] if variables else []
    connection.execute(delete(method_choices).where(method_choices.c.site == site_id, *chosen))
    rows = [{"site": site_id, "variable": name, "method": method} for name in variables or [EVERY_VARIABLE]]
    connection.execute(method_choices.insert(), rows)
