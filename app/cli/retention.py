"""The `tidy` command."""

from typing import Annotated

import typer

from app.cli.running import opened_service


def tidy(dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and remove nothing.")] = False) -> None:
    """Remove what is older than the SITECAST_KEEP_... settings ask to keep. A server does so daily."""
    from app.cli.output import progress_bars
    from app.service import retention

    with opened_service() as service, progress_bars() as progress:
        removed = retention.apply(service, dry_run=dry_run, progress=progress)
    if not retention.is_set(service.settings):
        names = ", ".join(f"SITECAST_{name.upper()}" for name, _ in service.settings if name.startswith("keep_"))
        typer.echo(f"Everything is kept, since none of these is set: {names}.")
    elif not removed:
        typer.echo("Nothing is old enough to remove.")
    else:
        typer.echo("This was a dry run. It would remove:" if dry_run else "Removed:")
        typer.echo("\n".join(f"{count:>13,} {kind}" for kind, count in removed.items()))
