"""The `site` commands that do what `/sites` does."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson
from app.cli.running import checked, opened_service, plain, show_fields, show_json, show_table
from app.errors import NotFound

if TYPE_CHECKING:
    from app.service.context import Service

records_cli = typer.Typer()


@records_cli.command("list")
def list_sites(as_json: AsJson = False) -> None:
    """List the sites; and for those with feeds, what they lack and why."""
    from app.api import sites

    with opened_service() as service:
        found = sites.list_sites(service)
        if as_json:
            return show_json(found)
        show_table(
            list(sites.Site.model_fields),
            (list(vars(each).values()) for each in found),
            "There are no sites. Add one with `sitecast site add KJFK` or `sitecast import`.",
        )
        return _show_feeds(service)


def _show_feeds(service: "Service") -> None:
    from app.service.feeds.overview import list_subscriptions, refused_files
    from app.service.feeds.pieces import missing_history

    lines, now = [], service.clock.now()
    for each in list_subscriptions(service):
        feeds = ", ".join([*each.sources, *filter(None, [each.station])])
        lacking = len(missing_history(each, now)) + sum(until > now for until in each.put_off.values())
        lines.append(f"{each.site.id}: {feeds}; {f'{lacking:,} pieces to fetch' if lacking else 'history complete'}")
        lines += [f"  {stream} of {fault}" for stream, fault in each.faults.items()]
    lines += [f"Watched file {path}: {error}" for path, error in refused_files(service).items()]
    if lines:
        typer.echo("\n".join(["", *map(plain, lines)]))


@records_cli.command()
def show(site: str, as_json: AsJson = False) -> None:
    """Show a site's name and place."""
    from app.api import sites

    with opened_service() as service:
        found = sites.read_site(site, service)
    (show_json if as_json else show_fields)(vars(found))


@records_cli.command("set")
def set_site(
    site: str,
    latitude: Annotated[float | None, typer.Option("--latitude", "--lat", help="North is positive.")] = None,
    longitude: Annotated[float | None, typer.Option("--longitude", "--lon", help="East is positive.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="Such as Europe/Paris.")] = None,
    elevation: Annotated[float | None, typer.Option(metavar="METRES")] = None,
    name: Annotated[str | None, typer.Option(help="A longer name to show.")] = None,
    as_json: AsJson = False,
) -> None:
    """Change a site, add one without feeds, or bring back a deleted one. What is not given stays as it is."""
    from app.api import sites
    from app.ingest.sites import SiteFields
    from app.service import managing

    given = {"latitude": latitude, "longitude": longitude, "timezone": timezone, "elevation": elevation, "name": name}
    with opened_service() as service:
        try:
            held = sites.read_site(site, service).model_dump()
        except NotFound:
            held = {}
        fields = {field: held.get(field) if value is None else value for field, value in given.items()}
        managing.put_site(service, site, checked(SiteFields, **fields))
        found = sites.read_site(site, service)
    (show_json if as_json else show_fields)(vars(found))


@records_cli.command()
def delete(site: str) -> None:
    """Take a site out of service. Its data stays until it is purged."""
    from app.service import managing, zones

    with opened_service() as service:
        place = managing.get_site(service, site).site
        managing.delete_site(service, site)
        zones.issue_waiting(service)
    again = ["--lat", place.latitude, "--lon", place.longitude, "--timezone", place.timezone, "--name", place.name]
    again += [] if place.elevation is None else ["--elevation", place.elevation]
    typer.echo(
        "Deleted. Its data is kept.\n"
        f"To bring it back: sitecast site set {shlex.join([site, *map(plain, again)])}\n"
        f"To erase its data for good: sitecast site purge {shlex.quote(site)}"
    )


@records_cli.command()
def purge(site: str) -> None:
    """Erase a deleted site's inputs, forecasts and models. This cannot be undone."""
    from app.service import managing

    with opened_service() as service:
        managing.purge_site(service, site)
    typer.echo("Erased.")
