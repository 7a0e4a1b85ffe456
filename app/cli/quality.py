"""The `quality` commands."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, OptionalTime, moment_of
from app.cli.running import opened_service, show_json, show_table

if TYPE_CHECKING:
    from app.store.declarations import Entry

quality_cli = typer.Typer(help="See marked observations, and declare what the data cannot tell.", no_args_is_help=True)


Start = Annotated[int, typer.Option(parser=moment_of, metavar="TIME")]
Variable = Annotated[str | None, typer.Option(help="[default: every variable]")]
Note = Annotated[str, typer.Option(help="Why, for the record.", show_default=False)]


def _as_served(entry: "Entry") -> object:
    from app.api.quality import Declared

    return Declared.of(entry)


def _declare(
    site: str,
    kind: Literal["exclude", "suspend", "move"],
    subject: str | None,
    start: int | None,
    end: int | None,
    note: str,
    as_json: bool,
) -> None:
    import shlex

    from app.learn.history import Declaration
    from app.service.quality import declare

    with opened_service() as service:
        entry = declare(
            service, site, Declaration(kind, subject, service.clock.now() if start is None else start, end), note
        )
    if as_json:
        return show_json(_as_served(entry))
    return typer.echo(f"Declared. To undo it: sitecast quality withdraw {shlex.quote(site)} {entry.id}")


@quality_cli.command()
def marks(site: str, start: OptionalTime = None, end: OptionalTime = None, as_json: AsJson = False) -> None:
    """List the observations that are not believed; by default those of the last week."""
    from app.service.observations import ObservationRequest, read_observations

    with opened_service() as service:
        found = read_observations(service, site, ObservationRequest(start=start, end=end, marked_only=True))
    if as_json:
        return show_json(found.as_json())
    rows = ((time, name, f"{value:g}", mark) for each in found.batches() for time, name, value, _, _, mark, *_ in each)
    return show_table(("valid_time", "variable", "value", "mark"), rows, "No observation of that period is marked.")


@quality_cli.command()
def exclude(
    site: str,
    start: Start,
    end: OptionalTime = None,
    variable: Variable = None,
    note: Note = "",
    as_json: AsJson = False,
) -> None:
    """Leave a period's observations out of training and forecasts."""
    _declare(site, "exclude", variable, start, end, note, as_json)


@quality_cli.command()
def suspend(
    site: str,
    source: str,
    start: OptionalTime = None,
    end: OptionalTime = None,
    note: Note = "",
    as_json: AsJson = False,
) -> None:
    """Do without a source; by default from now on."""
    _declare(site, "suspend", source, start, end, note, as_json)


@quality_cli.command()
def move(site: str, at: Start, variable: Variable = None, note: Note = "", as_json: AsJson = False) -> None:
    """Declare that a sensor was moved or replaced, so that its history is adjusted to it."""
    _declare(site, "move", variable, at, None, note, as_json)


@quality_cli.command("list")
def list_declarations(site: str, as_json: AsJson = False) -> None:
    """List a site's declarations."""
    from app.service import quality
    from app.weather.times import iso

    with opened_service() as service:
        entries = quality.list_declarations(service, site)
    if as_json:
        return show_json(list(map(_as_served, entries)))
    rows = (
        (
            entry.id,
            each.kind,
            f"{each.subject} {each.variable} {each.amount:+.1f}" if each.kind == "shift" else each.subject or "all",
            *(iso(time) if time else "" for time in (each.start, each.end, entry.withdrawn_at)),
            " ".join(entry.note.split()),
        )
        for entry in entries
        for each in [entry.declaration]
    )
    return show_table(
        ("id", "kind", "subject", "start", "end", "withdrawn", "note"), rows, "Nothing has been declared."
    )


@quality_cli.command()
def withdraw(site: str, id: str) -> None:
    """Undo a declaration: reinstate the period, resume the source or forget the move."""
    from app.service import quality

    with opened_service() as service:
        quality.withdraw(service, site, id)
    typer.echo("Withdrawn.")
