"""The heavy part of training, as it runs in a pool's process: it reads the store and writes model files only."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import version as version_of

from app.errors import ModelFileDamaged
from app.learn.cases import Cases
from app.learn.features.rows import FeatureGroup
from app.learn.forecasting import learned_for, trained_as
from app.learn.heat import MAXIMUM
from app.learn.judging import Verdict
from app.learn.methods.registry import AUTO, method_of, own_features
from app.learn.model import Model
from app.learn.outlook import LOOKBACK
from app.learn.sample import WINDOW_DAYS, Sample
from app.learn.sampling import training_cases
from app.learn.sharing import donated
from app.learn.training import Candidate, must_retire, observed_rows, observed_sample, train, train_shared
from app.learn.view import AsOfView
from app.service.fitted import Fitted
from app.service.heat_fitting import fit_heat
from app.service.methods import choice_for
from app.service.pool_context import service_of
from app.service.settings import Settings
from app.store import choices, inputs
from app.store.model_files import ModelFiles
from app.store.registry import Version
from app.store.sites import SiteState
from app.weather.times import DAY
from app.weather.variables import find


def fit_site(
    settings: Settings,
    state: SiteState,
    variables: Sequence[str],
    now: int,
    shared: Mapping[str, Version],
    incumbents: Mapping[str, Version],
) -> list[Fitted]:
    database, files = service_of(settings).database, service_of(settings).files
    with database.reading() as connection:
        chosen = choices.of_site(connection, state.site.id)
    # Under `auto` the method in service defends its place, whichever it is.
    defending = [each.method for name, each in incumbents.items() if find(name) and choice_for(chosen, name) == AUTO]
    methods = [*chosen.values(), *defending]
    view, cases, unobserved = _training_cases(settings, state, variables, now, own_features(methods))
    fitted = [Fitted(name, Verdict("skipped", "It has never been observed at this site.")) for name in unobserved]
    for name in list(cases):
        sample = observed_sample(view, cases.pop(name), now)
        base = _loaded(files, shared.get(name))
        in_service = incumbents[name].method if name in incumbents else None
        candidate = train(sample, base, choice_for(chosen, name), in_service=in_service)
        failed = False
        if candidate.verdict.outcome == "rejected" and (incumbent := _loaded(files, incumbents.get(name))):
            failed = must_retire(incumbent, sample, incumbents[name].window_end)
        fitted.append(
            _saved(
                files,
                name,
                candidate,
                shared[name] if candidate.model and candidate.model.shared else None,
                incumbent_failed=failed,
            )
        )
    if MAXIMUM in view.observed_variables - set(view.variables) and (not variables or MAXIMUM in variables):
        fitted.append(fit_heat(database, files, state, now))
    return fitted


def donation(
    settings: Settings, state: SiteState, variables: Sequence[str], now: int, donor_count: int
) -> dict[str, Sample]:
    view, by_variable, _ = _training_cases(settings, state, variables, now)
    result = {}
    for name, cases in by_variable.items():
        rows, error = observed_rows(view, cases, now)
        lent = donated(state.site.id, cases, rows, donor_count)
        result[name] = Sample(cases[rows[lent]], error[lent])
    return result


def fit_shared(settings: Settings, sample: Sample) -> Fitted:
    return _saved(service_of(settings).files, sample.cases.variable, train_shared(sample), None)


def _training_cases(
    settings: Settings, state: SiteState, variables: Sequence[str], now: int, own: Sequence[FeatureGroup] = ()
) -> tuple[AsOfView, dict[str, Cases], list[str]]:
    """Also the wanted variables that have no observations to learn from."""
    start = now - WINDOW_DAYS * DAY
    with service_of(settings).database.reading() as connection:
        history = inputs.load(connection, state.site, since=start - LOOKBACK, known_at=now, revision=state.revision)
    view = AsOfView(history)
    asked_for = trained_as(variables)
    wanted = [name for name in learned_for(view.variables, view.variables) if not variables or name in asked_for]
    observed = [name for name in wanted if name in view.observed_variables]
    return view, training_cases(view, observed, start, now, own), [name for name in wanted if name not in observed]


def _loaded(files: ModelFiles, version: Version | None) -> Model | None:
    if version is None or version.file is None:
        return None
    try:
        files.read(version.file)  # no new model must cite a file that only this process still remembers
        return files.load(version.file)
    except ModelFileDamaged:
        return None


@cache
def _libraries() -> dict[str, str]:
    import xgboost  # a server imports this module only to name its tasks

    return {name: version_of(name) for name in ("sitecast", "numpy", "scipy")} | {"xgboost": xgboost.__version__}


def _saved(
    files: ModelFiles, variable: str, candidate: Candidate, shared: Version | None, *, incumbent_failed: bool = False
) -> Fitted:
    model, verdict = candidate.model, candidate.verdict
    if model is None:
        return Fitted(variable, verdict)
    details = {
        "verdict": asdict(verdict),
        "cases": candidate.cases,
        "features": list(model.correction.names),
        "settings": {"window_days": method_of(model.method).window_days, **model.correction.settings},
        "trial": candidate.trial,
        "libraries": _libraries(),
    }
    file = files.save(model, shared.file if shared else None) if verdict.outcome == "promoted" else None
    return Fitted(
        variable,
        verdict,
        model.method,
        candidate.window,
        file,
        shared.id if shared else None,
        details,
        incumbent_failed,
    )
