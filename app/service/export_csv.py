"""The stored inputs as a plain archive, which `backtest` and other programs read. One site is in memory at a time."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, fields
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from app.learn.history import History, Run
from app.present.csv_text import lines
from app.service.context import Progress
from app.store import inputs
from app.store.database import Connection
from app.store.sites import SiteState
from app.weather.arrays import missing
from app.weather.site import Site
from app.weather.times import DAY, iso_list

_RUN_KEYS = ("site", "source", "init_time", "available_time", "valid_time")
_OBSERVATION_KEYS = ("site", "valid_time", "available_time")
# Ids hold nothing that needs quoting, or that a spreadsheet would take for a formula.
_PLAIN = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
_SPAN_AT_ONCE = 30 * DAY


def write_archive(connection: Connection, folder: Path, states: Sequence[SiteState], progress: Progress) -> None:
    predictors = sorted({name for each in states for name in inputs.run_columns(connection, each.site.id)})
    observed = sorted(
        {name for each in states for name in inputs.observed_since(connection, each.site.id, each.revision)}
    )
    with (
        _csv_file(folder / "nwp.csv.gz", _RUN_KEYS, predictors) as write_runs,
        _csv_file(folder / "observations.csv.gz", _OBSERVATION_KEYS, observed) as write_observations,
    ):
        for done, state in enumerate(states, start=1):
            history = inputs.everything(connection, state.site)
            for rows in _run_rows(history):
                write_runs(rows)
            if history.observations:
                write_observations(_observation_rows(history))
            progress("Writing CSV", done, len(states))
    header = ("site", *(field.name for field in fields(Site)[1:]))
    (folder / "sites.csv").write_bytes(lines([header, *(astuple(each.site) for each in states)]))


@contextmanager
def _csv_file(path: Path, keys: Sequence[str], names: Sequence[str]) -> Iterator[Callable[[pd.DataFrame], None]]:
    def write(rows: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(rows.reindex(columns=[*keys, *names]), preserve_index=False, nthreads=1)
        for index, key in enumerate(keys):
            if key.endswith("_time"):
                distinct, position = np.unique(rows[key], return_inverse=True)
                table = table.set_column(index, key, pa.array(iso_list(distinct)).take(position))
        pyarrow.csv.write_csv(table, file, _PLAIN)

    with gzip.open(path, "wb", compresslevel=3) as file:
        file.write(lines([(*keys, *names)]))
        yield write
    if not names:
        path.unlink()


def _run_rows(history: History) -> Iterator[pd.DataFrame]:
    """Where parts of a run have the same times, the later part counts, and a real run before a reconstructed one."""
    ordered = sorted(history.runs, key=lambda run: (run.init_time, not run.reconstructed))
    for _, runs in groupby(ordered, key=lambda run: run.init_time // _SPAN_AT_ONCE):
        rows = _side_by_side(list(runs)).groupby(list(_RUN_KEYS[1:]), as_index=False).last()
        yield rows.assign(site=history.site.id)


def _side_by_side(runs: Sequence[Run]) -> pd.DataFrame:
    lengths = [len(run.valid_time) for run in runs]
    columns = {name: missing(sum(lengths)) for name in {name for run in runs for name in run.columns}}
    for run, end in zip(runs, np.cumsum(lengths), strict=True):
        for name, values in zip(run.columns, run.values, strict=True):
            columns[name][end - len(values) : end] = values
    keys = {key: np.repeat([getattr(run, key) for run in runs], lengths) for key in _RUN_KEYS[1:-1]}
    return pd.DataFrame(columns | keys | {"valid_time": np.concatenate([run.valid_time for run in runs])})


def _observation_rows(history: History) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"valid_time": each.valid_time, "available_time": each.available_time, name: each.value})
        for name, each in history.observations.items()
    ]
    return pd.concat(parts).groupby(list(_OBSERVATION_KEYS[1:]), as_index=False).last().assign(site=history.site.id)
