"""Freezes the sample store as this release writes it: `python -m tests.schemas.freeze`, after adding a migration."""

import gzip
import json
import tempfile
from pathlib import Path

from app.service.exporting import export
from app.service.pool import open_pool
from app.service.settings import Settings
from app.store.migrating import schema_version
from tests.schemas import sample
from tests.support.http import client_of
from tests.support.stores import service_with_set_clock

FROZEN = Path(__file__).parent / "frozen"
REPLIES = "replies.json.gz"


def freeze(into=FROZEN):
    with tempfile.TemporaryDirectory() as scratch, open_pool() as pool:
        settings = Settings(database_url=f"sqlite:///{scratch}/sitecast.db", models_store=Path(scratch, "models"))
        with service_with_set_clock(settings) as service, client_of(service) as client:
            with service.database.reading() as connection:
                folder = into / schema_version(connection)
            moments = sample.fill(service, pool)
            replies = {path: client.get(path).raise_for_status().json() for path in sample.reads(moments)}
            export(service, folder, with_csv=False)
            text = json.dumps({"now": service.clock.now(), "replies": replies})
            (folder / REPLIES).write_bytes(gzip.compress(text.encode(), mtime=0))
    return folder


if __name__ == "__main__":
    print(f"Wrote {freeze()}")
