"""The `verify` command."""

from collections.abc import Iterable, Sequence
from datetime import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import Variables, moment_of, names_in
from app.cli.running import opened_service
from app.cli.series_options import Units

if TYPE_CHECKING:
    from app.verify.verifier import Table


def time_of_day(text: str) -> time:
    try:
        hour, minute = map(int, text.split(":"))
        return time(hour, minute)
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is not a time of day. Write it like 09:00.") from None


Cutoff = Annotated[
    time,
    typer.Option(
        parser=time_of_day, metavar="HH:MM", help="When, on the site's clock, a benchmark source is compared."
    ),
]


class Grouping(StrEnum):
    lead_day = "lead_day"
    hour = "hour"
    month = "month"
    site = "site"


def verify(
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="[SITE]...", help="Sites or zones. [default: all sites]")
    ] = None,
    variables: Variables = "",
    start: Annotated[
        int | None, typer.Option(parser=moment_of, metavar="TIME", help="[default: 30 days before the end]")
    ] = None,
    end: Annotated[int | None, typer.Option(parser=moment_of, metavar="TIME", help="[default: now]")] = None,
    by: Annotated[Grouping, typer.Option(help="How to break the table down.")] = Grouping.lead_day,
    cutoff: Cutoff = "09:00",  # type: ignore[assignment]
    units: Units = "metric",
    as_json: Annotated[bool, typer.Option("--json", help="Every score in every grouping.")] = False,
) -> None:
    """Score the forecasts that were issued."""
    import orjson

    from app.cli.output import progress_bars
    from app.service import verification

    with opened_service() as service, progress_bars() as progress:
        found = verification.verify(
            service,
            sites or (),
            variables=names_in(variables),
            start=start,
            end=end,
            cutoff=cutoff,
            units=units,
            progress=progress,
        )
    if as_json:
        return typer.echo(orjson.dumps(found))
    span = f"issued from {found.start} to {found.end}"
    if not found.variables:
        return typer.echo(f"No forecast {span} has been observed. Wait for observations, or change --start or --end.")
    typer.echo(f"Forecasts {span}.\nA gain is the fall in RMSE on identical cases, with its 95% interval.")
    for name, each in found.variables.items():
        typer.echo(f"\n{name} ({each.unit})")
        _show_table(each, "blend", by)
        if each.at_cutoff:
            typer.echo(f"\n{name} as it stood each day at {found.cutoff}")
            _show_table(each.at_cutoff, "benchmark", by)
    return None


def _show_table(table: "Table", kind: str, by: str) -> None:
    """Every rival in brief, and those of one kind in full."""
    from app.service.verification import SERVED
    from app.verify.tally import Comparison
    from app.verify.wording import applicable, gain_text, rival_text, score_text

    def row(label: str, each: Comparison) -> list[str]:
        rmse = (score_text(scores, "rmse") for scores in (each.ours[SERVED], each.theirs))
        return [label, f"{each.cases:,}", *rmse, gain_text(each.gains[SERVED])]

    _show(["Against", "Cases", "Our RMSE", "Theirs", "Gain"], [row(rival_text(each), each) for each in table.overall])
    for rival in (each for each in table.overall if each.kind == kind):
        scores = [
            [heading, score_text(rival.ours[SERVED], name), score_text(rival.theirs, name)]
            for name, heading in applicable(rival).items()
        ]
        _show(["Score", "Ours", rival_text(rival)], scores)
        groups = [
            row(label, each)
            for label, found in table.by.get(by, {}).items()
            for each in found
            if (each.kind, each.rival) == (kind, rival.rival)
        ]
        if groups:
            _show([by.replace("_", " ").capitalize(), "Cases", "Our RMSE", rival_text(rival), "Gain"], groups)


def _show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    typer.echo()
    for label, *figures in lines:
        typer.echo("  ".join(["", label.ljust(first), *map(str.rjust, figures, others)]))
