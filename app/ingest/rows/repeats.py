"""Rows in order of their keys, with those that repeat a key joined."""

from dataclasses import replace

import numpy as np
import pandas as pd

from app.ingest.table import Table
from app.ingest.tables.fields import Fields
from app.ingest.tables.values import Values
from app.weather.arrays import Floats, Ints, Mask


def _in_order(keys: Ints) -> tuple[Ints, Mask]:
    """The rows in order of their keys [key, row], and which of them is then the first with its key."""
    order = np.lexsort(keys[::-1])
    return order, np.r_[True, np.diff(keys.take(order, axis=1)).any(axis=0)]


def numbered(keys: Ints) -> Ints:
    (order, is_first), number = _in_order(keys), np.empty(keys.shape[1], dtype=np.int64)
    number[order] = np.cumsum(is_first) - 1
    return number


def without_repeats(fields: Fields, keys: Ints, rows: Values) -> Values:
    """One row for each key, in order of key. Rows with the same key are joined, unless they contradict each other."""
    order, is_first = _in_order(keys)
    rows = rows[order]
    if is_first.all():
        return rows
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    joined = pd.DataFrame(rows.values.T).groupby(group).last().to_numpy().T
    # A weather service sends a corrected report after the first, for the same time.
    if not fields.layout:
        _refuse_contradictions(fields.table, rows, group, joined)
    return replace(rows[starts], values=joined)


def _refuse_contradictions(table: Table, rows: Values, group: Ints, last: Floats) -> None:
    for column, first in np.argwhere(np.abs(rows.values - last[:, group]) > 0)[:1]:
        other = np.flatnonzero((group == group[first]) & (rows.values[column] == last[column, group[first]]))[0]
        table.refuse(
            rows.row[other],
            rows.names[column],
            f"contradicts row {table.row_numbers[rows.row[first]]}, which is for the same site and times. "
            "Keep one, or give the revision a later available_time.",
        )
