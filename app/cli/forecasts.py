"""`forecast` and `explain`."""

from typing import Annotated, Literal

import typer

from app.cli import series_options as option
from app.cli.options import AsJson, moment_of
from app.cli.running import opened_service


@option.with_shared
def forecast(
    shared: option.Shared,
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="Sites or zones.")],
    hours: Annotated[int | None, typer.Option(help="1 to 192. [default: all that have a value]")] = None,
    start: Annotated[int | None, typer.Option(parser=moment_of, metavar="TIME", help="The first time wanted.")] = None,
    end: Annotated[int | None, typer.Option(parser=moment_of, metavar="TIME", help="The last time wanted.")] = None,
    as_of: option.AsOf = None,
) -> None:
    """Show the forecast of one or more sites."""
    from app.cli.forecast_tables import show_forecast
    from app.errors import SitecastError
    from app.service import reading
    from app.service.in_force import CutOff, find

    options = shared.options(hours=hours, start=start, end=end)
    if len(sites) > reading.MOST_SITES:
        raise typer.BadParameter(f"Name up to {reading.MOST_SITES:,} sites at a time.")
    with opened_service() as service:
        found = find(service, sites, CutOff.of(service, as_of, exact=len(sites) > 1))
    if not shared.in_table and len(sites) == 1:
        return typer.echo(reading.forecast_reply(found, sites[0], options).body, nl=False)
    if not shared.in_table:
        return typer.echo(reading.many_forecasts_reply(found, sites, options).body, nl=False)
    failed = False
    for site in dict.fromkeys(sites):
        try:
            show_forecast(reading.table_of(found, site, options))
        except SitecastError as error:
            typer.echo(f"Error: {error}", err=True)
            failed = True
    raise typer.Exit(failed)


def explain(
    site: Annotated[str, typer.Argument(metavar="SITE", help="A site or zone.")],
    variable: str = "temperature",
    valid_time: Annotated[
        int | None, typer.Option(parser=moment_of, metavar="TIME", help="This hour or day alone, cause by cause.")
    ] = None,
    by: Annotated[Literal["cause", "feature"], typer.Option(help="Or each of the model's inputs.")] = "cause",
    as_of: option.AsOf = None,
    units: option.Units = "metric",
    timezone: option.Timezone = None,
    as_json: AsJson = False,
) -> None:
    """Say why the forecast differs from the weather models."""
    import orjson

    from app.cli.forecast_tables import show_explanation
    from app.service.reading import read_explanation

    with opened_service() as service:
        reply = read_explanation(
            service,
            site,
            as_of=as_of,
            variable=variable,
            valid_time=valid_time,
            by_feature=by == "feature",
            units=units,
            timezone=option.timezone_for(timezone, in_table=not as_json),
        )
    if as_json:
        typer.echo(reply.body, nl=False)
    else:
        show_explanation(orjson.loads(reply.body), with_parts=valid_time is not None or by == "feature")
