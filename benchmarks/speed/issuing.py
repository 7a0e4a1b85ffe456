"""Issuing for every site of the fleet, from the store to the store, beside XGBoost's bare calls. Each has one thread.

A site has temperature and dew point. It also issues what those imply: relative humidity, and the daily maximum and
minimum. The baseline makes only two forecasts a site, of 192 hours, from a matrix and a model that are in memory.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import xgboost

from app.learn.outlook import HORIZON_HOURS
from app.service.context import open_service
from app.service.issuing import issue_if_due
from app.service.settings import Settings
from app.store import sites
from benchmarks.speed.figures import Bench, Figure, side_by_side
from benchmarks.speed.fleet import NOW, VARIABLES, Stopped, issued_fleet

_COLUMNS = 30


def figures(bench: Bench) -> list[Figure]:
    fleet = issued_fleet(bench, bench.sites).copied_to(bench.folder / "issuing")
    bare = _bare_calls()
    with issuer(fleet.settings, fleet.site_ids) as issue:
        by_site = [side_by_side(partial(issue, site_id), bare, rounds=1) for site_id in fleet.site_ids]
    ours, baseline = np.sum(by_site, axis=0)
    return [Figure(f"Issuing for {fleet.size:,} sites", ours, "bare predict and SHAP calls", baseline, "s", at_most=2)]


@contextmanager
def issuer(settings: Settings, site_ids: list[str]) -> Iterator[Callable[[str], None]]:
    """What issues the forecast of one of these sites, once. The service is new, so it has loaded no model yet."""
    with open_service(settings) as opened:
        with opened.database.writing() as connection:
            now = max(filter(None, sites.latest_issues(connection).values()), default=NOW) + 1
            for site_id in site_ids:
                sites.issue_at(connection, site_id, now)
        yield partial(issue_if_due, replace(opened, clock=Stopped(now)))
        with opened.database.reading() as connection:
            assert all(sites.get(connection, site_id).issued_at == now for site_id in site_ids)


def _bare_calls() -> Callable[[], None]:
    random = np.random.default_rng(0)
    features = random.normal(size=(20_000, _COLUMNS)).astype(np.float32)
    target = np.sin(features) @ random.normal(size=_COLUMNS) + random.normal(size=len(features))
    booster = xgboost.train({"max_depth": 4, "nthread": 1}, xgboost.DMatrix(features, target, nthread=1), 100)

    def calls() -> None:
        for _ in VARIABLES:
            matrix = xgboost.DMatrix(features[:HORIZON_HOURS], nthread=1)
            booster.predict(matrix)
            booster.predict(matrix, pred_contribs=True)

    return calls
