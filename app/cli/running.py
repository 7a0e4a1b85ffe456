"""What most commands do: open the service, and print a table or JSON. It is light enough to import for `--help`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from app.errors import InvalidInput

if TYPE_CHECKING:
    from pydantic import BaseModel

    from app.service.context import Service

Checked = TypeVar("Checked", bound="BaseModel")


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


def show_fields(fields: Mapping[str, Any]) -> None:
    """A line for each that has a value."""
    for name, value in fields.items():
        if isinstance(value, dict):
            value = [f"{key} {each}" for key, each in value.items()]
        if text := ", ".join(map(plain, value)) if isinstance(value, list) else plain(value):
            typer.echo(f"{name.ljust(max(map(len, fields)))}  {text}")


def plain(value: object) -> str:
    """One line without control characters, since users' text must not steer a terminal."""
    from datetime import datetime

    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


def checked(model: type[Checked], flags: Mapping[str, str] | None = None, /, **given: object) -> Checked:
    """Options under the rules that the API has for them. Those that are None keep their defaults.

    `flags` has the options that are named otherwise than their fields.
    """
    from pydantic import ValidationError

    try:
        return model.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]) if fault["loc"] else ""
        option = name and f"--{(flags or {}).get(name, name).replace('_', '-')}: "
        raise InvalidInput(f"{option}{fault['msg'].removeprefix('Value error, ')}.") from error
