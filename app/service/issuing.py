"""Making a site's next forecast."""

import time
from collections.abc import Mapping
from functools import partial

from app.errors import ModelFileDamaged
from app.learn.forecasting import forecast
from app.learn.heat import HEAT, MAXIMUM
from app.learn.issued import Forecast, ModelUsed, input_warnings, inputs_of
from app.learn.model import Model
from app.learn.outlook import LOOKBACK
from app.learn.uncorrected import uncorrected
from app.learn.view import AsOfView
from app.service.context import Service
from app.service.methods import choice_for
from app.store import choices, forecasts, inputs, registry, sites
from app.store.registry import Version
from app.store.sites import SiteState

_ATTEMPTS = 3  # after which the scheduler takes it up again


def issue_if_due(service: Service, site_id: str) -> None:
    """Issue one forecast for everything that has arrived or been promoted since the last."""
    for _ in range(_ATTEMPTS):
        with service.database.reading() as connection:
            state = sites.get(connection, site_id)
        if state.issue_due_at is None or state.issue_due_at > service.clock.now():
            return
        # No two forecasts of a site share a second, so an issue_time names one.
        time.sleep(min(max((state.issued_at or 0) + 1 - service.clock.exact(), 0), 1))
        now = service.clock.now()
        if now > (state.issued_at or 0) and _issue(service, state, now):
            return


def _issue(service: Service, state: SiteState, now: int) -> bool:
    """False if another process has issued in the meantime."""
    site = state.site
    with service.database.reading() as connection:
        history = inputs.load(connection, site, since=now - LOOKBACK, known_at=now, revision=state.revision)
        versions = registry.active(connection, site.id)
        chosen = choices.of_site(connection, site.id)
        next_due_at = inputs.next_arrival(connection, site.id, since=now - LOOKBACK, after=now)
    by_observations = versions.pop(HEAT, None)
    models, warnings = _load(service, versions)
    view = AsOfView(history)
    predictions = forecast(view, now, models, choice_for=partial(choice_for, chosen))
    warnings |= input_warnings(history, view, now)
    used = {name: ModelUsed(versions[name].id, versions[name].method) for name in models if name in predictions}
    passed_on = uncorrected(view, now)
    read = inputs_of(history, state.revision, now)
    with service.database.writing() as connection:
        current = sites.get(connection, site.id, for_update=True)
        if current.issued_at != state.issued_at:
            return False
        if predictions:
            forecasts.add(connection, Forecast(site, now, predictions, used, read, warnings, passed_on))
        if by_observations and MAXIMUM in predictions:
            # The site has gained model input: that tells of heat from now on, and is there to be trained on.
            registry.withdraw(connection, site.id, HEAT, "superseded")
            sites.retrain_at(connection, site.id, now + 1)
        if current.revision != state.revision:
            next_due_at = now  # more came while this one was being made
        sites.note_issue(
            connection, site.id, issued_at=now if predictions else state.issued_at, next_due_at=next_due_at
        )
    service.replies.forget(site.id)
    return True


def _load(service: Service, versions: Mapping[str, Version]) -> tuple[dict[str, Model], dict[str, str]]:
    models, faults = {}, []
    for name, version in sorted(versions.items()):
        try:
            models[name] = service.files.load(version.file)
        except ModelFileDamaged as error:
            faults.append(f"A simpler tier serves {name}. {error}")
    return models, {"model_unavailable": " ".join(faults)} if faults else {}
