"""Issuing for every site of the fleet, from the store to the store, beside XGBoost's bare calls. Each has one thread.

A site has temperature and dew point. It also issues what those imply: relative humidity, and the daily maximum and
minimum. Each has a model of its own on top of a shared one. The goal's baseline has only the first two, of 192 hours,
from a matrix and a model that are in memory. A second baseline has all five, with one model each.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import xgboost

from app.learn.outlook import HORIZON_DAYS, HORIZON_HOURS
from app.service.context import open_service
from app.service.issuing import issue_if_due
from app.service.settings import Settings
from app.store import sites
from benchmarks.speed.figures import Bench, Figure, side_by_side
from benchmarks.speed.fleet import NOW, VARIABLES, Stopped, issued_fleet

_COLUMNS = 30
_SUPPLIED_ROWS = (HORIZON_HOURS,) * len(VARIABLES)
_IMPLIED_ROWS = (HORIZON_HOURS, HORIZON_DAYS + 1, HORIZON_DAYS + 1)


def figures(bench: Bench) -> list[Figure]:
    fleet = issued_fleet(bench, bench.sites).copied_to(bench.folder / "issuing")
    bare = _bare_calls()
    supplied, implied = partial(bare, _SUPPLIED_ROWS), partial(bare, _IMPLIED_ROWS)
    with issuer(fleet.settings, fleet.site_ids) as issue:
        by_site = [side_by_side(partial(issue, site_id), supplied, implied, rounds=1) for site_id in fleet.site_ids]
    ours, of_two, of_three = np.sum(by_site, axis=0)
    work = f"Issuing for {fleet.size:,} sites"
    return [
        Figure(work, ours, "bare predict and SHAP calls, 2 variables", of_two, "s", at_most=2),
        Figure(work, ours, "the same, all 5 that are issued", of_two + of_three, "s"),
    ]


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


def _bare_calls() -> Callable[[Sequence[int]], None]:
    random = np.random.default_rng(0)
    features = random.normal(size=(20_000, _COLUMNS)).astype(np.float32)
    target = np.sin(features) @ random.normal(size=_COLUMNS) + random.normal(size=len(features))
    booster = xgboost.train({"max_depth": 4, "nthread": 1}, xgboost.DMatrix(features, target, nthread=1), 100)

    def calls(sizes: Sequence[int]) -> None:
        for rows in sizes:
            matrix = xgboost.DMatrix(features[:rows], nthread=1)
            booster.predict(matrix)
            booster.predict(matrix, pred_contribs=True)

    return calls
