"""Kinds of option that several commands take."""

import re
from datetime import datetime
from typing import Annotated

import typer

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def duration(text: str) -> int:
    if match := re.fullmatch(r"([1-9]\d{0,3})([mhdw])", text.strip().lower()):
        return int(match[1]) * _SECONDS[match[2]]
    raise typer.BadParameter(f"{text!r} is not a duration. Write it like 30m, 6h or 7d.")


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def moment_of(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo and 1970 <= moment.year < 2100:
            return int(moment.timestamp())
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is not a time with a zone. Write it like 2025-07-15T00:00Z.")


Variables = Annotated[str, typer.Option(metavar="A,B", help="Only these variables.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, in the form that the API gives.")]
OptionalTime = Annotated[int | None, typer.Option(parser=moment_of, metavar="TIME")]
