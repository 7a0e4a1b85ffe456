"""A store of many simulated sites, each with four sources and trained models of temperature and dew point.

A few sites are simulated and trained, and the others are copies of them. Every copy has rows and model files of its
own, so that no cache is flattered.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import literal, select

from app.ingest import simulated
from app.ingest.batch import Batch
from app.service import importing
from app.service.clock import Clock
from app.service.context import Service, open_service
from app.service.issuing import issue_if_due
from app.service.pool import open_pool, submitted
from app.service.pool_context import service_of
from app.service.retraining import retrain
from app.service.settings import Settings
from app.store import registry, sites
from app.store.database import Connection
from app.store.tables import metadata
from app.weather.times import DAY, iso
from benchmarks.speed.figures import Bench, environment

NOW = 1_752_539_400  # 2025-07-15T00:30Z
VARIABLES = ("temperature", "dew_point")
SOURCES = (
    *simulated.SOURCES,
    simulated.Source("sim-ensemble", 12, 3, 216, 8, 0.2, 0.9),
    simulated.Source("sim-overseas", 12, 1, 192, 5, -0.5, 1.1),
)
_TRAINED_DAYS, _COPIED_DAYS = 150, 45  # enough for trees; enough for a forecast, and for retraining


@dataclass(frozen=True)
class Stopped(Clock):
    moment: int

    def exact(self) -> float:
        return self.moment


@dataclass(frozen=True)
class Fleet:
    folder: Path
    size: int

    @property
    def site_ids(self) -> list[str]:
        return [f"site-{number:05}" for number in range(self.size)]

    @property
    def settings(self) -> Settings:
        return Settings(database_url=f"sqlite:///{self.folder}/sitecast.db", models_store=self.folder / "models")

    @property
    def environment(self) -> dict[str, str]:
        return environment(**self.settings.model_dump(include={"database_url", "models_store"}), now=iso(NOW + 60))

    def copied_to(self, folder: Path) -> "Fleet":
        """For a measurement that writes."""
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.folder, folder)
        return Fleet(folder, self.size)


def two_variables(places: list[simulated.SimulatedSite], days: int) -> Batch:
    """Temperature and dew point, with cloud as a predictor, up to `NOW`."""
    batch = simulated.simulate(places, NOW - days * DAY, NOW, sources=SOURCES)
    columns = ("cloud_cover", *sorted(VARIABLES))
    for site_id in batch.sites:
        batch.observations[site_id] = {name: batch.observations[site_id][name] for name in VARIABLES}
        batch.runs[site_id] = [
            replace(run, columns=columns, values=run.values_at(columns, run.valid_time)) for run in batch.runs[site_id]
        ]
    return batch


def issued_fleet(bench: Bench, size: int) -> Fleet:
    """Every site has a forecast issued at `NOW`, and nothing is due for a day."""
    fleet = Fleet(bench.folder / f"fleet-{size}", size)
    if not fleet.folder.exists():
        draft = Fleet(bench.folder / f"fleet-{size}.draft", size)
        shutil.rmtree(draft.folder, ignore_errors=True)
        draft.folder.mkdir()
        _build(draft)
        draft.folder.rename(fleet.folder)
    return fleet


def _build(fleet: Fleet) -> None:
    originals = fleet.site_ids[: len(simulated.SITES)]
    places = [
        replace(place, site=replace(place.site, id=site_id))
        for place, site_id in zip(simulated.SITES, originals, strict=True)
    ]
    with open_service(fleet.settings) as opened, open_pool() as pool:
        service = replace(opened, clock=Stopped(NOW - 1))
        importing.store(service, two_variables(places, _TRAINED_DAYS))
        list(retrain(service, pool, issue=lambda *_: None))
        with service.database.writing() as connection:
            for number, site_id in list(enumerate(fleet.site_ids))[len(originals) :]:
                _copy(service, connection, originals[number % len(originals)], site_id, number)
            for site_id in fleet.site_ids:
                sites.retrain_at(connection, site_id, NOW + DAY)
        for future in submitted(pool, _issue, ((fleet.settings, site_id) for site_id in fleet.site_ids)):
            future.result()
        with service.database.reading() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _issue(settings: Settings, site_id: str) -> None:
    issue_if_due(service_of(settings, Stopped(NOW)), site_id)


def _copy(service: Service, connection: Connection, original: str, site_id: str, number: int) -> None:
    ages = {"runs": "last_valid_time", "observations": "valid_time"}
    for name in ("sites", "runs", "observations", "observed_variables"):
        table = metadata.tables[name]
        key = table.c.id if name == "sites" else table.c.site
        others = [column for column in table.c if column.name not in ("id", "site")]
        rows = select(literal(site_id), *others).where(key == original)
        if name in ages:
            rows = rows.where(table.c[ages[name]] > NOW - _COPIED_DAYS * DAY)
        connection.execute(table.insert().from_select([key, *others], rows))
    shared = {version.id: version.file for version in registry.active(connection, None).values()}
    for version in registry.active(connection, original).values():
        model = service.files.load(version.file)
        own = replace(model, range=replace(model.range, quantiles=model.range.quantiles * (1 + number * 1e-6)))
        file = service.files.save(own, shared.get(version.shared_id))
        registry.add(connection, replace(version, id=f"{version.id[:10]}{number:06}", site=site_id, file=file))
