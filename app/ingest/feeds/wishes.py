"""The sites that a user asks for, before the services have filled in what was left out."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import InvalidInput
from app.ingest.files.archive import pieces_of
from app.ingest.files.options import ImportOptions
from app.ingest.pieces import Pieces
from app.ingest.rows.sites import site_columns
from app.ingest.tables.fields import find_fields

NO_STATION = "none"


@dataclass(frozen=True)
class Wish:
    site: str  # the id; without a position or a station, also the airport's code
    name: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    elevation: float | None = None
    timezone: str | None = None
    station: str | None = None  # None stands for the nearest


def read_wishes(path: Path) -> list[Wish]:
    options = ImportOptions(columns={"station": "station"})  # elsewhere, that heading stands for the site
    fields = find_fields(Pieces(pieces_of(path, options)).whole(), options)
    table = fields.table
    if "site" not in fields:
        raise InvalidInput(f"{path} has no column headed site. Add one, with each site's id or airport code.")
    # A misspelt position would otherwise turn the site's id into an airport code.
    if "latitude" not in fields and (unknown := sorted(table.cells.keys() - Wish.__dataclass_fields__)):
        raise InvalidInput(f"{path} has the unknown field {unknown[0]}. Use {', '.join(Wish.__dataclass_fields__)}.")
    if not len(table):
        raise InvalidInput(f"{path} lists no sites. Add a row for each.")
    columns = site_columns(fields) | {
        name: table.cells[name].to_pylist() for name in ("site", "station") if name in fields
    }
    wishes: dict[str, Wish] = {}
    for row, site_id in enumerate(columns["site"]):
        if not site_id or site_id in wishes:
            table.refuse(row, "site", "must name a site that no other row names.")
        wishes[site_id] = Wish(**{name: values[row] for name, values in columns.items() if values[row] != ""})
    return list(wishes.values())
