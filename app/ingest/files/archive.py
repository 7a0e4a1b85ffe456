"""Which files a path stands for, and which reader each takes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

import pyarrow as pa
from isal import igzip, isal_zlib

from app.errors import InvalidInput
from app.ingest.files.options import ImportOptions
from app.ingest.files.sheets import parquet_pieces, workbook_pieces
from app.ingest.formats import csv_pieces
from app.ingest.gridded.reading import is_gridded
from app.ingest.json_rows import json_pieces
from app.ingest.table import Table

READING_ERRORS = (OSError, EOFError, cast(type[Exception], isal_zlib.error))  # its stub has it as an instance
_READERS = {
    **dict.fromkeys((".csv", ".tsv"), csv_pieces),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), workbook_pieces),
    ".parquet": parquet_pieces,
    ".json": json_pieces,
}
_ARCHIVE_FILES = {
    f"{stem}{ending}{packed}"
    for stem in ("sites", "nwp", "observations")
    for ending in _READERS
    for packed in ("", ".gz")
}


def files_in(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The tables, lists of sites first, and the gridded files."""
    tables, grids = [], []
    for path in paths:
        if not path.exists():
            raise InvalidInput(f"{path} does not exist. Give an archive's folder or a file.")
        try:
            files = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
            gridded = [each for each in files if each.is_file() and is_gridded(each)]
        except OSError as error:
            raise _unreadable(path, error) from error
        grids += gridded
        if not path.is_dir():
            tables += [] if gridded else files
            continue
        archive = [each for each in files if each.name.lower() in _ARCHIVE_FILES]
        if not gridded and not any(map(_lists_sites, archive)):
            raise InvalidInput(f"{path} has no sites.csv, so it is not an archive. Add one, or name the files in it.")
        tables += archive
    return sorted(tables, key=lambda path: not _lists_sites(path)), grids


def _lists_sites(path: Path) -> bool:
    return path.name.lower().startswith("sites")


def pieces_of(path: Path, options: ImportOptions) -> Iterator[Table]:
    name = path.name.lower()
    if name.endswith(".zip"):
        raise InvalidInput(f"{path} is a zip archive. Unzip it, and give the files in it.")
    try:
        with unpacked(path) as stream:
            yield from _READERS.get(Path(name.removesuffix(".gz")).suffix, csv_pieces)(str(path), stream, options)
    except READING_ERRORS as error:
        raise _unreadable(path, error) from error


def unpacked(path: Path) -> IO[bytes]:
    opened: Callable[[Path], IO[bytes]] = igzip.open if path.name.lower().endswith(".gz") else pa.input_stream
    return opened(path)


def _unreadable(path: Path, error: Exception) -> InvalidInput:
    return InvalidInput(f"{path} cannot be read ({error}). Check that it is whole and readable.")
