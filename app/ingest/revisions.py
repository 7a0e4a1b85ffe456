"""What incoming rows add to those already held. A revision is never available before it was received."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from app.ingest.run_blocks import blocks_of
from app.ingest.site_rows import SiteRows
from app.learn.history import History, Readings, Run
from app.weather.arrays import Floats, Ints, Mask, missing


def news(held: History, incoming: SiteRows, now: int, *, from_archive: bool) -> SiteRows:
    observations = {
        name: _in_turn(fresh)
        for name, readings in incoming.observations.items()
        if len((fresh := new_readings(held.observations.get(name), readings, now, from_archive=from_archive)).value)
    }
    if not held.runs:
        return SiteRows(incoming.blocks, observations)
    runs = chain.from_iterable(block.runs() for block in incoming.blocks)
    return SiteRows(blocks_of(new_runs(held.runs, runs, now, from_archive=from_archive)), observations)


def _is_ascending(readings: Readings) -> bool:
    """As they nearly always are, and then none is a repeat or a revision of another."""
    return bool((readings.valid_time[1:] > readings.valid_time[:-1]).all())


def _in_turn(readings: Readings) -> Readings:
    """Values of one reading that come together, as from two files, are kept a second apart, so the last counts."""
    if _is_ascending(readings):
        return readings
    ordered = readings[np.lexsort((readings.available_time, readings.valid_time))]
    repeated = np.diff(ordered.valid_time) == 0
    while (together := repeated & (np.diff(ordered.available_time) == 0)).any():
        ordered.available_time[1:] += together
    return ordered


def new_readings(held: Readings | None, incoming: Readings, now: int, *, from_archive: bool) -> Readings:
    """`held` is in the order in which it became available.

    An archive may hold a value that has since been revised, so importing it again must not bring that value back.
    A value that is sent again after its revision is a revision in turn.
    """
    if not _is_ascending(incoming):
        keys = np.stack([_cell_keys(incoming.valid_time, incoming.value), incoming.available_time])
        incoming = incoming[np.sort(np.unique(keys, axis=1, return_index=True)[1])]
    if held is None:
        return incoming
    if not from_archive:
        # Only what each side ends on is compared, or sending a reading with its revision twice would undo that.
        held = held.latest_revisions()
        last = incoming.latest_revisions()
        settled = last.valid_time[_is_among(last, held)]
        incoming = incoming[~np.isin(incoming.valid_time, settled)]
    fresh = incoming[~_is_among(incoming, held)]
    revises = np.isin(fresh.valid_time, held.valid_time)
    return replace(fresh, available_time=np.where(revises, np.maximum(fresh.available_time, now), fresh.available_time))


def _is_among(readings: Readings, others: Readings) -> Mask:
    return np.isin(_cell_keys(readings.valid_time, readings.value), _cell_keys(others.valid_time, others.value))


def _cell_keys(valid_time: Ints, value: Floats) -> Ints:
    return valid_time << 32 | (value + np.float32(0)).view(np.uint32)  # adding zero makes -0.0 equal 0.0


def new_runs(held: Sequence[Run], incoming: Iterable[Run], now: int, *, from_archive: bool) -> list[Run]:
    """As `new_readings`, for the cells of model runs."""
    parts = defaultdict(list)
    for run in held:
        parts[run.source, run.init_time, run.reconstructed].append(run)
    result = []
    for run in incoming:
        earlier = parts.get((run.source, run.init_time, run.reconstructed))
        if not earlier:
            result.append(run)
            continue
        if _is_repeat(run, earlier[-1]):
            continue
        seen, latest = np.zeros(run.values.shape, dtype=bool), missing(*run.values.shape)
        for part in earlier:
            values = part.values_at(run.columns, run.valid_time)
            seen |= values == run.values
            latest = np.where(np.isnan(values), latest, values)
        changed = ~(seen if from_archive else latest == run.values)
        for cells, available_time in (
            (np.isnan(latest), run.available_time),
            (~np.isnan(latest) & changed, max(run.available_time, now)),
        ):
            part = replace(run, available_time=available_time, values=np.where(cells, run.values, np.float32("nan")))
            if trimmed := part.trimmed():
                result.append(trimmed)
    return result


def _is_repeat(run: Run, held: Run) -> bool:
    return (
        run.columns == held.columns
        and run.valid_time.tobytes() == held.valid_time.tobytes()
        and run.values.tobytes() == held.values.tobytes()
    )
