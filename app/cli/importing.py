"""The `import` command."""

import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.exporting import import_export
from app.cli.options import AsJson
from app.cli.running import checked, opened_service, show_json
from app.errors import InvalidInput

_FLAGS = {"sites": "site", "columns": "column", "units": "unit", "spacing_km": "spacing"}
_PERIODS = {"m": "minutes", "h": "hours", "d": "days"}


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def _delay(text: str) -> timedelta:
    if match := re.fullmatch(r"(\d{1,4}(?:\.\d+)?)([mhd])", text.strip().lower()):
        return timedelta(**{_PERIODS[match[2]]: float(match[1])})
    raise InvalidInput(f"--delay: {text!r} is not a duration. Write it like 90m or 6h.")


def _pairs(flag: str, texts: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or ():
        field, _, value = map(str.strip, text.partition("="))
        if not value or pairs.setdefault(field, value) != value:
            raise InvalidInput(f"--{flag} {text!r}: name each field once, as in temperature={flag.upper()}.")
    return pairs


def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Archives, tables, grids, or an export.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how the files are read, and store nothing.")] = False,
    site: Annotated[
        list[str] | None,
        _option(
            "ID[=CODE]", "Only this site, which the file may know by a code; or the site of a file that names none."
        ),
    ] = None,
    column: Annotated[list[str] | None, _option("FIELD=HEADING", "Where a field is: temperature='Temp 2'.")] = None,
    unit: Annotated[list[str] | None, _option("FIELD=UNIT", "A field's unit in the file: temperature=degF.")] = None,
    ignore: Annotated[list[str] | None, _option("HEADING", "A column to leave out.")] = None,
    missing: Annotated[list[str] | None, _option("TEXT", "A marker of no value, such as -999.")] = None,
    timezone: Annotated[
        str | None,
        _option(
            "ZONE",
            "For times without an offset: UTC, Europe/Paris, +01:00, local (each site's zone) "
            "or standard (the same, without summer time).",
        ),
    ] = None,
    date_order: Annotated[str | None, _option("dmy|mdy|ymd", "How to read 01/02/2025.")] = None,
    repeated_hour: Annotated[
        str | None, _option("first|second", "Which pass a time is that the clocks repeat and the file has once.")
    ] = None,
    stamps: Annotated[
        str | None, _option("end|start", "Which end of a radiation or rain interval the time is. [default: end]")
    ] = None,
    decimal: Annotated[str | None, _option("point|comma", "How to read 1,234 if nothing else tells.")] = None,
    encoding: Annotated[str | None, _option("NAME", "Such as cp1252 or utf-16. [default: utf-8]")] = None,
    sheet: Annotated[str | None, _option("NAME", "The sheet of a workbook.")] = None,
    source: Annotated[str | None, _option("NAME", "The model, for runs that do not name it.")] = None,
    available_time: Annotated[str | None, _option("TIME", "When the runs could be had: 2025-07-15T06:00Z.")] = None,
    delay: Annotated[str | None, _option("DURATION", "Or how long after init_time: 6h.")] = None,
    spacing: Annotated[float | None, _option("KM", "The distance to the neighbouring points on a grid.")] = None,
    no_neighbours: Annotated[bool, typer.Option("--no-neighbours", help="Take only each site's own point.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store sites, model runs and observations. Repeating it changes nothing.

    --site, --column, --unit, --ignore and --missing may be given more than once.
    """
    from app.cli.output import console, progress_bars, show_stored
    from app.ingest.files.options import ImportOptions
    from app.ingest.files.preview import preview
    from app.service import files, importing
    from app.service.export_reading import is_export

    options = checked(
        ImportOptions,
        _FLAGS,
        sites=site,
        columns=_pairs("column", column),
        units=_pairs("unit", unit),
        ignore=ignore,
        missing=missing,
        timezone=timezone,
        date_order=date_order,
        repeated_hour=repeated_hour,
        stamps=stamps,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        source=source,
        available_time=available_time,
        delay=None if delay is None else _delay(delay),
        spacing_km=spacing,
        neighbours=not no_neighbours,
    )
    if dry_run and as_json:
        raise InvalidInput("A dry run is shown as text. Leave out --json or --dry-run.")
    if any(map(is_export, paths)):
        if len(paths) > 1 or options != ImportOptions(sites=options.sites):
            raise InvalidInput("An export is imported alone, and takes only --site and --dry-run. Leave out the rest.")
        return import_export(paths[0], site or (), dry_run=dry_run, as_json=as_json)
    with opened_service() as service, progress_bars() as progress:
        known = files.stored_sites(service)
        batch = files.open_files(paths, progress, options, known)
        if source and batch.has_only_observations:
            raise InvalidInput(
                "--source names a model, but no file has an init_time, so they would be stored as observations. "
                "Name its column with --column init_time=HEADING, or leave --source out."
            )
        stored = None if dry_run else importing.store(service, batch, progress=progress)
    if stored and as_json:
        return show_json(replace(stored, warnings=[*batch.warnings, *stored.warnings]))
    for warning in batch.warnings:
        console(stderr=True).print(f"Warning: {warning}")
    if stored:
        return show_stored(stored)
    console().print("\n".join([*batch.notes, "", *preview(batch)]))
    for _ in batch.by_site({each.id: each for each in known}).values():  # refuses what the import would
        pass
    return console().print("\nThis was a dry run: nothing was stored.")
