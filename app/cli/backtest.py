"""The `backtest` command."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Variables, duration, names_in
from app.cli.verification import Cutoff
from app.errors import InvalidInput


def backtest(
    archive: Annotated[Path, typer.Argument(help="A folder with sites.csv, nwp.csv and observations.csv.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="F.csv", help="Where to write the forecasts; for several methods, each to F-METHOD.csv."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write scores and plots to DIR/index.html.")
    ] = None,
    variables: Variables = "",
    method: Annotated[str, typer.Option(metavar="A,B", help="One method, or several to compare.")] = "stack",
    retrain_every: Annotated[int, typer.Option(parser=duration, metavar="DURATION")] = "7d",  # type: ignore[assignment]
    issue_every: Annotated[
        int | None, typer.Option(parser=duration, metavar="DURATION", help="[default: at each run's available_time]")
    ] = None,
    cutoff: Cutoff = "09:00",  # type: ignore[assignment]
    heat: Annotated[
        float | None, typer.Option(metavar="DEGC", help="Instead, score forecasts that the day's maximum reaches this.")
    ] = None,
) -> None:
    """Replay an archive through the code that serves, with no database."""
    if heat is not None:
        if out or report:
            raise InvalidInput("--heat prints its scores and writes no file. Leave out --out and --report.")
        from app.cli.heat import heat_backtest

        return heat_backtest(archive, heat)
    if not out and not report:
        raise InvalidInput("There is nowhere to put the results. Add --out F.csv, --report DIR or both.")
    if not (methods := names_in(method)):
        raise InvalidInput("--method names no method. Write it like stack, or stack,mos.")

    from app.cli.output import console, progress_bars
    from app.service.backtest_plan import Plan
    from app.service.cluster_pool import open_executor
    from app.service.comparing import REPORT_NAME, compare
    from app.service.files import open_files
    from app.service.settings import read_settings

    plan = Plan(names_in(variables), methods[0], retrain_every, issue_every)
    with progress_bars() as progress:
        batch = open_files([archive], progress)
    for warning in batch.warnings:
        console(stderr=True).print(f"Warning: {warning}")
    title = archive.resolve().name
    with open_executor(read_settings()) as pool, progress_bars() as progress:
        rows = compare(
            batch, plan, methods, pool, out=out, report=report, title=title, cutoff=cutoff, progress=progress
        )
    for path, count in rows.items():
        typer.echo(f"Wrote {count:,} forecasts to {path}.")
    if report:
        typer.echo(f"Wrote the report to {report / REPORT_NAME}.")
    return None
