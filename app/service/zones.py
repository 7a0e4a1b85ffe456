"""Defining, listing and deleting zones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from app.errors import Conflict, InvalidInput, NotFound, TooLarge
from app.ingest.sites import IDENTIFIER, IDENTIFIER_RULE
from app.learn.zones import Weights, Zone
from app.learn.zones.correlation import unit_vectors
from app.service import auditing
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.service.zone_issuing import MOST_ISSUED_AT_ONCE, pause_of
from app.store import sites, zones
from app.store.database import Connection, lock
from app.weather.site import Site

MOST_SITES, MOST_DATES, MOST_WEIGHTS = 10_000, 500, 100_000


def list_zones(service: Service) -> list[Zone]:
    with service.database.reading() as connection:
        return zones.everyone(connection)


def get_zone(service: Service, zone_id: str) -> Zone:
    with service.database.reading() as connection:
        return zones.get(connection, zone_id)


def put_zone(
    service: Service, zone_id: str, weights: Sequence[Weights], *, name: str | None = None, timezone: str | None = None
) -> bool:
    """Store the zone and issue its forecast, or leave a large one's to the scheduler. Whether it is new."""
    if not IDENTIFIER.fullmatch(zone_id):
        raise InvalidInput(f"{zone_id[:80]!r} cannot be a zone's id. {IDENTIFIER_RULE}")
    ordered = sorted(weights, key=lambda each: each.valid_from)
    _check(ordered)
    with service.database.writing() as connection:
        lock(connection, f"zone {zone_id}")
        before = zones.find(connection, zone_id)
        places = _members(connection, {site_id for each in ordered for site_id in each.sites}, before)
        zone = Zone(_centre(zone_id, name, timezone, ordered, places), ordered)
        if zone != before:
            now = service.clock.now()
            zones.put(connection, zone, pause_of(zone))
            sites.note_change(connection, zone_id, now)
            auditing.record(connection, now, "put_zone", zone_id, sites=len(zone.members), dates=len(ordered))
    if len(zone.members) <= MOST_ISSUED_AT_ONCE:
        issue_if_due(service, zone_id)
    return before is None


def delete_zone(service: Service, zone_id: str) -> None:
    """The zone is no longer served. Its forecasts stay, and putting it again brings them back."""
    with service.database.writing() as connection:
        zones.get(connection, zone_id)
        now = service.clock.now()
        sites.hide(connection, zone_id, now)
        auditing.record(connection, now, "delete_zone", zone_id)
    service.replies.forget(zone_id)


def purge_zone(service: Service, zone_id: str) -> None:
    """Erase the weights and forecasts of a zone that has already been deleted."""
    with service.database.writing() as connection:
        if zones.find(connection, zone_id):
            raise Conflict(f"Zone {zone_id!r} is in service. Delete it first without purge, then purge it.")
        if not IDENTIFIER.fullmatch(zone_id) or not sites.purge(connection, zone_id, is_zone=True):
            raise NotFound(f"There is no deleted zone {zone_id[:80]!r}. Check the id.")
        auditing.record(connection, service.clock.now(), "purge_zone", zone_id)


def catch_up(service: Service, zone_id: str) -> None:
    """For a command: do what a scheduler would for the zone's members, and then for the zone."""
    for site_id in get_zone(service, zone_id).members:
        with suppress(NotFound):  # it is deleted, and the zone warns of that
            issue_if_due(service, site_id)
    issue_waiting(service)


def issue_waiting(service: Service) -> None:
    """For a command, after which no scheduler may run: issue the zones that would follow their members shortly."""
    with service.database.writing() as connection:
        now = service.clock.now()
        waiting = [
            zone.site.id
            for zone in zones.everyone(connection)
            if (due_at := sites.get(connection, zone.site.id).issue_due_at) and due_at <= now + pause_of(zone)
        ]
        for zone_id in waiting:
            sites.issue_at(connection, zone_id, now)
    for zone_id in waiting:
        issue_if_due(service, zone_id)


def _check(ordered: Sequence[Weights]) -> None:
    if sum(len(each.sites) for each in ordered) > MOST_WEIGHTS:
        raise TooLarge(f"A zone has at most {MOST_WEIGHTS:,} weights over all its dates. Leave out the oldest dates.")
    if any(one.valid_from == other.valid_from for one, other in pairwise(ordered)):
        raise InvalidInput("Two sets of weights start at the same time, or both have no `from`. Give each its own.")
    if not all(any(each.sites.values()) for each in ordered):
        raise InvalidInput("A set of weights adds up to zero. Give at least one site a weight above zero.")


def _members(connection: Connection, site_ids: set[str], before: Zone | None) -> dict[str, Site]:
    """A member that has been deleted since may stay, so that a zone can be sent back as it was read."""
    if len(site_ids) > MOST_SITES:
        raise TooLarge(f"A zone has at most {MOST_SITES:,} sites, and this has {len(site_ids):,}. Split it.")
    found = sites.some(connection, [each for each in site_ids if IDENTIFIER.fullmatch(each)])
    places = {site_id: site for site_id, site in found.items() if site_id in site_ids}
    unknown = sorted(site_ids - places.keys() - set(before.members if before and places else ()))
    if unknown:
        more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        raise InvalidInput(
            f"There is no site {', '.join(repr(each[:80]) for each in unknown[:5])}{more}. "
            "A zone is made of sites, not of zones: GET /sites lists them."
        )
    return places


def _centre(
    zone_id: str, name: str | None, timezone: str | None, weights: Sequence[Weights], places: Mapping[str, Site]
) -> Site:
    """Where the sun and the air pressure are reckoned for the zone: the mean place, by the weights of all dates."""
    members = [places[site_id] for site_id in sorted(places)]
    shares = np.array([[each.sites.get(site.id, 0) for each in weights] for site in members])
    shares = (shares / [sum(each.sites.values()) for each in weights]).sum(axis=1) + 1e-12
    x, y, z = shares @ unit_vectors(members)
    latitude, longitude = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).round(4).tolist()
    known = [index for index, site in enumerate(members) if site.elevation is not None]
    heights = np.array([members[index].elevation for index in known], dtype=float)
    elevation = round(float(np.average(heights, weights=shares[known])), 1) if known else None
    by_timezone: Counter[str] = Counter()
    for site, share in zip(members, shares, strict=True):
        by_timezone[site.timezone] += share
    return Site(zone_id, name or zone_id, latitude, longitude, elevation, timezone or by_timezone.most_common(1)[0][0])
