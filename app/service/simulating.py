"""An archive of simulated sites, to try things on."""

from pathlib import Path
from tempfile import TemporaryDirectory

from app.errors import InvalidInput
from app.ingest.simulated import SITES, simulate
from app.service import importing
from app.service.context import Progress, open_service
from app.service.export_csv import write_archive
from app.service.settings import Settings
from app.store import sites
from app.weather.times import DAY


def write_simulated(folder: Path, days: int, now: int, progress: Progress) -> list[str]:
    """The sites' ids. It goes by way of a scratch store, so that the files are those that an export has."""
    try:
        folder.mkdir()
    except OSError as error:
        raise InvalidInput(f"{folder} cannot be made ({error.strerror}). Name a new folder.") from error
    with TemporaryDirectory(prefix="sitecast-simulated-") as scratch:
        settings = Settings(database_url=f"sqlite:///{scratch}/sitecast.db", models_store=Path(scratch, "models"))
        with open_service(settings) as service:
            importing.store(service, simulate(SITES, now - days * DAY, now))
            with service.database.reading() as connection:
                states = sites.everyone(connection)
                write_archive(connection, folder, list(states.values()), progress)
    return list(states)
