"""The `model` commands."""

from enum import StrEnum
from typing import Annotated

import typer

from app.cli.options import AsJson
from app.cli.running import opened_service, show_fields, show_json, show_table

model_cli = typer.Typer(help="List the trained models, and roll one back.", no_args_is_help=True)


class Status(StrEnum):
    active = "active"
    superseded = "superseded"
    rejected = "rejected"
    held = "held"
    retired = "retired"


@model_cli.command("list")
def list_models(
    site: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    variable: str | None = None,
    status: Status | None = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 1000,
    offset: Annotated[int, typer.Option(min=0, max=10**9)] = 0,
    as_json: AsJson = False,
) -> None:
    """List the versions, newest first, with their RMSE on recent days beside the raw blend's."""
    from app.api import training

    with opened_service() as service:
        found = training.list_models(service, site, variable, status.value if status else None, limit, offset)
    if as_json:
        return show_json(found)
    rows = (
        (
            each.id,
            each.site or "(shared)",
            each.variable,
            each.method,
            each.status + ", pinned" * each.pinned,
            each.trained_at,
            *((f"{recent.model:.2f}", f"{recent.raw:.2f}") if recent else ("", "")),
        )
        for each in found
        for recent in [each.verdict.recent]
    )
    header = ("id", "site", "variable", "method", "status", "trained", "rmse", "raw")
    return show_table(header, rows, "There is no such model. `sitecast train` makes them.")


@model_cli.command()
def show(id: str, as_json: AsJson = False) -> None:
    """Show a version's window, verdict, features and settings."""
    from app.api import training

    with opened_service() as service:
        found = training.read_model(id, service)
    if as_json:
        return show_json(found)
    verdict = {"verdict": found.verdict.outcome} | vars(found.verdict)
    del verdict["outcome"]
    return show_fields(found.model_dump(exclude={"verdict"}) | verdict)


@model_cli.command()
def promote(id: str, as_json: AsJson = False) -> None:
    """Put a version in service and issue with it. Promoting an older version is the rollback."""
    from app.api import training
    from app.service import zones

    with opened_service() as service:
        found = training.promote(id, service)
        zones.issue_waiting(service)
    if as_json:
        return show_json(found)
    pinned = " Scheduled training leaves it there, until you run `sitecast train`." if found.pinned else ""
    return typer.echo(f"Model {found.id} now serves {found.variable} at {found.site}.{pinned}")
