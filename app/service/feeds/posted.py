"""Radiation and rain that a logger posts row by row, joined into the hour that they make up."""

from app.ingest.batch import Batch
from app.ingest.tables import intervals
from app.service.context import Service
from app.store import inputs, sites
from app.weather.times import HOUR


def complete_hours(service: Service, batch: Batch) -> None:
    """A lone row on the hour gets the value of its whole hour, if the rows stored before it are the other parts."""
    if not batch.hour_ends:
        return
    batch.take_back(batch.hour_ends)
    with service.database.reading() as connection:
        for site in sites.some(connection, batch.hour_ends).values():
            posted = batch.observations[site.id]
            for name, seconds_power in batch.hour_ends[site.id].items():
                if not (last := posted.get(name)):
                    continue
                end = int(last.valid_time[0]) // HOUR * HOUR
                earlier = inputs.readings_between(connection, site.id, end - HOUR + intervals.STAMP_SLACK + 1, end - 1)
                if parts := earlier.get(name):
                    posted[name] = intervals.completed(name, parts.latest_revisions(), last, seconds_power)
