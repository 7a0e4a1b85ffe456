"""Making a site's next forecast."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeAlias

from app.learn.forecasting import forecast
from app.learn.heat import HEAT, MAXIMUM
from app.learn.issued import Forecast, ModelUsed, input_warnings, inputs_of
from app.learn.outlook import LOOKBACK
from app.learn.uncorrected import uncorrected
from app.learn.view import AsOfView
from app.service import logs, models_in_service, zone_issuing
from app.service.clock import Clock
from app.service.context import Service
from app.service.issue_storing import store_issue
from app.service.methods import choice_for
from app.service.pool_context import service_of
from app.service.settings import Settings
from app.store import choices, inputs, registry, sites, zones
from app.store.sites import SiteState
from app.weather.times import MINUTE

Issue: TypeAlias = Callable[[Service, str], None]  # `issue_if_due`, or what has it done elsewhere

_ATTEMPTS = 3  # after which the scheduler takes it up again
_MADE_HERE_A_MINUTE = 8
_STORE_RETRY_AFTER = 10 * MINUTE


class Issuer:
    """A few forecasts are made at once, in this process. More would hold up its requests, and go to the executor."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._recent = deque([float("-inf")] * _MADE_HERE_A_MINUTE, _MADE_HERE_A_MINUTE)

    def __call__(self, service: Service, site_id: str) -> None:
        is_burst = time.monotonic() - self._recent[0] < MINUTE
        self._recent.append(time.monotonic())
        if is_burst or _is_large_zone(service, site_id):
            task = self._executor.submit(logs.carried(_as_task), service.settings, service.clock.portable(), site_id)
            service.replies.note_issue(site_id, task.result())
        else:
            issue_if_due(service, site_id)


def _is_large_zone(service: Service, site_id: str) -> bool:
    with service.database.reading() as connection:
        zone = zones.find(connection, site_id)
    return zone is not None and len(zone.members) > zone_issuing.MOST_ISSUED_AT_ONCE


def _as_task(settings: Settings, clock: Clock, site_id: str) -> int | None:
    return _brought_up_to_date(service_of(settings, clock), site_id)


def issue_if_due(service: Service, site_id: str) -> None:
    """Issue one forecast for everything that has arrived or been promoted since the last."""
    service.replies.note_issue(site_id, _brought_up_to_date(service, site_id))


def _brought_up_to_date(service: Service, site_id: str) -> int | None:
    """The time of the site's latest issue, whichever process has made it."""
    state = _state(service, site_id)
    for _ in range(_ATTEMPTS):
        if state.issue_due_at is None or state.issue_due_at > service.clock.now():
            break
        # No two forecasts of a site share a second, so an issue_time names one.
        time.sleep(min(max((state.issued_at or 0) + 1 - service.clock.exact(), 0), 1))
        now, issue = service.clock.now(), zone_issuing.issue if state.is_zone else _issue
        is_done = now > (state.issued_at or 0) and issue(service, state, now)
        state = _state(service, site_id)
        if is_done:
            break
    return state.issued_at


def _state(service: Service, site_id: str) -> SiteState:
    with service.database.reading() as connection:
        return sites.get(connection, site_id)


def _issue(service: Service, state: SiteState, now: int) -> bool:
    """False if another process has issued in the meantime."""
    site = state.site
    with service.database.reading() as connection:
        history = inputs.load(connection, site, since=now - LOOKBACK, known_at=now, revision=state.revision)
        versions = registry.active(connection, site.id)
        chosen = choices.of_site(connection, site.id)
        next_due_at = inputs.next_arrival(connection, site.id, since=now - LOOKBACK, after=now)
    by_observations = versions.pop(HEAT, None)
    serving = models_in_service.load(service, versions, service.files.load)
    view = AsOfView(history)
    predictions = forecast(view, now, serving.models, choice_for=partial(choice_for, chosen))
    warnings = serving.warnings | input_warnings(history, view, now)
    used = {name: ModelUsed(each.id, each.method) for name, each in serving.versions.items() if name in predictions}
    read = inputs_of(history, state.revision, now)
    made = Forecast(site, now, predictions, used, read, warnings, uncorrected(view, now)) if predictions else None
    if serving.is_store_away:
        next_due_at = min(next_due_at or now + _STORE_RETRY_AFTER, now + _STORE_RETRY_AFTER)
    with service.database.writing() as connection:
        is_stored = store_issue(connection, state, made, now, next_due_at=next_due_at)
        if is_stored and by_observations and MAXIMUM in predictions:
            # The site has gained model input: that tells of heat from now on, and is there to be trained on.
            registry.withdraw(connection, site.id, HEAT, "superseded")
            sites.retrain_at(connection, site.id, now + 1)
    return is_stored
