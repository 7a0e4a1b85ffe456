"""What most commands do: open the service, and print a table or JSON. It is light enough to import for `--help`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from app.service.context import Service


@contextmanager
def opened_service() -> Iterator["Service"]:
    from app.service.context import open_service
    from app.service.settings import read_settings

    with open_service(read_settings()) as service:
        yield service


def show_json(result: object) -> None:
    """What a route's function returns, as the route would send it."""
    from pydantic_core import to_json

    typer.echo(result if isinstance(result, bytes) else to_json(result, inf_nan_mode="null"))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], otherwise: str = "") -> None:
    lines = [[plain(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    typer.echo(text if len(lines) > 1 else otherwise)


def plain(value: object) -> str:
    """One line without control characters, since users' text must not steer a terminal."""
    from datetime import datetime

    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
