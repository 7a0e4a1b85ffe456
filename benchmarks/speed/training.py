"""Training one site's temperature on two years, from the store to the registry, beside the papers' grid search.

The search gets the very rows that sitecast learns from, ready in memory, but only the columns that the papers have: the
blend, each source, the other model columns, the lead, the hour and the season. Each side has one thread.
"""

import shutil
from concurrent.futures import Executor
from dataclasses import replace

from sklearn.model_selection import GridSearchCV
from xgboost import XGBRegressor

from app.ingest import simulated
from app.ingest.batch import Batch
from app.learn.cases import Cases
from app.learn.methods.screening import model_columns
from app.learn.sample import WINDOW_DAYS, Sample
from app.learn.sampling import training_cases
from app.learn.training import observed_sample
from app.learn.view import AsOfView
from app.service import importing
from app.service.context import open_service
from app.service.files import read_files
from app.service.pool import open_pool
from app.service.retraining import retrain
from app.weather.times import DAY
from benchmarks.speed.figures import Bench, Figure, side_by_side
from benchmarks.speed.fleet import Fleet, Stopped, two_variables

_VARIABLE = "temperature"
_GRID = {"max_depth": [3, 6], "learning_rate": [0.05, 0.3]}
_PLAIN = (
    "unusual_weather:level",
    "risk:lead",
    *(f"{cycle}:{wave}1" for cycle in ("time_of_day", "season") for wave in ("sin", "cos")),
)


def figures(bench: Bench) -> list[Figure]:
    archives = {
        "a simulated site, 4 sources": two_variables([simulated.SITES[0]], WINDOW_DAYS),
        "budva, 8 sources": read_files([bench.data / "budva"]),
    }
    with open_pool() as pool:
        return [_figure(bench, pool, name, archive) for name, archive in archives.items()]


def _figure(bench: Bench, pool: Executor, name: str, archive: Batch) -> Figure:
    [history] = archive.histories({})
    site_id, now = history.site.id, max(run.available_time for run in history.runs)
    store = Fleet(bench.folder / f"training-{site_id}", 1)
    shutil.rmtree(store.folder, ignore_errors=True)
    store.folder.mkdir()
    with open_service(store.settings) as opened:
        service = replace(opened, clock=Stopped(now))
        importing.store(service, archive)

        def train() -> None:
            [result] = retrain(service, pool, [site_id], [_VARIABLE], issue=lambda *_: None)
            assert result.verdict == "promoted", result.reason

        [ours] = side_by_side(train, rounds=5)
    view = AsOfView(history)
    sample = observed_sample(view, training_cases(view, [_VARIABLE], now - WINDOW_DAYS * DAY, now)[_VARIABLE], now)
    columns = _plain_columns(sample.cases)
    baseline = f"grid search, {len(sample.cases):,} rows of {len(columns)} columns"
    return Figure(f"Training on two years: {name}", ours, baseline, _searched(sample, columns), "s", at_most=0.2)


def _plain_columns(cases: Cases) -> list[str]:
    sources = [name for name in cases.names if name.startswith("model_differences:source_")]
    return [*_PLAIN, *sources, *model_columns(cases)]


def _searched(sample: Sample, columns: list[str]) -> float:
    search = GridSearchCV(XGBRegressor(n_estimators=100, n_jobs=1), _GRID, cv=5)
    features = sample.cases.columns(columns)
    return side_by_side(lambda: search.fit(features, sample.target), rounds=1)[0]
