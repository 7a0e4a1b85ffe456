"""The `status` and `fleet` commands."""

import sys
from typing import Annotated, Any

import typer

from app.cli.options import AsJson
from app.cli.running import opened_service, plain, show_json, show_table

_EXIT_CODES = {"ok": 0, "warning": 1, "critical": 2}
_COLOURS = {"critical": "red", "warning": "yellow", "note": "blue"}


def status(
    everything: Annotated[bool, typer.Option("--all", help="List every case, not only the first three.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what is wrong and what to do. Exits with 1 for a warning, and 2 if it is critical."""
    from app.service.settings import read_settings
    from app.service.status import USUAL_EXAMPLES, status_of_store

    found = status_of_store(read_settings(), sys.maxsize if everything else USUAL_EXAMPLES)
    if as_json:
        show_json(found)
        raise typer.Exit(_EXIT_CODES[found.state])
    size = f", {found.sites:,} site{'s' * (found.sites != 1)}" if found.sites else ""
    typer.echo(f"{found.state.capitalize().replace('Ok', 'All is well')} at {found.now}{size}.")
    for each in found.findings:
        label = typer.style(each.severity.upper(), fg=_COLOURS[each.severity], bold=True)
        typer.echo(f"\n{label} {each.summary}" + f" ({each.count:,})" * (each.count > 1))
        for example in each.examples:
            typer.echo(f"    {plain(example)}")
        if more := each.count - len(each.examples):
            typer.echo(f"    and {more:,} more, which --all lists")
        typer.echo(f"  To do: {each.remedy}")
    raise typer.Exit(_EXIT_CODES[found.state])


def fleet(as_json: AsJson = False) -> None:
    """List every site and zone with its freshness, recent gain on the raw model, and coming flags and heat."""
    from app.service.fleet import read_fleet

    with opened_service() as service:
        found = read_fleet(service)
    if as_json:
        return show_json(found)
    header = ("site", "state", "issue_time", "tier", "gain", "flagged", "heat", "warnings")
    return show_table(header, map(_cells, found["sites"]), "There are no sites. Add some with `sitecast import`.")


def _cells(row: dict[str, Any]) -> list[object]:
    return [
        row["site"] + " (zone)" * row["is_zone"],
        row["state"],
        row["issue_time"],
        row["tier"],
        None if row["gain_on_raw"] is None else f"{row['gain_on_raw']:+.0%}",
        f"{row['flagged_hours']} h" if row["flagged_hours"] else None,
        row["heat"] and f"{row['heat']['probability']:.0%}",
        ", ".join(row["warnings"]),
    ]
