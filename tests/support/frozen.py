"""The sample stores that earlier releases wrote. They also save tests the training."""

import gzip
import json
from contextlib import closing, contextmanager

from app.service.settings import Settings
from app.store.database import Database
from app.store.export_folder import MODELS, open_export
from app.store.export_upgrading import load_as_it_was
from app.store.model_files import ModelFiles
from tests.schemas.freeze import FROZEN, REPLIES
from tests.support.stores import service_with_set_clock

VERSIONS = sorted(each.name for each in FROZEN.iterdir())


def recorded(version=VERSIONS[0]):
    """The time at which it was frozen, and the replies that its release gave."""
    content = json.loads(gzip.decompress((FROZEN / version / REPLIES).read_bytes()))
    return content["now"], content["replies"]


@contextmanager
def thawed(settings, version=VERSIONS[0]):
    """The store is laid out as that release left it, and then opened as any store is."""
    with closing(Database(settings.database_url)) as database:
        load_as_it_was(database, open_export(FROZEN / version))
    files = ModelFiles(settings.models_store)
    for file in (FROZEN / version / MODELS).iterdir():
        files.write(file.read_bytes())
    with opened(settings, version) as service:
        yield service


@contextmanager
def opened(settings, version=VERSIONS[0]):
    with service_with_set_clock(settings) as service:
        service.clock.set(recorded(version)[0])
        yield service


def in_folder(folder, database_url=None):
    folder.mkdir(exist_ok=True)
    url = database_url or f"sqlite:///{folder}/sitecast.db"
    return Settings(database_url=url, models_store=folder / "models_store")
