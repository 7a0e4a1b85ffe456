"""Whether a site costs more in a larger fleet, or with a longer history, on SQLite and on PostgreSQL.

The stores take turns, site by site. Each issue is the first of its site in that service, so its models must be read.
A history is of runs, observations and weekly versions of each model.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from app.ingest import simulated
from app.ingest.batch import Batch
from app.service import importing
from app.service.context import Service, open_service
from app.service.settings import Settings
from app.store import registry
from app.store.database import insert_many
from app.store.tables import metadata
from app.weather.times import DAY
from benchmarks.speed.figures import Bench, Figure, side_by_side
from benchmarks.speed.fleet import NOW, Fleet, Stopped, issued_fleet, two_variables
from benchmarks.speed.issuing import issuer
from tests.support.postgres import Cluster, running_cluster

_FLAT = 1.2
_ROUNDS = 30
_SHORT_DAYS, _LONG_DAYS = 91, 1826
_HELD_DAYS = 60  # what the fleet's sites have, and a little more


def figures(bench: Bench) -> list[Figure]:
    sizes = max(bench.sites // 10, 10), bench.sites
    small, large = (issued_fleet(bench, size).copied_to(bench.folder / f"growth-{size}") for size in sizes)
    # Copies of one simulated site, so that all have the same work to do.
    alike = [fleet.site_ids[len(simulated.SITES) :: len(simulated.SITES)] for fleet in (small, large)]
    short, long = alike[0][:2]
    few, many = (each[:: max(len(each) // _ROUNDS, 1)][:_ROUNDS] for each in alike)
    histories = small.copied_to(bench.folder / "growth-history")
    with open_service(histories.settings) as service:
        for site_id, days in ((short, _SHORT_DAYS), (long, _LONG_DAYS)):
            importing.store(replace(service, clock=Stopped(NOW)), _earlier_history(site_id, days))
            _add_weekly_versions(service, site_id, days)

    def on(database: str, small: Settings, large: Settings, histories: Settings) -> Iterator[Figure]:
        of_many, of_few = _milliseconds((large, many), (small, few))
        work = f"{database}: one issue among {sizes[1]:,} sites"
        yield Figure(work, of_many, f"among {sizes[0]:,}", of_few, "ms", at_most=_FLAT)
        rounds = [_milliseconds((histories, [long]), (histories, [short])) for _ in range(_ROUNDS // 2)]
        of_long, of_short = np.median(rounds, axis=0)
        yield Figure(f"{database}: one issue on five years", of_long, "on three months", of_short, "ms", at_most=_FLAT)

    fleets = small, large, histories
    with running_cluster() as cluster:
        return [
            *on("SQLite", *(fleet.settings for fleet in fleets)),
            *on("PostgreSQL", *(_copied_into(cluster, fleet) for fleet in fleets)),
        ]


def _milliseconds(*stores: tuple[Settings, list[str]]) -> list[float]:
    """For each store, the median time to issue one of these sites."""
    count = min(len(site_ids) for _, site_ids in stores)
    with ExitStack() as stack:
        turns = []
        for settings, site_ids in stores:
            issue = stack.enter_context(issuer(settings, site_ids[:count]))
            turns.append([partial(issue, site_id) for site_id in site_ids[:count]])
        seconds = [side_by_side(*turn, rounds=1) for turn in zip(*turns, strict=True)]
    return list(1000 * np.median(seconds, axis=0))


def _earlier_history(site_id: str, days: int) -> Batch:
    place = simulated.SITES[0]
    batch = two_variables([replace(place, site=replace(place.site, id=site_id))], days)
    end = NOW - _HELD_DAYS * DAY
    batch.runs[site_id] = [run for run in batch.runs[site_id] if run.init_time < end]
    batch.observations[site_id] = {
        name: readings[readings.valid_time < end] for name, readings in batch.observations[site_id].items()
    }
    return batch


def _add_weekly_versions(service: Service, site_id: str, days: int) -> None:
    with service.database.writing() as connection:
        for version in registry.active(connection, site_id).values():
            for week in range(days // 7):
                registry.add(connection, replace(version, id=f"{version.id}-{week}", status="superseded"))


def _copied_into(cluster: Cluster, fleet: Fleet) -> Settings:
    settings = fleet.settings.model_copy(update={"database_url": cluster.new_database()})
    with (
        open_service(fleet.settings) as source,
        open_service(settings) as target,
        source.database.reading() as reading,
        target.database.writing() as writing,
    ):
        # The rows have met their foreign keys already, and checking them would take most of the time.
        writing.exec_driver_sql("SET LOCAL session_replication_role = replica")
        for name in ("sites", "runs", "observations", "observed_variables", "models", "forecasts"):
            columns = metadata.tables[name].columns.keys()
            insert_many(
                writing,
                metadata.tables[name],
                columns,
                reading.exec_driver_sql(f"SELECT {', '.join(columns)} FROM {name}"),
            )
        writing.exec_driver_sql("ANALYZE")
    return settings
