"""Which forecast answers a read, and the error where none does."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import NoCurrentForecast, NotFound, StoreUnavailable
from app.learn.issued import Forecast
from app.present.options import Options
from app.present.table import last_with_value
from app.present.window import Window
from app.service.context import Service
from app.service.staleness import warnings_at
from app.store import forecasts
from app.store.in_force import InForce, in_force
from app.weather.times import HOUR, iso

_OUTAGE = "The database does not answer, so this is the last forecast that this server read. There may be a newer one."


@dataclass(frozen=True, slots=True)
class CutOff:
    moment: int
    is_now: bool
    leeway: int = 0  # seconds by which a forecast may have been issued after the moment

    @classmethod
    def of(cls, service: Service, as_of: int | None, *, exact: bool = False) -> "CutOff":
        """Another process's replay clock may be a moment ahead of this one's, so a single site gets some leeway."""
        return cls(service.clock.now(), True, int(not exact)) if as_of is None else cls(as_of, False)

    @property
    def issued_by(self) -> int:
        return self.moment + self.leeway


@dataclass(frozen=True, slots=True)
class Found:
    """Sites' last forecasts at one cut-off, still packed."""

    cut_off: CutOff
    by_site: dict[str, InForce]
    in_outage: bool = False  # then they come from memory, and a site that is not among them may yet exist

    def opened(self, site_id: str, *, explained: bool = False) -> tuple[Forecast, int]:
        """The site's forecast, and the moment from which it is shown."""
        if site_id not in self.by_site:
            unknown = NotFound(f"There is no site or zone {site_id[:80]!r}. GET /sites and GET /zones list them.")
            raise unavailable() if self.in_outage else unknown
        row = self.by_site[site_id]
        if row.packed is None:
            raise self._lack(site_id, row.is_zone)
        forecast = forecasts.unpacked(row.packed, explained=explained)
        return forecast, max(self.cut_off.moment, forecast.issue_time)

    def refuse_if_spent(self, forecast: Forecast, moment: int) -> None:
        if not _is_spent(forecast, moment):
            return
        if self.in_outage:
            raise unavailable()
        raise NoCurrentForecast(
            f"The last forecast for site {forecast.site.id!r} was issued at {iso(forecast.issue_time)}, "
            f"{(moment - forecast.issue_time) // HOUR} h ago, and has no hour left after {iso(moment)}. "
            "Check the model feeds, send a newer run to POST /nwp, or read it with an earlier as_of."
        )

    def warnings(self, forecast: Forecast, moment: int) -> dict[str, str]:
        return warnings_at(forecast, moment) | ({StoreUnavailable.code: _OUTAGE} if self.in_outage else {})

    def _lack(self, site_id: str, is_zone: bool) -> Exception:
        moment = iso(self.cut_off.moment)
        if not self.cut_off.is_now:
            return NotFound(f"No forecast for site {site_id!r} had been issued by {moment}. Choose a later as_of.")
        if is_zone:
            return NoCurrentForecast(
                f"Zone {site_id!r} has no forecast, since none of its sites has one, or it is large and has just been "
                f"made. GET /zones/{site_id} lists them."
            )
        return NoCurrentForecast(
            f"Site {site_id!r} has no forecast, since no model run covers the hours after {moment}, or none has been "
            "issued yet. Send a run to POST /nwp, or set SITECAST_NOW to replay an archive. Without a server, "
            "`sitecast train` issues."
        )


def find(service: Service, site_ids: Sequence[str], cut_off: CutOff) -> Found:
    """Straight from the store, as a command does. A server has a `Finder`."""
    with service.database.reading() as connection:
        return Found(cut_off, in_force(connection, [(site_ids, cut_off.issued_by)])[0])


def unavailable() -> StoreUnavailable:
    return StoreUnavailable(
        "The database does not answer, and this server does not hold what was asked for. Try again shortly."
    )


def _is_spent(forecast: Forecast, moment: int) -> bool:
    if (last_hour := last_with_value(forecast, daily=False)) > moment:
        return False
    last_day = last_with_value(forecast, daily=True)
    # Days count only where they reach beyond the hours, as those of a daily source do.
    return last_day <= last_hour or not Window(moment, Options()).days(forecast.site.timezone, moment, last_day)
