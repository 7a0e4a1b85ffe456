"""Fetching one site's pieces, storing what is sound, and noting what is done."""

import logging
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from app.ingest.batch import Batch
from app.ingest.feeds.faults import Absent, FeedFault, NoData, OutOfCalls, PassingFault
from app.ingest.feeds.open_meteo_replies import repeats
from app.ingest.feeds.spans import Span, gaps
from app.ingest.site_rows import SiteRows
from app.learn.history import History, Readings, Run
from app.service import importing
from app.service.context import Progress, Service, unobserved
from app.service.feeds.client import Client
from app.service.feeds.pieces import Piece, WholeRun
from app.store import feeds, inputs, intake
from app.weather.site import Site
from app.weather.times import DAY, HOUR, MINUTE, iso

log = logging.getLogger(__name__)
_SETTLED_AFTER = 2 * DAY  # what an archive lacks by then, it lacks for good
_FAILURES_IN_A_ROW = 2  # after which a stream is left until the next round
_SAVE_EVERY_SECONDS = 20  # each save calls for a new forecast, so pieces are not saved one by one


@dataclass
class Outcome:
    fetched: int = 0
    absent: int = 0
    left: int = 0  # failed, or not tried
    out_of_calls: bool = False
    faults: dict[str, str] = field(default_factory=dict)  # by stream


def fetch(
    service: Service, client: Client, pieces: Sequence[Piece], progress: Progress = unobserved, activity: str = ""
) -> Outcome:
    """`pieces` are of one site. What was fetched is kept even if this is interrupted."""
    outcome, failures = Outcome(), Counter[str]()
    if not pieces:
        return outcome
    harvest = _Harvest(service, pieces[0].subscription.site)
    try:
        for done, piece in enumerate(pieces):
            progress(activity, done, len(pieces))
            if failures[piece.stream] >= _FAILURES_IN_A_ROW:
                continue
            try:
                harvest.add(piece, piece.fetch(client))
                outcome.fetched += 1
                failures[piece.stream] = 0
            except OutOfCalls:
                outcome.out_of_calls, failures[piece.stream] = True, _FAILURES_IN_A_ROW
            except NoData as fault:
                harvest.miss(piece, fault)
                outcome.absent += 1
            except FeedFault as fault:
                harvest.miss(piece, fault)
                outcome.faults[piece.stream] = str(fault)
                failures[piece.stream] += 1
            if time.monotonic() - harvest.saved_at > _SAVE_EVERY_SECONDS:
                harvest.save()
    finally:
        harvest.save()
    progress(activity, len(pieces), len(pieces))
    outcome.left = len(pieces) - outcome.fetched - outcome.absent
    return outcome


class _Harvest:
    """What has been fetched since the last save."""

    def __init__(self, service: Service, site: Site) -> None:
        self._service, self._site = service, site
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.saved_at = time.monotonic()
        self._batch = Batch()
        self._done: list[tuple[str, Span]] = []
        self._put_off: dict[str, int] = {}
        self._faults: dict[str, str | None] = {}

    def add(self, piece: Piece, found: History) -> None:
        if isinstance(piece, WholeRun) and (earlier := self._before(found.runs[0])) and repeats(found.runs[0], earlier):
            raise NoData(f"Open-Meteo repeated the run of {iso(earlier.init_time)}.")
        self._batch.add(batch_of(self._site, found.runs, self._not_held(found.observations)))
        self._done.append((piece.stream, (piece.start, piece.end)))
        self._faults[piece.stream] = None

    def miss(self, piece: Piece, fault: FeedFault) -> None:
        now = self._service.clock.now()
        settled = piece.end < now - _SETTLED_AFTER
        if settled and isinstance(fault, NoData):
            span, once_empty = (piece.start, piece.end), f"{piece.stream} once empty"
            if isinstance(fault, Absent) or not gaps(piece.subscription.fetched.get(once_empty, []), *span, DAY):
                self._done.append((piece.stream, span))
                self._faults.setdefault(piece.stream, None)
                return
            # A server in trouble also sends nulls, and one bad hour must not cost a site its history for good.
            self._done.append((once_empty, span))
            self._put_off[piece.key] = now + DAY
        # What an outage has missed is wanted as soon as it ends. The rest waits ever longer, to spare the calls.
        elif settled or not isinstance(fault, PassingFault):
            self._put_off[piece.key] = now + min(max(now - piece.due_at, 5 * MINUTE), 6 * HOUR)
        self._faults[piece.stream] = message = f"{iso(piece.start)}: {fault}"
        log.warning("Site %r, %s of %s", self._site.id, piece.stream, message)

    def save(self) -> None:
        service, batch, done, put_off, faults = self._service, self._batch, self._done, self._put_off, self._faults
        self._start_afresh()
        # The rows first: storing them twice changes nothing, but a piece that is noted is never fetched again.
        if batch.first_seen:
            importing.store(service, batch)
        if done or faults:
            with service.database.writing() as connection:
                feeds.note(connection, self._site.id, service.clock.now(), fetched=done, put_off=put_off, faults=faults)

    def _before(self, run: Run) -> Run | None:
        candidates = list(self._batch.runs.get(self._site.id, []))
        with self._service.database.reading() as connection:
            if init_time := feeds.init_time_before(connection, self._site.id, run.source, run.init_time):
                candidates += inputs.runs_begun(connection, self._site.id, [run.source], [init_time])
        earlier = (each for each in candidates if each.source == run.source and each.init_time < run.init_time)
        return max(earlier, key=lambda each: each.init_time, default=None)

    def _not_held(self, observations: Mapping[str, Readings]) -> dict[str, Readings]:
        """The archive fills gaps and revises nothing, so two services cannot take turns at correcting a report."""
        if not observations:
            return {}
        with self._service.database.reading() as connection:
            held = intake.held(connection, self._site, SiteRows([], dict(observations))).observations
        fresh = {
            name: each[~np.isin(each.valid_time, held[name].valid_time)] if name in held else each
            for name, each in observations.items()
        }
        return {name: each for name, each in fresh.items() if len(each.value)}


def batch_of(site: Site, runs: Sequence[Run], observations: Mapping[str, Readings]) -> Batch:
    batch = Batch(first_seen={site.id: "A feed"})
    batch.runs[site.id] += runs
    batch.observations[site.id] |= observations
    return batch
