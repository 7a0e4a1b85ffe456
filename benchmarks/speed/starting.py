"""How long the command takes from start to end, for its help and for light reads of a fleet's store."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

from benchmarks.speed.figures import SITECAST, Bench, Figure, side_by_side
from benchmarks.speed.fleet import issued_fleet

_LIBRARIES = "numpy, pydantic_settings, sqlalchemy, typer"  # what any read of the store needs
_ROUNDS = 5


def figures(bench: Bench) -> list[Figure]:
    fleet = issued_fleet(bench, bench.sites).copied_to(bench.folder / "starting")
    site = fleet.site_ids[0]
    reads = [f"forecast {site}", f"explain {site}", "site list", "key list", "fleet", "status"]

    def running(*command: str) -> Callable[[], object]:
        def run() -> None:
            done = subprocess.run(command, env=fleet.environment, capture_output=True, text=True, check=False)
            if done.stderr:  # `status` has other reasons for its exit code
                raise RuntimeError(done.stderr)

        return run

    sitecast, python = partial(running, SITECAST), partial(running, sys.executable, "-c")
    helped, typer = side_by_side(sitecast("--help"), python("import typer"), rounds=3 * _ROUNDS)
    libraries, *taken = side_by_side(
        python(f"import {_LIBRARIES}"), *(sitecast(*each.split()) for each in reads), rounds=_ROUNDS
    )
    return [
        Figure("`sitecast --help`", helped, "import typer", typer, "s", at_most=3),
        *(
            Figure(f"`sitecast {each}`, {fleet.size:,} sites", seconds, f"import {_LIBRARIES}", libraries, "s")
            for each, seconds in zip(reads, taken, strict=True)
        ),
    ]
