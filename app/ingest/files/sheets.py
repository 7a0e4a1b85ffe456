"""Workbooks and Parquet files as tables."""

import io
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from app.errors import InvalidInput
from app.ingest.files.options import ImportOptions
from app.ingest.files.stray_cells import refuse_stray_cells
from app.ingest.json_rows import text_column
from app.ingest.table import Table, check_header
from app.ingest.tables.header import SEARCHED_ROWS, find_header
from app.ingest.tables.numbers import unambiguous

_PARQUET_ROWS = 20_000


def workbook_pieces(origin: str, stream: IO[bytes], options: ImportOptions) -> Iterator[Table]:
    """A workbook is read whole, as one piece."""
    refuse_stray_cells(origin, data := stream.read())
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            names = workbook.sheet_names
            chosen = [name for name in names if options.sheet is None or name.lower() == options.sheet.lower()]
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in chosen
            }
    except CalamineError as error:
        raise InvalidInput(f"{origin} cannot be read as a workbook ({error}). Save it again as xlsx.") from error
    headers = {
        name: find_header([list(map(str, row)) for row in rows[:SEARCHED_ROWS]], options.headings)
        for name, rows in sheets.items()
        if rows
    }
    tables = [name for name, header in headers.items() if header.score[0] > 1] or list(headers)
    if len(tables) != 1:
        fault = "more than one sheet that may hold the table" if tables else "no such sheet, or nothing in it"
        raise InvalidInput(f"{origin} has {fault}. Name one with --sheet: {', '.join(tables or names)}.")
    header, rows = headers[tables[0]], sheets[tables[0]]
    check_header(origin, header.headings)
    body = rows[header.first_data_row :]
    columns = [text_column([_plain(row[index]) for row in body]) for index in range(len(header.headings))]
    form = f"sheet {tables[0]!r}, with the header in row {header.row + 1}"
    row_numbers = np.arange(header.first_data_row, len(rows)) + 1
    yield Table.of(origin, header.headings, columns, row_numbers, header.units, form, header.title)


def _plain(cell: object) -> object:
    if not isinstance(cell, timedelta):
        return cell
    minutes, seconds = divmod(round(cell.total_seconds()), 60)  # how a spreadsheet holds 24:00
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def parquet_pieces(origin: str, stream: IO[bytes], options: ImportOptions) -> Iterator[Table]:
    is_plain = isinstance(stream, pa.NativeFile) and stream.seekable()  # a packed file seeks by unpacking again
    try:
        file = pyarrow.parquet.ParquetFile(stream if is_plain else pa.BufferReader(stream.read()))
        above, nothing = 0, pa.RecordBatch.from_pylist([], file.schema_arrow)
        for rows in chain([nothing], file.iter_batches(_PARQUET_ROWS, use_threads=False)):
            columns = [_as_text(column) for column in rows.columns]
            yield Table.of(origin, rows.column_names, columns, above + 1 + np.arange(len(rows)), form="Parquet")
            above += len(rows)
    except (pa.ArrowException, OSError) as error:
        raise InvalidInput(
            f"{origin} cannot be read as Parquet ({error}). Check that it is whole, and that no column is nested."
        ) from error


def _as_text(column: pa.Array) -> pa.Array:
    texts = column.cast(pa.string())
    return unambiguous(texts) if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type) else texts
