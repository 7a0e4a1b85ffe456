"""What the commands show. Results go to standard output, progress and warnings to standard error."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import rich.progress
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from app.service.context import Progress
    from app.service.importing import Stored
    from app.service.registering import Result

_LINE_EVERY_SECONDS = 10


def console(*, stderr: bool = False) -> Console:
    # Names come from users, so nothing in them is markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """Bars in a terminal; in a log or a pipe, a line now and then."""
    screen = console(stderr=True)
    columns = (
        *rich.progress.Progress.get_default_columns()[:2],
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    tasks: dict[str, rich.progress.TaskID] = {}
    last_line = 0.0
    with rich.progress.Progress(*columns, console=screen, disable=not screen.is_terminal) as bars:

        def report(activity: str, done: int, total: int) -> None:
            nonlocal last_line
            if not screen.is_terminal and (activity not in tasks or time.monotonic() - last_line > _LINE_EVERY_SECONDS):
                screen.print(f"{activity}: {done}/{total}")
                last_line = time.monotonic()
            if activity not in tasks:
                tasks[activity] = bars.add_task(activity)
            bars.update(tasks[activity], completed=done, total=total)

        yield report


def show_stored(stored: "Stored") -> None:
    counts = {"site": stored.sites, "model run": stored.runs, "observed value": stored.observations}
    parts = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count]
    console().print(f"Stored {', '.join(parts)}." if parts else "Nothing new: the store already holds all of it.")
    for warning in stored.warnings:
        console(stderr=True).print(f"Warning: {warning}")


def show_verdicts(results: Sequence["Result"]) -> None:
    if not results:
        return console().print("There are no sites to train. Add some with `sitecast import`.")
    table = Table("site", "variable", "verdict", "model", "bias", "raw", box=None, pad_edge=False)
    notes: dict[str, list[str]] = {}
    for result in results:
        scores = (result.recent.model, result.recent.bias, result.recent.raw) if result.recent else ()
        site = result.site or "(shared)"
        table.add_row(site, result.variable or "", result.verdict, *(f"{each:.2f}" for each in scores))
        if result.verdict != "promoted":
            notes.setdefault(result.reason, []).append(f"{site} {result.variable or ''}".strip())
    screen = console()
    screen.print(table, soft_wrap=False)
    if any(result.recent for result in results):
        screen.print("\nFigures are the RMSE on recent days that the model had not seen, beside the simpler tiers.")
    for reason, names in notes.items():
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        screen.print(f"{', '.join(names[:3])}{more}: {reason}")
    return None
