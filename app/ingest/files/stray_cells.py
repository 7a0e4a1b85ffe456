"""Refusing a workbook with a cell far outside its table, since its reader makes room for every cell in between."""

import io
import re
import zipfile
from contextlib import suppress
from functools import cache
from xml.parsers import expat

from app.errors import InvalidInput

_ALWAYS_READ_CELLS = 1_000_000
_MOST_CELLS_FOR_A_VALUE = 10
_SHEETS = re.compile(r"xl/worksheets/[^/]+\.xml|content\.xml")
_ADDRESS = re.compile(r"([A-Za-z]{1,3})(\d+)")


def refuse_stray_cells(origin: str, data: bytes) -> None:
    """For xlsx and ods. A file that cannot be gone through passes, since its reader says best what is wrong."""
    with suppress(zipfile.BadZipFile, expat.ExpatError, ValueError), zipfile.ZipFile(io.BytesIO(data)) as workbook:
        for name in filter(_SHEETS.fullmatch, workbook.namelist()):
            extent, parser = _Extent(origin), expat.ParserCreate()
            parser.StartElementHandler = extent.meet
            with workbook.open(name) as sheet:
                parser.ParseFile(sheet)
            extent.check()


class _Extent:
    """How far a sheet's values reach. Cells that are only formatted take no room."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._row = self._column = self._last_row = self._last_column = self._values = 0
        self._address = ""

    def meet(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._address, self._column = attributes.get("r", ""), self._column + 1
            case "v" | "is":
                if address := _ADDRESS.fullmatch(self._address):
                    self._row, self._column = int(address[2]), _column_number(address[1])
                self._fill()
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "table":
                self.check()
                self._row = self._last_row = self._last_column = self._values = 0
            case "table-row":
                self._row, self._column = self._row + int(attributes.get("table:number-rows-repeated", 1)), 0
            case "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes:
                    self._fill()

    def _fill(self) -> None:
        self._values += 1
        self._last_row, self._last_column = max(self._last_row, self._row), max(self._last_column, self._column)

    def check(self) -> None:
        if self._last_row * self._last_column > max(_ALWAYS_READ_CELLS, _MOST_CELLS_FOR_A_VALUE * self._values):
            raise InvalidInput(
                f"{self._origin} has a sheet that reaches row {self._last_row:,} and column {self._last_column:,} "
                f"with only {self._values:,} values. Delete what lies outside the table, or save the table as CSV."
            )


@cache
def _column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(letters.upper()[::-1]))
