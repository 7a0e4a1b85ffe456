"""Verification, site after site. A backtest and the forecasts really issued are both scored through here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import time, timedelta
from typing import Any

import numpy as np

from app.learn.hourly_readings import NEVER
from app.learn.prediction import Prediction
from app.present.units import Unit, Units, served_unit
from app.verify.evidence import Evidence
from app.verify.grouping import OVERALL, Group, tallies
from app.verify.pairs import Pairs, paired
from app.verify.rivals import Rival
from app.verify.tally import Comparison, Tally
from app.weather.arrays import Ints
from app.weather.dates import dates_between, local_date, moments_at
from app.weather.times import DAY
from app.weather.variables import describe, in_order

USUAL_CUTOFF = time(9)


@dataclass(frozen=True)
class Table:
    """Each list has the raw blend first."""

    overall: list[Comparison]
    by: dict[str, dict[str, list[Comparison]]]  # by lead_day, hour, month and site; then by which of them


@dataclass(frozen=True)
class Verification(Table):
    unit: str
    at_cutoff: Table | None  # against the vendors, if there are any


class Verifier:
    def __init__(
        self, methods: list[str], cutoff: time = USUAL_CUTOFF, until: int = NEVER, units: Units = "metric"
    ) -> None:
        """Forecasts issued after `until` are withheld, so a later cut-off would favour the vendor."""
        self._methods, self._cutoff, self._until, self._units = methods, cutoff, until, units
        self._totals: dict[str, tuple[_Totals, _Totals]] = {}  # as issued, and at the cut-offs

    def add(self, evidence: Evidence, name: str, by_method: Mapping[str, Mapping[str, Prediction]]) -> None:
        """Score one variable at one site. Each method's predictions are for the same issue times."""
        unit = served_unit(describe(name).unit, self._units)
        as_issued, at_cutoff = self._totals.setdefault(
            name, (_Totals(self._methods, unit), _Totals(self._methods, unit))
        )
        site, first = evidence.site, next(iter(by_method.values()))[name]
        sources = evidence.sources(name, first.issue_time, first.valid_time)
        as_issued.add(site.id, paired(evidence, name, by_method, sources, lead_from=first.issue_time))

        cutoffs = _cutoffs(site.timezone, self._cutoff, int(first.issue_time[0]), int(first.issue_time[-1]))
        cutoffs = cutoffs[cutoffs <= self._until]
        rows = np.searchsorted(first.issue_time, cutoffs, side="right") - 1
        if vendors := evidence.vendors(name, cutoffs, first.valid_time[rows]):
            in_force = {
                method: {other: _rows_of(each, rows) for other, each in predictions.items()}
                for method, predictions in by_method.items()
            }
            at_cutoff.add(site.id, paired(evidence, name, in_force, vendors, lead_from=cutoffs))

    def results(self) -> dict[str, Verification]:
        """By variable, for those with any case."""
        results = {}
        for name in in_order(list(self._totals)):
            table, at_cutoff = (each.table() for each in self._totals[name])
            has_vendor = any(each.kind == "benchmark" for each in at_cutoff.overall)
            if table.overall:
                unit = self._totals[name][0].unit.name
                results[name] = Verification(table.overall, table.by, unit, at_cutoff if has_vendor else None)
        return results


class _Totals:
    def __init__(self, methods: list[str], unit: Unit) -> None:
        self._methods, self.unit = methods, unit
        self._groups: dict[Group, dict[Rival, Tally]] = defaultdict(dict)
        self._sites: dict[str, list[Comparison]] = defaultdict(list)

    def add(self, site_id: str, pairs: Pairs) -> None:
        for group, rival, tally in tallies(pairs):
            so_far = self._groups[group]
            so_far[rival] = so_far[rival] + tally if rival in so_far else tally
            if group == OVERALL:
                self._sites[site_id].append(tally.comparison(rival, self._methods, self.unit.factor))

    def table(self) -> Table:
        by: dict[str, dict[str, list[Comparison]]] = defaultdict(dict)
        for group in sorted(self._groups, key=lambda group: group.number):
            by[group.by][group.label] = [
                tally.comparison(rival, self._methods, self.unit.factor) for rival, tally in self._groups[group].items()
            ]
        overall = by.pop(OVERALL.by, {}).get(OVERALL.label, [])
        return Table(overall, {**by, "site": dict(self._sites)})


def _cutoffs(timezone: str, cutoff: time, first_issue: int, last_issue: int) -> Ints:
    """That time on the site's clock, each day from the first issue until a day after the last."""
    days = dates_between(local_date(timezone, first_issue), local_date(timezone, last_issue) + timedelta(1))
    moments = moments_at(timezone, days, cutoff)
    moments = moments[moments >= first_issue]
    return moments[: max(np.count_nonzero(moments < last_issue + DAY), 1)]


def _rows_of(prediction: Prediction, rows: Ints) -> Prediction:
    arrays: dict[str, Any] = {
        name: each[rows] for name, each in vars(prediction).items() if isinstance(each, np.ndarray)
    }
    return replace(prediction, **arrays, contributions={})
