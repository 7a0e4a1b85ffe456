"""What the demo loads and trains, and the past that it lives through before it serves."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

from app.errors import InvalidInput
from app.ingest.batch import Batch
from app.ingest.simulated import SITES, simulate
from app.learn.zones import ALWAYS, Weights
from app.service import files, importing, skill, zones
from app.service.clock import Clock
from app.service.context import Progress, Service
from app.service.issuing import issue_if_due
from app.service.pool import submitted
from app.service.pool_context import service_of
from app.service.retraining import retrain
from app.service.schedule import next_retrain
from app.service.settings import Settings
from app.store import forecasts, sites
from app.weather.times import DAY, HOUR, MINUTE

_HISTORY_DAYS = 120
_DAYS_AHEAD = 14  # these rows arrive as the clock passes them, so the demo goes on issuing
_PAST_DAYS = 14  # the fewest that give a gain its interval
_LONGEST_PAUSE_DAYS = 4
_MOST_PAST_ISSUES = 150  # of all sites together, so that a large archive still starts soon
_PAST_SHARE = 0.125  # of the history, at most: the rest is for training
_ZONE = "all-sites"


@dataclass(frozen=True)
class _Stopped(Clock):
    moment: int

    def exact(self) -> float:
        return self.moment


def data(archive: Path | None, chosen_now: int | None, progress: Progress) -> tuple[Batch, int | None]:
    """The rows, and the time from which to replay them; None for the real time."""
    if archive is None:
        now = chosen_now or Clock().now()
        return simulate(SITES, now - _HISTORY_DAYS * DAY, now + _DAYS_AHEAD * DAY), chosen_now
    batch = files.read_files([archive], progress)
    if not (arrivals := _arrivals(batch)):
        raise InvalidInput(f"{archive} has no model runs, so there is nothing to forecast from. Add an nwp.csv.")
    # Near the end, with most of the archive to train on and some still to come.
    return batch, chosen_now or int(arrivals[int(0.97 * (len(arrivals) - 1))]) + 30 * MINUTE


def prepare(service: Service, executor: Executor, batch: Batch, progress: Progress) -> tuple[str, str]:
    """Train some days ago, and issue from then until now, each time on what was known by then.

    Returns a site and a variable worth looking at.
    """
    first, *later = _moments(batch, service.clock.now())
    then = replace(service, clock=_Stopped(first))
    importing.store(then, batch, progress=progress)
    results = list(retrain(then, executor, progress=progress))
    with service.database.reading() as connection:
        site_ids = list(sites.everyone(connection))
    if len(site_ids) > 1 and _ZONE not in site_ids:
        name = "All sites (simulated)" if set(site_ids) == {each.site.id for each in SITES} else "All sites"
        zones.put_zone(then, _ZONE, [Weights(ALWAYS, dict.fromkeys(site_ids[: zones.MOST_SITES], 1.0))], name=name)

    for done, moment in enumerate(later, start=1):
        then = replace(service, clock=_Stopped(moment))
        for issued in submitted(executor, _issue, ((service.settings, then.clock, each) for each in site_ids)):
            issued.result()
        zones.issue_waiting(then)
        progress("Issuing the last days' forecasts", done, len(later))
    skill.refresh(service)

    with service.database.writing() as connection:
        for site_id in site_ids:  # or the server would begin by training them all again
            sites.retrain_at(connection, site_id, next_retrain(site_id, service.clock.now()))
    trained = [result.site for result in results if result.site and result.verdict == "promoted"]
    return _worth_a_look(service, [*trained, *site_ids])


def _arrivals(batch: Batch) -> list[int]:
    return sorted({run.available_time for runs in batch.runs.values() for run in runs})


def _moments(batch: Batch, now: int) -> list[int]:
    """Daily, or less often where forecasts are long and so cost more; and once more shortly before now."""
    reach = max(int(run.valid_time[-1]) - run.init_time for runs in batch.runs.values() for run in runs)
    every = min(max(reach // (2 * DAY), 1), _LONGEST_PAUSE_DAYS) * DAY
    history_days = (now - _arrivals(batch)[0]) / DAY
    days = min(_PAST_DAYS, int(_PAST_SHARE * history_days), _MOST_PAST_ISSUES // len(batch.runs))
    return [*range(now - days * DAY, now, every), now - 6 * HOUR, now] if days > 0 else [now]


def _issue(settings: Settings, clock: Clock, site_id: str) -> None:
    issue_if_due(service_of(settings, clock), site_id)


def _worth_a_look(service: Service, site_ids: list[str]) -> tuple[str, str]:
    with service.database.reading() as connection:
        for site_id in dict.fromkeys(site_ids):
            if forecast := forecasts.latest(connection, site_id, service.clock.now()):
                return site_id, min(forecast.predictions, key=lambda name: name not in forecast.models)
    raise InvalidInput(
        "No model run covers the hours ahead. Set SITECAST_NOW to a time within the archive, or unset it."
    )
