"""A batch in a few lines, so that a person can see whether the files were read as meant."""

from collections.abc import Iterator

import numpy as np

from app.ingest.batch import Batch
from app.ingest.run_blocks import runs_in
from app.ingest.tables.units import units_of
from app.weather.arrays import Floats, Ints
from app.weather.times import iso
from app.weather.variables import centre_of

_MOST_SITES = 10


def preview(batch: Batch) -> Iterator[str]:
    site_ids = sorted({*batch.sites, *batch.first_seen})
    for site_id in site_ids[:_MOST_SITES]:
        site = batch.sites.get(site_id)
        yield f"{site_id}: {site.name}, {site.latitude:g}, {site.longitude:g}, {site.timezone}" if site else site_id
        rows = batch.rows_of(site_id)
        every_run = runs_in(rows.blocks)
        for name, readings in sorted(rows.observations.items()):
            yield f"  observed {_summary(name, readings.valid_time, readings.value)}"
        for source in sorted({run.source for run in every_run}):
            runs = sorted((run for run in every_run if run.source == source), key=lambda run: run.init_time)
            yield (
                f"  {source}: {len(runs):,} run{'s' * (len(runs) > 1)}, the first with init_time "
                f"{iso(runs[0].init_time)} and available_time {iso(runs[0].available_time)}"
            )
            names = {name for run in runs for name in run.columns}
            around = {name: centre for name in names if (centre := centre_of(name)) and centre in names}
            for name in sorted(names - around.keys()):
                having = [run for run in runs if name in run.columns]
                times = np.concatenate([run.valid_time for run in having])
                values = np.concatenate([run.values[run.columns.index(name)] for run in having])
                if (known := ~np.isnan(values)).any():
                    yield f"    {_summary(name, times[known], values[known])}"
            if around:
                yield f"    neighbouring points of {', '.join(sorted(set(around.values())))}"
    if len(site_ids) > _MOST_SITES:
        yield f"and {len(site_ids) - _MOST_SITES:,} more sites"


def _summary(name: str, times: Ints, values: Floats) -> str:
    unit = f" {units[0].name}" if (units := units_of(name)) else ""
    first, last = times.argmin(), times.argmax()
    return (
        f"{name}: {len(values):,} from {values.min():.6g} to {values.max():.6g}{unit}; "
        f"first {values[first]:.6g} at {iso(times[first])}, last {values[last]:.6g} at {iso(times[last])}"
    )
