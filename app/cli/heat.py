"""The `heat` command, and `backtest --heat`."""

from collections.abc import Sequence
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson
from app.cli.running import checked, opened_service, show_json, show_table
from app.cli.series_options import Units

if TYPE_CHECKING:
    from rich.table import Table

    from app.service.heat_backtest import TestedYear

_MOST_REASONS = 8
_LEGEND = (
    "An alarm is a probability of 50% or more. Hit rate: the share of hot days with an alarm. "
    "FA rate: the share of other days with a false alarm. FA ratio: the share of alarms that were false."
)


def heat(
    site: str,
    threshold: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="[default: the 95th percentile of the site's maxima]")
    ] = None,
    units: Units = "metric",
    explain: Annotated[bool, typer.Option(help="Add the reasons.")] = True,
    as_json: AsJson = False,
) -> None:
    """Show the probability of extreme heat on each of three days."""
    from zoneinfo import ZoneInfo

    from app.api.heat import HeatQuery, read_heat
    from app.service import managing

    with opened_service() as service:
        found = read_heat(site, checked(HeatQuery, threshold=threshold, units=units, explain=explain), service)
        zone = ZoneInfo(managing.timezone_of(service, site))
    if as_json:
        return show_json(found)
    for detail in found.warning_details.values():
        typer.echo(f"Warning: {detail}", err=True)

    def row(label: str, values: Sequence[float | None], form: str) -> list[str]:
        return [label, *("-" if each is None else format(each, form) for each in values)]

    rows = [row("probability", found.probability, ".0%"), row(f"maximum, {found.unit}", found.value, ".1f")]
    if found.shap:
        rows.append(row("base", found.shap.base, ".0%"))
        rows += [row(f"  {name}", parts, "+.0%") for name, parts in found.shap.contributions.items()][:_MOST_REASONS]
    typer.echo(f"{found.site}: a maximum of {found.threshold:g} {found.unit} or more, from the {found.source}\n")
    return show_table(["", *(f"{day.astimezone(zone):%a %d %b}" for day in found.valid_time)], rows)


def heat_backtest(archive: Path, threshold: float) -> None:
    from app.cli.output import console, progress_bars
    from app.learn.heat.model import INSTALL_NETWORKS, networks_installed
    from app.service.files import open_files
    from app.service.heat_backtest import backtest_heat
    from app.service.pool import use_one_thread

    use_one_thread()
    with progress_bars() as progress:
        by_site = backtest_heat(open_files([archive], progress).by_site({}).values(), threshold, progress)
    screen = console()
    for site, years in by_site.items():
        screen.print(f"{site}: a maximum of {threshold:g} degC or more, from observations alone\n")
        for each in years:
            errors = ", ".join(f"{name} {error:.3f}" for name, error in each.validation.items())
            screen.print(f"{each.year}: {each.method}, by the error on earlier hot days ({errors} degC)")
        for each in years:
            screen.print(f"\nTested on {each.year}", _table([each]))
        if len(years) > 1:
            screen.print(f"\nTested on {years[0].year}-{years[-1].year}, together", _table(years))
        screen.print()
    screen.print(_LEGEND)
    if not networks_installed():
        console(stderr=True).print(f"Warning: only the regression was tried. {INSTALL_NETWORKS}.")


def _table(years: Sequence["TestedYear"]) -> "Table":
    from rich.table import Column, Table

    from app.learn.heat import DAYS_AHEAD
    from app.service.heat_backtest import scores_of

    figures = ("hot/days", "accuracy", "CSI", "hit rate", "FA rate", "FA ratio", "Brier")
    columns = (Column(name, justify="right") for name in figures)
    table = Table("day", "forecast", *columns, box=None, pad_edge=False, collapse_padding=True)
    for day in range(1, DAYS_AHEAD + 1):
        for name, each in scores_of(years, day).items():
            shares = (each.hit_rate, each.false_alarm_rate, each.false_alarm_ratio)
            cells = [
                (each.accuracy, ".1%"),
                (each.csi, ".2f"),
                *((share, ".1%") for share in shares),
                (each.brier, ".4f"),
            ]
            shown = ("-" if isnan(value) else format(value, form) for value, form in cells)
            table.add_row(str(day), name, f"{each.events}/{each.days}", *shown)
    return table
