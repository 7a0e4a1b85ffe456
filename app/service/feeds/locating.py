"""From what a user said about a site to all that is needed: its position, time zone, station and sources."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from pydantic import ValidationError

from app.errors import Conflict, InvalidInput, NotFound
from app.ingest.feeds import iem, open_meteo_requests
from app.ingest.feeds.faults import NoData
from app.ingest.feeds.iem import Station
from app.ingest.feeds.open_meteo_replies import read_place, read_series
from app.ingest.feeds.open_meteo_requests import Extra
from app.ingest.feeds.sources import GLOBAL, REGIONAL, SOURCES, Source
from app.ingest.feeds.wishes import NO_STATION, Wish
from app.ingest.sites import IDENTIFIER, IDENTIFIER_RULE, SiteFields
from app.service.context import Service
from app.service.feeds.client import Client
from app.store import feeds, sites
from app.store.feeds import Subscription
from app.weather.site import Site
from app.weather.times import DAY

NEAREST_STATION_KM = 30
_SAME_PLACE_KM = 2
_EARTH_RADIUS_KM = 6371


@dataclass(frozen=True)
class Choices:
    days: int = 365
    whole_run_days: int = 30
    sources: Sequence[str] = ()  # none stands for the global ones and a regional one
    extras: Sequence[Extra] = ()


class Locator:
    def __init__(self, service: Service, client: Client, choices: Choices) -> None:
        if unknown := [name for name in choices.sources if name not in SOURCES]:
            raise InvalidInput(f"There is no source {unknown[0][:80]!r}. Choose from {', '.join(SOURCES)}.")
        self._service, self._client, self._choices = service, client, choices

    def subscription(self, wish: Wish) -> Subscription:
        """Nothing is stored. A site that is there already keeps what it has, and gains what is asked for now."""
        if not IDENTIFIER.fullmatch(wish.site):
            raise InvalidInput(f"{wish.site[:80]!r} cannot be a site's id. {IDENTIFIER_RULE}")
        if (wish.latitude is None) != (wish.longitude is None):
            raise InvalidInput(f"Site {wish.site!r} has only half a position. Give both latitude and longitude.")
        with self._service.database.reading() as connection:
            known = sites.some(connection, [wish.site]).get(wish.site)
            before = feeds.subscriptions(connection, wish.site).get(wish.site)
        site = self._known_site(wish, known) if known else self._new_site(wish)
        station = before.station if before and not wish.station else self._station_for(wish, site, is_new=not known)
        choices, today = self._choices, self._service.clock.now() // DAY * DAY
        sources = self._sources_for(site) if choices.sources or not before else before.sources
        history_from = today - choices.days * DAY
        if not before:
            whole_runs_from = max(today - choices.whole_run_days * DAY, history_from)
            return Subscription(site, station, sources, sorted(choices.extras), history_from, whole_runs_from)
        extras = sorted({*before.extras, *choices.extras})
        history_from = min(history_from, before.history_from)
        # Moving the border between the archives would give one init_time two different runs.
        return Subscription(site, station, sources, extras, history_from, before.whole_runs_from, before.fetched)

    def describe_station(self, subscription: Subscription) -> str:
        if not subscription.station:
            return "none, so it serves raw model output until observations are imported or posted"
        if not (station := self._stations.get(subscription.station)):
            return subscription.station
        return f"{station.code}, {station.name}, {_km_between(station, subscription.site):.0f} km away"

    @cached_property
    def _stations(self) -> dict[str, Station]:
        return self._client.get(iem.STATIONS, iem.read_stations)

    def _station(self, code: str) -> Station:
        if station := self._stations.get(iem.icao(code)):
            return station
        raise NotFound(
            f"IEM lists no reporting airport station {code[:80]!r}. Use an ICAO code such as KJFK or EGLL, "
            "or give the site's latitude and longitude."
        )

    def _new_site(self, wish: Wish) -> Site:
        fields = _details(wish)
        if wish.latitude is None:
            station = self._station(wish.station if wish.station and not _declines_station(wish) else wish.site)
            fields = _details(station) | fields
        site = _checked(wish.site, {"timezone": "UTC"} | fields)
        if "timezone" in fields:
            return site
        place = self._client.get(open_meteo_requests.place(site.latitude, site.longitude), read_place)
        return _checked(wish.site, {"timezone": place.timezone, "elevation": place.elevation} | fields)

    def _known_site(self, wish: Wish, known: Site) -> Site:
        site = _checked(wish.site, _details(known) | _details(wish))
        if _km_between(site, known) > _SAME_PLACE_KM:
            raise Conflict(
                f"Site {known.id!r} exists already, at {known.latitude:g}, {known.longitude:g}. Choose another id."
            )
        return site

    def _station_for(self, wish: Wish, site: Site, *, is_new: bool) -> str | None:
        if _declines_station(wish):
            return None
        if wish.station or (is_new and wish.latitude is None):
            return self._station(wish.station or wish.site).code
        with self._service.database.reading() as connection:
            if feeds.has_observations(connection, site.id):
                return None  # an airport's reports must not be mixed in with the site's own unasked
        nearest = min(self._stations.values(), key=partial(_km_between, site), default=None)
        return nearest.code if nearest and _km_between(site, nearest) <= NEAREST_STATION_KM else None

    def _sources_for(self, site: Site) -> list[str]:
        if not self._choices.sources:
            regional = next(([source.name] for source in REGIONAL if self._covers(source, site)), [])
            return [source.name for source in GLOBAL] + regional
        chosen = [name for name in dict.fromkeys(self._choices.sources) if self._covers(SOURCES[name], site)]
        if not chosen:
            raise InvalidInput(f"None of the sources chosen covers site {site.id!r}. Add a global one, such as ecmwf.")
        return chosen

    def _covers(self, source: Source, site: Site) -> bool:
        if not source.box or not source.may_cover(site.latitude, site.longitude):
            return not source.box
        query = open_meteo_requests.coverage(site, source)
        try:
            self._client.get(query.request, partial(read_series, query))
        except NoData:
            return False
        return True


def _details(place: Wish | Station | Site) -> dict[str, object]:
    return {name: value for name in SiteFields.model_fields if (value := getattr(place, name)) is not None}


def _declines_station(wish: Wish) -> bool:
    return (wish.station or "").lower() == NO_STATION


def _checked(site_id: str, fields: dict[str, object]) -> Site:
    try:
        return SiteFields.model_validate(fields).as_site(site_id)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInput(
            f"The {fault['loc'][0]} {fault['input']!r} of site {site_id!r} is not valid: "
            f"{fault['msg'].removeprefix('Value error, ')}."
        ) from error


def _km_between(one: Site | Station, other: Site | Station) -> float:
    north, south = math.radians(one.latitude), math.radians(other.latitude)
    across = math.radians(one.longitude - other.longitude)
    haversine = math.sin((north - south) / 2) ** 2 + math.cos(north) * math.cos(south) * math.sin(across / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * math.asin(min(math.sqrt(haversine), 1))
