"""The `hindcast` command."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from app.cli.history import Day
from app.cli.options import AsJson, Variables, names_in
from app.cli.running import opened_service, plain, show_json, show_table
from app.cli.verification import time_of_day


def hindcast(
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="Sites or zones.")],
    variables: Variables = "",
    at: Annotated[str, typer.Option(metavar="HH:MM,...", help="Times of day, on each site's clock.")] = "09:00",
    start: Day = None,
    end: Day = None,
    retrain_days: Annotated[
        int | None, typer.Option(help="Between trainings. [default: 7 in a site's first 90 days, then 28]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fill the history from a replay of the stored inputs."""
    from dataclasses import asdict

    from app.cli.output import progress_bars
    from app.service import hindcasting
    from app.service.cluster_pool import open_executor
    from app.service.hindcast_plan import HindcastPlan

    times = tuple(sorted(set(map(time_of_day, names_in(at)))))
    plan = HindcastPlan(tuple(sites), tuple(names_in(variables)), times, start, end, retrain_days)
    with (
        opened_service() as service,
        open_executor(service.settings, service.database) as pool,
        progress_bars() as progress,
    ):
        results = [asdict(each) for each in hindcasting.hindcast(service, pool, plan, progress)]
    (show_json if as_json else show_hindcasted)(results)
    raise typer.Exit(any(each["failed"] for each in results))


def show_hindcasted(results: Sequence[Mapping[str, Any]]) -> None:
    rows = (
        (each["site"], f"{each['hindcasts']:,}", "Failed: " * each["failed"] + plain(each["reason"]))
        for each in results
    )
    show_table(("site", "hindcasts", ""), rows)
