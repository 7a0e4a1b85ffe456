"""Taking in sites, runs and observations. A call stores all of its rows or none.

What is new is worked out and packed before the store is locked, so that other writers wait only for the writing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from app.errors import Conflict
from app.ingest.batch import Batch, Histories
from app.ingest.impossible import impossible_values, warnings_of
from app.ingest.revisions import news
from app.ingest.scratch import Scratch
from app.ingest.site_rows import SiteRows
from app.learn.history import History
from app.service.context import Progress, Service, unobserved
from app.store import intake, registry, sites
from app.store.database import Connection
from app.store.intake import Addition
from app.weather.site import Site
from app.weather.times import DAY

_MOST_VALUES = 250_000  # in memory at a time, unless one site has more
_VALUES_IN_A_RUN = 20  # what a run itself weighs
_HISTORY_FROM = 7 * DAY  # rows older than this are history to train on, not news


@dataclass
class Stored:
    """What was new. Rows that the store already held are not counted."""

    sites: int = 0
    runs: int = 0
    observations: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Draft:
    """What a group of sites is to gain, as long as their revisions are still these."""

    revisions: dict[str, int]
    additions: list[Addition]


def store(service: Service, batch: Batch, *, received_at: int | None = None, progress: Progress = unobserved) -> Stored:
    """Rows that are sent as they happen have a `received_at`; those of an archive do not."""
    scratch, places, impossible, is_new = Scratch[_Draft](), [], Counter[str](), False
    with service.database.reading() as connection:
        changed, histories = _placed(connection, batch, received_at)
    done = 0
    for group in _in_groups(histories):
        with service.database.reading() as connection:
            draft = _drafted(connection, histories, group, service.clock.now())
        places.append(scratch.put(draft))
        impossible, is_new = impossible + impossible_values(group.values()), is_new or bool(draft.additions)
        progress("Comparing with the store", done := done + len(group), len(histories))
    if not is_new and not changed:
        return Stored(warnings=warnings_of(impossible))
    with service.database.writing() as connection:
        stored = _write(connection, batch, map(scratch.get, places), service.clock.now(), received_at, progress)
    return replace(stored, warnings=warnings_of(impossible))


def _placed(connection: Connection, batch: Batch, received_at: int | None) -> tuple[list[Site], Histories]:
    """The sites that are new or changed, and each site's rows."""
    known = sites.some(connection, {*batch.sites, *batch.first_seen})
    if (unknown := batch.first_seen.keys() - known.keys()) and (zone_ids := unknown & sites.zones(connection).keys()):
        raise Conflict(
            f"{min(zone_ids)!r} is a zone, and takes no runs or observations. "
            "Give the rows to one of its sites, or to a site with an id of its own."
        )
    changed = [site for site_id, site in sorted(batch.sites.items()) if known.get(site_id) != site]
    return changed, batch.by_site(known, received_at)


def _in_groups(histories: Histories) -> Iterator[dict[str, SiteRows]]:
    group, values = dict[str, SiteRows](), 0
    for site_id in histories:
        rows = group[site_id] = histories.rows_of(site_id)
        values += sum(block.values.size + _VALUES_IN_A_RUN * len(block.source) for block in rows.blocks)
        values += sum(len(each.value) for each in rows.observations.values())
        if len(group) == intake.MOST_SITES or values >= _MOST_VALUES:
            yield group
            group, values = {}, 0
    yield from [group] if group else []


def _drafted(connection: Connection, histories: Histories, group: Mapping[str, SiteRows], now: int) -> _Draft:
    revisions = intake.revisions(connection, list(group))  # first, so that no change goes unseen
    overlapped, additions = intake.overlapped(connection, group), []
    for site_id, rows in group.items():
        site = histories.sites[site_id]
        held = intake.held(connection, site, rows) if site_id in overlapped else History(site, [], {})
        if (new := news(held, rows, now, from_archive=histories.received_at is None)).blocks or new.observations:
            additions.append(Addition.of(site_id, new))
    return _Draft({site_id: revisions.get(site_id, 0) for site_id in group}, additions)


def _write(
    connection: Connection,
    batch: Batch,
    drafts: Iterable[_Draft],
    now: int,
    received_at: int | None,
    progress: Progress,
) -> Stored:
    changed, histories = _placed(connection, batch, received_at)
    before = sites.some(connection, [site.id for site in changed]) if changed else {}
    others = []
    for site in changed:
        sites.put(connection, site)
        if replace(before.get(site.id, site), name=site.name) == site:
            others.append(site.id)
        else:  # its models have learned the sun and the days of the former place and time zone
            sites.call_for_new_work(connection, site.id, now)
    for start in range(0, len(others), intake.MOST_SITES):
        sites.note_changes(connection, others[start : start + intake.MOST_SITES], now)
    stored, done, changed_ids = Stored(sites=len(changed)), 0, {site.id for site in changed}
    for draft in drafts:
        revisions = intake.revisions(connection, draft.revisions, for_update=True)
        for purged in draft.revisions.keys() - revisions.keys():
            sites.get(connection, purged)  # refuses it
        overtaken = {id_ for id_, seen in draft.revisions.items() if revisions[id_] != seen + (id_ in changed_ids)}
        additions = [each for each in draft.additions if each.site_id not in overtaken]
        if overtaken:
            again = {site_id: histories.rows_of(site_id) for site_id in sorted(overtaken)}
            additions += _drafted(connection, histories, again, now).additions
        intake.add(connection, additions, {site_id: revision + 1 for site_id, revision in revisions.items()}, now)
        _schedule(connection, additions, now)
        stored.runs += sum(len(each.runs) for each in additions)
        stored.observations += sum(len(found.value) for each in additions for found in each.observations.values())
        progress("Storing sites", done := done + len(draft.revisions), len(histories))
    return stored


def _schedule(connection: Connection, additions: Sequence[Addition], now: int) -> None:
    unscheduled, due = intake.never_scheduled(connection, [each.site_id for each in additions]), defaultdict(list)
    for each in additions:
        due[max(each.first_arrival, now)].append(each.site_id)
        is_history = each.oldest < now - _HISTORY_FROM
        if each.site_id in unscheduled or (is_history and not registry.active(connection, each.site_id)):
            sites.retrain_at(connection, each.site_id, now)
    for moment, site_ids in due.items():
        sites.note_changes(connection, site_ids, moment)
