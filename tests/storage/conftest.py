import pytest
from sqlalchemy import insert, select

from app.learn.zones import Weights
from app.service import keys, zones
from app.service.exporting import export
from app.store import replay
from app.store.tables import metadata
from tests.schemas.sample import COAST, VALLEY
from tests.support.frozen import in_folder, thawed


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A store with a row in every table that is exported, and its key. No test changes it."""
    with thawed(in_folder(tmp_path_factory.mktemp("original"))) as service:
        zones.put_zone(service, "both", [Weights(0, {VALLEY: 1, COAST: 3})], name="Both")
        tables = metadata.tables
        feed = {"sources": ["b", "a"], "extras": [], "fetched": {"z": 1, "a": 2.5}, "put_off": {}, "faults": {}}
        rows = {
            "feeds": feed | {"site": COAST, "history_from": 1, "whole_runs_from": 2, "attended_until": 0.1},
            "feed_usage": {"provider": "iem", "usage": {"day": [1, 2]}},
            "watched_files": {"path": "C:\\new\tfile.csv", "version": "1", "first_seen": 1e9 + 0.25},
            "retention_marks": {"site": VALLEY, "thinned_until": 1, "read_until": 1, "last_used": {}},
        }
        with service.database.writing() as connection:
            for name, row in rows.items():
                connection.execute(insert(tables[name]).values(row))
            issued = tables["forecasts"]
            connection.execute(insert(tables["hindcasts"]).from_select(issued.c.keys(), select(issued).limit(2)))
            replay.mark(connection, 1.5, 2.5)
        yield service, keys.create(service, "operator", "admin")[1]


@pytest.fixture(scope="session")
def whole_export(original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports") / "whole"
    export(original[0], folder)
    return folder
