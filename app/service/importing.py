"""Taking in sites, runs and observations. A call stores all of its rows or none."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

import numpy as np

from app.errors import Conflict
from app.ingest.batch import Batch
from app.ingest.revisions import new_readings, new_runs
from app.learn.history import History, Readings
from app.learn.quality.values import possible
from app.service.context import Progress, Service, unobserved
from app.store import inputs, registry, sites
from app.store.database import Connection
from app.weather.arrays import Floats
from app.weather.times import DAY
from app.weather.variables import describe, find

_HISTORY_FROM = 7 * DAY  # rows older than this are history to train on, not news


@dataclass
class Stored:
    """What was new. Rows that the store already held are not counted."""

    sites: int = 0
    runs: int = 0
    observations: int = 0
    warnings: list[str] = field(default_factory=list)


def store(service: Service, batch: Batch, *, received_at: int | None = None, progress: Progress = unobserved) -> Stored:
    """Rows that are sent as they happen have a `received_at`; those of an archive do not."""
    stored = Stored()
    with service.database.writing() as connection:
        now = service.clock.now()
        known = sites.some(connection, {*batch.sites, *batch.first_seen})
        _refuse_zones(connection, batch.first_seen.keys() - known.keys())
        histories = batch.histories(known, received_at)
        for site_id, site in sorted(batch.sites.items()):
            if known.get(site_id) != site:
                sites.put(connection, site)
                sites.note_change(connection, site_id, now)
                stored.sites += 1
        for done, history in enumerate(histories, start=1):
            _store_history(connection, history, stored, now, from_archive=received_at is None)
            progress("Storing sites", done, len(histories))
    stored.warnings = _impossible_values(histories)
    return stored


def _refuse_zones(connection: Connection, unknown_ids: Set[str]) -> None:
    if unknown_ids and (zone_ids := unknown_ids & sites.zones(connection).keys()):
        raise Conflict(
            f"{min(zone_ids)!r} is a zone, and takes no runs or observations. "
            "Give the rows to one of its sites, or to a site with an id of its own."
        )


def _store_history(connection: Connection, incoming: History, stored: Stored, now: int, *, from_archive: bool) -> None:
    site_id = incoming.site.id
    state = sites.get(connection, site_id, for_update=True)
    held = inputs.overlapping(connection, incoming)
    runs = new_runs(held.runs, incoming.runs, now, from_archive=from_archive)
    observations = {
        name: _in_turn(fresh)
        for name, readings in incoming.observations.items()
        if len((fresh := new_readings(held.observations.get(name), readings, now, from_archive=from_archive)).value)
    }
    if not runs and not observations:
        return
    inputs.add_runs(connection, site_id, runs, state.revision + 1, now)
    inputs.add_observations(connection, site_id, observations, state.revision + 1, now)
    stored.runs += len(runs)
    stored.observations += sum(len(each.value) for each in observations.values())

    arrivals = [run.available_time for run in runs] + [int(each.available_time.min()) for each in observations.values()]
    sites.note_change(connection, site_id, max(min(arrivals), now))
    oldest = min([run.init_time for run in runs] + [int(each.valid_time.min()) for each in observations.values()])
    if state.retrain_due_at is None or (oldest < now - _HISTORY_FROM and not registry.active(connection, site_id)):
        sites.retrain_at(connection, site_id, now)


def _in_turn(readings: Readings) -> Readings:
    """Values of one reading that come together, as from two files, are kept a second apart, so the last counts."""
    ordered = readings[np.lexsort((readings.available_time, readings.valid_time))]
    repeated = np.diff(ordered.valid_time) == 0
    while (together := repeated & (np.diff(ordered.available_time) == 0)).any():
        ordered.available_time[1:] += together
    return ordered


def _impossible_values(histories: Sequence[History]) -> list[str]:
    counts: dict[str, int] = {}

    def count(name: str, values: Floats) -> None:
        if find(name) and (wrong := int((np.isnan(possible(name, values)) & ~np.isnan(values)).sum())):
            counts[name] = counts.get(name, 0) + wrong

    for history in histories:
        for name, readings in history.observations.items():
            count(name, readings.value)
        for columns in {run.columns for run in history.runs}:
            values = np.concatenate([run.values for run in history.runs if run.columns == columns], axis=1)
            for name, row in zip(columns, values, strict=True):
                count(name, row)
    return [
        f"{wrong} values of {name} lie outside {variable.lowest:g} to {variable.highest:g} {variable.unit}. "
        "They are kept, but count as missing. Check the unit."
        for name, wrong in sorted(counts.items())
        for variable in [describe(name)]
    ]
