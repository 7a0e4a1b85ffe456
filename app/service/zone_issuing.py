"""Making a zone's next forecast from the stored ones of its members."""

from collections.abc import Iterator
from dataclasses import replace

from app.errors import ModelFileDamaged, StoreUnavailable
from app.learn.issued import Forecast
from app.learn.past_errors import PastErrors
from app.learn.zones import ALWAYS, Member, Weights, Zone, combined, in_reach
from app.learn.zones.warning import MISSING_MEMBER
from app.service.context import Service
from app.service.issue_storing import store_issue
from app.service.staleness import warnings_at
from app.store import forecasts, registry, sites, zones
from app.store.database import Connection
from app.store.sites import SiteState

MOST_ISSUED_AT_ONCE = 100  # members, of some milliseconds each: more are left to a process of the pool
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_PER_MEMBER = 5, 600, 0.3  # seconds


def pause_of(zone: Zone) -> int:
    """How long a zone rests after an issue. The more members, the more often one issues and the more each costs."""
    members = max(len(each.sites) for each in zone.weights)
    return int(min(max(_PAUSE_PER_MEMBER * members, _SHORTEST_PAUSE), _LONGEST_PAUSE))


def issue(service: Service, state: SiteState, now: int) -> bool:
    """False if another process has issued in the meantime."""
    zone_id = state.site.id
    overdue_from: list[int] = []
    with service.database.reading() as connection:
        whole = zones.get(connection, zone_id)
        zone = in_reach(whole, now)
        live = sites.some(connection, zone.members)

        def members() -> Iterator[Member]:
            is_store_away = False  # then distance stands in, and no further file waits for it
            for site_id in zone.members:
                if site_id in live and (latest := forecasts.latest(connection, site_id, now)):
                    feeds = [*latest.inputs.sources.values(), *latest.inputs.sensors.values()]
                    overdue_from.extend(feed.overdue_from for feed in feeds if feed.overdue_from > now)
                    errors = None if is_store_away else _past_errors(service, connection, latest)
                    is_store_away = errors is None
                    yield Member(replace(latest, warnings=warnings_at(latest, now)), errors or {})

        deleted = set(zone.members) - set(live)
        forecast = combined(zone, members(), now, deleted=deleted, revision=state.revision)
        forecast = forecast or _carried_on(connection, zone, now)
    # A member that falls silent issues nothing, so the zone must look again of its own accord.
    next_due_at = min(overdue_from, default=None)
    with service.database.writing() as connection:
        return store_issue(connection, state, forecast, now, next_due_at=next_due_at, pause=pause_of(whole))


def _past_errors(service: Service, connection: Connection, forecast: Forecast) -> dict[str, PastErrors] | None:
    """Of the models in service: the member issues anew whenever one changes. None if the model store is away."""
    found = {}
    for name, version in registry.active(connection, forecast.site.id).items() if forecast.models else ():
        try:
            if name in forecast.models and (errors := service.files.load_errors(version.file)):
                found[name] = errors
        except ModelFileDamaged:
            continue  # the member warns of it, and distance stands in
        except StoreUnavailable:
            return None
    return found


def _carried_on(connection: Connection, zone: Zone, now: int) -> Forecast | None:
    """With no member left, the last forecast would go on being served as if all were well. Repeat it, and say so."""
    last = forecasts.latest(connection, zone.site.id, now)
    itself = Zone(zone.site, [Weights(ALWAYS, {zone.site.id: 1})])
    if last is None or (again := combined(itself, [Member(last)], now, revision=last.inputs.revision)) is None:
        return None
    warning = (
        "No site that has weight in the zone has a current forecast, so this repeats the zone's last. "
        "Check the sites, or change the zone's weights."
    )
    return replace(again, warnings={MISSING_MEMBER: warning}, members=last.members)
