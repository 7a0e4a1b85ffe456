"""A table of any length read a few sites at a time, with the outcome that reading it whole would have."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from app.errors import InvalidInput
from app.ingest.batch import Batch
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.pieces import Pieces, merged
from app.ingest.scratch import Scratch
from app.ingest.site_ids import NO_SITES, site_id_of
from app.ingest.site_rows import SiteRows
from app.ingest.table import Table
from app.ingest.tables.fields import find_fields
from app.ingest.tables.findings import Findings
from app.weather.arrays import Ints
from app.weather.site import Site

T = TypeVar("T")
R = TypeVar("R")


def read_in_parts(
    pieces: Iterable[Table],
    read: Callable[[Table], Batch],
    options: ImportOptions = NO_OPTIONS,
    known: Mapping[str, Site] = NO_SITES,
    scratch: Scratch[SiteRows] | None = None,
    check_part: Callable[[int, int], None] | None = None,
) -> Batch:
    """The rows of all but the last part are set aside, in `scratch` if many tables are to share one.

    `check_part` is given the rows and columns of each part before any is read.
    """
    parts = _by_site(Pieces(pieces), options, known)
    if check_part:
        for part in parts:
            check_part(part.rows, part.columns)
    return _settled(lambda: (part.whole() for part in parts), read, partial(_joined, scratch or Scratch()))


def _joined(scratch: Scratch[SiteRows], parts: Iterable[Batch]) -> Batch:
    batch = Batch()
    for part in parts:
        if part.first_seen or part.sites:  # the last part with rows speaks for the table
            batch.notes, batch.warnings = [], []
        batch.set_aside(scratch)
        batch.add(part)
    return batch


def _by_site(pieces: Pieces, options: ImportOptions, known: Mapping[str, Site]) -> list[Pieces]:
    if pieces.rows <= pieces.rows_at_a_time:
        return [pieces]
    findings = Findings()

    def sites_in(table: Table) -> tuple[Ints, list[str]]:
        fields = find_fields(replace(table, findings=findings), options)
        if "site" not in fields:
            return np.zeros(len(table), dtype=np.int64), [""]
        position, codes = fields.table.distinct("site")
        return position, [site_id_of(code, fields, known) for code in codes]

    def counted(found: Iterable[tuple[Ints, list[str]]]) -> Counter[str]:
        rows: Counter[str] = Counter()
        for position, site_ids in found:
            for site_id, count in zip(site_ids, np.bincount(position, minlength=1).tolist(), strict=False):
                rows[site_id] += count
        return rows

    def part_of(table: Table) -> Ints:
        position, site_ids = sites_in(table)
        return np.array([parts[site_id] for site_id in site_ids], dtype=np.int64)[position]

    parts = _packed(_settled(pieces.__iter__, sites_in, counted, findings), pieces.rows_at_a_time)
    count = max(parts.values()) + 1
    return list(pieces.dealt(part_of, range(count), Scratch())) if count > 1 else [pieces]


def _packed(rows: Mapping[str, int], most: int) -> dict[str, int]:
    """Each site's part. A part has at most so many rows, or a single site."""
    parts, part, filled = {}, 0, 0
    for site_id, count in rows.items():
        if filled and filled + count > most:
            part, filled = part + 1, 0
        parts[site_id], filled = part, filled + count
    return parts


def _settled(
    parts: Callable[[], Iterator[Table]],
    read: Callable[[Table], T],
    join: Callable[[Iterable[T]], R],
    findings: Findings | None = None,
) -> R:
    """The parts are read until none changes what the others took to be true of the table. Once is the rule."""
    shared = findings or Findings()

    def results(faulty: list[tuple[Table, InvalidInput]]) -> Iterator[T]:
        for part in parts():
            try:
                yield read(replace(part, findings=shared))
            except InvalidInput as error:
                faulty[:] = [_first(*faulty[0], part, read, shared) if faulty else (part, error)]

    while True:
        shared.start_again()
        faulty: list[tuple[Table, InvalidInput]] = []
        result = join(results(faulty))
        if not shared.are_revised:
            if faulty:
                raise faulty[0][1]
            return result


def _first(
    part: Table, error: InvalidInput, other: Table, read: Callable[[Table], object], findings: Findings
) -> tuple[Table, InvalidInput]:
    """Of two faulty parts, the one whose fault is met first when they are read together."""
    try:
        read(replace(merged([part, other]), findings=findings))
    except InvalidInput as first:
        if str(first) != str(error):
            return other, first
    return part, error
