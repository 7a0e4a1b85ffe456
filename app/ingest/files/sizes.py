"""Refusing a file that is too large once unpacked, at little cost and before any reader takes it into memory."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from app.errors import TooLarge
from app.ingest.files.archive import READING_ERRORS, unpacked

MOST_BYTES = 256 * 2**20
_BLOCK_BYTES = 2**20
_BYTES_IN_A_CELL = 8  # Parquet's own count is of encoded values, and a million equal ones take a few bytes


def require_modest(path: Path) -> None:
    """One that cannot be read passes, since its reader says best what is wrong."""
    with suppress(*READING_ERRORS, pa.ArrowException, zipfile.BadZipFile):
        if _unpacked_bytes(path) > MOST_BYTES:
            raise TooLarge(
                f"{path} holds over {MOST_BYTES // 2**20} MiB once unpacked, which is too much for a server to read. "
                "Split it, or move it away and give it to `sitecast import`."
            )


def _unpacked_bytes(path: Path) -> int:
    """The count stops once it is past the limit."""
    with unpacked(path) as stream:
        start = stream.read(4)
        is_container, size, blocks = start in (b"PAR1", b"PK\3\4"), len(start), [start]
        while size <= MOST_BYTES and (block := stream.read(_BLOCK_BYTES)):
            size += len(block)
            blocks += [block] if is_container else []
    if size > MOST_BYTES or not is_container:
        return size
    if start == b"PAR1":
        table = pyarrow.parquet.read_metadata(pa.BufferReader(b"".join(blocks)))
        encoded = sum(table.row_group(group).total_byte_size for group in range(table.num_row_groups))
        return int(max(encoded, table.num_rows * table.num_columns * _BYTES_IN_A_CELL))
    with zipfile.ZipFile(io.BytesIO(b"".join(blocks))) as workbook:
        return sum(member.file_size for member in workbook.infolist())
