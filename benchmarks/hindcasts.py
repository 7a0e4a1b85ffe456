"""What a hindcast loses by training less often than the service does, and without its shared model.

python -m benchmarks.hindcasts DATA_FOLDER ARCHIVE SITE...
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from app.learn.history import History
from app.learn.hourly_readings import NEVER
from app.learn.limits import finished
from app.learn.methods.registry import DEFAULT_METHOD
from app.learn.sharing import donors
from app.learn.truth import truth
from app.learn.view import AsOfView
from app.service.backtest_plan import Plan, Timeline
from app.service.backtest_shared import shared_timelines
from app.service.backtest_site import predicted, trained
from app.service.context import unobserved
from app.service.files import read_files
from app.service.hindcast_plan import WEEKLY_FOR_DAYS, HindcastPlan
from app.service.pool import open_pool, use_one_thread
from app.verify.verifier import USUAL_CUTOFF
from app.weather.dates import dates_between, local_date, moments_at
from app.weather.times import DAY
from benchmarks.archives import cover, forecast_frame, print_table, rmse

NAME = "temperature"
DAYS, LEAD_DAYS = 365, 2


def first_year(history: History) -> History:
    end = history.runs[0].available_time + DAYS * DAY
    return replace(history, runs=[run for run in history.runs if run.available_time < end])


def scored(history: History, retrain_days: int | None, shared: dict[str, Timeline]) -> pd.DataFrame:
    """The next two days' hours, as forecast at each day's cut-off."""
    view, timezone = AsOfView(history), history.site.timezone
    plan = HindcastPlan((), retrain_days=retrain_days).backtest_of(NAME, DEFAULT_METHOD)
    first, last = (local_date(timezone, int(view.arrivals[end])) for end in (0, -1))
    moments = moments_at(timezone, dates_between(first, last)[1:], USUAL_CUTOFF)
    timelines, _ = trained(view, moments, [NAME], plan, shared)
    cases = forecast_frame(history.site.id, finished(predicted(view, moments, [NAME], plan, timelines)), NAME)
    cases["observed"] = truth(view, NAME, cases["valid_time"].to_numpy(), NEVER - 1)
    cases["early"] = cases["issue_time"] < moments[0] + WEEKLY_FOR_DAYS * DAY
    return cases[~np.isnan(cases["observed"]) & (cases["valid_time"] <= cases["issue_time"] + LEAD_DAYS * DAY)]


def row(site: str, label: str, cases: pd.DataFrame) -> dict[str, object]:
    parts = {f"First {WEEKLY_FOR_DAYS} days": cases[cases["early"]], "Later": cases[~cases["early"]], "All": cases}
    errors = {name: f"{rmse(some, 'value'):.3f}" for name, some in parts.items()}
    return {
        "Site": site,
        "Training": label,
        **errors,
        "Raw": f"{rmse(cases, 'raw'):.3f}",
        "Cover": f"{cover(cases):.1f}",
    }


if __name__ == "__main__":
    use_one_thread()
    folder, archive, *sites = sys.argv[1:]
    histories = {each.site.id: first_year(each) for each in read_files([Path(folder, archive)]).histories({})}
    learned = {site: [NAME] for site in histories}
    with open_pool() as pool:
        shared = shared_timelines(histories, learned, donors(list(histories)), Plan([NAME]), pool, unobserved)
    schedules = {"Weekly, shared model": (7, shared)} if shared else {}
    schedules |= {"Weekly": (7, {}), "The default": (None, {}), "Every 28 days": (28, {})}
    rows = [row(site, label, scored(histories[site], *how)) for site in sites for label, how in schedules.items()]
    print_table("RMSE of temperature, degC", rows)
