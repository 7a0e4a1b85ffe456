"""The first and the last step of reading a table, whatever it holds."""

from collections.abc import Mapping, Sequence

import numpy as np

from app.ingest.batch import Batch
from app.ingest.site_ids import sites_of
from app.ingest.tables.fields import Fields
from app.ingest.tables.moments import TIME_PARTS, Moments
from app.weather.site import Site

SIGNS_OF_A_FORECAST = ("source", "init_time", "issue_time", "lead", "lead_time", "lead_hours", "forecast_hour")


def placed(fields: Fields, batch: Batch, known: Mapping[str, Site]) -> Moments | None:
    """Find each row's site, and keep the rows of those asked for; None if no row is left."""
    table = fields.table
    if not len(table):
        if table.cells and not any(name in fields for name in ("valid_time", *TIME_PARTS)):
            table.require("valid_time")
        batch.warnings.append(f"{table.origin} has no rows.")
        return None
    for name, heading in fields.options.columns.items():
        if name not in fields:
            table.require(name, remedy=f"No column is headed {heading!r}. Check the spelling")
    site, site_ids = sites_of(fields, batch, known)
    first_rows = np.unique(site, return_index=True)[1]
    batch.first_seen = {id_: fields.table.place(row) for id_, row in zip(site_ids, first_rows, strict=True)}
    return Moments(fields, site, site_ids, known) if len(site) else None


def time_column(fields: Fields) -> str:
    return next(name for name in ("valid_time", *TIME_PARTS) if name in fields)


def explained(batch: Batch, fields: Fields, content: str) -> Batch:
    table = fields.table
    kind: Sequence[str] = [fields.layout.name] if fields.layout else []
    rows = table.findings.so_far("rows", len(table))
    batch.notes = [f"{table.origin}: {rows:,} rows of {', '.join([content, *kind, table.form])}"]
    left_out = [f"left out: {', '.join(fields.left_out)}"] if fields.left_out else []
    batch.notes += [f"  {line}" for line in (*fields.notes, *left_out)]
    batch.warnings += fields.warnings
    return batch
