"""The score job. Daily for each site and zone, it scores the forecasts really issued and looks for a shifted source."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import suppress

from app.errors import InvalidInput, ModelFileDamaged, NoCurrentForecast, NotFound, StoreUnavailable
from app.learn.heat import HEAT
from app.learn.issued import Forecast
from app.learn.prediction import Prediction, concatenated
from app.present.block import cap_of
from app.present.digest import HeatDay, heat_days
from app.service import heat, logs, shifts, zone_evidence
from app.service.clock import Clock
from app.service.context import Service
from app.service.pool_context import service_of
from app.service.schedule import next_retrain
from app.service.settings import Settings
from app.store import digests, forecasts, registry, sites, skill, zones
from app.store.database import Connection
from app.store.sites import SiteState
from app.store.skill import Score
from app.verify.evidence import Evidence, SiteEvidence
from app.verify.live import LEAD_DAYS, Sums, daily_sums
from app.weather.times import DAY, HOUR

log = logging.getLogger(__name__)
WINDOW_DAYS = 14
_OPEN_DAYS = LEAD_DAYS + 2  # a day of issue is scored again until its last hours have passed, and late readings come
_SAMPLE_EVERY = 7 * HOUR  # issues an hour apart say much the same, and this goes round the clock
_THRESHOLD_KEPT = 30 * DAY


def refresh(service: Service, stopping: threading.Event | None = None, executor: Executor | None = None) -> str | None:
    """Score the sites that are due. One site's failure does not stop the others, and is returned as the job's error.

    A server gives an executor, since scoring in its own process would hold up its requests.
    """
    failed = []
    with service.database.reading() as connection:
        states, scored = sites.everyone(connection, with_zones=True), skill.scored(connection)
    for site_id, state in states.items():
        if stopping and stopping.is_set():
            break
        last = scored.get(site_id)
        if last and service.clock.now() < next_retrain(site_id, last.scored_at, every=DAY):
            continue
        try:
            if executor:
                executor.submit(
                    logs.carried(_as_task), service.settings, service.clock.portable(), state, last
                ).result()
            else:
                _score(service, state, last)
        except NotFound:
            continue  # deleted meanwhile
        except (StoreUnavailable, BrokenExecutor, CancelledError):
            raise
        except Exception as error:
            log.exception("Scoring site %r failed", site_id, extra={"site": site_id})
            failed.append(f"{site_id}: {error!r}")
    return f"Scoring failed at {len(failed)} of the sites, first at {failed[0]}" if failed else None


def _as_task(settings: Settings, clock: Clock, state: SiteState, last: Score | None) -> None:
    _score(service_of(settings, clock), state, last)


def _score(service: Service, state: SiteState, last: Score | None) -> None:
    site_id, now = state.site.id, service.clock.now()
    if state.is_zone:
        _score_zone(service, site_id, last, now)
        return
    since = _open_since(last, now)
    with service.database.reading() as connection:
        history = shifts.recent_history(connection, state, now)
    evidence = SiteEvidence(history, now)
    view = evidence.view
    if service.settings.notice_shifts:
        shifts.notice(service, state, view, now)
    days = _days(service, evidence, since, now)

    if last and last.heat_threshold is not None and now < last.threshold_at + _THRESHOLD_KEPT:
        threshold, threshold_at = last.heat_threshold, last.threshold_at
    else:
        threshold, threshold_at = None, now
        with suppress(InvalidInput):  # too short a record
            threshold = heat.threshold_of(service, state, now, None)[0]
    observed_heat = [] if view.sources or threshold is None else _observed_heat(service, state, threshold)
    with service.database.writing() as connection:
        sites.get(connection, site_id, for_update=True)
        skill.put(connection, site_id, Score(now, threshold, threshold_at, observed_heat), days)
        if threshold_at == now and (newest := forecasts.latest(connection, site_id, service.clock.now() + 1)):
            digests.put(connection, newest)


def _score_zone(service: Service, zone_id: str, last: Score | None, now: int) -> None:
    since = _open_since(last, now)
    with service.database.reading() as connection:
        zone = zones.get(connection, zone_id)
    days = _days(service, zone_evidence.of_zone(service, zone, since, now, now), since, now)
    with service.database.writing() as connection:
        sites.get(connection, zone_id, for_update=True)
        skill.put(connection, zone_id, Score(now, None, now, []), days)


def _open_since(last: Score | None, now: int) -> int:
    """The first day of issue that is to be scored afresh."""
    return max(now // DAY - WINDOW_DAYS, last.scored_at // DAY - _OPEN_DAYS if last else 0) * DAY


def _days(service: Service, evidence: Evidence, since: int, now: int) -> dict[str, dict[int, Sums]]:
    """By variable and day of issue: the sums kept of the window's days before `since`, and new ones from then on."""
    oldest = _open_since(None, now)
    with service.database.reading() as connection:
        issued = _sampled(connection, evidence.site.id, since, now) if evidence.is_observed else []
        days = skill.days_of(connection, evidence.site.id)
    days = {name: {day: sums for day, sums in kept.items() if oldest <= day < since} for name, kept in days.items()}
    for name in {name for each in issued for name in each.predictions}:
        days[name] = days.get(name, {}) | daily_sums(evidence, name, _series(issued, name))
    return days


def _sampled(connection: Connection, site_id: str, since: int, now: int) -> list[Forecast]:
    """Those issued from `since` on that were in force at a multiple of the sampling step."""
    found, moment = [], now // _SAMPLE_EVERY * _SAMPLE_EVERY
    while (forecast := forecasts.latest(connection, site_id, moment)) and forecast.issue_time >= since:
        found.append(forecast)
        moment = (forecast.issue_time - 1) // _SAMPLE_EVERY * _SAMPLE_EVERY
    return found[::-1]


def _series(issued: Sequence[Forecast], name: str) -> dict[str, Prediction]:
    """A variable at each issue that has it, with the air's temperature, which caps a dew point's range."""
    having = [each.predictions for each in issued if name in each.predictions]
    names = {name, cap_of(name) or name}.intersection(*having)
    return {each: concatenated([predictions[each] for predictions in having]) for each in names}


def _observed_heat(service: Service, state: SiteState, threshold: float) -> list[HeatDay]:
    with service.database.reading() as connection:
        version = registry.active(connection, state.site.id).get(HEAT)
    if version:
        with suppress(NoCurrentForecast, ModelFileDamaged):
            answer = heat.from_observations(service, state, version, service.clock.now(), threshold)
            return heat_days(answer.risk, state.site.timezone)
    return []
