"""A JSON array of objects as a table, a few thousand objects at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from app.errors import InvalidInput
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.table import Table, check_header
from app.ingest.tables.numbers import unambiguous
from app.ingest.text import decoded

_MOST_SPARSE_CELLS = 10_000_000
_UP_TO_LAST_COMMA = re.compile(r".*\}\s*+,(?=\s*+\{)", re.DOTALL)  # that seems to stand between two objects


def json_pieces(origin: str, stream: IO[bytes], options: ImportOptions = NO_OPTIONS) -> Iterator[Table]:
    header: dict[str, None] = {}
    above = 0
    for rows, characters in _arrays(origin, decoded(origin, stream, options.encoding)):
        if not isinstance(rows, list):
            raise InvalidInput(f"{origin} is not an array. Send an array of objects, one for each row.")
        for number, row in enumerate(rows, start=above + 1):
            if not isinstance(row, dict):
                raise InvalidInput(
                    f"{origin}, row {number}: it is not an object. Send each row as an object of fields."
                )
        header |= dict.fromkeys(chain.from_iterable(rows))
        check_header(origin, header)
        if (above + len(rows)) * len(header) > max(characters, _MOST_SPARSE_CELLS):  # an absent cell takes room too
            raise InvalidInput(
                f"{origin} has {len(header)} fields, and most rows lack most. Send rows of a kind together."
            )
        columns = [text_column([row.get(name) for row in rows]) for name in header]
        yield Table.of(origin, list(header), columns, above + 1 + np.arange(len(rows)), form="JSON")
        above += len(rows)


def _arrays(origin: str, blocks: Iterable[str]) -> Iterator[tuple[Any, int]]:
    """Consecutive stretches of the array, each with the number of characters up to its end.

    A comma lies between two rows if what precedes it parses once a bracket is added. It then opens the next stretch.
    """
    text, tried, characters, lines, column = "", 0, 0, 0, 0
    for block in blocks:
        if len(text) > 2 * tried and (match := _UP_TO_LAST_COMMA.match(text)):
            taken = text[: match.end() - 1]
            try:
                rows = orjson.loads(f"{taken}]")
            except orjson.JSONDecodeError:
                tried = len(text)  # it is inside a row, or the text is at fault; more of it will tell
            else:
                characters, lines = characters + len(taken), lines + taken.count("\n")
                column = len(taken) - taken.rfind("\n") - 1 + (0 if "\n" in taken else column)
                text, tried = f"[{text[match.end() :]}", 0
                yield rows, characters
        text += block
    try:
        yield orjson.loads(text), characters + len(text)
    except orjson.JSONDecodeError as error:
        place = f"line {lines + error.lineno} column {error.colno + column * (error.lineno == 1)}"
        raise InvalidInput(
            f"{origin} is not JSON ({error.msg}: {place} (char {characters + error.pos})). "
            "Send an array of objects, or CSV as text/csv."
        ) from error


def text_column(values: list[object]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds <= {int, float}:
        written = orjson.dumps(values)[1:-1].replace(b"null", b"") + b","
        return unambiguous(pc.split_pattern(pa.array([written.replace(b".0,", b",")[:-1]], pa.string()), ",").flatten())
    texts = pa.array([_text(value) for value in values], pa.string())
    return pc.if_else(pa.array([isinstance(value, float) for value in values], pa.bool_()), unambiguous(texts), texts)


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return None if value is None else str(value)
