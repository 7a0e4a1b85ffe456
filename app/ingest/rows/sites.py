"""A table of sites."""

from typing import Any

import numpy as np
from pydantic import ValidationError

from app.ingest.batch import Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.rows.steps import explained
from app.ingest.site_ids import NO_SITES, sites_of
from app.ingest.sites import SiteFields
from app.ingest.table import Table
from app.ingest.tables.fields import Fields, find_fields


def read_sites(table: Table, options: ImportOptions = NO_OPTIONS) -> Batch:
    fields, batch = find_fields(table, options), Batch()
    fields.table.require("site", "latitude", "longitude", "timezone")
    position, ids = sites_of(fields, batch, NO_SITES)
    table, columns = fields.table, site_columns(fields)
    for row, index in enumerate(position):
        try:
            site = SiteFields.model_validate({name: values[row] for name, values in columns.items()}).as_site(
                ids[index]
            )
        except ValidationError as error:
            fault = error.errors()[0]
            table.refuse(row, str(fault["loc"][0]), f"is not valid: {fault['msg'].removeprefix('Value error, ')}.")
        if batch.sites.setdefault(site.id, site) != site:
            table.refuse(row, "site", "is listed before with other details. Keep one of the rows.")
    return explained(batch, fields, "sites")


def site_columns(fields: Fields) -> dict[str, list[Any]]:
    """Those of a site's details that the table has, in our units."""
    columns = {name: fields.table.cells[name].to_pylist() for name in ("name", "timezone") if name in fields}
    for name in (name for name in ("latitude", "longitude", "elevation") if name in fields):
        numbers = fields.numbers(name)
        numbers = unit.converted(numbers) if (unit := fields.unit(name, numbers)) else numbers
        columns[name] = [None if np.isnan(value) else value for value in numbers.tolist()]
    return columns
