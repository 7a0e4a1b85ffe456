"""A table of any kind, turned into a batch."""

from collections.abc import Mapping

from app.ingest.batch import Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.rows.observations import read_observations
from app.ingest.rows.runs import read_runs
from app.ingest.rows.sites import read_sites
from app.ingest.rows.steps import SIGNS_OF_A_FORECAST
from app.ingest.site_ids import NO_SITES
from app.ingest.table import Table
from app.ingest.tables.fields import find_fields
from app.ingest.tables.moments import TIME_PARTS
from app.weather.site import Site


def read_any(
    table: Table,
    options: ImportOptions = NO_OPTIONS,
    known: Mapping[str, Site] = NO_SITES,
    received_at: int | None = None,
) -> Batch:
    """A table tells by its fields what it holds."""
    fields = find_fields(table, options)
    if any(name in fields for name in SIGNS_OF_A_FORECAST):
        return read_runs(table, options, known)
    if "latitude" in fields and not any(name in fields for name in ("valid_time", *TIME_PARTS)):
        return read_sites(table, options)
    return read_observations(table, received_at, options, known)
