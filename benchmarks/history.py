"""What hindcasts cost, and how long a history takes to read, on a simulated site.

python benchmarks/history.py
"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from app.ingest.simulated import SITES, simulate
from app.present.options import Options
from app.service import importing
from app.service.context import Service, open_service
from app.service.hindcast_plan import HindcastPlan
from app.service.hindcasting import hindcast
from app.service.history import HistoryRequest, read_history
from app.service.methods import choose_method
from app.service.observations import ObservationRequest, read_observations
from app.service.pool import use_one_thread
from app.service.settings import Settings
from app.store.tables.forecasts import hindcasts
from app.weather.times import DAY


def report(label: str, began: float, size: int) -> None:
    print(f"{label:60} {time.process_time() - began:6.2f} s of one core {size / 1e6:6.1f} MB", flush=True)


def fill(service: Service, site_id: str, label: str, variables: tuple[str, ...] = ()) -> None:
    began = time.process_time()
    with ThreadPoolExecutor(1) as executor:  # in this process, so that its time is counted
        hindcast(service, executor, HindcastPlan((site_id,), variables))
    with service.database.reading() as connection:
        size = connection.scalar(select(func.sum(func.length(hindcasts.c.packed))).where(hindcasts.c.site == site_id))
    report(label, began, size)


def main(service: Service) -> None:
    now, (short, long) = service.clock.now(), (each.site.id for each in SITES[:2])
    importing.store(service, simulate(SITES[:1], now - 365 * DAY, now))
    fill(service, short, "Hindcast a year of temperature", ("temperature",))
    fill(service, short, "Hindcast a year of every variable")

    importing.store(service, simulate(SITES[1:2], now - 1826 * DAY, now))
    choose_method(service, long, "blend")  # quick to hindcast, and no quicker to read
    fill(service, long, "Hindcast five years of every variable, by the method blend")
    for variables in (("temperature",), ()):
        for form in ("csv", "json"):
            began = time.process_time()
            with read_history(service, long, HistoryRequest(), Options(variables=variables, format=form)) as found:
                size = len(found.reply().body)
            report(f"Read five years of {', '.join(variables) or 'every variable'} as {form}", began, size)
    began, asked = time.process_time(), ObservationRequest(start=now - 1826 * DAY, variables=["temperature"])
    report("Read five years of observed temperature", began, len(read_observations(service, long, asked).as_csv()))


if __name__ == "__main__":
    use_one_thread()
    with TemporaryDirectory() as folder:
        settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=Path(folder, "models"))
        with open_service(settings) as opened:
            main(opened)
