"""`history`, `vintages` and `issues`."""

from datetime import date, time
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import series_options as option
from app.cli.options import AsJson, OptionalTime, moment_of, names_in
from app.cli.running import opened_service, show_json
from app.cli.verification import time_of_day

if TYPE_CHECKING:
    from app.service.excerpts import Excerpts


def _date_of(text: str) -> date:
    try:
        if 1970 <= (day := date.fromisoformat(text)).year < 2100:
            return day
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is not a date. Write it like 2025-07-15.")


Site = Annotated[str, typer.Argument(metavar="SITE", help="A site or zone.")]
Day = Annotated[date | None, typer.Option(parser=_date_of, metavar="DATE", help="On the site's calendar; included.")]


@option.with_shared
def history(
    shared: option.Shared,
    site: Site,
    at: Annotated[time, typer.Option(parser=time_of_day, metavar="HH:MM", help="On the site's clock.")] = "09:00",  # type: ignore[assignment]
    day: Annotated[str, typer.Option(metavar="1,2", help="Days ahead; 0 is the same day.")] = "1",
    start: Day = None,
    end: Day = None,
) -> None:
    """Show the forecast as it stood at one time of each day."""
    from app.service.history import HistoryRequest, read_history

    if not all(len(each) == 1 and each.isdecimal() for each in names_in(day)):
        raise typer.BadParameter(f"{day!r} is not a list of days ahead. Write it like 1, or 1,2,3.")
    asked = HistoryRequest(at, tuple(map(int, names_in(day))), start, end)
    with opened_service() as service, read_history(service, site, asked, shared.options()) as found:
        _show(found, f"as it stood at {at:%H:%M}", in_table=shared.in_table)


@option.with_shared
def vintages(
    shared: option.Shared,
    site: Site,
    valid_time: Annotated[
        int, typer.Argument(parser=moment_of, metavar="TIME", help="The hour, or a time in the day.")
    ],
) -> None:
    """Show what each forecast said of one hour or day."""
    from app.service.vintages import read_vintages

    with opened_service() as service, read_vintages(service, site, valid_time, shared.options()) as found:
        _show(found, "by each forecast", in_table=shared.in_table)


def issues(
    site: Site,
    before: OptionalTime = None,
    after: OptionalTime = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 100,
    as_json: AsJson = False,
) -> None:
    """List when forecasts were issued, newest first."""
    from app.service.vintages import issues
    from app.weather.times import iso

    with opened_service() as service:
        times = list(map(iso, issues(service, site, before=before, after=after, limit=limit)))
    if as_json:
        return show_json({"site": site, "issue_time": times})
    return typer.echo("\n".join(times) or "No forecast was issued in that period.")


def _show(found: "Excerpts", title: str, *, in_table: bool) -> None:
    from app.cli.history_tables import show_excerpts

    if in_table:
        show_excerpts(found, title)
    else:
        typer.echo(found.reply().body, nl=False)
