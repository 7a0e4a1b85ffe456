"""CSV that a spreadsheet opens safely. Every CSV reply is written through here."""

import re
from collections.abc import Iterable
from math import isnan
from typing import TypeAlias

MEDIA_TYPE = "text/csv; charset=utf-8"
Cell: TypeAlias = str | float | bool | None

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split at semicolons and tabs too


def cell(value: Cell) -> str:
    """Text that would be run as a formula gets a leading apostrophe. Numbers stay numbers; a missing one is empty."""
    if isinstance(value, str):
        text = "'" + value if _FORMULA.match(value) else value
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
    return "" if value is None or isnan(value) else str(value).lower()


def joined(cells: Iterable[Cell]) -> bytes:
    """Part of a line, without its ending."""
    return ",".join(map(cell, cells)).encode(errors="replace")


def lines(rows: Iterable[Iterable[Cell]]) -> bytes:
    return b"".join(joined(row) + b"\n" for row in rows)
