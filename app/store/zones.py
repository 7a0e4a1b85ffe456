"""Zones' weights. The zone itself is a row among the sites."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import delete, select

from app.errors import NotFound
from app.learn.zones import Weights, Zone
from app.store import sites
from app.store.database import Connection, insert_many
from app.store.tables.sites import zone_weights
from app.weather.site import Site

_COLUMNS = ("site", "valid_from", "member", "weight")


def everyone(connection: Connection) -> list[Zone]:
    return _with_weights(connection, {zone_id: state.site for zone_id, state in sites.zones(connection).items()})


def find(connection: Connection, zone_id: str) -> Zone | None:
    with suppress(NotFound):
        return next(iter(_with_weights(connection, {zone_id: sites.get(connection, zone_id).site})), None)
    return None


def get(connection: Connection, zone_id: str) -> Zone:
    if zone := find(connection, zone_id):
        return zone
    raise NotFound(f"There is no zone {zone_id[:80]!r}. GET /zones lists them, and PUT /zones/{{zone}} adds one.")


def put(connection: Connection, zone: Zone, issue_pause: int) -> None:
    """Add a zone, replace it, or bring back one that was deleted."""
    sites.put(connection, zone.site, is_zone=True, issue_pause=issue_pause)
    connection.execute(delete(zone_weights).where(zone_weights.c.site == zone.site.id))
    rows = [(zone.site.id, each.valid_from, *member) for each in zone.weights for member in each.sites.items()]
    insert_many(connection, zone_weights, _COLUMNS, rows)


def _with_weights(connection: Connection, places: Mapping[str, Site]) -> list[Zone]:
    query = select(*(zone_weights.c[name] for name in _COLUMNS))
    if len(places) == 1:
        query = query.where(zone_weights.c.site.in_(list(places)))
    found: dict[str, dict[int, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for zone_id, valid_from, member, weight in sorted(connection.execute(query)):
        found[zone_id][valid_from][member] = weight
    return [
        Zone(site, [Weights(*each) for each in found[zone_id].items()])
        for zone_id, site in places.items()
        if zone_id in found
    ]
