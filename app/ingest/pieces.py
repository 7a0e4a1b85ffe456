"""A table's rows kept on disk, and dealt out anew so that each site's are together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pyarrow as pa

from app.ingest.scratch import Scratch
from app.ingest.table import Table
from app.weather.arrays import Ints

MOST_CELLS = 1_000_000  # in memory at a time, unless one site has more
_LEAST_WIDTH = 8  # the times and keys worked out for a row weigh as much as this many cells
_MOST_HEAPS = 32  # dealing to more at once would cut the rows into slivers


class Pieces:
    """Consecutive stretches of one table, which can be gone through many times."""

    def __init__(self, pieces: Iterable[Table] = (), scratch: Scratch[Table] | None = None) -> None:
        self.rows = 0
        self._scratch, self._places = scratch or Scratch(), list[tuple[Scratch[Table], int]]()
        self._headings: dict[str, str] = {}
        for piece in pieces:
            self.append(piece)

    def append(self, piece: Table) -> None:
        self._refer((self._scratch, self._scratch.put(piece)), piece)

    def _refer(self, place: tuple[Scratch[Table], int], piece: Table) -> None:
        self._places.append(place)
        self.rows += len(piece)
        # A later piece may bring a new column, or the first text in one that has no name.
        used = {*self._headings, *piece.used_columns()}
        self._headings = {key: heading for key, heading in piece.headings.items() if key in used}

    @property
    def columns(self) -> int:
        return len(self._headings)

    @property
    def rows_at_a_time(self) -> int:
        return max(MOST_CELLS // max(self.columns, _LEAST_WIDTH), 1)

    def __iter__(self) -> Iterator[Table]:
        """Each with all the columns of the table."""
        return (self._joined([scratch.get(place)]) for scratch, place in self._places)

    def whole(self) -> Table:
        return self._joined([scratch.get(place) for scratch, place in self._places])

    def _joined(self, pieces: list[Table]) -> Table:
        """It empties the list, so that the rows are not held twice."""
        table = replace(
            pieces[-1],
            cells={key: _column(pieces, key) for key in self._headings},
            row_numbers=np.concatenate([piece.row_numbers for piece in pieces]),
            headings=self._headings,
            units={key: pieces[-1].units.get(key, "") for key in self._headings},
        )
        pieces.clear()
        return table

    def dealt(self, part_of: Callable[[Table], Ints], parts: range, kept: Scratch[Table]) -> Iterator["Pieces"]:
        """Each part's rows, in the order of the table. Many parts take several rounds, as in a radix sort."""
        span = ceil(len(parts) / _MOST_HEAPS)
        scratch = kept if span == 1 else Scratch()
        heaps: dict[int, Pieces] = defaultdict(lambda: Pieces(scratch=scratch))
        mixed: list[Table] = []  # dealt together, or the heaps would get slivers
        heap_of_mixed: list[Ints] = []

        def deal() -> None:
            if mixed:
                table, heap = self._joined(mixed), np.concatenate(heap_of_mixed)
                heap_of_mixed.clear()
                for number in np.flatnonzero(np.bincount(heap)).tolist():
                    heaps[number].append(table.where(heap == number))

        for place, piece in zip(self._places, self, strict=True):
            heap = (part_of(piece) - parts.start) // span
            if len(heap) and heap.min() == heap.max():  # as in a table that is sorted by site: it stays where it is
                deal()
                heaps[int(heap[0])]._refer(place, piece)
                continue
            mixed.append(piece)
            heap_of_mixed.append(heap)
            if sum(map(len, mixed)) >= self.rows_at_a_time:
                deal()
        deal()
        for number, pieces in sorted(heaps.items()):
            pieces._headings = self._headings
            yield from [pieces] if span == 1 else pieces.dealt(part_of, parts[number * span :][:span], kept)


def _column(pieces: Sequence[Table], key: str) -> pa.Array:
    columns = [piece.cells[key] if key in piece.cells else pa.repeat("", len(piece)) for piece in pieces]
    return pa.concat_arrays(columns) if len(columns) > 1 else columns[0]


def merged(tables: Sequence[Table]) -> Table:
    """Parts of one table as one, with their rows back in its order."""
    table = Pieces(tables).whole()
    order = np.argsort(table.row_numbers)
    cells = {key: column.take(order) for key, column in table.cells.items()}
    return replace(table, cells=cells, row_numbers=table.row_numbers[order])
