"""A forecast as it is issued and kept: its predictions, the models that made them, and the inputs that they read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from app.learn.history import History
from app.learn.outlook import PAST_DAYS
from app.learn.prediction import Prediction
from app.learn.quality.declared import predictive_runs
from app.learn.quality.observations import Mark
from app.learn.recent_errors import latest
from app.learn.view import AsOfView
from app.weather.arrays import Floats, Ints
from app.weather.site import Site
from app.weather.times import DAY, HOUR
from app.weather.variables import DAILY, find

_RUN_GRACE, _OBSERVATION_GRACE = 6 * HOUR, 2 * HOUR
_FORGOTTEN_AFTER = 14 * DAY  # a source silent for so long has ended, and is no longer missed


@dataclass(frozen=True)
class Feed:
    """The newest input of a source or of the station."""

    newest: int  # a run's init_time, or an observation's valid_time
    overdue_from: int  # when the next should have come, going by the feed's own rhythm
    in_use: bool = True


@dataclass(frozen=True)
class Inputs:
    revision: int  # the site's rows up to this revision, as available at the issue time, are exactly what was read
    sources: dict[str, Feed]
    sensors: dict[str, Feed]  # by variable
    ever_observed: bool

    @property
    def station(self) -> Feed | None:
        """The sensor with the newest reading."""
        return max(self.sensors.values(), key=lambda feed: feed.newest, default=None)


@dataclass(frozen=True)
class ModelUsed:
    id: str
    method: str


@dataclass(frozen=True)
class Forecast:
    site: Site
    issue_time: int
    predictions: Mapping[str, Prediction]
    models: dict[str, ModelUsed]
    inputs: Inputs
    warnings: dict[str, str]  # those known when it was issued; those of age are decided on reading
    uncorrected: dict[str, Floats] = field(default_factory=dict)  # by hour, from the first after the issue time
    members: dict[str, int] = field(default_factory=dict)  # for a zone, the issue_time of each member's forecast


def inputs_of(history: History, revision: int, now: int) -> Inputs:
    """`history` holds only what was available at `now`."""
    by_source = defaultdict(list)
    suspended = _suspended(history, now)
    for run in predictive_runs(history):
        if run.source not in suspended:
            by_source[run.source].append(run)
    sources = {}
    for name, runs in sorted(by_source.items()):
        newest = max(runs, key=lambda run: (run.init_time, -run.available_time))
        rhythm = _rhythm(np.array([run.init_time for run in runs]), DAY)
        in_use = any(run.valid_time[-1] + DAY * (not set(DAILY).isdisjoint(run.columns)) > now for run in runs)
        if in_use or newest.available_time > now - _FORGOTTEN_AFTER:
            # A run that came very late does not make the feed fresh.
            arrived = min(newest.available_time, newest.init_time + 12 * HOUR)
            sources[name] = Feed(newest.init_time, arrived + rhythm + _RUN_GRACE, in_use)
    sensors = {
        name: _sensor(name, each.valid_time)
        for name, each in history.observations.items()
        if find(name) and len(each.value)
    }
    return Inputs(revision, sources, sensors, ever_observed=bool(history.observations))


def _sensor(name: str, valid_time: Ints) -> Feed:
    last, daily = int(valid_time.max()), name in DAILY
    return Feed(last, last + DAY * daily + _rhythm(valid_time, DAY if daily else HOUR) + _OBSERVATION_GRACE)


def input_warnings(history: History, view: AsOfView, now: int) -> dict[str, str]:
    """The input that is there, but is not being used."""
    warnings = {}
    if suspended := _suspended(history, now):
        warnings["source_suspended"] = f"Suspended: {', '.join(suspended)}. Withdraw the declaration to resume."
    hours = 24 * PAST_DAYS
    reported, marks = view.station.checked(np.array([now]), np.array([now // HOUR + 1 - hours]), hours)
    newest_marks = {name: marks[name][0, -1 - latest(values)[1][0]] for name, values in reported.items()}
    if doubted := [f"{name} ({Mark(mark).name})" for name, mark in newest_marks.items() if mark]:
        warnings["doubted_observations"] = (
            f"The newest reading is not used for {', '.join(doubted)}. Check the station."
        )
    return warnings


def _suspended(history: History, now: int) -> list[str]:
    return sorted({each.subject for each in history.declarations if each.subject and each.suspends_at(now)})


def _rhythm(times: Ints, unknown: int) -> int:
    gaps = np.diff(np.unique(times)).astype(np.float64)
    return int(np.median(gaps[-50:])) if len(gaps) else unknown
