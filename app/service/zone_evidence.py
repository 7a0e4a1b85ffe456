"""What a zone's forecasts are scored against, gathered from its members one at a time."""

from collections.abc import Iterator

import numpy as np

from app.learn.history import History
from app.learn.outlook import HORIZON_DAYS, LOOKBACK
from app.learn.zones import Zone
from app.service import hourly_observations
from app.service.context import Service
from app.store import inputs, sites
from app.verify.evidence import ZoneEvidence
from app.weather.dates import dates_between, local_date
from app.weather.times import DAY, HOUR


def of_zone(service: Service, whole: Zone, first_issue: int, last_issue: int, now: int) -> ZoneEvidence:
    end = min(last_issue + (HORIZON_DAYS + 2) * DAY, now)
    zone, timezone = whole.between(first_issue, max(end, first_issue)), whole.site.timezone

    def members() -> Iterator[History]:
        for site_id in zone.members:
            with service.database.reading() as connection:
                if not sites.some(connection, [site_id]):
                    continue  # deleted
                state, since, until = sites.get(connection, site_id), first_issue - LOOKBACK, end + LOOKBACK
                loaded = inputs.load(
                    connection, state.site, since=since, until=until, known_at=now, revision=state.revision
                )
            yield loaded

    hours = np.arange(first_issue // HOUR, end // HOUR + 1)
    dates = dates_between(local_date(timezone, first_issue), local_date(timezone, end))
    return ZoneEvidence(zone.site, hourly_observations.of_zone(zone, members(), hours, now, dates))
