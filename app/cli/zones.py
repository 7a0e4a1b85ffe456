"""The `zone` commands."""

import csv
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson, moment_of
from app.cli.running import checked, opened_service, plain, show_json, show_table
from app.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from app.api.zones import Zone

zone_cli = typer.Typer(help="Zones: weighted sets of sites, forecast like a site.", no_args_is_help=True)

_Dated = dict[int | None, dict[str, float]]  # weights by their start


@zone_cli.command("set")
def set_zone(
    zone: str,
    weights: Annotated[
        list[str] | None, typer.Argument(metavar="[SITE[=WEIGHT]]...", help="In any unit. [default weight: 1]")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="F.csv", help="Or a table of site, weight and perhaps from.")
    ] = None,
    start: Annotated[
        int | None,
        typer.Option(
            "--from", parser=moment_of, metavar="TIME", help="These weights hold from then, and earlier ones are kept."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="A longer name to show.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="NAME", help="[default: that of most of the weight]")] = None,
    as_json: AsJson = False,
) -> None:
    """Add a zone or replace its weights, and issue its forecast."""
    from fastapi import Response

    from app.api.common import seconds
    from app.api.zones import ZoneBody, put_zone, read_zone
    from app.service.zones import catch_up
    from app.weather.times import iso

    if bool(weights) == bool(file):
        raise InvalidInput("Give the weights either as SITE=WEIGHT or with --file.")
    rows = _read(file) if file else [("", *each.partition("=")[::2]) for each in weights or ()]
    dated = _by_start(rows, start)
    with opened_service() as service:
        with suppress(NotFound):
            held = read_zone(zone, service)
            name, timezone = name or held.name, timezone or held.timezone
            if start is not None:
                dated = {seconds(each.valid_from): each.sites for each in held.weights} | dated
        listed = [{"from": None if moment is None else iso(moment), "sites": sites} for moment, sites in dated.items()]
        body = checked(ZoneBody, name=name, timezone=timezone, weights=listed)
        stored = put_zone(zone, body, service, Response())
        catch_up(service, zone)
    _show(stored, as_json)


@zone_cli.command("list")
def list_zones(as_json: AsJson = False) -> None:
    """List the zones."""
    from app.api import zones

    with opened_service() as service:
        found = zones.list_zones(service)
    if as_json:
        return show_json(found)
    rows = [(each.zone, each.name, each.timezone, len(each.weights[-1].sites)) for each in found]
    return show_table(("zone", "name", "timezone", "sites"), rows, "There are no zones. Add one: `sitecast zone set`.")


@zone_cli.command()
def show(zone: str, as_json: AsJson = False) -> None:
    """Show a zone's weights."""
    from app.api.zones import read_zone

    with opened_service() as service:
        _show(read_zone(zone, service), as_json)


@zone_cli.command()
def delete(
    zone: str, purge: Annotated[bool, typer.Option("--purge", help="Erase a deleted zone's forecasts.")] = False
) -> None:
    """Take a zone out of service. Its forecasts stay until it is deleted again with --purge."""
    from app.service import zones

    with opened_service() as service:
        (zones.purge_zone if purge else zones.delete_zone)(service, zone)
    typer.echo(f"Erased zone {zone}." if purge else f"Deleted zone {zone}. Its forecasts stay until you add --purge.")


def _read(file: Path) -> list[tuple[str, str, str]]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as opened:
            table = csv.DictReader(opened, restval="", skipinitialspace=True)
            if not {"site", "weight"} <= set(table.fieldnames or ()) <= {"site", "weight", "from"}:
                raise InvalidInput(f"{file} needs the columns site and weight, and may have from. Check its header.")
            # Unlike one left off a command line, an empty weight here is a mistake.
            return [(row.get("from", ""), row["site"], row["weight"] or " ") for row in table]
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise InvalidInput(f"{file} cannot be read ({error}). Give a CSV file in UTF-8.") from error


def _by_start(rows: list[tuple[str, str, str]], start: int | None) -> _Dated:
    dated: _Dated = {}
    for moment, site, weight in rows:
        sites = dated.setdefault(moment_of(moment) if moment else start, {})
        if site in sites:
            raise InvalidInput(f"Site {site!r} is given twice for the same time. Give it one weight.")
        try:
            sites[site] = float(weight or 1)
        except ValueError:
            raise InvalidInput(f"The weight of {site!r} is {weight.strip()!r}. Give a number, like 2.5.") from None
    return dated


def _show(zone: "Zone", as_json: bool) -> None:
    if as_json:
        return show_json(zone)
    typer.echo(plain(f"{zone.zone}: {zone.name} ({zone.timezone})"))
    rows = [
        (each.valid_from or "the start", site, f"{weight:.10g}", f"{weight / total:.1%}")
        for each in zone.weights
        for total in [sum(each.sites.values())]
        for site, weight in each.sites.items()
    ]
    return show_table(("from", "site", "weight", "share"), rows)
