"""Any table's rows to a Parquet file and back, as they are stored. The table's own columns say how."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import JSON, Column, ColumnElement, Table, Text, cast, select

from app.store.database import Connection, insert_many

_ARROW = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string(), bytes: pa.binary()}
_ROWS_AT_ONCE, _BULKY_ROWS_AT_ONCE = 20_000, 500


def file_of(folder: Path, table: Table) -> Path:
    return folder / f"{table.name}.parquet"


def columns_of(table: Table) -> list[Column[Any]]:
    """A serial number only tells the order. The database that takes the rows gives them its own."""
    return [column for column in table.columns if column is not table.autoincrement_column]


def is_json(column: Column[Any]) -> bool:
    return isinstance(column.type, JSON)


def schema_of(table: Table) -> pa.Schema:
    return pa.schema(
        (column.name, _ARROW[str if is_json(column) else column.type.python_type]) for column in columns_of(table)
    )


def stored_rows(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> Iterator[pa.Table]:
    """JSON stays the text that it was stored as."""
    schema = schema_of(table)
    columns = [cast(column, Text) if is_json(column) else column for column in columns_of(table)]
    at_once = _BULKY_ROWS_AT_ONCE if pa.binary() in schema.types or any(map(is_json, table.c)) else _ROWS_AT_ONCE
    query = select(*columns).where(*conditions).order_by(*table.primary_key).execution_options(yield_per=at_once)
    for rows in connection.execute(query).partitions():
        yield pa.table(list(zip(*rows, strict=True)), schema=schema)


def write_rows(folder: Path, table: Table, parts: Iterable[pa.Table]) -> None:
    with pq.ParquetWriter(file_of(folder, table), schema_of(table), compression="zstd", write_statistics=False) as file:
        for part in parts:
            file.write_table(part)


def written_rows(folder: Path, table: Table) -> Iterator[pa.Table]:
    with pq.ParquetFile(file_of(folder, table), pre_buffer=False) as file:
        # A migration adds a column at the end, wherever the table lists it.
        schema = schema_of(table)
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, use_threads=False).select(schema.names).cast(schema)


def as_tuples(part: pa.Table) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.to_pylist() for column in part.columns), strict=True)


def insert_rows(connection: Connection, table: Table, part: pa.Table) -> None:
    for column in filter(is_json, table.columns):
        for text in part[column.name].drop_null().to_pylist():
            json.loads(text)  # SQLite would take any text
    insert_many(connection, table, [f'"{name}"' for name in part.column_names], as_tuples(part))
