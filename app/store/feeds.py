"""Which sites have feeds, and how much of each feed has been fetched."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import func, select, update

from app.ingest.feeds.open_meteo_requests import Extra
from app.ingest.feeds.spans import Span, merged
from app.store import sites
from app.store.database import Connection, upsert
from app.store.tables.feeds import feeds
from app.store.tables.inputs import observed_variables, runs
from app.store.tables.sites import sites as sites_table
from app.weather.site import Site

_LIVE = select(feeds).join(sites_table).where(sites_table.c.deleted_at.is_(None))


@dataclass(frozen=True)
class Subscription:
    site: Site
    station: str | None
    sources: list[str]
    extras: list[Extra]
    history_from: int
    whole_runs_from: int  # older history comes from the previous-runs archive
    fetched: dict[str, list[Span]] = field(default_factory=dict)  # by stream
    put_off: dict[str, int] = field(default_factory=dict)  # by piece: when to ask for it again
    faults: dict[str, str] = field(default_factory=dict)  # by stream, until it next succeeds
    attended_until: float = 0  # real time; until then a command is fetching the history


_STORED = [name for name in Subscription.__dataclass_fields__ if name != "site"]


def any_site(connection: Connection) -> bool:
    return connection.execute(_LIVE.with_only_columns(feeds.c.site).limit(1)).first() is not None


def subscriptions(connection: Connection, site_id: str | None = None) -> dict[str, Subscription]:
    """Those of every site that is in service, or of one."""
    rows = connection.execute(_LIVE.where(feeds.c.site == site_id) if site_id else _LIVE.order_by(feeds.c.site)).all()
    known = sites.some(connection, [row.site for row in rows])
    result = {}
    for row in (row for row in rows if row.site in known):
        fetched = {stream: [(start, end) for start, end in spans] for stream, spans in row.fetched.items()}
        stored: dict[str, Any] = {name: getattr(row, name) for name in _STORED} | {"fetched": fetched}
        result[row.site] = Subscription(known[row.site], **stored)
    return result


def put(connection: Connection, subscription: Subscription) -> None:
    values = {name: getattr(subscription, name) for name in _STORED}
    statement = upsert(connection, feeds).values(site=subscription.site.id, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["site"], set_=values))


def note(
    connection: Connection,
    site_id: str,
    now: int,
    *,
    fetched: Iterable[tuple[str, Span]],
    put_off: Mapping[str, int],
    faults: Mapping[str, str | None],
) -> None:
    row = connection.execute(select(feeds).where(feeds.c.site == site_id).with_for_update()).first()
    if row is None:
        return
    spans = dict(row.fetched)
    for stream, span in fetched:
        spans[stream] = merged([*map(tuple, spans.get(stream, [])), span])
    changes = {
        "fetched": spans,
        "put_off": {piece: until for piece, until in (row.put_off | put_off).items() if until > now},
        "faults": {stream: fault for stream, fault in (row.faults | faults).items() if fault},
    }
    connection.execute(update(feeds).where(feeds.c.site == site_id).values(changes))


def attend(connection: Connection, site_ids: Collection[str], until: float) -> None:
    connection.execute(update(feeds).where(feeds.c.site.in_(site_ids)).values(attended_until=until))


def has_observations(connection: Connection, site_id: str) -> bool:
    return (
        connection.execute(select(observed_variables).where(observed_variables.c.site == site_id)).first() is not None
    )


def init_time_before(connection: Connection, site_id: str, source: str, init_time: int) -> int | None:
    """That of the source's last run which started before `init_time` and reaches it."""
    earlier = runs.c.source == source, runs.c.init_time < init_time, runs.c.last_valid_time >= init_time
    return connection.scalar(select(func.max(runs.c.init_time)).where(runs.c.site == site_id, *earlier))
