"""A store for timing routes: one simulated site with a past, and a fleet that shares its newest forecast and models.

The past forecasts are the newest, moved back in time. They cost as much to read as real ones, and say nothing true.
"""

import shutil
from dataclasses import replace
from itertools import chain

from sqlalchemy import Table, select

from app.ingest import simulated
from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.service import auditing, importing, skill
from app.service.context import Service, open_service
from app.service.pool import open_pool
from app.service.retraining import retrain
from app.store import forecasts, sites
from app.store.database import Connection
from app.store.model_files import name_of
from app.store.tables import metadata
from app.weather.times import DAY, HOUR, local_day_starts
from app.weather.variables import describe
from benchmarks.speed.figures import Bench
from benchmarks.speed.fleet import NOW, Fleet, Stopped, two_variables

_HOURLY_DAYS = 30  # before those, one forecast a day
_OWN_ROWS = {"sites": "id", "digests": "site", "scores": "site", "skill": "site", "forecasts": "site", "models": "site"}


def fleet_with_a_past(bench: Bench, size: int, days: int) -> Fleet:
    """The past is the first site's."""
    fleet = Fleet(bench.folder / f"routes-{size}-{days}", size)
    if not (fleet.folder / "built").exists():
        shutil.rmtree(fleet.folder, ignore_errors=True)
        fleet.folder.mkdir()
        with open_service(fleet.settings) as opened:
            service = replace(opened, clock=Stopped(NOW))
            _add_first(service, fleet.site_ids[0], days)
            with service.database.writing() as connection:
                _add_copies(connection, fleet)
        (fleet.folder / "built").touch()
    return fleet


def _add_first(service: Service, site_id: str, days: int) -> None:
    place = simulated.SITES[0]
    importing.store(service, two_variables([replace(place, site=replace(place.site, id=site_id))], days))
    service = replace(service, clock=Stopped(NOW + 1))
    with open_pool() as pool:
        list(retrain(service, pool, [site_id]))
    with service.database.writing() as connection:
        newest = forecasts.latest(connection, site_id, NOW + 1)
        for hours in chain(range(1, 24 * _HOURLY_DAYS), range(24 * _HOURLY_DAYS, 24 * days, 24)):
            forecasts.add(connection, _moved(newest, -hours * HOUR))
        sites.retrain_at(connection, site_id, NOW + DAY)
    skill.refresh(service)


def _moved(forecast: Forecast, seconds: int) -> Forecast:
    issue_time = forecast.issue_time + seconds
    days = local_day_starts(forecast.site.timezone, issue_time, issue_time + 10 * DAY)

    def moved(each: Prediction) -> Prediction:
        times = days[None, : each.value.shape[1]] if describe(each.variable).daily else each.valid_time + seconds
        return replace(each, issue_time=each.issue_time + seconds, valid_time=times)

    predictions = {name: moved(each) for name, each in forecast.predictions.items()}
    return replace(forecast, issue_time=issue_time, predictions=predictions)


def _add_copies(connection: Connection, fleet: Fleet) -> None:
    (first, *others), folder = fleet.site_ids, fleet.settings.models_store
    for name, key in _OWN_ROWS.items():
        table = metadata.tables[name]
        rows = [{**row, key: each} for row in _rows(connection, table, key, first) for each in others]
        for row in rows if name == "models" else ():
            file = name_of(f"{row['site']} {row['id']}".encode())
            if row["file"]:
                (folder / file).hardlink_to(folder / row["file"])
            row.update(id=file[:16], file=row["file"] and file)
        connection.execute(table.insert(), rows)
    for site_id in others:
        auditing.record(connection, NOW, "promote", site_id)


def _rows(connection: Connection, table: Table, key: str, site_id: str) -> list[dict]:
    query = select(*(each for each in table.c if each.name != "serial")).where(table.c[key] == site_id)
    if table.name == "forecasts":
        query = query.order_by(table.c.issue_time.desc()).limit(1)
    return list(connection.execute(query).mappings())
