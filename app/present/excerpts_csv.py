"""Excerpts as CSV: the columns of a forecast, then their labels. What has no value keeps its rows."""

from collections.abc import Iterable, Iterator, Sequence

from app.present import as_csv
from app.present.excerpts import Excerpt, Layout
from app.present.series import unit_of
from app.present.stamps import stamp
from app.present.table import Steps
from app.weather.site import Site

_ANY_TIME = "\0"


def csv_of(site: Site, layout: Layout, excerpts: Iterable[Excerpt], labels: Sequence[str]) -> bytes:
    chunks = [as_csv.header(layout.options, labels)]
    for excerpt in excerpts:
        if excerpt.table:
            chunks.append(as_csv.rows(excerpt.table, [excerpt.labels[label] for label in labels]))
        chunks += _without_values(site, layout, excerpt, labels)
    return b"".join(chunks)


def _without_values(site: Site, layout: Layout, excerpt: Excerpt, labels: Sequence[str]) -> Iterator[bytes]:
    options, table, timezone = layout.options, excerpt.table, layout.options.timezone_at(site)
    blocks = (
        (layout.hourly, excerpt.wanted.valid_time.tolist(), table.steps if table else Steps()),
        (layout.daily, [excerpt.wanted.day], table.daily if table else Steps()),
    )
    for names, times, served in blocks:
        for name in names:
            if not (lacking := times[len(served.valid_time) :] if name in served.variables else times):
                continue
            cells = {
                "site": site.id,
                "issue_time": stamp(table.forecast.issue_time, timezone) if table else None,
                "valid_time": _ANY_TIME,
                "variable": name,
                "unit": unit_of(name, options.units).name,
                "warnings": " ".join(excerpt.warnings),
                **dict.fromkeys(("unreliable", "partial", "interpolated"), False),
                **excerpt.labels,
            }
            before, after = as_csv.row_without_values(options, cells, labels).split(_ANY_TIME.encode())
            yield from (before + stamp(time, timezone).encode() + after for time in lacking)
