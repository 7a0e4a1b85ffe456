"""The digest of each site's newest forecast."""

from sqlalchemy import select

from app.learn.issued import Forecast
from app.present.digest import Digest, digest_of
from app.store import packing
from app.store.database import Connection, upsert
from app.store.tables.skill import digests, scores


def of(connection: Connection, forecast: Forecast) -> Digest:
    threshold = connection.scalar(select(scores.c.heat_threshold).where(scores.c.site == forecast.site.id))
    return digest_of(forecast, threshold)


def put(connection: Connection, forecast: Forecast) -> None:
    """That of a newer forecast stays."""
    values = {"issue_time": forecast.issue_time, "packed": packing.encode(of(connection, forecast))}
    statement = upsert(connection, digests).values(site=forecast.site.id, **values)
    not_newer = digests.c.issue_time <= forecast.issue_time
    connection.execute(statement.on_conflict_do_update(index_elements=["site"], set_=values, where=not_newer))


def everyone(connection: Connection) -> dict[str, Digest]:
    rows = connection.execute(select(digests.c.site, digests.c.packed)).all()
    return {site_id: packing.decode(packed, Digest) for site_id, packed in rows}
