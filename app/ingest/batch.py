"""The tidy form that every way in produces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from app.errors import InvalidInput
from app.ingest.run_blocks import RunBlock, blocks_of, runs_in
from app.ingest.scratch import Scratch
from app.ingest.site_rows import SiteRows, one_after_another
from app.learn.history import History, Readings, Run
from app.weather.arrays import Ints
from app.weather.site import Site
from app.weather.times import MINUTE, iso, local_day_bounds
from app.weather.variables import DAILY

UNSTATED = np.iinfo(np.int64).min  # in place of an observation's available_time
LONGEST_RUN_DAYS = 60
CLOCK_SKEW = 10 * MINUTE  # how far another's clock may be ahead of ours


@dataclass
class Batch:
    """A site's rows are those that have been set aside on disk, then those in `blocks`, `runs` and `observations`."""

    sites: dict[str, Site] = field(default_factory=dict)
    blocks: dict[str, list[RunBlock]] = field(default_factory=lambda: defaultdict(list))  # the runs of a table
    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    observations: dict[str, dict[str, Readings]] = field(default_factory=lambda: defaultdict(dict))
    first_seen: dict[str, str] = field(default_factory=dict)  # where each site's rows begin, for messages
    passed_over: set[str] = field(default_factory=set)  # sites that the files have and that were not asked for
    # By site, the radiation and rain of a lone row on the hour, which may be only its last part, and the
    # `seconds_power` of their units.
    hour_ends: dict[str, dict[str, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # how the input was understood
    warnings: list[str] = field(default_factory=list)
    _aside: dict[str, list[tuple[Scratch[SiteRows], int]]] = field(default_factory=dict, repr=False)

    def add(self, other: "Batch") -> None:
        self.sites |= other.sites
        self.first_seen |= {site: place for site, place in other.first_seen.items() if site not in self.first_seen}
        self.passed_over |= other.passed_over
        self.hour_ends |= other.hour_ends
        self.notes += other.notes
        self.warnings += other.warnings
        for site, places in other._aside.items():
            self._aside[site] = [*self._aside.get(site, ()), *places]
        for site, blocks in other.blocks.items():
            self.blocks[site] += blocks
        for site, runs in other.runs.items():
            self.runs[site] += runs
        for site, by_variable in other.observations.items():
            both = (SiteRows(observations=each) for each in (self.observations[site], by_variable))
            self.observations[site] = one_after_another(both).observations

    @property
    def has_only_observations(self) -> bool:
        kinds = {(bool(rows.blocks), bool(rows.observations)) for rows in map(self.rows_of, self.first_seen)}
        return kinds - {(False, False)} == {(False, True)}

    def set_aside(self, scratch: Scratch[SiteRows]) -> None:
        for site in dict.fromkeys([*self.blocks, *self.runs, *self.observations]):
            self._aside[site] = [*self._aside.get(site, ()), (scratch, scratch.put(self._in_memory(site)))]
        for rows in (self.blocks, self.runs, self.observations):
            rows.clear()

    def take_back(self, site_ids: Iterable[str]) -> None:
        """Have all the rows of these sites in `runs` and `observations`."""
        for site in [site for site in site_ids if site in self._aside or site in self.blocks]:
            rows = self.rows_of(site)
            self._aside.pop(site, None)
            self.blocks.pop(site, None)
            self.runs |= {site: runs_in(rows.blocks)} if rows.blocks else {}
            self.observations |= {site: rows.observations} if rows.observations else {}

    def rows_of(self, site: str) -> SiteRows:
        aside = [scratch.get(place) for scratch, place in self._aside.get(site, ())]
        return one_after_another([*aside, self._in_memory(site)])

    def _in_memory(self, site: str) -> SiteRows:
        blocks = self.blocks.get(site, []) + blocks_of(self.runs.get(site, ()))
        return SiteRows(blocks, self.observations.get(site, {}))

    def by_site(self, known: Mapping[str, Site], received_at: int | None = None) -> "Histories":
        """Rows that are sent as they happen have a `received_at`; those of an archive do not."""
        sites = {**known, **self.sites}
        if unknown := min(self.first_seen.keys() - sites.keys(), default=None):
            raise InvalidInput(
                f"{self.first_seen[unknown]}: site {unknown!r} is not known. Add it first, with a sites.csv or "
                f"PUT /sites/{{site}}, or import it as a site that is, with --site ID={unknown}."
            )
        return Histories(self, {site_id: sites[site_id] for site_id in sorted(self.first_seen)}, received_at)

    def histories(self, known: Mapping[str, Site], received_at: int | None = None) -> list[History]:
        """All at once, in memory."""
        return list(self.by_site(known, received_at).values())


@dataclass(frozen=True)
class Histories(Mapping[str, History]):
    """Each site's rows, fetched when asked for, checked against the site, and with every available_time settled."""

    batch: Batch
    sites: Mapping[str, Site]
    received_at: int | None

    def rows_of(self, site_id: str) -> SiteRows:
        site, rows = self.sites[site_id], self.batch.rows_of(site_id)
        for block in rows.blocks:
            for name in sorted(set(block.columns) & set(DAILY)):
                _day_ends(site, name, block.valid_time[~np.isnan(block.values[block.columns.index(name)])])
        settled = {name: _settled(site, name, each, self.received_at) for name, each in rows.observations.items()}
        return SiteRows(rows.blocks, settled)

    def __getitem__(self, site_id: str) -> History:
        rows = self.rows_of(site_id)
        return History(self.sites[site_id], runs_in(rows.blocks), rows.observations)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sites)

    def __len__(self) -> int:
        return len(self.sites)


def _day_ends(site: Site, name: str, valid_time: Ints) -> Ints:
    if not len(valid_time):
        return valid_time
    start, end = local_day_bounds(site.timezone, valid_time)
    if len(wrong := np.flatnonzero(start != valid_time)):
        raise InvalidInput(
            f"{name} of site {site.id!r} has valid_time {iso(valid_time[wrong[0]])}, but a daily value's valid_time is "
            f"the start of the local day in {site.timezone}. Use {iso(start[wrong[0]])} or {iso(end[wrong[0]])}, "
            "or leave out an hourly extreme with --ignore."
        )
    return end


def _settled(site: Site, name: str, readings: Readings, received_at: int | None) -> Readings:
    earliest = _day_ends(site, name, readings.valid_time) if name in DAILY else readings.valid_time + 1
    stated = readings.available_time != UNSTATED
    return replace(
        readings, available_time=np.maximum(np.where(stated, readings.available_time, received_at or 0), earliest)
    )
