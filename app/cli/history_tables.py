"""Past forecasts as tables for a person to read."""

from datetime import datetime
from zoneinfo import ZoneInfo

import typer

from app.cli.forecast_tables import columns_of, show_warnings, time_text
from app.cli.running import plain, show_table
from app.present.excerpts_joined import Joined
from app.service.excerpts import Excerpts


def show_excerpts(found: Excerpts, title: str) -> None:
    steps, daily, warnings = found.joined()
    typer.echo(f"{plain(found.site.id)} {title}, times in {found.timezone}")
    own_days = ZoneInfo(found.site.timezone)
    for block, by_day in ((steps, steps.options.resolution == "1d"), (daily, True)):
        if block.names:
            typer.echo()
            _show_block(block, own_days if by_day else None)
    typer.echo("\n! Unreliable. * Only partly covered.")
    show_warnings(warnings)


def _show_block(block: Joined, days_in: ZoneInfo | None) -> None:
    def valid(text: str) -> str:
        return f"{datetime.fromisoformat(text).astimezone(days_in):%a %Y-%m-%d}" if days_in else time_text(text)

    rows = block.rows
    columns = [
        ["", "", *map(valid, rows["valid_time"])],
        ["issued", "", *(time_text(each) if each else "-" for each in rows["issue_time"])],
        ["origin", "", *rows["origin"]],
    ]
    for index, name in enumerate(block.names):
        columns += columns_of(name, block.series(name), in_full=index == 0)
    columns.append(["", "", *map(" ".join, rows["warnings"])])
    header, *lines = zip(*columns, strict=True)
    show_table(header, lines)
