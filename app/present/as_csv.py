"""Tables as CSV, a row for each variable and step. The options alone set the columns, so tables can be joined."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from app.present import csv_text
from app.present.as_json import dumps
from app.present.csv_text import Cell
from app.present.options import ALL, Options, Threshold
from app.present.quantities import DEGREE_DAYS
from app.present.series import REASON_NAMES, Series
from app.present.stamps import stamp, stamps_of_steps
from app.present.table import Table

_ABOUT = ("unit", "statistic", "tier")
_FLAGS = [b"," + csv_text.joined([bool(names), " ".join(names)]) for names in REASON_NAMES]
_FLAGS_AND_PARTIAL = [flags + b"," + csv_text.joined([partial]) for partial in (False, True) for flags in _FLAGS]


def columns(options: Options, extra: Sequence[str] = ()) -> list[str]:
    flags = ["unreliable", "reasons", *["partial"] * _may_be_partial(options)]
    about = [*_ABOUT, *["interpolated"] * _may_be_interpolated(options)]
    return ["site", "issue_time", "valid_time", "variable", *_numbers(options), *flags, *about, "warnings", *extra]


def header(options: Options, extra: Sequence[str] = ()) -> bytes:
    """`extra` names columns of the caller's own, which come last."""
    return _between_commas(*columns(options, extra))[1:-1] + b"\n"


def rows(table: Table, extra: Sequence[Cell] = ()) -> bytes:
    options, timezone = table.options, table.timezone
    start = csv_text.joined([table.forecast.site.id, stamp(table.forecast.issue_time, timezone), ""])
    end = csv_text.lines([[" ".join(table.warnings), *extra]])
    labels, with_partial = _numbers(options), _may_be_partial(options)
    flags = _FLAGS_AND_PARTIAL if with_partial else _FLAGS
    chunks = []
    for steps in (table.steps, table.daily):
        times = list(map(str.encode, stamps_of_steps(steps.valid_time, timezone)))
        for name, series in steps.variables.items() if times else ():
            about = [series.about[key] for key in _ABOUT]
            about += [series.about.get("interpolated", False)] * _may_be_interpolated(options)
            kinds = series.reasons if series.partial is None else series.reasons + len(_FLAGS) * series.partial
            # Whole columns are laid side by side, since a loop over the rows would take most of a request's time.
            cells = [start, b"", _between_commas(name), b"", b"", _between_commas(*about) + end] * len(times)
            cells[1::6], cells[3::6] = times, _numbers_as_text(series, labels)
            cells[4::6] = map(flags.__getitem__, kinds.tolist())
            chunks.append(b"".join(cells))
    return b"".join(chunks)


def row_without_values(options: Options, cells: Mapping[str, Cell], extra: Sequence[str] = ()) -> bytes:
    """For what could not be served, which must not vanish from a file."""
    return csv_text.lines([[cells.get(name) for name in columns(options, extra)]])


@lru_cache(maxsize=1024, typed=True)
def _between_commas(*cells: Cell) -> bytes:
    """For the names and units that every reply repeats."""
    return b",%b," % csv_text.joined(cells)


def _numbers(options: Options) -> list[str]:
    of_days = ["max", "min"] * (options.resolution == "1d") + ["hours"] * _has_means_of_days(options)
    return ["value", *options.percents, "raw", *of_days, *dict.fromkeys(map(column_of, options.thresholds))]


def column_of(threshold: Threshold) -> str:
    return f"{threshold.side}_{threshold.label}"


def _numbers_as_text(series: Series, labels: Sequence[str]) -> list[bytes]:
    numbers = series.numbers | {column_of(each): chances for each, chances in series.probabilities.items()}
    grid = np.empty((len(series.reasons), len(labels)), np.float32)
    for column, label in enumerate(labels):
        grid[:, column] = numbers.get(label, np.nan)
    text = dumps(grid)[2:-2]
    return (text.replace(b"null", b"") if b"n" in text else text).split(b"],[")


def _may_be_partial(options: Options) -> bool:
    return options.means or _has_means_of_days(options)


def _has_means_of_days(options: Options) -> bool:
    named = {*options.variables, *(each.variable for each in options.thresholds)}
    return options.resolution == "1d" or not named.isdisjoint([*DEGREE_DAYS, ALL])


def _may_be_interpolated(options: Options) -> bool:
    return options.resolution in ("15m", "30m")
