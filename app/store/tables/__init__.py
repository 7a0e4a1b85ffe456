"""The schema. Times are whole seconds since 1970 on the service's clock, unless a comment says real time."""

# Each adds its tables.
from app.store.tables import access, feeds, forecasts, inputs, jobs, models, sites, skill, storage  # noqa: F401
from app.store.tables.columns import metadata

__all__ = ["metadata"]
