"""The `observations` command."""

from typing import Annotated, Literal

import typer

from app.cli import series_options as option
from app.cli.options import AsJson, OptionalTime, Variables, names_in
from app.cli.running import opened_service, show_table


def observations(
    site: Annotated[str, typer.Argument(metavar="SITE", help="A site or zone.")],
    start: OptionalTime = None,
    end: OptionalTime = None,
    variables: Variables = "",
    resolution: Annotated[
        Literal["reported", "1h"] | None,
        typer.Option(help="Every reading, or the believed value of each hour. [default: reported; for a zone, 1h]"),
    ] = None,
    units: option.Units = "metric",
    timezone: option.Timezone = None,
    as_json: AsJson = False,
    as_csv: option.AsCsv = False,
) -> None:
    """Show what was observed; by default in the last week."""
    from itertools import chain, groupby

    from app.cli.forecast_tables import time_text
    from app.service.observations import ObservationRequest, read_observations

    if as_json and as_csv:
        raise typer.BadParameter("Choose one of --json and --csv.")
    timezone = option.timezone_for(timezone, in_table=not (as_json or as_csv))
    asked = ObservationRequest(
        start=start, end=end, variables=names_in(variables), resolution=resolution, units=units, timezone=timezone
    )
    with opened_service() as service:
        found = read_observations(service, site, asked)
    if as_json or as_csv:
        return typer.echo(found.as_csv() if as_csv else found.as_json(), nl=False)
    rows = list(chain.from_iterable(found.batches()))
    unit_of = dict(sorted({(name, unit or "") for _, name, _, unit, *_ in rows}))
    lines = [[f"({found.timezone})", *unit_of.values()]] if rows else []
    for time, at_once in groupby(rows, key=lambda row: row[0]):
        cells = {name: f"{value:g}" + f" ({mark})" * bool(mark) for _, name, value, _, _, mark, *_ in at_once}
        lines.append([time_text(time), *(cells.get(name, "-") for name in unit_of)])
    return show_table(["", *unit_of], lines, "Nothing was observed in that period. Change --start or --end.")
