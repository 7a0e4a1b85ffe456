"""Entering what was trained in the registry, and putting into service what has earned it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.learn.judging import Outcome, Scores
from app.service import auditing
from app.service.fitted import Fitted
from app.service.schedule import next_retrain
from app.store import declarations, registry, sites
from app.store.database import Connection, lock
from app.store.registry import Version
from app.store.sites import SiteState
from app.weather.times import DAY

_SETTLING = 14 * DAY  # after a sensor's move each day tells more of its effect, so training is daily


@dataclass(frozen=True)
class Result:
    site: str | None  # None for a model shared between sites
    variable: str | None  # None where the site as a whole had nothing to train, or failed
    verdict: Outcome
    reason: str
    model: str | None = None
    recent: Scores | None = None
    overall: Scores | None = None


@dataclass(frozen=True)
class Training:
    began_at: int  # it has read nothing later
    is_scheduled: bool = False
    is_whole: bool = True  # of every variable


def register_site(
    connection: Connection, state: SiteState, fits: Sequence[Fitted], training: Training, now: int
) -> list[Result]:
    site_id = state.site.id
    current = sites.get(connection, site_id, for_update=True)
    before = registry.active(connection, site_id)
    results = [_enter(connection, site_id, each, before.get(each.variable), training, now) for each in fits]
    after = registry.active(connection, site_id)
    if after != before:
        sites.note_change(connection, site_id, training.began_at)
    called_for = state.retrain_due_at != current.retrain_due_at and (current.retrain_due_at or 0) <= now + 1
    # What came in meanwhile deserves an attempt of its own, if it called for one or this one was fruitless.
    if called_for or (not after and current.revision != state.revision):
        sites.retrain_at(connection, site_id, now + 1)
    elif training.is_whole:
        sites.retrain_at(connection, site_id, _next_due(connection, current, training.began_at))
    nothing = Result(site_id, None, "skipped", "No model run in the training window supplies a variable to train.")
    return results or [nothing]


def register_shared(connection: Connection, fitted: Fitted, training: Training, now: int) -> Result:
    lock(connection, "shared models")
    incumbent = registry.active(connection, None).get(fitted.variable)
    # Sites must not go on building on a shared model whose method no longer holds up.
    return _enter(connection, None, replace(fitted, incumbent_failed=True), incumbent, training, now)


def _next_due(connection: Connection, state: SiteState, now: int) -> int:
    declared = (
        each.declaration for each in declarations.entries(connection, state.site.id, in_force_at=state.revision)
    )
    settling = any(each.kind == "move" and now < each.start + _SETTLING for each in declared)
    return min(next_retrain(state.site.id, now), now + DAY) if settling else next_retrain(state.site.id, now)


def _reason_to_keep(incumbent: Version, training: Training, now: int) -> str | None:
    if incumbent.pinned and (training.is_scheduled or training.began_at < (incumbent.promoted_at or 0) <= now):
        return "A rollback is in force, so it waits."
    is_later = training.began_at < incumbent.trained_at <= now  # a replay may have set the clock back
    if is_later or (training.is_scheduled and incumbent.trained_at == training.began_at):
        return "A later training has overtaken it."
    return None


def _enter(
    connection: Connection, site_id: str | None, fitted: Fitted, incumbent: Version | None, training: Training, now: int
) -> Result:
    verdict = fitted.verdict
    result = Result(site_id, fitted.variable, verdict.outcome, verdict.reason, None, verdict.recent, verdict.overall)
    if fitted.window is None:
        return result
    passed = verdict.outcome == "promoted"
    version = Version(
        id=secrets.token_hex(8),
        site=site_id,
        variable=fitted.variable,
        method=fitted.method,
        status="held" if passed else "rejected",
        pinned=False,
        trained_at=training.began_at,
        promoted_at=None,
        window_start=fitted.window[0],
        window_end=fitted.window[1],
        file=fitted.file,
        shared_id=fitted.shared_id,
        details=fitted.details,
    )
    registry.add(connection, version)
    if incumbent and (reason := _reason_to_keep(incumbent, training, now)):
        if passed:
            result = replace(result, verdict="held", reason=f"{result.reason} {reason}")
    elif passed:
        registry.activate(connection, version, now)
        details = {"variable": version.variable, "model": version.id, "replaced": incumbent.id if incumbent else None}
        auditing.record(connection, now, "promote", site_id, **details)
    elif incumbent and fitted.incumbent_failed:
        registry.withdraw(connection, site_id, fitted.variable, "retired")
        auditing.record(connection, now, "retire", site_id, variable=version.variable, model=incumbent.id)
    return replace(result, model=version.id)
