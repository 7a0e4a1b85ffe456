"""The `export` command, and `import` of what it wrote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from app.cli.running import opened_service, show_json

_NOUNS = {
    "sites": "sites and zones",
    "runs": "model runs",
    "observations": "observed values",
    "forecasts": "forecasts",
    "hindcasts": "hindcasts",
    "models": "model versions",
    "api_keys": "API keys",
}


def export(
    path: Annotated[Path, typer.Argument(help="A folder that does not exist yet.")],
    sites: Annotated[list[str] | None, typer.Argument(metavar="[SITE]...", help="[default: the whole store]")] = None,
    no_csv: Annotated[
        bool, typer.Option("--no-csv", help="Leave out the CSV archive, which import does not need.")
    ] = False,
) -> None:
    """Write the store to a folder that import reads back whole. Servers may go on running."""
    from rich.filesize import decimal

    from app.cli.output import progress_bars
    from app.service import exporting

    with opened_service() as service, progress_bars() as progress:
        done = exporting.export(service, path, sites or (), with_csv=not no_csv, progress=progress)
    _show(f"Exported {done.sites:,} site{'s' * (done.sites != 1)} to {path} ({decimal(done.size)}).", done.warnings)


def import_export(folder: Path, site_ids: Sequence[str], *, dry_run: bool, as_json: bool) -> None:
    from app.cli.output import progress_bars
    from app.service.export_reading import restore

    with opened_service() as service, progress_bars() as progress:
        done = restore(service, folder, site_ids, dry_run=dry_run, progress=progress)
    if as_json:
        return show_json({table: done.rows[table] for table in _NOUNS} | {"warnings": done.warnings})
    if dry_run:
        result = (
            f"It is whole, with {done.rows['sites']:,} new sites and zones. This was a dry run: nothing was stored."
        )
    else:
        result = _counted(done.rows) or "Nothing new: the store already holds all of it."
    return _show(result, done.warnings)


def _counted(rows: Mapping[str, int]) -> str:
    lines = [f"{rows[table]:>13,} {noun}" for table, noun in _NOUNS.items() if rows[table]]
    return "\n".join(["Stored:", *lines]) if lines else ""


def _show(result: str, warnings: Sequence[str]) -> None:
    typer.echo(result)
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
