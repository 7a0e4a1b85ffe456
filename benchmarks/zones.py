"""Cover of the P10-P90 range for zones, and for the day means and interval means of sites.

python -m benchmarks.zones DATA_FOLDER [ARCHIVE]...
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from app.learn.prediction import Prediction
from app.learn.ranges import quantile_at
from app.learn.sheet import Sheet
from app.learn.zones import ALWAYS, Member, Weights, Zone, combined
from app.present.days import day_means
from app.present.steps import on_steps
from app.service.backtest_plan import Plan
from app.service.files import read_files
from app.weather.site import Site
from app.weather.times import DAY, HOUR, local_day_starts
from app.weather.variables import describe
from benchmarks.archives import print_table
from benchmarks.replays import Issue, replay

PLANS = {
    "france": Plan(["temperature"], retrain_every=28 * DAY),
    "budva": Plan(["temperature", "dew_point"], retrain_every=28 * DAY),
    "seoul": Plan(["temperature_max"], retrain_every=28 * DAY),
}
HOURLY = ("france", "budva")
WARM_UP = 0.1  # of the issue times
FRANCE = ("paris", "lille", "bordeaux", "toulouse", "strasbourg", "rennes", "nice")
FURTHER_ZONES = {
    "france": {
        "Paris two thirds": dict.fromkeys(FRANCE, 1) | {"paris": 12},
        "Paris and Lille": {"paris": 1, "lille": 1},
        "Bordeaux and Toulouse": {"bordeaux": 1, "toulouse": 1},
    }
}


def replayed(folder: Path) -> dict[str, dict[int, Issue]]:
    return replay(read_files([folder]).histories({}), PLANS[folder.name])


def _days(prediction: Prediction, site: Site) -> np.ndarray:
    """The edges of the whole local days. The france runs never hold one, so their first 24 hours stand in."""
    times = prediction.valid_time[0]
    if np.isnan(prediction.value[0, 44:]).all():
        return times[[0, 24]]
    starts = local_day_starts(site.timezone, times[0], times[-1])
    return starts[(starts >= times[0]) & (starts <= times[-1])]


def _periods(prediction: Prediction, site: Site) -> dict[str, np.ndarray]:
    """Weights [period, step] of single steps, of the hours between them, and of days."""
    times = prediction.valid_time[0]
    steps = np.eye(len(times), dtype=np.float32)
    if describe(prediction.variable).daily:
        return {"value": steps}
    edges = _days(prediction, site)[:, None]
    days = (times >= edges[:-1]) & (times < edges[1:])
    return {"value": steps, "interval": (steps[1:] + steps[:-1]) / 2, "day": days / days.sum(axis=1, keepdims=True)}


def _bounds(prediction: Prediction, kind: str, site: Site, edges: np.ndarray | None) -> np.ndarray:
    """[P10 and P90, period] as they are served, less the value."""
    times, scale = prediction.valid_time[0], prediction.scale[0]
    if kind == "day":
        scale = day_means(Sheet.of([prediction]), tuple(edges.tolist()), times[0]).scale[0]
    elif kind == "interval":
        scale = on_steps(site, Sheet.of([prediction]), times[1:], HOUR, means=True).scale[0]
    return np.array([scale * quantile_at(prediction.quantiles[0], percent) for percent in (10, 90)])


def _assumed(parts: np.ndarray) -> dict[str, np.ndarray]:
    """Bounds under the two simple assumptions, from those of the weighted parts [bound, period, part]."""
    return {"independent": np.sqrt((parts**2).sum(axis=2)) * [[-1], [1]], "fully correlated": parts.sum(axis=2)}


def _cases(prediction: Prediction, kind: str, weights: np.ndarray, error: np.ndarray, bounds: dict) -> dict:
    complete = weights @ np.isnan(error) == 0
    miss = weights @ np.nan_to_num(error)
    keys = {"issue_time": prediction.issue_time[0], "period": kind, "lead_day": (weights > 0).argmax(axis=1) // 24}
    covered = {name: (low <= miss) & (miss <= high) for name, (low, high) in bounds.items()}
    return {name: np.broadcast_to(values, miss.shape)[complete] for name, values in (keys | covered).items()}


def _frame(parts: list[dict]) -> pd.DataFrame:
    cases = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return cases[cases["issue_time"] >= np.quantile(cases["issue_time"].unique(), WARM_UP)]


def site_cases(issues: dict[str, dict[int, Issue]], name: str) -> pd.DataFrame:
    parts = []
    for issue in (each for by_time in issues.values() for each in by_time.values()):
        prediction = issue.member.forecast.predictions[name]
        error = issue.observed[name] - prediction.value[0]
        site = issue.member.forecast.site
        served = partial(_bounds, prediction, site=site, edges=_days(prediction, site))
        hourly = np.nan_to_num(served("value"))
        for kind, weights in _periods(prediction, site).items():
            bounds = {"served": served(kind)} | _assumed(hourly[:, None] * weights)
            parts.append(_cases(prediction, kind, weights, error, bounds))
    return _frame(parts)


def zone_cases(issues: dict[str, dict[int, Issue]], weights_by_site: dict[str, float], name: str) -> pd.DataFrame:
    """Only the hours that every member has forecast and observed."""
    shares, parts = np.array(list(weights_by_site.values())) / sum(weights_by_site.values()), []
    for issue_time in sorted(set.intersection(*(set(issues[site]) for site in weights_by_site))):
        members = [issues[site][issue_time].member for site in weights_by_site]
        own = [member.forecast.predictions[name] for member in members]
        observed = shares @ [issues[site][issue_time].observed[name] for site in weights_by_site]
        observed[np.isnan([each.value[0] for each in own]).any(axis=0)] = np.nan
        if np.isnan(observed).all():
            continue
        zone = Zone(members[0].forecast.site, [Weights(ALWAYS, weights_by_site)])
        prediction, by_distance = (
            combined(zone, some, issue_time).predictions[name]
            for some in (members, [Member(member.forecast) for member in members])
        )
        error = observed - prediction.value[0]
        periods = _periods(prediction, zone.site)
        periods.pop("interval", None)
        for kind, weights in periods.items():
            of = partial(
                _bounds, kind=kind, site=zone.site, edges=_days(prediction, zone.site) if kind == "day" else None
            )
            bounds = {"served": of(prediction), "by distance": of(by_distance)}
            bounds |= _assumed(np.stack([of(each) for each in own], axis=2) * shares)
            parts.append(_cases(prediction, kind, weights, error, bounds))
    return _frame(parts)


def summary(cases: pd.DataFrame) -> dict[str, str]:
    def percent(covered: pd.Series) -> str:
        return f"{100 * covered.mean():.1f}"

    late = cases["issue_time"] > np.quantile(cases["issue_time"].unique(), 2 / 3)
    by_day = [f"{100 * some.mean():.0f}" for _, some in cases.groupby("lead_day")["served"] if len(some) >= 100]
    rivals = [name for name in ("by distance", "independent", "fully correlated") if name in cases]
    return {
        "Cases": f"{len(cases):,}",
        "Cover": percent(cases["served"]),
        "First two thirds": percent(cases["served"][~late]),
        "Last third": percent(cases["served"][late]),
        "By lead day": ", ".join(by_day),
    } | {name.capitalize(): percent(cases[name]) for name in rivals}


def main(data: Path, archives: list[str]) -> None:
    zone_rows, site_rows = [], []
    for archive in archives:
        issues, names = replayed(data / archive), PLANS[archive].variables
        whole = {f"All {len(issues)}": dict.fromkeys(issues, 1)} if len(issues) > 1 else {}
        for label, weights in (whole | FURTHER_ZONES.get(archive, {})).items():
            for kind, some in zone_cases(issues, weights, names[0]).groupby("period", sort=False):
                zone_rows.append({"Archive": archive, "Zone": label, "Period": kind} | summary(some))
        for name in names if archive in HOURLY else ():
            for kind, some in site_cases(issues, name).groupby("period", sort=False):
                site_rows.append({"Archive": archive, "Variable": name, "Period": kind} | summary(some))
    print_table("Zones: cover in percent", zone_rows)
    print_table("Single sites: cover in percent", site_rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(PLANS))
