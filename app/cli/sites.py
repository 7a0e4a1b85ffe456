"""The `site` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.site_records import records_cli
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.ingest.feeds.open_meteo_requests import Extra
    from app.service.context import Service
    from app.service.feeds.estimate import Estimate

site_cli = typer.Typer(help="Add, list, change and delete sites.", no_args_is_help=True)
site_cli.add_typer(records_cli)

_NON_COMMERCIAL = (
    "Open-Meteo's free hosts are for NON-COMMERCIAL use only. For commercial use set SITECAST_OPEN_METEO_KEY "
    "(the Professional plan or higher), or SITECAST_OPEN_METEO_URL for a server of your own."
)
_ATTRIBUTION = (
    "Wherever you show these forecasts, credit: Weather data by Open-Meteo.com (https://open-meteo.com/), "
    "CC BY 4.0, corrected by sitecast. UK Met Office data (ukmo, ukv) is CC BY-SA 4.0."
)


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


@site_cli.command(epilog=_NON_COMMERCIAL)
def add(
    site: Annotated[
        str | None, typer.Argument(help="An airport's ICAO code; with --latitude and --longitude, any name.")
    ] = None,
    latitude: Annotated[float | None, _option("DEGREES", "North is positive.", "--latitude", "--lat")] = None,
    longitude: Annotated[float | None, _option("DEGREES", "East is positive.", "--longitude", "--lon")] = None,
    name: Annotated[str | None, _option("TEXT", "A longer name to show.")] = None,
    elevation: Annotated[float | None, _option("METRES", "[default: looked up]")] = None,
    timezone: Annotated[str | None, _option("ZONE", "[default: looked up]")] = None,
    station: Annotated[
        str | None, _option("CODE|none", "The airport to learn from. [default: the nearest within 30 km]")
    ] = None,
    fleet: Annotated[
        Path | None, _option("sites.csv", "Many sites, with the options above as columns.", "--from")
    ] = None,
    sources: Annotated[str, _option("A,B", "[default: ecmwf, gfs, icon, ukmo, jma and a regional model]")] = "",
    neighbourhood: Annotated[bool, typer.Option("--neighbourhood", help="Also the 8 points around.")] = False,
    levels: Annotated[bool, typer.Option("--levels", help="Also 925, 850 and 700 hPa.")] = False,
    ground: Annotated[bool, typer.Option("--ground", help="Also skin and soil temperature.")] = False,
    days: Annotated[int, typer.Option(min=0, max=730, help="Of history to fetch.")] = 365,
    whole_run_days: Annotated[
        int, typer.Option(min=0, max=730, help="The last so many come run by run, which is truer and dearer.")
    ] = 30,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Tell the calls, time and plan needed.")] = False,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Leave fetching and training to the server.")] = False,
) -> None:
    """Fetch a site's history, train it and issue its forecast. If this is interrupted, repeat it to go on."""
    import time

    from app.cli.output import console, progress_bars
    from app.ingest.feeds.wishes import Wish, read_wishes
    from app.service.context import open_service
    from app.service.feeds.adding import subscribe
    from app.service.feeds.client import open_client
    from app.service.feeds.estimate import estimate
    from app.service.feeds.locating import Choices, Locator
    from app.service.settings import read_settings

    wish = Wish(site or name or "", name, latitude, longitude, elevation, timezone, station)
    if wish != Wish("") if fleet else not wish.site:
        raise InvalidInput("Name one site, as in `sitecast site add KJFK`, or give only a file of them with --from.")
    wishes = read_wishes(fleet) if fleet else [wish]
    wanted: dict[Extra, bool] = {"neighbourhood": neighbourhood, "levels": levels, "ground": ground}
    names = [each.strip().lower() for each in sources.split(",") if each.strip()]
    choices = Choices(days, whole_run_days, names, [extra for extra in wanted if wanted[extra]])
    settings, screen = read_settings(), console()
    console(stderr=True).print(
        f"{_ATTRIBUTION}\n" if settings.open_meteo_key else f"{_NON_COMMERCIAL}\n{_ATTRIBUTION}\n"
    )

    def pause(seconds: float) -> None:
        _announce_wait(seconds)
        time.sleep(seconds)

    with open_service(settings) as service:
        with open_client(service, pause) as client, progress_bars() as progress:
            locator, subscriptions, lines = Locator(service, client, choices), [], []
            for done, each in enumerate(wishes, start=1):
                found = locator.subscription(each)
                subscriptions.append(found)
                place = found.site
                lines.append(
                    f"{place.id}: {place.name}, at {place.latitude:.3f}, {place.longitude:.3f}, {place.timezone}\n"
                    f"  Station: {locator.describe_station(found)}\n  Sources: {', '.join(found.sources)}"
                )
                progress("Looking up sites", done, len(wishes))
        screen.print("\n".join([*lines, "", _cost(estimate(service, subscriptions)), ""]))
        if dry_run:
            return screen.print("This was a dry run: the sites were looked up, and not added.")
        subscribe(service, subscriptions, attended=not no_wait)
        if no_wait:
            return screen.print("Added. `sitecast serve` fetches the history and trains.")
        return _bring_up(service, [each.site.id for each in subscriptions])


def _bring_up(service: "Service", site_ids: Sequence[str]) -> None:
    import logging

    from app.cli.output import console, progress_bars, show_verdicts
    from app.service.feeds.adding import bring_up
    from app.service.pool import open_pool

    logging.getLogger("app.service.feeds").addHandler(logging.NullHandler())  # the faults are summed up below
    with open_pool() as pool, progress_bars() as progress:
        added = list(bring_up(service, pool, site_ids, progress, _announce_wait))
    verdicts = [verdict for each in added for verdict in each.verdicts]
    show_verdicts(verdicts)
    for each in added:
        if each.history.absent:
            console().print(f"{each.site}: the archives lack {each.history.absent:,} of the runs or periods asked for.")
        for error in each.errors:
            console(stderr=True).print(f"Error: {each.site}: {error}")
    if any(each.errors for each in added):
        console(stderr=True).print("What was fetched is kept. Repeat the command, or leave the rest to the server.")
    if any(each.errors for each in added) or any(each.verdict == "failed" for each in verdicts):
        raise typer.Exit(1)
    console().print("\n`sitecast serve` serves the forecasts, and keeps them up to date.")


def _announce_wait(seconds: float) -> None:
    from app.cli.output import console

    if seconds > 10:
        console(stderr=True).print(f"Waiting {_duration(seconds)} for the rate limit.")


def _cost(cost: "Estimate") -> str:
    from app.service.feeds.estimate import FREE_CALLS_A_DAY

    requests = " and ".join(f"{count:,} to {provider}" for provider, count in cost.requests.items()) or "none"
    if cost.calls_a_day > FREE_CALLS_A_DAY:
        plan = "Professional or higher, or a server of your own: the free limits cannot keep these sites up to date."
    else:
        plan = "the free one will do for non-commercial use; otherwise Professional or higher, for the archives."
    return (
        f"Requests: {requests}. Open-Meteo counts its part as {cost.calls:,.0f} calls.\n"
        f"Time: about {_duration(cost.seconds)}, and then the training.\n"
        f"Staying up to date: {cost.calls_a_day:,.0f} calls a day, of the {FREE_CALLS_A_DAY:,.0f} that are free.\n"
        f"Open-Meteo plan: {plan}"
    )


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} seconds"
