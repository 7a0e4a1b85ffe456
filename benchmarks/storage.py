"""What a live site adds to the store in a year: `python -m benchmarks.storage`.

A SIMULATED site with four sources is trained, and then fed and issued hour by hour, on each database.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import text

from app.ingest import simulated
from app.service import retention, skill
from app.service.export_reading import restore
from app.service.exporting import export
from app.service.issuing import issue_if_due
from app.service.pool import open_pool, use_one_thread
from app.service.retraining import retrain
from app.store.tables import metadata
from app.weather.times import DAY, HOUR
from tests.support.frozen import in_folder
from tests.support.histories import NOW, known_at
from tests.support.postgres import running_cluster
from tests.support.stores import load, rows_of, service_with_set_clock

HISTORY_DAYS, LIVE_DAYS = 180, 3
SOURCES = [simulated.Source(f"sim-{index}", 6, 1, 216, 4 + index, 0.3 * index - 0.4, 1.0) for index in range(4)]
GROWING = ("forecasts", "runs", "observations", "models")
BYTES_OF = {
    "sqlite": "SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name = :name",
    "postgresql": "SELECT pg_total_relation_size(CAST(:name AS regclass))",
}


def site_history():
    """With the gusts, pressure and rain that a feed also brings."""
    span = NOW - HISTORY_DAYS * DAY, NOW + (LIVE_DAYS + 1) * DAY
    (whole,) = simulated.simulate(simulated.SITES[:1], *span, sources=SOURCES).histories({})

    def widened(run):
        has = dict(zip(run.columns, run.values, strict=True))
        has.setdefault("wind_gust", 1.6 * np.hypot(has["wind_u"], has["wind_v"]))
        has.setdefault("pressure", 1020 - has["cloud_cover"] / 8 + has["wind_v"])
        has.setdefault("precipitation", np.maximum(has["cloud_cover"] - 85, 0) / 6)
        return replace(run, columns=tuple(has), values=np.round(list(has.values()), 1))

    return replace(whole, runs=[widened(run) for run in whole.runs])


def arrived(whole, after, until):
    known = known_at(whole, until)
    observed = {name: each[each.available_time > after] for name, each in known.observations.items()}
    return replace(known, runs=[run for run in known.runs if run.available_time > after], observations=observed)


def sizes(service):
    with service.database.reading() as connection:
        query = text(BYTES_OF[connection.dialect.name])
        by_table = pd.Series({name: connection.scalar(query, {"name": name}) for name in metadata.tables})
    rest = {"model files": sum(service.files.sizes().values()), "other tables": by_table.drop(list(GROWING)).sum()}
    return pd.concat([by_table[list(GROWING)], pd.Series(rest)])


def export_trained(whole, folder):
    with opened(folder / "trained") as service, open_pool() as pool:
        load(service, known_at(whole, NOW))
        list(retrain(service, pool))
        export(service, folder / "export", with_csv=False)
    return folder / "export"


def growth(service, whole):
    """In MB a year. The store holds one training, and a year has one each week."""
    skill.refresh(service)
    before = sizes(service)
    for _ in range(LIVE_DAYS * 24):
        service.clock.advance(HOUR)
        load(service, arrived(whole, service.clock.now() - HOUR, service.clock.now()))
        issue_if_due(service, whole.site.id)
    skill.refresh(service)
    yearly = (sizes(service) - before) * 365 / LIVE_DAYS
    yearly["model files"] = before["model files"] * 365 / 7
    yearly["models"] = sum(len(str(row)) for row in rows_of(service, "models")) * 365 / 7  # too few to fill a page
    return yearly / 1e6


def opened(folder, url=None):
    return service_with_set_clock(in_folder(folder, url))


def thinning(service):
    def forecast_kb():
        return np.mean([len(row.packed) for row in rows_of(service, "forecasts")[:-1]]) / 1e3

    whole = forecast_kb()
    service.clock.advance(3 * DAY)
    retention.apply(replace(service, settings=service.settings.model_copy(update={"keep_explanations_days": 2})))
    return f"A forecast takes {whole:.1f} kB, and {forecast_kb():.1f} kB without its causes."


def main():
    use_one_thread()
    whole, result = site_history(), {}
    with tempfile.TemporaryDirectory() as scratch, running_cluster() as cluster:
        trained = export_trained(whole, Path(scratch))
        for name, url in (("SQLite", None), ("PostgreSQL", cluster.new_database())):
            with opened(Path(scratch, name), url) as service:
                restore(service, trained)
                result[name] = growth(service, whole)
                thinned = thinning(service)
    table = pd.DataFrame(result)
    table.loc["all"] = table.sum()
    print(f"MB per site and year, from {LIVE_DAYS} days\n{table.round(1)}\n{thinned}")


if __name__ == "__main__":
    main()
