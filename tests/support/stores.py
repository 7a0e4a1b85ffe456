"""Short ways to fill a store and to look into it."""

import json
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select

from app.service import importing, reading
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.service.retraining import retrain
from app.store import registry, sites
from app.store.database import Database
from app.store.migrating import migrate
from app.store.model_files import ModelFiles
from app.store.tables import metadata
from tests.support.clock import SetClock
from tests.support.histories import NOW, batch_of


@contextmanager
def service_with_set_clock(settings):
    database = Database(settings.database_url)
    try:
        migrate(database)
        yield Service(settings, database, ModelFiles(settings.models_store), SetClock(NOW))
    finally:
        database.close()


def keeping(service, **days):
    return replace(service, settings=service.settings.model_copy(update=days))


def load(service, *histories):
    return importing.store(service, batch_of(*histories))


def load_and_issue(service, *histories):
    load(service, *histories)
    for each in histories:
        issue_if_due(service, each.site.id)


def train(service, pool, site_id, variable="temperature", **options):
    """The result for one model. The clock moves on first, since no two forecasts share a second."""
    service.clock.advance(1)
    (result,) = retrain(service, pool, [site_id], [variable], **options)
    return result


def served(service, site_id, **options):
    return json.loads(reading.read_forecast(service, site_id, **options).body)


def state_of(service, site_id):
    with service.database.reading() as connection:
        return sites.get(connection, site_id)


def statuses(service, site_id):
    with service.database.reading() as connection:
        return {each.id: each.status for each in registry.search(connection, site=site_id)}


def rows_of(service, name):
    table = metadata.tables[name]
    with service.database.reading() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()


def contents(service):
    return {name: rows_of(service, name) for name in metadata.tables if name != "replay_clock"}
