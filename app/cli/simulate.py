"""The `simulate` command."""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    folder: Annotated[Path, typer.Argument(help="One that does not exist yet.")],
    days: Annotated[int, typer.Option(min=1, max=1830, help="Up to now.")] = 120,
) -> None:
    """Write an archive of simulated sites, to try things on."""
    from app.cli.output import progress_bars
    from app.service.clock import Clock
    from app.service.settings import read_settings
    from app.service.simulating import write_simulated

    chosen_now = read_settings().now
    with progress_bars() as progress:
        names = write_simulated(folder, days, int(chosen_now.timestamp()) if chosen_now else Clock().now(), progress)
    typer.echo(f"Wrote {days:,} days of SIMULATED sites (made-up weather) to {folder}: {', '.join(names)}.")
