"""Text as tables: delimited, JSON, or the fixed records of a known layout."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from app.errors import InvalidInput
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.table import Table, check_width
from app.ingest.tables.header import SEARCHED_ROWS, Header, find_header
from app.ingest.tables.headings import slug
from app.ingest.tables.layouts import LAYOUTS, Layout, layout_of
from app.ingest.tables.numbers import unambiguous

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_MOST_SPARSE_CELLS = 10_000_000
_HEAD_CHARACTERS = 2**17  # also the longest field that the csv module takes


def csv_table(origin: str, data: bytes, options: ImportOptions = NO_OPTIONS) -> Table:
    text = _decoded(origin, data, options.encoding)
    if not text or text.isspace():
        raise InvalidInput(f"{origin} is empty. Start with a header of field names.")
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), SEARCHED_ROWS))
    for layout in LAYOUTS:
        if layout.record and re.fullmatch(layout.record, lines[0].rstrip()):
            return _record_table(origin, text, layout)
    found = []
    for separator in [each for each in _SEPARATORS if any(each in line for line in lines)] or [","]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
        found.append((find_header(rows, options.headings), separator, rows, ends))
    header, separator, rows, ends = max(found, key=lambda each: each[0].score)
    first_row = next((row for row in rows[header.first_data_row :] if "".join(row).strip()), header.headings)
    body = text[sum(map(len, lines[: ends[header.first_data_row - 1]])) :]
    return _delimited_table(origin, body, separator, _fitted(header, first_row))


def _decoded(origin: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InvalidInput(
            f"{origin} is not text in {encoding} ({error}). Save it as UTF-8, or name its encoding, as with "
            "--encoding cp1252 or --encoding utf-16."
        ) from error


def _fitted(header: Header, first_row: Sequence[str]) -> Header:
    """A separator at the end of the header alone, or of the rows alone, makes no difference."""
    headings, width = list(header.headings), len(first_row)
    if "".join([*headings[width:], *first_row[len(headings) :]]).strip():
        return header
    return replace(header, headings=(headings + [""] * width)[:width])


def _delimited_table(origin: str, body: str, separator: str, header: Header) -> Table:
    check_width(origin, len(header.headings))
    above, positions = header.first_data_row, [str(position) for position in range(len(header.headings))]
    layout = layout_of(header.headings)
    bare_widths = [n for n, text in enumerate(header.headings, 1) if layout and slug(text) in layout.may_stop_after]
    blank: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        is_blank = not row.text.strip(f' \t"{separator}') or row.actual_columns in bare_widths
        if not is_blank and not row.text.startswith("#"):
            ragged.append(row)
            return "error"
        blank.append(row.number - 1)
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode() or b"\n"),
            pyarrow.csv.ReadOptions(column_names=positions, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in body, ignore_empty_lines=False, invalid_row_handler=judge
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InvalidInput(f"{origin} cannot be read as a table ({str(error)[:200]}). Save it as CSV.") from error
        raise InvalidInput(
            f"{origin}, row {above + ragged[0].number}: it has {ragged[0].actual_columns} fields, and the header in "
            f"row {header.row + 1} has {len(positions)}. Separate fields with {_SEPARATORS[separator]}, put quotes "
            "round a value that holds one, and remove what is not a row of the table."
        ) from error
    row_numbers = above + 1 + np.delete(np.arange(len(table) + len(blank)), blank)
    columns = [column.combine_chunks() for column in table.columns]
    for column in columns if '"' in body else ():
        swallowed = np.array(pc.match_substring_regex(column, rf"[\r\n]([^\r\n]*[{separator}]){{{len(columns) - 1}}}"))
        if swallowed.any():
            place = f"{origin}, row {row_numbers[swallowed.argmax()]}"
            raise InvalidInput(f"{place}: a quote is not closed, and takes in the next rows. Close it or remove it.")
    form = f"separated by {_SEPARATORS[separator]}, with the header in row {header.row + 1}"
    result = Table.of(origin, header.headings, columns, row_numbers, header.units, form, header.title)
    return result if separator == "," else replace(result, usual_decimal=None)


def _record_table(origin: str, text: str, layout: Layout) -> Table:
    lines = pc.utf8_rtrim_whitespace(pa.array(io.StringIO(text, newline="")))
    records = pc.extract_regex(lines, f"^{layout.record}$")
    if (broken := np.array(pc.and_(records.is_null(), pc.not_equal(lines, "")))).any():
        raise InvalidInput(f"{origin}, row {broken.argmax() + 1}: it is not a record of {layout.name}. Remove it.")
    names = [field.name for field in records.type]
    return Table.of(origin, names, records.flatten(), np.arange(1, len(lines) + 1), form="fixed records")


def json_table(origin: str, data: bytes, options: ImportOptions = NO_OPTIONS) -> Table:
    try:
        rows = orjson.loads(_decoded(origin, data, options.encoding))
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"{origin} is not JSON ({error}). Send an array of objects, or CSV as text/csv.") from error
    if not isinstance(rows, list):
        raise InvalidInput(f"{origin} is not an array. Send an array of objects, one for each row.")
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict):
            raise InvalidInput(f"{origin}, row {number}: it is not an object. Send each row as an object of fields.")
    header = list(dict.fromkeys(name for row in rows for name in row))
    check_width(origin, len(header))
    if len(rows) * len(header) > max(len(data), _MOST_SPARSE_CELLS):  # each cell takes memory, even an absent one
        raise InvalidInput(f"{origin} has {len(header)} fields, and most rows lack most. Send rows of a kind together.")
    columns = [text_column([row.get(name) for row in rows]) for name in header]
    return Table.of(origin, header, columns, np.arange(1, len(rows) + 1), form="JSON")


def text_column(values: list[object]) -> pa.Array:
    texts = pa.array([_text(value) for value in values], pa.string())
    return pc.if_else(pa.array([isinstance(value, float) for value in values], pa.bool_()), unambiguous(texts), texts)


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return None if value is None else str(value)
