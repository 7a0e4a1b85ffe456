"""Text as a table, piece by piece: delimited, or the fixed records of a known layout."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from app.errors import InvalidInput
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.table import Table, check_header
from app.ingest.tables.header import SEARCHED_ROWS, Header, find_header
from app.ingest.tables.headings import slug
from app.ingest.tables.layouts import LAYOUTS, Layout, layout_of
from app.ingest.text import decoded, in_whole_rows

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_CHARACTERS = 2**17  # also the longest field that the csv module takes


def csv_pieces(origin: str, stream: IO[bytes], options: ImportOptions = NO_OPTIONS) -> Iterator[Table]:
    blocks, text = decoded(origin, stream, options.encoding), ""
    while len(text) < _HEAD_CHARACTERS and (block := next(blocks, None)) is not None:
        text += block
    if not text or text.isspace():
        raise InvalidInput(f"{origin} is empty. Start with a header of field names.")
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), SEARCHED_ROWS))
    for layout in LAYOUTS:
        if layout.record and re.fullmatch(layout.record, lines[0].rstrip()):
            return _record_pieces(origin, chain([text], blocks), layout)
    found = []
    for separator in [each for each in _SEPARATORS if any(each in line for line in lines)] or [","]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
        found.append((find_header(rows, options.headings), separator, rows, ends))
    header, separator, rows, ends = max(found, key=lambda each: each[0].score)
    first_row = next((row for row in rows[header.first_data_row :] if "".join(row).strip()), header.headings)
    body = text[sum(map(len, lines[: ends[header.first_data_row - 1]])) :]
    return _delimited_pieces(origin, chain([body], blocks), separator, _fitted(header, first_row))


def _fitted(header: Header, first_row: Sequence[str]) -> Header:
    """A separator at the end of the header alone, or of the rows alone, makes no difference."""
    headings, width = list(header.headings), len(first_row)
    if "".join([*headings[width:], *first_row[len(headings) :]]).strip():
        return header
    return replace(header, headings=(headings + [""] * width)[:width])


def _delimited_pieces(origin: str, blocks: Iterable[str], separator: str, header: Header) -> Iterator[Table]:
    check_header(origin, header.headings)
    above = header.first_data_row
    for body in in_whole_rows(blocks, separator):
        table, rows = _delimited_table(origin, body, separator, header, above)
        yield table
        above += rows


def _delimited_table(origin: str, body: str, separator: str, header: Header, above: int) -> tuple[Table, int]:
    """With the number of rows, blank ones too."""
    positions = [str(position) for position in range(len(header.headings))]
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
    return result if separator == "," else replace(result, usual_decimal=None), len(table) + len(blank)


def _record_pieces(origin: str, blocks: Iterable[str], layout: Layout) -> Iterator[Table]:
    above = 0
    for text in in_whole_rows(blocks, None):
        lines = pc.utf8_rtrim_whitespace(pa.array(io.StringIO(text, newline=""), pa.string()))
        records, row_numbers = pc.extract_regex(lines, f"^{layout.record}$"), above + 1 + np.arange(len(lines))
        if (broken := np.array(pc.and_(records.is_null(), pc.not_equal(lines, "")))).any():
            place = f"{origin}, row {row_numbers[broken.argmax()]}"
            raise InvalidInput(f"{place}: it is not a record of {layout.name}. Remove it.")
        names = [field.name for field in records.type]
        yield Table.of(origin, names, records.flatten(), row_numbers, form="fixed records")
        above += len(lines)
