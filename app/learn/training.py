"""From cases and observations to a judged model. The service and the backtest both train through here."""

from dataclasses import dataclass, field, replace

import numpy as np

from app.learn.cases import Cases
from app.learn.choosing import chosen_method
from app.learn.flags import fit_flags
from app.learn.judging import Verdict, judge, score
from app.learn.methods.base import Brief, Role
from app.learn.methods.registry import AUTO, DEFAULT_METHOD, method_of, switches_of
from app.learn.model import Model, expected_scale
from app.learn.past_errors import past_errors
from app.learn.ranges import fit_range, risk_cases
from app.learn.sample import WINDOW_DAYS, Sample
from app.learn.sampling import uniform
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.weather.arrays import Floats, Ints, filled
from app.weather.times import DAY

_FEWEST_DAYS = {Role.shared: 10, Role.after_shared: 3}
_PATIENCE_DAYS = 12
_MISSES_STUDIED = 16_000  # for the range and the flags; more would only take longer
_CLIPPED_FROM, _DROPPED_FROM = 3.5, 10.0  # robust standard deviations from what tier `bias` expected


@dataclass(frozen=True)
class Candidate:
    verdict: Verdict
    model: Model | None = None
    window: tuple[int, int] | None = None  # the first and last valid_time learned from
    cases: int = 0
    trial: dict[str, float] = field(default_factory=dict)  # under `auto`, each method's RMSE


def observed_rows(view: AsOfView, cases: Cases, now: int) -> tuple[Ints, Floats]:
    """The cases of the window whose outcome was known at `now`, and the blend's error in each."""
    first, last = np.searchsorted(cases.issue_time, [now - WINDOW_DAYS * DAY, now])
    error = truth(view, cases.variable, cases.valid_time[first:last], now) - cases.raw[first:last]
    rows = np.flatnonzero(~np.isnan(error) & (cases.offset[first:last] == 0))
    if len(rows):
        surprise, deviation = _surprise(error[rows], cases.bias[first + rows], cases.prior_scale[first + rows])
        rows = rows[np.abs(surprise) <= _DROPPED_FROM * deviation]
    return first + rows, error[rows]


def observed_sample(view: AsOfView, cases: Cases, now: int) -> Sample:
    rows, error = observed_rows(view, cases, now)
    return Sample(cases[rows], error)


def _surprise(error: Floats, bias: Floats, prior_scale: Floats) -> tuple[Floats, float]:
    surprise = (error - filled(bias)) / prior_scale
    return surprise, max(1.48 * float(np.median(np.abs(surprise))), 0.5)


def train(
    errors: Sample, shared: Model | None = None, choice: str = DEFAULT_METHOD, *, in_service: str | None = None
) -> Candidate:
    """A site's model. Only the default method builds on a shared model, and must beat the simpler tiers."""
    method, trial = chosen_method(errors, in_service) if choice == AUTO else (choice, {})
    shared = shared if method == DEFAULT_METHOD else None
    candidate = _fitted(errors, method, Role.after_shared if shared else Role.alone, shared)
    challenger_failed = choice == AUTO and method == DEFAULT_METHOD and candidate.verdict.outcome == "rejected"
    if challenger_failed and in_service and in_service != method:
        method = in_service
        candidate = _fitted(errors, method, Role.alone, None)
    verdict = candidate.verdict
    if verdict.recent and method != DEFAULT_METHOD:
        why = (
            "No other method was clearly better in recent weeks"
            if choice == AUTO
            else "It was named, so it serves as it is"
        )
        verdict = replace(verdict, outcome="promoted", reason=f"{why}. On recent days, unseen: {verdict.recent}.")
    return replace(candidate, verdict=verdict, trial=trial)


def train_shared(pooled_errors: Sample) -> Candidate:
    return _fitted(pooled_errors, DEFAULT_METHOD, Role.shared, None)


def _fitted(errors: Sample, choice: str, role: Role, shared: Model | None) -> Candidate:
    method = method_of(choice)
    errors = errors.latest(method.window_days)
    cases, days, fewest = errors.cases, len(errors.days), _FEWEST_DAYS.get(role, method.fewest_days)
    if days < fewest:
        reason = f"Training needs {fewest} days with both a forecast and an observation, and has {days}."
        return Candidate(Verdict("skipped", reason))

    inherited = shared.held_out(cases) if shared else np.zeros_like(errors.target)
    excess = _wild_excess(errors) if choice == DEFAULT_METHOD else 0
    correction, own = method.fit(errors.less(excess + inherited), Brief(role, switches_of(choice)))
    held_out = inherited + own

    drawn = uniform(cases.issue_time, cases.valid_time, 4) < _MISSES_STUDIED / len(cases)
    misses = Sample(risk_cases(cases[drawn], held_out[drawn]), (errors.target - held_out)[drawn])
    expected = expected_scale(misses.cases, shared)
    spread = fit_range(misses, expected, shared.range if shared else None)
    raw_seen = float(cases.raw.min()), float(cases.raw.max())
    flags = fit_flags(misses, spread.scale(misses.cases, expected), raw_seen, shared.flags if shared else None)
    kept = None if role == Role.shared else past_errors(cases, errors.target - held_out)
    return Candidate(
        verdict=judge(errors, held_out, vouched_for=shared is not None),
        model=Model(choice, correction, spread, flags, shared, kept),
        window=(int(cases.valid_time.min()), int(cases.valid_time.max())),
        cases=len(cases),
    )


def _wild_excess(errors: Sample) -> Floats:
    """What to take off the errors so that a few wild days do not set the weights for all the others."""
    surprise, deviation = _surprise(errors.target, errors.cases.bias, errors.cases.prior_scale)
    limit = _CLIPPED_FROM * deviation
    return (surprise - np.clip(surprise, -limit, limit)) * errors.cases.prior_scale


def must_retire(model: Model, errors: Sample, trained_until: int) -> bool:
    """When its successor is rejected: whether the model in service must go too.

    It must if its method is no longer chosen, or if since its training it has been worse than a simpler tier:
    clearly, or for long. One week of bad data thus rejects the successor, and leaves it in place.
    """
    if model.method != DEFAULT_METHOD:
        return True
    since = errors[errors.cases.valid_time > trained_until]
    if not len(since.days):
        return False
    predicted, recent = model.predict(since.cases), since.cases.day >= errors.folds.recent_from_day
    for_long = len(since.days) >= _PATIENCE_DAYS and score(since, predicted).worse_by > 0
    return for_long or score(since[recent], predicted[recent]).clearly_worse
